"""-r, and the index that it asks: its pages, and where its address comes from."""

import gzip
import os
import sys

import pytest

from support.indexes import PYTHON, RHEL_8, linux, publish_world, sdist, taken_by_pip
from support.program import check
from support.servers import JSON_PAGE, Server, sha256, with_login
from support.stacks import findings, picked, project, unmet
from support.wheels import PURE

A = "a-1.0-py3-none-any.whl"
LATER = "/a-1.0-1-py3-none-any.whl"


@pytest.fixture
def ask(tmp_path, server):
    def audit(text, *options, index=None, **settings):
        (tmp_path / "requirements.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        given = ["--index-url", index or server.index] if index is not False else []
        return check("-r", "requirements.txt", "--retries=0", *given, *options, cwd=tmp_path, **settings)

    return audit


def refusal(audit):
    assert (audit.status, audit["verdict"]) == (2, "error")
    return audit["error"]


@pytest.mark.slow
@pytest.mark.parametrize("speaks_json", [True, False])
def test_the_files_are_those_of_pip(tmp_path, server, ask, speaks_json):
    publish_world(server.folder)
    server.speaks_json = speaks_json
    files = {
        name: [project(server.folder, name, tag=tag) for tag in [linux(17), PURE]]
        for name in ["yanked", "late", "hashed"]
    }
    server.facts = {
        files["yanked"][0].name: {"yanked": True},
        files["late"][0].name: {"requires-python": ">=3.99"},
    }
    server.facts[project(server.folder, "withdrawn").name] = {"yanked": "a <reason>"}
    (tmp_path / "more.txt").write_text("Mixed[fast] == 2\nfast\n")
    (tmp_path / "constraints.txt").write_text("fast==1.0\nabsent==1.0\n")
    plain = f"""native==1.0  # a comment
forked==1.0; python_version < "3.12"
forked==2.0; python_version >= "3.12"
absent==1.0; sys_platform == "win32"
backend==2.0
-r more.txt
-cconstraints.txt
yanked==1.0
late===1.0
withdrawn==1.0
tester @ {server.url("tester-1.0-py3-none-any.whl")}
./served/documenter-1.0-py3-none-any.whl; os_name == "posix"
"""
    hashed = f"hashed==1.0 \\\n  --hash=sha256:{'0' * 64} \\\n  --hash sha256:{sha256(files['hashed'][1])}\n"
    for text in [plain, hashed]:
        audit = ask(text, "--target=host", *PYTHON)
        assert (audit.status, unmet(audit)) == (0, set())
        assert picked(audit) == taken_by_pip(
            "-r", "requirements.txt", "--index-url", server.index, cwd=tmp_path
        )


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbfa==1.0\r\n",
        "a==1.0\r\n".encode("utf-16"),
        b"# caf\xe9\ra==1.0\r",
        b"\ta \\\n==1.0\t# \\\n",
        b"a==1.0\na==1.0\nA>=1",
    ],
)
def test_a_file_as_people_save_it(server, ask, text):
    project(server.folder, "a")
    assert picked(ask(text)) == {A}


@pytest.mark.parametrize("line", ["a", "a>=1", "a==1.*", "a~=1.0"])
def test_what_is_not_pinned_gets_the_command(server, ask, line):
    error = refusal(ask(f"b==1.0\n{line}\n"))
    assert f"requirements.txt:2: {line} is not pinned" in error
    assert "`uv pip compile requirements.txt -o pylock.toml` or `pip lock -r requirements.txt`" in error
    assert server.asked == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("# nothing\n", "names nothing to install"),
        ("\na=1.0", "requirements.txt:2: the requirement 'a=1.0' is not valid"),
        ("--indexes https://127.0.0.1", "'--indexes' is no option"),
        ("-i", "-i needs a value"),
        ("a==1.0 --hash=00", "--hash takes ALGORITHM:HEX"),
        ("a==1.0 --hash=crc:00", "cannot be checked"),
        ("-r requirements.txt", "takes itself in"),
        pytest.param("a==1.0\n" * 257, "requirements.txt:257: more than 256 lines name a", id="limit"),
        ("-r absent.txt", "absent.txt: No such file"),
        ("a==2.0", "no file on the index meets a==2.0"),
        ("a==1.0\n--no-binary :all:", "meets a==1.0 and --no-binary"),
        ("a @ file:///croot/a/work", "/croot/a/work is no folder, wheel or sdist"),
        (f"b @ ./served/{A}", "is no wheel of b"),
        ("a====", "no file on the index meets a===="),
        ("b==1.0", "/simple/b/: the server has no such file (HTTP 404)"),
        ("a==1.0\n-i 127.0.0.1/simple", "does not start with https://"),
    ],
)
def test_a_fault_is_named(server, ask, text, words):
    project(server.folder, "a")
    assert words in refusal(ask(text))


def test_a_wrong_hash_in_a_requirement_or_on_the_index(server, ask):
    wheel = project(server.folder, "a")
    assert "but requirements.txt:1 has" in ask("a==1.0 --hash=sha256:00").finding("hash-mismatch")["message"]
    server.facts[A] = {"hashes": {"md5": "00"}}
    assert "but the index has md5:00" in ask("a==1.0").finding("hash-mismatch")["message"]
    assert ask(f"a==1.0 --hash=sha256:{sha256(wheel)}").clean


def test_what_pip_would_say_is_told(tmp_path, server, ask):
    server.facts[project(server.folder, "a").name] = {"yanked": "it leaks"}
    hashed = f"b==1.0 --hash=sha256:{sha256(project(server.folder, 'b'))}"
    assert ask(hashed).stderr == ""
    assert ask("a==1.0").stderr == "wheelaudit: a 1.0: yanked: it leaks\n"
    [(_, finding)] = findings(ask(f"{hashed}\na==1.0"), "not-installable")
    assert "pip will find none for a==1.0 (requirements.txt:2)" in finding["message"]
    (tmp_path / "setup.py").touch()
    exported = ask(f"-e .\n{hashed}")
    assert (exported.status, "only uv will install this file" in exported.stderr) == (0, True)


def test_what_is_built_from_source(tmp_path, server, ask):
    project(
        server.folder, "user", "1.0", "a>=1", "b>=1", "mine", "c; extra == 'more'", code="import a, b, mine"
    )
    project(server.folder, "a")
    sdist(server.folder, "a")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/pyproject.toml").touch()
    text = "user==1.0\na==1.0\nb @ git+https://me:secret@127.0.0.1:1/b.git@v1\n-e ./mine#egg=mine\n"
    audit = ask(text + "--no-binary a", *RHEL_8)
    assert (audit.status, unmet(audit)) == (0, set())
    assert [name for name, _ in findings(audit, "sdist-only")] == ["a", "b"]
    assert "./mine is built from source; passed over" in audit.stderr
    assert "secret" not in str(audit.document)
    assert [name for name, _ in findings(ask(text, *RHEL_8), "sdist-only")] == ["b"]
    assert unmet(ask(text.replace("user", "user[more]"), *RHEL_8)) == {("user", "c")}


def test_an_sdist_of_a_known_version_must_still_meet_a_requirement(server, ask):
    project(server.folder, "user", "1.0", "a>=2")
    sdist(server.folder, "a")
    assert unmet(ask("user==1.0\na==1.0", *RHEL_8)) == {("user", "a")}


def test_where_the_address_comes_from(tmp_path, server, ask):
    """Each source wins over those before it."""
    project(server.folder, "a")
    env = {
        "PIP_CONFIG_FILE": "",
        "PATH": "",
        "HOME": tmp_path,
        "XDG_CONFIG_HOME": "",
        "XDG_CONFIG_DIRS": tmp_path / "etc",
        "VIRTUAL_ENV": tmp_path / "venv",
    }

    def asked(text="a==1.0", *options):
        server.asked.clear()
        ask(text, *options, index=False, env=env)
        return [each.path.split("/")[1] for each in server.asked]

    def configure(file, name, section="global"):
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(f"; a comment\n[{section}]\nIndex_URL: {server.address}/{name}\n")
        return asked()

    assert configure(".pip/pip.conf", "legacy") == ["legacy"]
    assert configure(".config/pip/pip.conf", "user") == ["user"]
    assert configure("venv/pip.conf", "site") == ["site"]
    assert configure("etc/pip/pip.conf", "global") == ["site"]
    env["PIP_CONFIG_FILE"] = tmp_path / "given.conf"
    assert configure("given.conf", "given") == ["given"]
    assert configure("etc/pip/pip.conf", "command", "install") == ["command"]
    with (tmp_path / "given.conf").open("a") as file:
        file.write(f"extra-index-url =\n  {server.address}/one\n  {server.address}/two\n")
    env["PIP_INDEX_URL"] = f"{server.address}/variable"
    assert asked() == ["variable", "one", "two"]
    options = ["-i", f"{server.address}/option", "--extra-index-url", f"{server.address}/three"]
    assert asked("a==1.0", *options) == ["option", "one", "two", "three"]
    assert asked(f"--index-url={server.address}/file\na==1.0", *options) == ["file"]
    (tmp_path / "given.conf").write_text("index-url = nowhere")
    assert "given.conf:1: pip's configuration needs" in refusal(ask("a==1.0", env=env))


@pytest.mark.slow
def test_with_no_address_pip_is_asked_for_its_default(tmp_path, server, ask):
    """The real pip, with a default that leads to this test's server."""
    project(server.folder, "a")
    assert "give --index-url" in refusal(ask("a==1.0", index=False, env={"PATH": tmp_path}))
    (tmp_path / "pip3").write_text(f"""#!{sys.executable}
from pip._internal.models.index import PyPI
PyPI.simple_url = "{server.index}"
from pip._internal.cli.main import main
main()""")
    (tmp_path / "pip3").chmod(0o755)
    assert picked(ask("a==1.0", index=False, env={"PATH": tmp_path})) == {A}


def test_several_places(tmp_path, server, ask):
    project(server.folder, "a")
    project(tmp_path / "house", "b")
    with Server(tmp_path / "other") as other:
        other.login = "me:secret"
        extra = ["--extra-index-url", with_login(other.index, other.login)]
        newer = project(other.folder, "a", "1.0+cpu")
        audit = ask("a==1.0\nb==1.0\n-f house", *extra)
        assert picked(audit) == {newer.name, "b-1.0-py3-none-any.whl"}
        assert {each.login for each in server.asked} == {None}
        assert "secret" not in str(audit.document)
        other.fault = lambda request: request.answer(403)
        assert "HTTP 403); passed over" in ask("a==1.0", *extra).stderr
        assert "HTTP 403" in refusal(ask("c==1.0", *extra))
        other.fault = lambda request: request.answer(500)
        assert "HTTP 500" in refusal(ask("a==1.0", *extra))
    assert picked(ask("a==1.0", "--no-index", "-f", f"{server.index}/a/")) == {A}
    (tmp_path / "mirror/a").mkdir(parents=True)
    (tmp_path / "mirror/a/index.html").write_text(f'<a href="../../served/{A}#sha256=00">')
    assert ask("a==1.0", index=(tmp_path / "mirror").as_uri()).errors == {"hash-mismatch"}


def test_a_login_stays_with_its_server(tmp_path, server, ask):
    with Server(tmp_path / "storage") as storage:
        server.facts[project(server.folder, "a").name] = {"url": storage.url(project(storage.folder, "a"))}
        server.login = "me:secret"
        assert ask("a==1.0", index=with_login(server.index, server.login)).clean
        assert [each.login for each in storage.asked] == [None]


def test_variables(server, ask):
    project(server.folder, "a")
    server.login, env = "me:pa55", {"MY_PASSWORD": "pa55", "MY_TOKEN": "t0ken"}
    index = with_login(server.index, "me:${MY_PASSWORD}")
    assert ask(f"-i {index}\na==1.0", env=env).clean
    for text in [
        f"-i {index}/${{MY_TOKEN}}\na==1.0",
        f"a @ {index}/${{MY_TOKEN}}/{A}",
        f"a @ {index}/${{MY_TOKEN}} b",
    ]:
        audit = ask(text, env=env)
        assert "${MY_TOKEN}" in refusal(audit)
        assert not any(secret in str(audit.document) + audit.stderr for secret in env.values())
    (server.folder / "remote.txt").write_text(f"a @ {server.address}/${{MY_TOKEN}}/{A}")
    server.asked.clear()
    ask(f"-r {with_login(server.url('remote.txt'), server.login)}", env=env)
    assert server.asked[-1].path == f"/${{MY_TOKEN}}/{A}"


def test_nothing_remote_names_a_local_file(tmp_path, server, ask):
    local = project(tmp_path, "a")
    project(server.folder, "a")
    server.facts[A] = {"url": local.as_uri()}
    for server.speaks_json in [True, False]:
        assert "may not name the local file" in refusal(ask("a==1.0"))
    page(server, f'<base href="{tmp_path.as_uri()}/"><a href="{A}">')
    assert "may not name the local file" in refusal(ask("a==1.0"))
    for line in [
        local,
        f"./{A}",
        f"a @ {local.as_uri()}",
        f"-f {tmp_path}",
        f"-i {tmp_path.as_uri()}",
        f"-r {os.devnull}",
    ]:
        (server.folder / "remote.txt").write_text(str(line))
        assert "may not name the local" in refusal(ask(f"-r {server.url('remote.txt')}"))


def page(server, body, kind="text/html", **headers):
    content = body if isinstance(body, bytes) else body.encode()
    server.fault = lambda request: (
        request.name.startswith("/simple") and request.answer(200, content, {"Content-Type": kind} | headers)
    )


@pytest.mark.parametrize(
    "body",
    [
        f"<A HREF='/files/{A}'>",
        f"<base href=/files/><a href={A}?x=1&amp;y=2>other text</a>",
        f'<!-- <a href="{LATER}"> --><script>"<a href={LATER}>"</script><a href="/files/{A}">',
        f'<a href="{LATER}" data-requires-python="&gt;=3.99"><a href="/files/{A.replace("-", "%2D")}">',
        "<div>caf\xe9 " * 200_000 + f'<a href="/files/{A}">',
    ],
    ids=range(5),
)
def test_html_as_servers_write_it(server, ask, body):
    project(server.folder, "a")
    page(server, body.encode("latin-1"))
    audit = ask("a==1.0", *PYTHON)
    assert (audit.status, picked(audit)) == (0, {A})


@pytest.mark.parametrize(
    ("body", "kind", "words"),
    [
        ("", "text/html", "no file of a was found"),
        ("<html>Please log in</html>", "text/html", "no file of a was found"),
        ('<meta name="pypi:repository-version" content="2.0">', "text/html", "version 2.0 of the simple API"),
        ('{"meta": {"api-version": "2.0"}}', JSON_PAGE, "version 2.0 of the simple API"),
        ('{"files": [{"url": 3}]}', JSON_PAGE, "not a page of the simple API"),
        ('{"files": [', JSON_PAGE, "not valid JSON"),
        ("PK", "application/zip", "its type is 'application/zip'"),
    ],
)
def test_a_page_that_is_none(server, ask, body, kind, words):
    page(server, body, kind)
    assert words in refusal(ask("a==1.0"))


def test_a_page_is_limited_after_it_is_unpacked(server, ask):
    page(server, gzip.compress(bytes(65 << 20), 1), **{"Content-Encoding": "gzip"})
    assert "larger than the limit of 64" in refusal(ask("a==1.0"))
