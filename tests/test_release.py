"""The files of a release, compared with one another."""

import json
import shutil

import jsonschema
import pytest

from support.compilers import extension
from support.program import PROGRAM, check, environment, run
from support.releases import gate, told, write_sdist
from support.tools import ROOT, output, run_tool
from support.wheels import PURE, pure_wheel, write_wheel

RULE = "release-inconsistent"
LINUX = "manylinux2014_x86_64"
CP311, CP312 = f"cp311-cp311-{LINUX}", f"cp312-cp312-{LINUX}"
ARM = "cp312-cp312-manylinux2014_aarch64"
WINDOWS = "cp312-cp312-win_amd64"
WHOLE = "__init__.py util.py _ext.so _more.so"


def wheel_of(folder, tag, names=WHOLE, **options):
    """The comparison goes by names, so the files are empty."""
    return write_wheel(folder, {f"demo/{name}": b"" for name in names.split()}, tag, **options).name


def differences(folder, *severities):
    return told(gate(folder), RULE, *severities)


@pytest.mark.parametrize(
    ("tag", "names", "words"),
    [
        (CP312, "__init__.py util.py", "the extension modules demo._ext and demo._more"),
        (CP312, "__init__.py util.py _ext.so _more.py", "the extension module demo._more"),
        (CP312, "__init__.py _ext.so _more.so", "the module demo.util"),
        (ARM, "__init__.py _ext.so _more.so", "the module demo.util"),
        (WINDOWS, "__init__.py util.py", "the extension modules"),
        (WINDOWS, "data.txt", "the modules demo and demo.util"),
    ],
)
def test_a_wheel_that_lacks_what_its_peer_has(tmp_path, tag, names, words):
    wheel_of(tmp_path, CP311)
    lacking = wheel_of(tmp_path, tag, names)
    [(file, messages)] = differences(tmp_path).items()
    assert (file, words in messages[0]) == (lacking, True), messages
    assert told(check(tmp_path), RULE) == {}


@pytest.mark.parametrize(
    ("tag", "names"),
    [
        (CP312, WHOLE),
        (CP312, "__init__.py util.py _ext.so _more_312.so"),
        (CP312, WHOLE + " compat_py312.py"),
        (ARM, "__init__.py util.py _ext.so _neon.py"),
        (WINDOWS, "__init__.py registry.py _ext.pyd"),
        (WINDOWS, "__init__.py util.py core.dll"),
        (f"pp311-pypy311_pp73-{LINUX}", "__init__.py util.py"),
        (f"cp314-cp314t-{LINUX}", "__init__.py util.py"),
        ("py3-none-win_amd64", "__init__.py util.py"),
        (PURE, "__init__.py util.py"),
    ],
)
def test_a_difference_that_the_tags_explain(tmp_path, tag, names):
    wheel_of(tmp_path, CP311)
    wheel_of(tmp_path, tag, names)
    assert differences(tmp_path) == {}


def test_a_module_left_over_is_blamed_on_the_wheel_that_has_it(tmp_path):
    for tag in [CP311, WINDOWS]:
        wheel_of(tmp_path, tag)
    stale = wheel_of(tmp_path, CP312, WHOLE + " window.py")
    assert differences(tmp_path) == {
        stale: ["it has the module demo.window, which most wheels of the release lack"]
    }


def test_a_stale_version_is_blamed_and_other_projects_are_apart(tmp_path):
    wheel_of(tmp_path, CP311, version="1.10")
    wheel_of(tmp_path, CP312, "__init__.py", name="other")
    write_sdist(tmp_path, stem="demo-1.10.0")
    assert differences(tmp_path) == {}
    stale = [
        wheel_of(tmp_path, CP312, "__init__.py", version="1.9"),
        write_sdist(tmp_path, stem="demo-1.9").name,
    ]
    assert list(differences(tmp_path)) == stale


def test_a_second_file_of_one_name(tmp_path):
    wheel = pure_wheel(tmp_path / "a")
    assert told(gate(wheel, tmp_path / "a/../a"), RULE) == {}
    for folder in "ab":
        pure_wheel(tmp_path / folder)
        write_sdist(tmp_path / folder)
    assert list(differences(tmp_path)) == [wheel.name, "demo-1.0.tar.gz"]


USUAL = "Requires-Dist: numpy>=1,<3\nRequires-Dist: a[x]; os_name == 'nt'\nRequires-Python: >=3.9\n"


@pytest.mark.parametrize(
    ("tag", "metadata", "severity"),
    [
        (CP312, USUAL + "Requires-Dist: scipy\n", "warning"),
        (CP312, USUAL + "Requires-Dist: scipy; sys_platform == 'linux'\n", "warning"),
        (CP312, USUAL.replace("numpy>=1", "numpy>=2"), "warning"),
        (WINDOWS, USUAL.replace("numpy>=1", "numpy>=2"), "warning"),
        (WINDOWS, USUAL.replace("3.9", "3.10"), "warning"),
        (WINDOWS, USUAL + "Requires-Dist: colorama\n", "note"),
        (WINDOWS, USUAL + "Requires-Dist: colorama; sys_platform == 'win32'\n", None),
        (
            CP312,
            'Requires-Dist: A[X];(os_name=="nt")\nRequires-Dist: NumPy (<3, >=1)\nRequires-Python: >= 3.9\n',
            None,
        ),
    ],
)
def test_requirements_that_differ(tmp_path, tag, metadata, severity):
    for usual in [CP311, f"cp313-cp313-{LINUX}"]:
        wheel_of(tmp_path, usual, metadata=USUAL)
    odd = wheel_of(tmp_path, tag, metadata=metadata)
    found = {each: list(differences(tmp_path, each)) for each in ["warning", "note"]}
    assert found == {each: [odd] if each == severity else [] for each in found}


@pytest.mark.parametrize(
    ("metadata", "version", "count"),
    [
        (USUAL, "2.4", 0),
        ("", "2.4", 2),
        ("Dynamic: Requires-Dist\n", "2.4", 1),
        ("Dynamic: requires-dist\nDynamic: requires-python\n", "2.4", 0),
        ("", "2.1", 0),
    ],
)
def test_an_sdist_agrees_with_the_wheels_unless_a_field_is_dynamic(tmp_path, metadata, version, count):
    pure_wheel(tmp_path, metadata=USUAL)
    sdist = write_sdist(tmp_path, metadata=metadata, metadata_version=version)
    assert {file: len(each) for file, each in differences(tmp_path).items()} == (
        {sdist.name: count} if count else {}
    )


@pytest.mark.parametrize(
    ("tag", "allowed", "installs"),
    [
        (CP312, ">=3.13", False),
        (CP312, "!=3.12.*", False),
        (f"pp310-pypy310_pp73-{LINUX}", ">=3.11", False),
        (PURE, "<3", False),
        (CP312, ">=3.12.4", True),
        (f"cp37-abi3-{LINUX}", ">=3.9", True),
        ("py2.py3-none-any", ">=3.9", True),
    ],
)
def test_a_tag_that_requires_python_excludes(tmp_path, tag, allowed, installs):
    wheel_of(tmp_path, tag, "__init__.py", metadata=f"Requires-Python: {allowed}\n")
    assert gate(tmp_path).errors == (set() if installs else {RULE})


@pytest.fixture
def release(tmp_path, site):
    files = {"demo/__init__.py": b"", "demo/_ext.so": extension(site).read_bytes()}
    for tag in [f"cp310-cp310-{LINUX}", CP312, f"cp313-abi3-{LINUX}", ARM]:
        write_wheel(tmp_path / "dist", files, tag)
    wheel_of(tmp_path / "dist", "cp310-cp310-macosx_11_0_universal2", "__init__.py")
    write_sdist(tmp_path / "dist")
    return tmp_path / "dist"


def test_the_table_shows_holes_and_failures(release):
    table = """
demo 1.0: 5 wheels and an sdist
                          3.10  3.11  3.12  3.13  later
  glibc Linux on aarch64  -     -     FAIL  -     -
  glibc Linux on x86_64   ok    -     ok    abi3  abi3
  macOS on arm64          ok    -     -     -     -
  macOS on x86_64         ok    -     -     -     -
"""
    assert table in run("check", "--upload", release).stdout
    assert "| ok | - | ok | abi3 | abi3 |" in run(
        "check", "--upload", "--format=markdown", release
    ).stdout.replace("\\", "")
    assert "3.10  3.11" not in run("check", release).stdout


def test_the_table_of_pure_tags_and_of_a_wheel_that_installs_nowhere(tmp_path):
    for tag in ["py2.py3-none-win32", "py2.py3-none-win_amd64"]:
        wheel_of(tmp_path, tag, "__init__.py")
    assert "Python 3\n  win32      ok\n" in run("check", "--upload", tmp_path).stdout
    wheel_of(tmp_path, "cp38-cp38-win_arm64", "__init__.py", metadata="Requires-Python: >=3.9\n")
    assert "win_arm64  FAIL  -\n" in run("check", "--upload", tmp_path).stdout


def test_shards_and_saved_results_tell_the_same(release, tmp_path):
    whole = run("check", "--upload", release)
    for index in range(3):
        run(
            "check",
            "--upload",
            release,
            f"--shard={index}/3",
            "--format=json",
            "-o",
            tmp_path / f"{index}.json",
        )
        schema = json.loads((ROOT / "docs/result.schema.json").read_text())
        jsonschema.validate(json.loads((tmp_path / f"{index}.json").read_text()), schema)
    assert RULE in whole.stdout
    assert run("report", *tmp_path.glob("?.json")).stdout == whole.stdout


def test_ignores_and_targets_serve_a_release_too(release):
    assert told(gate(f"--ignore={RULE}@*macosx*", release), RULE) == {}
    sdist = gate("--target=rhel-9", "--stack", release).results[-1]
    assert (sdist["kind"], sdist["verdict"]) == ("sdist", "pass")


@pytest.mark.slow
def test_the_pre_commit_hook(tmp_path):
    hooks, project = tmp_path / "hooks", tmp_path / "project"
    env = environment(PRE_COMMIT_HOME=tmp_path / "home")
    env["PATH"] = f"{PROGRAM.parent}:{env['PATH']}"
    for repository in [hooks, project]:
        output("git", "init", repository)
        shutil.copy(ROOT / ".pre-commit-hooks.yaml", repository)
        output("git", "add", ".", cwd=repository)
        output(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.org",
            "commit",
            "-m",
            "Hooks",
            cwd=repository,
        )

    def hook():
        return run_tool(
            "pre-commit",
            "try-repo",
            hooks,
            "wheelaudit-system",
            "--hook-stage=pre-push",
            cwd=project,
            env=env,
        )

    pure_wheel(project / "dist")
    assert (hook().returncode, "Passed" in hook().stdout) == (0, True)
    (project / "dist/demo-1.0.tar.gz").touch()
    refusal = hook()
    assert (refusal.returncode, "sdist-invalid" in refusal.stdout) == (1, True)


@pytest.mark.parametrize(
    ("requires", "columns"), [(">=3.11,<3.15", "3.11 3.12 3.13 3.14"), (">=3.11", "Python 3")]
)
def test_the_table_has_each_python_that_a_py3_wheel_serves(tmp_path, requires, columns):
    for tag in ["py3-none-win_amd64", "py3-none-macosx_11_0_arm64"]:
        write_wheel(tmp_path, {"demo/__init__.py": b""}, tag, metadata=f"Requires-Python: {requires}\n")
    table = run("check", "--upload", tmp_path).stdout.partition("demo 1.0: 2 wheels and no sdist\n")[2]
    assert table.splitlines()[0].split() == columns.split()
