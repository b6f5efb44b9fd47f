"""Modules built with NumPy's real headers, judged by their requirement and imported with a real NumPy."""

import functools
import itertools
import zipfile

import pytest

from support.crashes import TAGS, import_with, python_module, python_of, system_of
from support.program import check
from support.tools import output, published
from support.wheels import pack, pure_wheel

pytestmark = [pytest.mark.slow, pytest.mark.release_only]

RULE = "numpy-abi"
WHEELS = {"1.26": "numpy-1.26.4", "2.5": "numpy-2.5.5-cp312-cp312-manylinux_2_27_x86_64"}
SOURCE = "#include <numpy/arrayobject.h>\nint start(void) { return _import_array(); }"


@pytest.fixture(scope="module")
def numpy(tmp_path_factory):
    @functools.cache
    def unpacked(series):
        folder = tmp_path_factory.mktemp("numpy")
        with zipfile.ZipFile(published(WHEELS[series])) as wheel:
            wheel.extractall(folder, [name for name in wheel.namelist() if "/tests/" not in name])
        return folder

    return unpacked


@pytest.fixture
def build(site, numpy):
    def against(series, *flags, **options):
        [headers] = numpy(series).glob("numpy/*core/include")
        return python_module(site, SOURCE, f"-I{headers}", "-O2", *flags, **options)

    return against


def requiring(site, *lines, tag=TAGS["x86_64"]):
    return pack(site, tag, metadata="".join(f"Requires-Dist: {line}\n" for line in lines))


@pytest.mark.parametrize(
    ("built", "flags", "met", "imports"),
    [
        ("1.26", [], "1.26", True),
        ("1.26", [], "2.5", False),
        ("2.5", [], "1.26", True),
        ("2.5", ["-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION"], "1.26", False),
    ],
)
def test_a_known_numpy_is_judged_as_a_real_import_does(built, flags, met, imports, site, build, numpy):
    build(built, *flags)
    assert (import_with(python_of("3.12"), site, numpy(met)).returncode == 0) == imports
    audit = check(requiring(site, "numpy"), "--with", published(WHEELS[met]))
    assert audit.rules() & {RULE} == audit.errors == (set() if imports else {RULE})


@pytest.mark.parametrize(
    ("architecture", "optimisation"), [("x86_64", "-O0"), *itertools.product(TAGS, ["-Os", "-O2"])]
)
def test_the_version_is_read_from_the_comparison(architecture, optimisation, site, build):
    build("2.5", "-DNPY_TARGET_VERSION=NPY_2_3_API_VERSION", optimisation, system=system_of(architecture))
    finding = check(requiring(site, "numpy>=2", tag=TAGS[architecture])).finding(RULE)
    assert (finding["severity"], finding["details"]["api_version"]) == ("warning", 0x14)
    assert finding["help"].startswith("require numpy>=2.3")


@pytest.mark.parametrize(
    ("lines", "tag", "severities"),
    [
        (["numpy>=1.20"], "cp312-cp312", ["error"]),
        (["NumPy"], "cp312-cp312", ["error"]),
        (["numpy>=1.20,<2"], "cp312-cp312", []),
        (["numpy>=1.20", "numpy<2"], "cp312-cp312", []),
        (["numpy>=1.20"], "cp38-cp38", []),  # NumPy 2 has no wheel for it
        (['numpy<2; python_version < "3.12"', 'numpy; python_version >= "3.12"'], "cp311-cp311", []),
        (['numpy<2; python_version < "3.12"', 'numpy; python_version >= "3.12"'], "cp312-cp312", ["error"]),
        (['numpy; extra == "arrays"'], "cp312-cp312", []),
    ],
)
def test_a_build_for_numpy_1(lines, tag, severities, site, build):
    build("1.26")
    audit = check(requiring(site, *lines, tag=f"{tag}-manylinux2014_x86_64"))
    assert [each["severity"] for each in audit.findings(RULE)] == severities


def test_a_private_module_may_be_kept_for_a_newer_numpy(site, build):
    newer = build(
        "2.5", "-DNPY_TARGET_VERSION=NPY_2_0_API_VERSION", "-DPyInit__ext=PyInit__new", name="_new.so"
    )
    build("2.5")
    (site / "demo/__init__.py").write_text("from . import _ext\n")
    assert check(requiring(site, "numpy")).finding(RULE)["severity"] == "note"
    (site / "demo/__init__.py").write_text(f"from . import _ext, {newer.stem}\n")
    assert check(requiring(site, "numpy")).warnings == {RULE}


@pytest.mark.parametrize(("version", "errors"), [("1.26.4", set()), ("2.1.0", {RULE}), ("3.0.0", {RULE})])
def test_an_environments_own_numpy(version, errors, site, build, venv, tmp_path):
    build("1.26")
    stand_in = pure_wheel(tmp_path, {"numpy/__init__.py": b""}, name="numpy", version=version)
    output("uv", "pip", "install", "-q", "--no-cache", "--python", venv, requiring(site, "numpy"), stand_in)
    assert check(venv).errors == errors


@pytest.mark.parametrize(("other", "cure"), [("numpy", "numpy<2"), ("numpy>=2", None)])
def test_numpy_1_is_the_cure_unless_another_project_rules_it_out(build, site, house, other, cure):
    build("1.26")
    wheels = [requiring(site, "numpy"), published(WHEELS["2.5"])]
    wheels.append(pure_wheel(house, {"other.py": b""}, name="other", metadata=f"Requires-Dist: {other}\n"))
    finding = check("--stack", *wheels, "--target=host", "--python-version=3.12").finding(RULE)
    assert (finding["culprit"], finding["cure"]) == ("numpy", cure)
    assert cure or "other 1.0 requires numpy>=2" in finding["help"]
