"""pylock.toml and uv.lock. The real uv and pip write them, and show which files are taken."""

import shutil

import pytest

from support.compilers import extension, leaf, runpath
from support.indexes import (
    MACHINES,
    PYTHON,
    RHEL_8,
    entry,
    installed_in,
    linux,
    package,
    pip,
    publish_world,
    pylock,
    sdist,
    taken_by_pip,
    uv,
)
from support.program import check, run
from support.servers import pypiserver, with_login
from support.stacks import findings, picked, project, unmet
from support.wheels import files_in, write_wheel

APP = """[project]
name = "app"
version = "1"
requires-python = ">=3.11"
dependencies = ["native", "mixed[fast]", "user"]
optional-dependencies = { cpu = ["backend==1.0"], gpu = ["backend==2.0+gpu"] }

[dependency-groups]
dev = ["tester"]
docs = ["documenter"]

[tool.uv]
conflicts = [[{ extra = "cpu" }, { extra = "gpu" }]]
"""


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    publish_world(folder := tmp_path_factory.mktemp("index"))
    with pypiserver(folder) as address:
        yield address


@pytest.fixture
def app(tmp_path, index):
    (tmp_path / "pyproject.toml").write_text(APP)
    uv("lock", "--default-index", index, cwd=tmp_path)
    return tmp_path


def synced(app, *options):
    shutil.rmtree(app / ".venv", ignore_errors=True)
    uv("sync", "--frozen", *options, cwd=app)
    return installed_in(app / ".venv/lib/python3.12/site-packages")


@pytest.mark.slow
def test_uv_lock_gives_the_files_of_uv_sync(app):
    audit = check(app / "uv.lock", *PYTHON, *(f"--target={target}" for target, _ in MACHINES))
    assert audit.status == 0
    for target, platform in MACHINES:
        assert picked(audit, target) == synced(app, "--python-platform", platform)
    assert len({frozenset(picked(audit, target)) for target, _ in MACHINES}) == len(MACHINES)
    for options in [["--extra", "cpu"], ["--extra", "gpu", "--group", "docs"], ["--no-default-groups"]]:
        assert picked(check(app / "uv.lock", *RHEL_8, *options)) == synced(
            app, "--python-platform", MACHINES[0][1], *options
        )
    (app / "pyproject.toml").write_text(APP + 'default-groups = ["docs"]')
    assert picked(check(app / "uv.lock", *RHEL_8)) == synced(app, "--python-platform", MACHINES[0][1])
    (app / "pyproject.toml").unlink()
    assert check(app / "uv.lock", *RHEL_8).stderr == ""
    (app / "uv.lock").write_text((app / "uv.lock").read_text().replace("revision = 5", "revision = 3"))
    assert "the default group is taken to be dev" in check(app / "uv.lock", *RHEL_8).stderr
    assert "no extra 'tpu'; it has cpu and gpu" in check(app / "uv.lock", "--extra=tpu")["error"]


@pytest.mark.slow
@pytest.mark.parametrize("python", ["3.11", "3.12"])
@pytest.mark.parametrize("file", ["pylock.toml", "requirements.txt"])
def test_what_uv_exports_gives_the_files_of_uv_pip_install(app, index, python, file):
    uv("export", "--frozen", "-o", file, cwd=app)
    for number, (target, platform) in enumerate(MACHINES):
        options = ["-r", app / file, "--python-version", python, "--index-url", index]
        uv(
            "pip install",
            *options,
            "--python-platform",
            platform,
            "--target",
            app / str(number),
            "--no-config",
        )
        audit = check(*options, "--target", target)
        assert (audit.status, unmet(audit)) == (0, set())
        assert picked(audit) == installed_in(app / str(number))


@pytest.mark.slow
def test_pip_takes_the_same_files_from_its_own_lock_and_from_uvs(app, index):
    pip("lock", "--index-url", index, "native", "mixed[fast]", "-o", app / "pylock.pip.toml")
    uv("export", "--frozen", "-o", "pylock.uv.toml", cwd=app)
    for lock in [app / "pylock.pip.toml", app / "pylock.uv.toml"]:
        audit = check(lock, "--target=host", *PYTHON)
        assert (audit.status, picked(audit)) == (0, taken_by_pip("--no-index", "-r", lock))
    assert picked(check(app / "pylock.pip.toml")) == taken_by_pip("--no-index", "-r", app / "pylock.pip.toml")


@pytest.mark.slow
def test_a_workspace_with_local_files(tmp_path):
    publish_world(tmp_path / "house")
    wheel = project(tmp_path / "vendor", "vendored")
    (tmp_path / "member").mkdir()
    (tmp_path / "member/pyproject.toml").write_text(
        '[project]\nname = "member"\nversion = "1"\ndependencies = ["vendored", "user"]'
    )
    (tmp_path / "pyproject.toml").write_text(f"""dependency-groups.dev = ["forked"]
[tool.uv]
workspace.members = ["member"]
sources.vendored.path = "vendor/{wheel.name}"
""")
    uv("lock", "--no-index", "-f", "house", cwd=tmp_path)
    assert picked(check(tmp_path / "uv.lock", *RHEL_8)) == synced(tmp_path)
    project(tmp_path / "vendor", "vendored", code="changed = True")
    assert [name for name, _ in findings(check(tmp_path / "uv.lock", *RHEL_8), "hash-mismatch")] == [
        "vendored"
    ]


def test_only_the_chosen_files_are_fetched_and_an_sdist_is_named(tmp_path, server):
    user = project(server.folder, "user", "1.0", "late", code="import late")
    late, source = project(server.folder, "late", tag=linux(34)), sdist(server.folder, "late")
    lock = pylock(
        tmp_path,
        package("user", entry(user, server)),
        package("late", entry(late, server), more=f"sdist = {entry(source, server)}"),
    )
    audit = check(lock, *RHEL_8)
    [(name, finding)] = findings(audit, "sdist-only")
    assert (name, finding["targets"], audit.document["summary"]["unknown"]) == ("late", ["rhel-8"], 1)
    assert (audit.status, unmet(audit), server.files_asked_for()) == (0, set(), {user.name})
    assert "late 1.0 has only an sdist for Python 3.12 on x86_64" in run("check", lock, *RHEL_8).stdout
    assert check(lock, *RHEL_8, "--strict").status == 1
    both = check(lock, *RHEL_8, "--target=rhel-9")
    assert (picked(both, "rhel-8"), picked(both, "rhel-9")) == (
        {user.name, source.name},
        {user.name, late.name},
    )


def test_a_project_with_no_file_for_the_target_fails(tmp_path):
    user, late = project(tmp_path, "user", "1.0", "late"), project(tmp_path, "late", tag=linux(34))
    audit = check(pylock(tmp_path, package("user", entry(user)), package("late", entry(late))), *RHEL_8)
    [(name, finding)] = findings(audit, "not-installable")
    assert (audit.status, name, unmet(audit)) == (1, "late", {("user", "late")})
    assert "manylinux_2_34_x86_64" in finding["message"]
    assert audit.document["to_do"][0]["unavailable"] == ["late"]


@pytest.mark.parametrize(
    ("head", "more", "status"),
    [
        ('requires-python = ">=3.13"', "", 1),
        ('requires-python = ">=3.12"', "", 0),
        ("", 'requires-python = ">=3.13"', 1),
        ("environments = [\"sys_platform == 'darwin'\"]", "", 1),
        ("environments = [\"sys_platform == 'darwin'\", \"os_name == 'posix'\"]", "", 0),
    ],
)
def test_a_lock_for_elsewhere(tmp_path, head, more, status):
    audit = check(
        pylock(tmp_path, package("a", entry(project(tmp_path, "a")), more=more), head=head), *RHEL_8
    )
    assert (audit.status, audit.errors) == (status, {"not-installable"} if status else set())


def test_markers_extras_and_groups(tmp_path):
    markers = {
        "a": "'gpu' in extras",
        "b": "'dev' in dependency_groups",
        "c": "'docs' in dependency_groups",
        "d": "'gpu' not in extras",
        "e": "platform_release > '5'",
    }
    packages = [
        package(name, entry(project(tmp_path, name)), more=f'marker = "{marker}"')
        for name, marker in markers.items()
    ]
    lock = pylock(
        tmp_path, *packages, head='extras = ["gpu"]\ndependency-groups = ["docs"]\ndefault-groups = ["dev"]'
    )
    assert [each["name"] for each in check(lock, *RHEL_8).results] == ["b", "d", "e"]
    assert [each["name"] for each in check(lock, *RHEL_8, "--extra=GPU", "--group=docs").results] == [
        "a",
        "b",
        "c",
        "e",
    ]


def test_what_is_left_open(tmp_path):
    forks = [
        package(
            "a",
            entry(project(tmp_path, "a", version)),
            version=version,
            more=f"marker = \"python_version {sign} '3.12'\"",
        )
        for version, sign in [("1.0", "<"), ("2.0", ">=")]
    ]
    assert "give --target and --python-version" in check(pylock(tmp_path, *forks))["error"]
    tags = [linux(17, "cp311-cp311"), linux(17), linux(17, "cp313-cp313t"), linux(17, architecture="aarch64")]
    lock = pylock(tmp_path, *forks, package("b", *(entry(project(tmp_path, "b", tag=tag)) for tag in tags)))
    assert picked(check(lock, "--target=rhel-8")) == {"a-2.0-py3-none-any.whl", f"b-1.0-{linux(17)}.whl"}
    assert f"b-1.0-{tags[3]}.whl" in picked(check(lock, "--target=rhel-8", "--cpu=cortex-a72"))
    assert sorted(check(lock).document["summary"]["stacks"]) == [
        "Python 3.12 on aarch64",
        "Python 3.12 on x86_64",
    ]


def test_each_lock_is_a_stack_unless_they_are_joined(tmp_path):
    user, base = project(tmp_path, "user", "1.0", "base", code="import base"), project(tmp_path, "base")
    first = pylock(tmp_path, package("user", entry(user)))
    second = pylock(tmp_path, package("base", entry(base)), name="pylock.base.toml")
    for other in [second, base]:
        assert unmet(check(first, other)) == {("user", "base")}
        assert check("--stack", first, other).clean
        assert unmet(check("--stack", first, other)) == set()
    newer = pylock(
        tmp_path,
        package("base", entry(project(tmp_path, "base", "2.0")), version="2.0"),
        name="pylock.new.toml",
    )
    assert check(second, newer).status == 0
    assert "base 1.0 and base 2.0 cannot both be installed" in check("--stack", second, newer)["error"]


def test_a_wheel_of_two_locks_meets_the_siblings_of_each(tmp_path, site):
    extension(site, leaf(tmp_path / "libleaf.so"), runpath("$ORIGIN/../base"), calls="leaf")
    user = write_wheel(tmp_path, files_in(site), metadata="Requires-Dist: base\n")
    locks = []
    for version, symbol in [("1.0", "leaf"), ("2.0", "other")]:
        files = {"base/libleaf.so": leaf(tmp_path / "libleaf.so", name=symbol).read_bytes()}
        base = package(
            "base", entry(write_wheel(tmp_path, files, name="base", version=version)), version=version
        )
        locks.append(pylock(tmp_path, package("demo", entry(user)), base, name=f"pylock.{symbol}.toml"))
    assert check(locks[0], *RHEL_8).status == 0
    audit = check(*locks, *RHEL_8)
    assert [(name, each["targets"]) for name, each in findings(audit, "symbol-undefined")] == [
        ("demo", ["rhel-8"])
    ]


def test_a_pin_that_does_not_install_is_never_passed_over(tmp_path):
    user = project(tmp_path, "user", "1.0", "old; python_version < '3.9'")
    old = project(tmp_path, "old", metadata="Requires-Python: <3.9\n")
    audit = check(pylock(tmp_path, package("old", entry(old)), package("user", entry(user))), *RHEL_8)
    assert (audit["name"], audit.errors) == ("old", {"not-installable"})


def test_a_lock_with_too_many_tags(tmp_path):
    wheels = [f'{{ path = "a-1.0-py3-none-cpu{number}.whl", hashes.md5 = "0" }}' for number in range(513)]
    assert (
        "more than 512 Python tags or platform tags"
        in check(pylock(tmp_path, package("a", *wheels)))["error"]
    )
    assert check(pylock(tmp_path, package("a", *wheels[1:])), *RHEL_8).errors == {"not-installable"}


def test_hashes(tmp_path, server):
    wheel = project(server.folder, "a")
    good = pylock(tmp_path, package("a", entry(wheel, server)))
    bad = pylock(
        tmp_path, package("a", entry(wheel, server, **{"hashes.sha512": "00"})), name="pylock.bad.toml"
    )
    assert check(good).clean
    for inputs in [[bad], [good, bad], [server.url(wheel), bad]]:
        assert "but pylock.bad.toml has sha512:00" in check(*inputs).finding("hash-mismatch")["message"]
    for changes, words in [({"hashes.crc": "00"}, "'crc' cannot be checked"), ({}, "has no hashes")]:
        lock = pylock(tmp_path, package("a", entry(wheel, server, **{"hashes.sha256": ""}, **changes)))
        assert words in check(lock)["error"]


def test_a_file_that_cannot_be_had_stops_no_other(tmp_path, server):
    user, base = project(server.folder, "user", "1.0", "base"), project(server.folder, "base")
    lock = pylock(tmp_path, package("base", entry(base, server)), package("user", entry(user, server)))
    base.unlink()
    audit = check(lock)
    assert (audit.status, [each["verdict"] for each in audit.results], unmet(audit)) == (
        2,
        ["error", "pass"],
        set(),
    )
    assert [each.path for each in server.asked].count(f"/files/{base.name}") == 1


def test_the_login_of_the_index_serves_a_locks_files(tmp_path, server):
    lock = pylock(tmp_path, package("a", entry(project(server.folder, "a"), server)))
    server.login = "me:secret"
    assert check(lock).status == 2
    assert check(lock, env={"PIP_INDEX_URL": with_login(server.index, server.login)}).clean
    assert (
        check(lock, env={"PIP_INDEX_URL": with_login("http://127.0.0.1:1/simple", server.login)}).status == 2
    )


def test_a_remote_lock_names_no_local_file(tmp_path, server):
    near, local = project(server.folder, "a"), project(tmp_path, "a")
    assert check(server.url(pylock(server.folder, package("a", entry(near))))).clean
    for place in [{"path": local}, {"path": local.as_uri()}, {"path": "", "url": local.as_uri()}]:
        audit = check(server.url(pylock(server.folder, package("a", entry(local, **place)))))
        assert "may not name the local file" in audit["error"]
        assert check(server.folder / "pylock.toml").clean
    climbing = pylock(server.folder, package("a", entry(local, path=f"../{local.name}")))
    assert "404" in check(server.url(climbing), cwd=server.folder)["error"]
    (server.folder / "uv.lock").write_text(f"""version = 1
package = [{{ name = "app", source.virtual = ".", dependencies = [{{ name = "a" }}] }},
  {{ name = "a", source.registry = "{tmp_path}", wheels = [{{ path = "{local.name}" }}] }}]""")
    assert check(server.folder / "uv.lock").clean
    assert "may not name the local file" in check(server.url("uv.lock"))["error"]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("pylock.toml", "", "pylock.toml:1: the key lock-version is missing"),
        ("pylock.toml", 'lock-version = "2.0"', "reads version 1"),
        ("pylock.toml", 'lock-version = "1.0"', "names nothing to install"),
        (
            "pylock.toml",
            'lock-version = "1.0"\npackages = 3',
            "pylock.toml:2: packages must be a list of tables",
        ),
        ("pylock.toml", 'lock-version = "1.0"\n[[packages]]\nname = "a"', "pylock.toml:2: a has no wheels"),
        (
            "pylock.toml",
            'lock-version = "1.0"\n[[packages]]\nmarker = "linux"',
            "the marker 'linux' is not valid",
        ),
        ("pylock.toml", "a" + ".a" * 100_000 + " = 1", "nested too deeply"),
        ("pylock.toml", 'a = [""" "a"""", { a' + ".a" * 100_000 + " = 1 }]", "nested too deeply"),
        ("pylock.toml", f'lock-version = "2{"." * 1000}"', "reads version 1"),
        ("uv.lock", "<<<<<<< HEAD\n", "uv.lock:1: "),
        (
            "uv.lock",
            "version = 1\n" + '[[package]]\nname = "a"\n' * 257,
            "more than 256 packages are named a",
        ),
        ("uv.lock", "version = 2", "only a uv.lock with `version = 1`"),
        (
            "uv.lock",
            'version = 1\n[[package]]\nname = "a"\ndependencies = [{ name = "b" }]',
            "uv.lock:4: the dependency b",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_lock(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    audit = check(tmp_path / name)
    assert (audit.status, audit["verdict"]) == (2, "error")
    assert words in audit["error"]


def test_an_entry_that_is_not_its_files(tmp_path):
    wheel = project(tmp_path, "a")

    def audit(name="a", version="1.0", size=None):
        sized = entry(wheel).replace(" }", f", size = {size or wheel.stat().st_size} }}")
        return check(pylock(tmp_path, package(name, sized, version=version)))

    assert audit().clean
    assert audit(version="1").clean
    assert f"{wheel.name} is no file of a 2.0" in audit(version="2.0")["error"]
    assert f"{wheel.name} is no file of b 1.0" in audit(name="b")["error"]
    assert "but pylock.toml has a size of 7" in audit(size=7).finding("hash-mismatch")["message"]
    assert "cannot both be installed" in check(pylock(tmp_path, *[package("a", entry(wheel))] * 2))["error"]


def uv_lock(folder, root, *wheels, head=""):
    """A project with those keys, and a package for each release among the wheels."""
    releases = {}
    for wheel in wheels:
        releases.setdefault(tuple(wheel.name.split("-")[:2]), []).append(f'{{ path = "{wheel.name}" }}')
    packages = "".join(
        f'[[package]]\nname = "{name}"\nversion = "{version}"\nsource.registry = "."\n'
        f"wheels = [{', '.join(files)}]\n"
        for (name, version), files in releases.items()
    )
    app = f'[[package]]\nname = "app"\nversion = "1"\nsource.virtual = "."\n{root}\n'
    (folder / "uv.lock").write_text(f"version = 1\nrevision = 5\n{head}\n{app}{packages}")
    return folder / "uv.lock"


@pytest.mark.slow
@pytest.mark.parametrize("extra", ["cpu", "gpu"])
def test_a_group_turns_on_an_extra_that_conflicts(app, index, extra):
    (app / "pyproject.toml").write_text(APP.replace('["tester"]', f'["app[{extra}]"]'))
    uv("lock", "--default-index", index, cwd=app)
    taken = picked(check(app / "uv.lock", *RHEL_8))
    assert taken == synced(app, "--python-platform", MACHINES[0][1])
    assert ("backend-1.0-py3-none-any.whl" in taken) == (extra == "cpu")
    assert (
        "are declared to conflict" in check(app / "uv.lock", *RHEL_8, "--extra=cpu", "--extra=gpu")["error"]
    )


def test_a_uv_lock_has_its_default_groups_and_their_pythons(tmp_path):
    root = """default-groups = ["docs"]
dev-dependencies = { dev = [{ name = "tool" }], docs = [{ name = "pages" }] }
group-requires-python.docs = ">=3.12\""""
    lock = uv_lock(tmp_path, root, project(tmp_path, "tool"), project(tmp_path, "pages"))
    assert [each["name"] for each in check(lock, *RHEL_8).results] == ["pages"]
    assert len(check(lock, *RHEL_8, env={"UV_DEV": "1"}).results) == 2
    assert len(check(lock, *RHEL_8, "--no-default-groups", "--group=dev,docs").results) == 2
    too_old = ["--target=rhel-8", "--python-version=3.11"]
    assert (
        "the group docs requires Python >=3.12" in check(lock, *too_old).finding("not-installable")["message"]
    )
    assert check(lock, *too_old, "--no-default-groups", "--group=dev").clean


def test_uv_prefers_manylinux_and_pip_does_not(tmp_path):
    plain, many = (project(tmp_path, "a", tag=tag) for tag in ["cp312-cp312-linux_x86_64", linux(17)])
    assert picked(check(uv_lock(tmp_path, 'dependencies = [{ name = "a" }]', plain, many), *RHEL_8)) == {
        many.name
    }
    lock = pylock(tmp_path, package("a", entry(plain), entry(many)))
    assert picked(check(lock, *RHEL_8)) == {plain.name}
    lock.write_text(lock.read_text().replace('"tests"', '"uv"'))
    assert picked(check(lock, *RHEL_8)) == {many.name}


@pytest.mark.parametrize(("project_named", "verdict"), [("a", "unknown"), ("b", "pass")])
def test_uv_builds_what_its_settings_name(tmp_path, project_named, verdict):
    lock = uv_lock(tmp_path, 'dependencies = [{ name = "a" }]', project(tmp_path, "a"))
    (tmp_path / "pyproject.toml").write_text(f'tool.uv.no-binary-package = ["{project_named}"]')
    assert check(lock, *RHEL_8).errors == ({"not-installable"} if verdict == "unknown" else set())
    lock.write_text(lock.read_text() + 'sdist.path = "a-1.0.tar.gz"')
    assert check(lock, *RHEL_8)["verdict"] == verdict
