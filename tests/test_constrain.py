"""The pins that make a broken installation import, with pip and CPython as the judges."""

import shutil
import sys

import pytest

from support.compilers import library, rpath
from support.indexes import corrupt, entry, package, pylock, sdist
from support.installations import HERE, installed
from support.program import run, usage_error
from support.stacks import import_error, native_project, project
from support.tools import cpython, published, succeeds, table
from support.warm_pip import pip
from support.wheels import files_in, write_wheel

OLD_NAME = "from lib import old"


@pytest.fixture
def constrain(server):
    return lambda *arguments: run("constrain", *HERE, "-i", server.index, "--retries=0", *arguments)


def publish(server, name, versions, *requires, code=""):
    return [project(server.folder, name, f"{each}.0", *requires, code=code) for each in versions]


def taken(house, *wheels):
    house.mkdir(exist_ok=True)
    for wheel in wheels:
        shutil.copy(wheel, house)
    return house


def install_with_pins(server, done, folder, *wanted):
    (folder / "constraints.txt").write_text(done.stdout)
    pip("install", "-i", server.index, "-c", folder / "constraints.txt", "-t", folder / "mended", *wanted)
    return folder / "mended"


@pytest.mark.parametrize("form", ["stack", "environment", "lock"])
def test_the_newest_release_that_has_the_name(server, constrain, house, tmp_path, form):
    publish(server, "lib", range(1, 4))
    publish(server, "lib", range(4, 24), code="old = 1")
    wheels = [publish(server, "lib", range(24, 65))[-1], *publish(server, "app", [1], "lib", code=OLD_NAME)]
    taken(house, *wheels)
    entries = [package("lib", entry(wheels[0]), version="64.0"), package("app", entry(wheels[1]))]
    given = {"stack": house, "environment": installed(house), "lock": pylock(house, *entries)}[form]
    before = files_in(given) if form == "environment" else None
    done = constrain(*(house.glob("*.whl") if form == "stack" else [given]))
    assert (done.returncode, done.stdout) == (0, "lib==23.0\n"), done.stderr
    read = len(server.files_asked_for())
    assert read <= 12
    assert "lib==23.0 mends import app" in done.stderr
    assert f"{read} wheels read" in done.stderr
    assert {"stack": "pip download", "environment": "--target", "lock": "uv pip compile"}[form] in done.stderr
    assert before is None or files_in(given) == before
    assert import_error(install_with_pins(server, done, tmp_path, "app"), "app") is None


def test_nothing_is_fetched_for_a_sound_installation(server, constrain, house):
    project(house, "app", "1.0", "lib", code=OLD_NAME)
    project(house, "lib", code="old = 1")
    done = constrain(house)
    assert (done.returncode, done.stdout, server.asked) == (0, "", [])


def test_the_other_requirements_bound_the_search(server, constrain, house):
    publish(server, "lib", range(1, 6), code="old = 1")
    taken(house, *publish(server, "lib", [6]))
    project(house, "app", "1.0", "lib", code=OLD_NAME)
    project(house, "other", "1.0", "lib!=5.0", "lib>=6; sys_platform == 'win32'")
    server.facts = {"lib-4.0-py3-none-any.whl": {"yanked": True}}
    project(server.folder, "lib", "5.5rc1", code="old = 1")
    sdist(server.folder, "lib", "5.6")
    assert constrain(house).stdout == "lib==3.0\n"


def test_a_release_that_is_too_old_for_another_user_is_no_cure(server, constrain, house):
    publish(server, "lib", [1, 2], code="old = 1")
    taken(
        house,
        *publish(server, "lib", [3], code="new = 1"),
        *publish(server, "app", [1], "lib", code=OLD_NAME),
    )
    project(house, "other", "1.0", "lib", code="from lib import new")
    done = constrain(house)
    assert (done.returncode, done.stdout) == (1, "")
    assert "no pin mends the fault in app" in done.stderr
    publish(server, "app", [2], "lib", code="from lib import new")
    assert constrain(house).stdout == "app==2.0\n"


@pytest.mark.parametrize("as_environment", [False, True])
def test_a_release_must_also_suit_the_projects_that_were_not_broken(server, constrain, house, as_environment):
    publish(server, "lib", [1], code="old = new = 1")
    publish(server, "lib", [2, 3], code="old = 1")
    taken(house, *publish(server, "lib", [4], code="new = 1"))
    project(house, "app", "1.0", "lib", code=OLD_NAME)
    project(house, "other", "1.0", "lib", code="from lib import new")
    assert constrain(installed(house) if as_environment else house).stdout == "lib==1.0\n"


def test_it_goes_on_to_the_fault_that_a_pin_uncovers(server, constrain, house, tmp_path):
    publish(server, "base", [1], code="gone = 1")
    publish(server, "lib", [1], "base", code="from base import gone as old")
    taken(house, *publish(server, "base", [2]), *publish(server, "lib", [2], "base"))
    taken(house, *publish(server, "app", [1], "lib", code=OLD_NAME))
    done = constrain(house)
    assert (done.returncode, done.stdout) == (0, "base==1.0\nlib==1.0\n")
    assert import_error(install_with_pins(server, done, tmp_path, "app"), "app") is None


@pytest.mark.parametrize("as_environment", [False, True])
def test_a_requirement_of_the_new_release_is_pinned_too(server, constrain, house, as_environment):
    publish(server, "base", [1])
    publish(server, "lib", [1], "base<2", code="old = 1")
    taken(house, *publish(server, "base", [2]), *publish(server, "lib", [2], "base"))
    project(house, "app", "1.0", "lib", code=OLD_NAME)
    assert constrain(installed(house) if as_environment else house).stdout == "base==1.0\nlib==1.0\n"


@pytest.mark.parametrize("code", ["import imp", "import pkg_resources"])
def test_only_a_newer_importer_is_tried_for_python_or_an_undeclared_project(server, constrain, house, code):
    publish(server, "app", [1])
    taken(house, *publish(server, "app", [2], code=code))
    done = constrain(house)
    assert (done.returncode, done.stdout) == (1, "")
    assert ("setuptools<82" if "pkg" in code else "use Python 3.8 to 3.11") in done.stderr
    publish(server, "app", [3])
    assert constrain(house).stdout == "app==3.0\n"


def test_a_release_that_needs_another_project_asks_for_a_new_lock(server, constrain, house, tmp_path):
    taken(house, *publish(server, "app", [1], code="import imp"))
    publish(server, "app", [2], "helper>=1", code="import helper")
    publish(server, "helper", [1])
    done = constrain(house)
    assert (done.returncode, done.stdout) == (1, "app==2.0\n")
    assert "app==2.0 also requires helper>=1" in done.stderr
    assert "lock again with: pip download -c" in done.stderr
    assert import_error(install_with_pins(server, done, tmp_path, "app"), "app") is None


@pytest.mark.parametrize("as_environment", [False, True])
def test_a_library_that_has_lost_a_symbol(server, constrain, house, tmp_path, as_environment):
    def release(version, function, member):
        file = library(tmp_path / version / member, f"int {function}(void) {{ return 1; }}")
        return file, write_wheel(server.folder, files_in(tmp_path / version), name="core", version=version)

    old, _ = release("1.0", "core_old", "core/lib/libcore.so")
    release("2.0", "core_old", "core/moved/libcore.so")
    taken(house, release("3.0", "core_new", "core/lib/libcore.so")[1])
    uses = ["int core_old(); int use(void) { return core_old(); }", old, rpath("$ORIGIN/../core/lib")]
    native_project(house, "app", lambda _: uses, metadata="Requires-Dist: core\n")
    shutil.copy(next(house.glob("app-*")), server.folder)
    done = constrain(installed(house) if as_environment else house)
    assert (done.returncode, done.stdout) == (0, "core==1.0\n"), done.stderr
    assert import_error(install_with_pins(server, done, tmp_path, "app"), "app") is None


@pytest.mark.parametrize("as_environment", [False, True])
def test_a_damaged_release_is_passed_over(server, constrain, house, as_environment):
    corrupt(publish(server, "lib", [1, 2], code="old = 1")[1])
    taken(house, *publish(server, "lib", [3]))
    project(house, "app", "1.0", "lib", code=OLD_NAME)
    assert constrain(installed(house) if as_environment else house).stdout == "lib==1.0\n"


def test_only_what_is_asked_for_is_mended(server, constrain, house):
    publish(server, "lib", [1], code="old = 1")
    taken(house, *publish(server, "lib", [2]))
    project(house, "app", "1.0", "lib", code=OLD_NAME)
    assert constrain(house, "--import=lib").stdout == constrain(house, "--ignore=name-missing").stdout == ""
    assert constrain(house, "--import=app").stdout == "lib==1.0\n"


@pytest.mark.parametrize("failing", ["/simple/second/", "/files/second"])
def test_an_index_that_fails_leaves_no_partial_file(server, constrain, house, tmp_path, failing):
    for name in ["first", "second"]:
        publish(server, name, [1], code="old = 1")
        taken(house, *publish(server, name, [2]))
        project(house, f"{name}_user", "1.0", name, code=f"from {name} import old")
    server.fault = lambda request: request.name.startswith(failing) and request.answer(503)
    done = constrain(house)
    assert (done.returncode, done.stdout, "503" in done.stderr) == (2, "", True)
    assert "first==1.0 mends" in done.stderr
    file = tmp_path / "constraints.txt"
    assert (constrain(house, "-o", file).returncode, file.exists()) == (2, False)
    file.write_text("kept")
    assert (constrain(house, "-o", file).returncode, file.read_text()) == (2, "kept")


def test_a_project_of_ones_own_does_not_stop_the_search(server, constrain, house):
    project(house, "own", code="import imp")
    project(house, "app", "1.0", "lib", code=OLD_NAME)
    project(house, "lib", "2.0")
    done = constrain(house)
    assert (done.returncode, "was found" in done.stderr) == (2, True)
    publish(server, "lib", [1], code="old = 1")
    done = constrain(house)
    assert (done.returncode, done.stdout, "own is not on the index" in done.stderr) == (1, "lib==1.0\n", True)


def test_what_is_no_installation(house, sound_wheel):
    project(house, "app")
    assert "needs a --target" in usage_error("constrain", house)
    assert "is no installation" in usage_error("constrain", sys.executable)
    assert "takes one installation" in usage_error("constrain", installed(house), sound_wheel)
    assert "nothing to constrain" in usage_error("constrain")


@pytest.mark.slow
@pytest.mark.release_only
def test_flask_with_published_releases_of_werkzeug(server, tmp_path):
    def wheels(name):
        return [published(row["file"]) for row in table("imports") if row["installation"] == name]

    for wheel in wheels("flask") + wheels("older werkzeug"):
        shutil.copy(wheel, server.folder / wheel.name.lower())
    done = run("constrain", *wheels("flask"), "--target=host", "--python-version=3.11", "-i", server.index)
    assert (done.returncode, done.stdout) == (0, "werkzeug==2.3.8\n")
    mended = install_with_pins(
        server, done, tmp_path, "--python-version=3.11", "--only-binary=:all:", "flask-cors"
    )
    assert succeeds(cpython(11), "-ISc", f"import site; site.addsitedir({str(mended)!r}); import flask_cors")
