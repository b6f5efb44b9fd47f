"""Whose release is to blame, what cures it, and the words for each reader."""

import json
import shlex
import subprocess
import sys

import pytest

from support.compilers import extension, leaf, library, rpath, runpath
from support.installations import HERE, all_findings, both_ways, installed
from support.program import check, run
from support.stacks import import_error, native_project, project
from support.tools import output, published
from support.wheels import files_in, pack, unpack, write_wheel


def blamed(audit):
    return {(each["rule"], each["culprit"], each["cure"]) for each in all_findings(audit, "error")}


@pytest.mark.parametrize(
    ("code", "requires", "expected"),
    [
        ("from my_lib import old", ["My.Lib"], ("name-missing", "my-lib", None)),
        ("import my_lib.old", ["My.Lib"], ("module-missing", "my-lib", None)),
        ("import my_lib; my_lib.__version_info__", ["My.Lib"], ("name-missing", "my-lib", None)),
        ("import absent", ["absent[fast]"], ("requirement-unmet", None, "absent[fast]")),
        ("import imp", [], ("module-missing", "python", None)),
        ("from collections import Mapping", [], ("name-missing", "python", None)),
        ("import winreg", [], ("module-missing", "app", None)),
        ("import app.gone", [], ("module-missing", "app", None)),
        ("import pkg_resources", [], ("import-undeclared", None, None)),
        ("import absent", ["absent>=2"], ("requirement-unmet", None, "absent>=2")),
    ],
)
def test_the_culprit(house, code, requires, expected):
    project(house, "app", "1.0", *requires, code=code)
    project(house, "My_Lib", module="my_lib")
    for audit in both_ways(house):
        assert blamed(audit) == {expected}


@pytest.mark.parametrize(
    ("own", "other", "cure"),
    [
        ("lib<2", "lib", "lib<2"),
        ("lib<2", "lib<3", "lib<2"),
        ("lib>=3", "lib<4,>1", "lib>=3,<4"),
        ("lib==1.5", "lib<3", "lib==1.5"),
        ("lib<2", "lib>=2", None),
        ("lib<2", "lib>=2; sys_platform == 'win32'", "lib<2"),
        ("lib", "lib>=3", None),
    ],
)
def test_a_cure_needs_proof_and_must_suit_the_other_requirements(house, own, other, cure):
    project(house, "app", "1.0", own, code="from lib import old")
    project(house, "other", "1.0", other)
    project(house, "lib", "2.0")
    for audit in both_ways(house):
        assert ("name-missing", "lib", cure) in blamed(audit)


def core_libraries(house, tmp_path, version=None):
    """`solver` calls a function that the installed `core` lacks, and also links `base`."""
    linked = []
    for name, functions in [("base", "base_start"), ("core", "core_start core_solve")]:
        script = tmp_path / f"{name}.map"
        script.write_text(f"{version or ''} {{ global: {name}_*; local: *; }};")
        for folder, kept in [("built", functions), (name, functions.split()[0])]:
            source = "".join(f"int {each}(void) {{ return 1; }}" for each in kept.split())
            library(tmp_path / folder / f"{name}/lib{name}.so", source, f"-Wl,--version-script={script}")
        linked += [tmp_path / f"built/{name}/lib{name}.so", rpath(f"$ORIGIN/../{name}")]
        write_wheel(house, files_in(tmp_path / name), name=name)
    calls = (
        "int base_start(), core_start(), core_solve(); void *all[] = {base_start, core_start, core_solve};"
    )
    native_project(
        house, "solver", lambda _: [calls, *linked], metadata="Requires-Dist: base\nRequires-Dist: core\n"
    )


@pytest.mark.parametrize("version", [None, "V1"])
def test_an_undefined_symbol_is_laid_to_its_library_and_a_common_pin_cures_it(house, tmp_path, version):
    core_libraries(house, tmp_path, version)
    project(house, "app", "1.0", "solver==1.0", "core==2.0", code="import solver")
    assert "core_solve" in import_error(installed(house), "app")
    for audit in both_ways(house):
        assert ("symbol-undefined", "core", "core==2.0") in blamed(audit)
    for options in [HERE, []]:
        text = run("check", "--stack", house, *options).stdout
        assert (text.count("error["), text.count("help:"), "glibc before" in text) == (1, 1, False), text
        assert "; the culprit is core 1.0\n" in text
        assert "help: install core==2.0\n" in text


def test_a_bundled_library_that_is_too_old(site, tmp_path):
    built = library(tmp_path / "libfont.so", "int FT_Init(void) { return 0; } int FT_New(void) { return 0; }")
    library(site / "demo/libfont.so", "int FT_Init(void) { return 0; }")
    extension(site, built, runpath("$ORIGIN"), calls="FT_New", source="int FT_Init(); void *p = FT_Init;")
    assert "libfont.so is linked, but is too old" in check(pack(site)).finding("symbol-undefined")["help"]
    extension(site, built, runpath("$ORIGIN"), calls="png_new", source="int FT_Init(); void *p = FT_Init;")
    assert "link the library" in check(pack(site)).finding("symbol-undefined")["help"]


def test_following_the_help_mends_a_venv(venv, house, server):
    project(server.folder, "lib", "1.0", code="old = 1")
    wheels = [project(house, "app", "1.0", "lib<2", code="from lib import old"), project(house, "lib", "2.0")]
    output("uv", "pip", "install", "--no-deps", "--no-cache", "--python", venv, *wheels)
    command = check(venv).finding("name-missing")["help"].split("`")[1]
    assert command == f"uv pip install -p {venv} 'lib<2'"
    output(*shlex.split(command), "--no-cache", "--index-url", server.index)
    subprocess.run([venv / "bin/python", "-c", "import app"], check=True)
    assert check(venv).clean


def conda_environment(house, prefix, installer="conda"):
    site = prefix / f"lib/python3.{sys.version_info.minor}/site-packages"
    for wheel in house.iterdir():
        unpack(wheel, site)
    (prefix / "conda-meta").mkdir()
    for info in site.glob("*.dist-info"):
        (info / "INSTALLER").write_text(installer)
        listing = {"files": [str((info / "METADATA").relative_to(prefix))]}
        (prefix / f"conda-meta/py-{info.stem}-h1_0.json").write_text(json.dumps(listing))
    return prefix


@pytest.mark.parametrize(
    ("installer", "requirement", "advice"),
    [
        ("conda", "lib<2", "run `conda install -p env 'py-lib<2'`"),
        ("conda", "lib", "with conda, install a release of lib that has it"),
        ("pip", "lib<2", "run `env/bin/python -m pip install 'lib<2'`"),
    ],
)
def test_a_conda_environment(house, tmp_path, installer, requirement, advice):
    project(house, "app", "1.0", requirement, code="from lib import old")
    project(house, "lib", "2.0")
    conda_environment(house, tmp_path / "env", installer)
    assert check("env", cwd=tmp_path).finding("name-missing")["help"] == advice


@pytest.mark.parametrize("installer", ["conda", "pip"])
def test_an_absent_library_in_a_conda_environment(house, tmp_path, installer):
    native_project(house, "app", lambda _: ["", leaf(tmp_path / "libgomp.so.1")])
    text = run("check", conda_environment(house, tmp_path / "env", installer), "--target=debian-12").stdout
    assert ("conda package" in text, "apt-get" in text) == (installer == "conda", installer == "pip")


def test_a_library_of_a_conda_environment_that_is_too_old(house, tmp_path):
    uses = ["int leaf(); int f(void) { return leaf(); }", leaf(tmp_path / "libleaf.so.1", version="LEAF_2")]
    native_project(house, "app", lambda _: [*uses, rpath("$ORIGIN/../../..")])
    prefix = conda_environment(house, tmp_path / "env")
    leaf(prefix / "lib/libleaf.so.1", version="LEAF_1")
    (prefix / "conda-meta/libleaf-ng-1.0-h1_0.json").write_text('{"files": ["lib/libleaf.so.1"]}')
    finding = check(prefix).finding("symbol-version")
    assert (finding["help"], finding["culprit"]) == (f"run `conda update -p {prefix} libleaf-ng`", None)


@pytest.mark.parametrize(("later", "severity"), [("", "note"), ("import cffi", "error")])
def test_a_project_that_only_a_fallback_needs_is_no_second_cause(house, tmp_path, later, severity):
    code = f"try:\n    from . import _ext\nexcept ImportError:\n    import cffi\n{later}"
    native_project(house, "app", lambda _: ["", leaf(tmp_path / "libabsent.so.1")], code=code)
    for audit in both_ways(house):
        assert audit.status == 1
        assert min(each["severity"] for each in audit.findings("import-undeclared")) == severity


@pytest.mark.parametrize(("name", "says"), [("libleaf-0123abcd.so", "was copied in"), ("libleaf.so", "-Wl,")])
def test_a_library_that_was_copied_in_is_not_to_be_linked_again(site, name, says):
    extension(site, leaf(site / "demo.libs" / name, "-Wl,-z,execstack"), runpath("$ORIGIN/../demo.libs"))
    advice = check(pack(site)).finding("executable-stack")["help"]
    assert (says in advice, "-Wl," in advice) == (True, says == "-Wl,")


@pytest.mark.parametrize(("name", "severity"), [("libgcc_s-0123abcd.so.1", "note"), ("libown.so", "warning")])
def test_packed_relocations_in_a_copy_from_the_musllinux_image(site, name, severity):
    packed = library(
        site / "demo" / name, "static int n; int *at = &n;", "-Wl,-z,pack-relative-relocs", system="musl"
    )
    extension(site, packed, runpath("$ORIGIN"), system="musl")
    audit = check(pack(site, "cp312-cp312-musllinux_1_2_x86_64"))
    assert audit.finding("elf-unloadable")["severity"] == severity


def test_an_abi3_module_under_an_abi3t_tag(site):
    library(site / "demo/_c.abi3.so", "void *PyModExport__c(void) { return 0; }")
    tag = "cp315-abi3t-manylinux_2_17_x86_64"
    assert "name it _c.abi3t.so" in check(pack(site, tag)).finding("python-abi-mismatch")["help"]
    (site / "demo/_c.abi3.so").rename(site / "demo/_c.abi3t.so")
    assert check(pack(site, tag)).status == 0


def test_a_loose_file_is_not_sent_to_repair(site):
    module = extension(site, "-Wl,-z,execstack")
    assert "wheelaudit repair" in check(pack(site)).finding("executable-stack")["help"]
    assert "patchelf" in check(module, "--plat=manylinux_2_28_x86_64").finding("executable-stack")["help"]


def test_a_windows_wheel_is_not_sent_to_retag(house):
    wheel = project(house, "demo", tag="py3-none-win_amd64")
    renamed = wheel.rename(house / "demo-1.0-py3-none-win_arm64.whl")
    assert "retag" not in check(renamed).finding("wheel-tag-mismatch")["help"]


@pytest.mark.slow
@pytest.mark.release_only
def test_a_library_that_one_cpu_of_a_universal_wheel_lacks():
    audit = check(published("msprime-1.3.1-cp311-cp311-macosx_10_9_universal2"))
    finding = audit.finding("symbol-undefined")
    assert (finding["severity"], finding["breaks"][0]) == ("error", "msprime")
    assert "libgsl.27.dylib, which has no code for arm64" in finding["message"]
    assert [each for each in audit["findings"] if each["impact"] == "optional"] == []
