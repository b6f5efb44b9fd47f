"""The newest release that works on every target."""

import pytest

from support.compilers import extension, jaxlib_fault, leaf
from support.indexes import PYTHON, RHEL_8, corrupt, linux, sdist, taken_by_pip
from support.program import run
from support.servers import pypiserver
from support.stacks import project
from support.wheels import files_in, write_wheel


@pytest.fixture
def newest(server):
    return lambda *arguments, **options: run(
        "newest", "-i", server.index, "--retries=0", *arguments, **options
    )


def reasons(done):
    return dict(line.removeprefix("wheelaudit: ").partition(": ")[::2] for line in done.stderr.splitlines())


@pytest.mark.slow
def test_a_corrupt_release_and_a_false_tag_are_passed_over(tmp_path):
    for version, build in [("3.0", extension), ("2.0", jaxlib_fault), ("1.0", extension), ("0.9", extension)]:
        build(site := tmp_path / version)
        wheel = write_wheel(tmp_path / "index", files_in(site), version=version)
        if version == "3.0":
            corrupt(wheel)
    with pypiserver(tmp_path / "index") as index:
        done = run("newest", "demo", *RHEL_8, "--index-url", index)
        assert (done.returncode, done.stdout) == (0, "demo==1.0\n")
        assert list(reasons(done)) == ["demo 3.0", "demo 2.0"]
        assert "error[archive-corrupt]: the archive is cut short" in reasons(done)["demo 3.0"]
        assert "fails on rhel-8: error[symbol-version]" in reasons(done)["demo 2.0"]
        assert "GLIBC_2.29" in reasons(done)["demo 2.0"]
        (tmp_path / "constraints.txt").write_text(done.stdout)
        [taken] = taken_by_pip("-i", index, "-c", tmp_path / "constraints.txt", "demo")
        assert taken.startswith("demo-1.0-")
        # The false tag hurts no newer system, and every target counts.
        newer = ["newest", "demo", "--target=rhel-9", *PYTHON, "--index-url", index]
        assert run(*newer).stdout == "demo==2.0\n"
        assert (
            run(*newer, "--target=rhel-8").stdout == run(*newer, "--fail-on=promise").stdout == "demo==1.0\n"
        )


@pytest.mark.parametrize("speaks_json", [True, False])
def test_names_and_metadata_rule_out_releases_unread(server, newest, speaks_json):
    server.speaks_json = speaks_json
    server.facts = {
        project(server.folder, "a", "8.0").name: {"yanked": "it leaks"},
        project(server.folder, "a", "7.0").name: {"requires-python": ">=3.13"},
    }
    for version, tag in [
        ("9.0rc1", linux(17)),
        ("6.0", linux(34)),
        ("5.0", linux(17, "cp313-cp313")),
        ("4.0", linux(17, architecture="aarch64")),
    ]:
        project(server.folder, "a", version, tag=tag)
    sdist(server.folder, "a", "4.0")
    sound, _ = project(server.folder, "a", "3.0"), project(server.folder, "a", "2.0")
    done = newest("a", *RHEL_8)
    assert (done.stdout, server.files_asked_for()) == ("a==3.0\n", {sound.name})
    there = "for rhel-8 (Python 3.12 on x86_64)"
    assert reasons(done) == {
        "a 9.0rc1": "a pre-release, which takes --pre",
        "a 8.0": "yanked: it leaks",
        "a 7.0": f"no file {there}: it requires Python >=3.13",
        "a 6.0": f"no file {there}: its wheels for that Python are tagged manylinux_2_34_x86_64",
        "a 5.0": f"no file {there}: its wheels are tagged cp313",
        "a 4.0": f"only an sdist {there}: its wheels for that Python are tagged manylinux_2_17_aarch64",
    }


@pytest.mark.slow
def test_the_release_is_the_one_that_pip_takes(server, newest):
    for version in ["1.0", "1.9", "1.10", "1.10.post1", "2.0rc1", "2.0", "3.0.dev1"]:
        project(server.folder, "a", version)
    server.facts = {"a-2.0-py3-none-any.whl": {"yanked": True}}
    for arguments in [
        ["a"],
        ["a<1.10"],
        ["a==2.0"],
        ["a>=1.0rc1,<3"],
        ["a>2.0"],
        ["a", "--pre"],
        ["a>1", "A!=1.10.*"],
    ]:
        [taken] = taken_by_pip("-i", server.index, *arguments)
        assert newest(*arguments, *RHEL_8).stdout == f"a=={taken.split('-')[1]}\n", arguments


def test_none_works(tmp_path, server, newest):
    project(server.folder, "a")
    corrupt(project(server.folder, "b"))
    done = newest("b", "a[extra]; os_name == 'posix'", "c; os_name == 'nt'", *RHEL_8)
    assert (done.returncode, done.stdout) == (1, "a==1.0; os_name == 'posix'\n")
    assert "no release of b works" in done.stderr
    assert newest("a>1", *RHEL_8).returncode == 1
    constraints = tmp_path / "constraints.txt"
    assert newest("a", *RHEL_8, "-o", constraints).returncode == 0
    assert newest("a", "b", *RHEL_8, "-o", constraints).returncode == 1
    assert constraints.read_text() == "a==1.0\n"


def test_a_release_that_cannot_be_read_gives_no_answer(server, newest):
    project(server.folder, "a", "1.0")
    unread = project(server.folder, "a", "2.0")
    server.fault = lambda request: request.name.endswith(unread.name) and request.answer(503)
    done = newest("a", *RHEL_8)
    assert (done.returncode, done.stdout) == (2, "")
    assert "HTTP 503" in done.stderr
    server.fault, server.facts = lambda request: False, {unread.name: {"hashes": {"sha256": "00"}}}
    assert "hash-mismatch" in reasons(newest("a", *RHEL_8))["a 2.0"]


def test_a_local_version_that_fails_is_shut_out(server, newest):
    project(server.folder, "a", "1.0")
    corrupt(project(server.folder, "a", "1.0+gpu"))
    assert newest("a", *RHEL_8).stdout == "a===1.0\n"


def test_what_is_unknown_is_told(tmp_path, site, server, newest):
    extension(site, leaf(tmp_path / "libgomp.so.1"), calls="leaf")
    write_wheel(server.folder, files_in(site), version="2.0")
    project(server.folder, "demo", "1.0")
    done = newest("demo", "--target=rhel-8")
    assert done.stdout == "demo==2.0\n"
    assert "unknown on rhel-8: needs libgomp.so.1" in done.stderr
    assert "this is for Python 3.12 on x86_64" in done.stderr
    assert newest("demo", "--target=rhel-8", "--strict").stdout == "demo==1.0\n"


def test_usage_and_configuration(tmp_path, server, newest):
    project(server.folder, "a")
    for arguments, words in [
        (["a"], "needs a --target"),
        (["a=1", *RHEL_8], "not valid"),
        (["b", *RHEL_8], "no file of b"),
    ]:
        done = newest(*arguments)
        assert (done.returncode, done.stdout) == (2, "")
        assert words in done.stderr
    (tmp_path / "wheelaudit.toml").write_text(
        f'target = ["rhel-8"]\nformat = "json"\nindex-url = "{server.index}"'
    )
    assert run("newest", "a", cwd=tmp_path).stdout == "a==1.0\n"


@pytest.mark.parametrize(
    ("variables", "version"),
    [
        ({}, "2.0"),
        ({"PIP_CONSTRAINT": "constraints.txt"}, "1.0"),
        ({"PIP_UPLOADED_PRIOR_TO": "2025-01-01"}, "1.0"),
        ({"PIP_UPLOADED_PRIOR_TO": "2026-06-01T02:00:00+02:00"}, "1.0"),
        ({"PIP_UPLOADED_PRIOR_TO": "2026-06-01T02:00:01+02:00"}, "2.0"),
        ({"PIP_ALL_RELEASES": ":all:"}, "3.0rc1"),
        ({"PIP_ALL_RELEASES": ":all:", "PIP_ONLY_FINAL": "a"}, "2.0"),
    ],
)
def test_pips_settings_count(tmp_path, server, newest, variables, version):
    for release, year in [("1.0", 2020), ("2.0", 2026), ("3.0rc1", 2026)]:
        server.facts[project(server.folder, "a", release).name] = {"upload-time": f"{year}-06-01T00:00:00Z"}
    (tmp_path / "constraints.txt").write_text("a<2\na<1; os_name == 'nt'\nb<1")
    assert newest("a", *RHEL_8, cwd=tmp_path, env=variables).stdout == f"a=={version}\n"


def test_a_date_needs_an_index_that_gives_dates(server, newest):
    project(server.folder, "a")
    done = newest("a", *RHEL_8, env={"PIP_UPLOADED_PRIOR_TO": "P3D"})
    assert (done.returncode, "does not say when" in done.stderr) == (2, True)


def test_no_binary_is_named_as_the_cause(server, newest):
    project(server.folder, "a")
    sdist(server.folder, "a")
    assert "pip's no-binary is set" in reasons(newest("a", *RHEL_8, env={"PIP_NO_BINARY": "a"}))["a 1.0"]
