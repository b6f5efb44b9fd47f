"""`requirement-unmet`, beside `pip check` and real imports."""

import pytest

from support.compilers import leaf, rpath
from support.program import check
from support.stacks import findings, import_error, native_project, project, stack, unmet, unmet_for_pip
from support.wheels import unpack, write_wheel

SITE = "lib/python3.12/site-packages"


@pytest.mark.parametrize(
    ("requirement", "code", "fails"),
    [
        ("numpy>=1", "import numpy as np", True),
        ("PyYAML", "from yaml import load", True),
        ("scikit-learn", "import sklearn.base", True),
        ("opencv-python", "import cv2", True),
        ("protobuf", "import google.protobuf", True),
        ("protobuf", "from google import protobuf", True),
        ("protobuf", "from google import api", False),
        ("protobuf", "try:\n    from google import protobuf\nexcept ImportError:\n    pass", False),
        ("setuptools", "import pkg_resources", True),
        ("absentlib", "for name in ['absentlib']:\n    __import__(name)", True),
        (
            "absentlib",
            "try:\n    import absentlib\nexcept ImportError:\n    raise ImportError('needed')",
            True,
        ),
        ("absentlib", "try:\n    import absentlib\nexcept ImportError:\n    pass", False),
        ("absentlib", "def later():\n    import absentlib", False),
        ("absentlib", "import typing\nif typing.TYPE_CHECKING:\n    import absentlib", False),
        ("absentlib", "import json, google.api", False),
        ("jsonschema", "import json", False),
    ],
)
def test_it_is_an_error_if_the_import_fails(tmp_path, venv, requirement, code, fails):
    house = tmp_path / "house"
    for wheel in [
        project(house, "app", "1.0", requirement, code=code),
        project(house, "api", module="google/api"),
    ]:
        unpack(wheel, venv / SITE)
    error = import_error(venv / SITE, "app")
    assert (error is not None) == fails
    for audit in [stack(house), stack(house, "--target=rhel-9"), check(venv)]:
        [(_, finding)] = findings(audit, "requirement-unmet")
        assert (finding["severity"], finding["breaks"]) == (("error", ["app"]) if fails else ("warning", []))
        if fails and "raise" not in code:
            assert error.startswith(finding["consequence"].removeprefix("Python will say: "))
    assert check(house).status == 0


@pytest.mark.parametrize(
    ("module", "remedy"),
    [
        ("cv2", "install opencv-python"),
        ("pkg_resources", "install setuptools<82"),
        ("blob", "absent requirements: tqdm"),
    ],
)
def test_a_module_is_not_laid_to_an_absent_project_of_another_name(tmp_path, module, remedy):
    audit = stack(project(tmp_path, "app", "1.0", "tqdm", code=f"import {module}"), "--target=rhel-9")
    assert audit.finding("requirement-unmet")["severity"] == "warning"
    assert (audit.errors, audit.finding("import-undeclared")["breaks"]) == ({"import-undeclared"}, ["app"])
    assert audit.finding("import-undeclared")["help"].endswith(remedy)


@pytest.mark.parametrize("code", [b"import matplotlib", b"from app_kit import base, matplotlib"])
def test_a_module_that_users_import_themselves_counts(tmp_path, venv, code):
    files = {"app/__init__.py": b"", "app/plot.py": code}
    kit = project(tmp_path / "house", "kit", module="app_kit/base")
    unpack(kit, venv / SITE)
    wheel = write_wheel(tmp_path / "house", files, name="app", metadata="Requires-Dist: matplotlib\n")
    unpack(wheel, venv / SITE)
    for audit in [stack(wheel, kit), check(venv)]:
        assert [each["breaks"] for _, each in findings(audit, "requirement-unmet")] == [["app.plot"]]


@pytest.mark.parametrize(("module", "severity"), [("_cffi_backend", "error"), ("json", "warning")])
def test_an_extension_made_with_cffi_needs_its_back_end(tmp_path, module, severity):
    source = f'void *start(void) {{ return PyImport_ImportModule("{module}"); }}'
    wheel = native_project(tmp_path / "house", "app", lambda _: [source], metadata="Requires-Dist: cffi\n")
    assert stack(wheel).finding("requirement-unmet")["severity"] == severity


def test_an_environment_agrees_with_pip_check(tmp_path, venv):
    requirements = [
        "Met_Name>=1",
        "old>=2",
        "early>=1.0a1",
        "local==1.0",
        "absent",
        "egg>=3",
        "old-egg>=3",
        "linked",
        "for-windows; sys_platform == 'win32'",
        "for-this; python_full_version >= '3.12.1' and platform_machine == 'x86_64'",
        "for-older; python_version < '3.12'",
        "for-extra; extra == 'more'",
    ]
    wheels = [
        project(tmp_path, "app", "1.0", *requirements),
        project(tmp_path, "user", "1.0", "app[more]"),
        *(
            project(tmp_path, *each)
            for each in [("met_name",), ("old",), ("early", "1.0b2"), ("local", "1.0+cpu")]
        ),
    ]
    for wheel in wheels:
        unpack(wheel, venv / SITE)
    (venv / SITE / "egg-3.1.egg-info").write_text("Metadata-Version: 1.1\nName: egg\nVersion: 3.1\n")
    (venv / SITE / "old_egg.egg-info").mkdir()
    (venv / SITE / "old_egg.egg-info/PKG-INFO").write_text(
        "Metadata-Version: 1.1\nName: old-egg\nVersion: 2\n"
    )
    (venv / SITE / "more.pth").write_text(f"{unpack(project(tmp_path, 'linked'), tmp_path / 'elsewhere')}\n")
    expected = {("app", each) for each in ["old", "absent", "old-egg", "for-this"]}
    assert unmet(check(venv)) == unmet_for_pip(venv) == expected


@pytest.mark.parametrize(
    ("line", "is_met"),
    [
        ("import site; site.addsitedir({!r})", True),
        ("import sys; sys.path.insert(0, {!r})", True),
        ("import os, sys; sys.path.append('none'); os.path.exists({!r})", False),
    ],
)
def test_a_pth_file_may_layer_another_folder_in_code(tmp_path, venv, line, is_met):
    unpack(project(tmp_path, "app", "1.0", "base", code="import base"), venv / SITE)
    below = unpack(project(tmp_path, "base"), tmp_path / "below")
    (venv / SITE / "layer.pth").write_text(line.format(str(below)) + "\n")
    assert unmet(check(venv)) == unmet_for_pip(venv) == (set() if is_met else {("app", "base")})


def test_system_site_packages_count_only_if_the_venv_includes_them(tmp_path, venv):
    unpack(project(tmp_path, "app", "1.0", "pytest", code="import pytest"), venv / SITE)
    assert unmet(check(venv)) == unmet_for_pip(venv) == {("app", "pytest")}
    settings = venv / "pyvenv.cfg"
    settings.write_text(settings.read_text().replace("packages = false", "packages = true"))
    assert unmet(check(venv)) == {each for each in unmet_for_pip(venv) if each[0] == "app"} == set()


def test_markers_are_those_of_each_target(tmp_path):
    project(tmp_path, "app", "1.0", "arm; platform_machine == 'aarch64'", "backport; python_version < '3.11'")
    audit = stack(tmp_path, "--target=rhel-9/x86_64", "--target=rhel-9/aarch64", "--python-version=3.12")
    [(_, finding)] = findings(audit, "requirement-unmet")
    assert (finding["details"]["project"], finding["targets"]) == ("arm", ["rhel-9/aarch64"])
    assert unmet(stack(tmp_path, "--target=rhel-9/x86_64", "--python-version=3.10")) == {("app", "backport")}
    assert stack(tmp_path, "--target=rhel-9/x86_64").document["summary"]["unknown"] == 1


def test_an_extra_counts_once_a_wheel_asks_for_it(tmp_path):
    project(tmp_path, "lib", "1.0", "fast; extra == 'speed-up'")
    assert unmet(stack(tmp_path)) == set()
    project(tmp_path, "app", "1.0", "lib[Speed_Up]")
    assert unmet(stack(tmp_path)) == {("lib", "fast")}


@pytest.mark.parametrize(("too_new", "would_do"), [("2", True), ("1.5", False)])
def test_a_release_that_would_do_but_does_not_install_is_named(tmp_path, too_new, would_do):
    project(tmp_path, "app", "1.0", "lib>=2", "gone")
    project(tmp_path, "lib", "1")
    project(tmp_path, "lib", too_new, tag="py3-none-manylinux_2_39_x86_64")
    audit = stack(tmp_path, "--target=rhel-8")
    advice = {each["details"]["project"]: each["help"] for _, each in findings(audit, "requirement-unmet")}
    assert advice["lib"].startswith(f"lib {too_new} would do, but none of its files installs") == would_do
    assert [each["unmet"] for each in audit.document["to_do"]] == [["gone", "lib"]]


def test_a_marker_that_no_target_settles_does_not_ask_for_one(tmp_path):
    project(tmp_path, "app", "1.0", "gone; platform_release >= '20'")
    audit = stack(tmp_path, "--target=rhel-9/x86_64", "--python-version=3.12.4")
    assert audit.finding("requirement-unmet")["help"].startswith("no target tells")
    assert (audit.document["summary"]["unknown"], audit.document["to_do"]) == (1, [])


def test_a_conflict_that_no_older_release_mends_is_an_error(tmp_path):
    for name, version, *requires in [("a", "1", "c<2"), ("b", "1", "c>=2"), ("c", "1"), ("c", "2")]:
        project(tmp_path, name, version, *requires)
    [(name, finding)] = findings(stack(tmp_path), "requirement-unmet")
    assert (name, finding["severity"], finding["details"]["installed"]) == ("a", "error", "2")


@pytest.mark.parametrize("options", [[], ["--target=rhel-9"]])
def test_a_library_that_an_absent_requirement_would_bring(tmp_path, options):
    house = tmp_path / "house"
    library = leaf(tmp_path / "torch/lib/libtorch_cpu.so")
    app = native_project(
        house,
        "app",
        lambda _: ["", library, rpath("$ORIGIN/../torch/lib")],
        metadata="Requires-Dist: torch\n",
    )
    assert stack(app, *options).finding("requirement-unmet")["severity"] == "error"
    write_wheel(house, {"torch/lib/libtorch_cpu.so": library.read_bytes()}, name="torch")
    assert stack(house, *options).clean


def test_a_search_path_may_lead_into_any_wheel_of_the_stack(tmp_path):
    house = tmp_path / "house"
    library = leaf(tmp_path / "libkept.so.1")
    write_wheel(house, {"zoo/libkept.so.1": library.read_bytes()}, name="zoo")
    native_project(house, "app", lambda _: ["", library, rpath("$ORIGIN/../zoo")])
    assert (check(house).errors, stack(house).errors) == ({"library-missing"}, set())
    native_project(house, "app", lambda _: ["", library, rpath("$ORIGIN/../other")])
    assert stack(house).errors == {"library-missing"}
