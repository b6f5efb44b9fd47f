"""Every finding on the published wheels and the built cases, so that an extra one is noticed too."""

import csv
import re
import sys

import pytest

from support.compilers import abi_note, extension, jaxlib_fault, leaf, library, program, rpath, runpath
from support.indexes import RHEL_8, entry, package, pylock, sdist
from support.program import run
from support.releases import PAGE, link, write_sdist
from support.snapshots import FOLDER, assert_unchanged, describe, describe_folder
from support.stacks import bundling, native_project, project
from support.systems import ANDROID, ARM_MAC, WINDOWS, android_module, dylib, mac_module, pe, pyd
from support.tools import ROOT, output, published, table
from support.wheels import PURE, TAG, files_in, pack, unpack, write_wheel

pytestmark = [pytest.mark.slow, pytest.mark.release_only]

TARGETS = ["--target=centos-7", "--target=debian-13", "--python-version=3.12"]
CARDS = ["--gpu=V100", "--gpu=H100", "--gpu=MI250X", "--driver=470"]


def cases_in(folder):
    with (folder / "cases.tsv").open() as stream:
        return [(row["case"], folder / row["path"]) for row in csv.DictReader(stream, delimiter="\t")]


def test_corpus_snapshot():
    assert_unchanged("corpus", (describe(published(row["file"])) for row in table("corpus")))


def test_gpu_snapshot():
    wheels = [published(row["file"]) for row in table("gpu")]
    assert_unchanged("gpu", (describe(wheel, "--target=rhel-9", *CARDS) for wheel in wheels))


def test_crashes_snapshot():
    names = ["simsopt-1.11.0", "pyrefly-0.17.0", "tflite_micro-0.dev20260921", "pantab", "BTrees-4.10.0"]
    assert_unchanged("crashes", (describe(published(name)) for name in names))


def test_archive_snapshot(tmp_path):
    output(sys.executable, ROOT / "tests/tools/make_archive_cases.py", tmp_path)
    assert_unchanged(
        "archives", (f"# {case}\n{describe(wheel, '--upload')}" for case, wheel in cases_in(tmp_path))
    )


def test_loader_snapshot(tmp_path):
    def without_sizes(text):
        """The machine's own compiler builds these."""
        return re.sub(r"it has \d+ bytes, but a loaded segment ends at \d+", "it has N bytes", text)

    output("bash", ROOT / "tests/tools/make_loader_cases.sh", tmp_path)
    assert_unchanged(
        "loader",
        (
            f"# {case}\n{describe(wheel, with_facts=False, mask=without_sizes)}"
            for case, wheel in cases_in(tmp_path)
        ),
    )


def needing(site, *names, flags=()):
    """An extension that links libraries which the wheel lacks."""
    return extension(site, *(leaf(site.with_name("outside") / name) for name in names), *flags)


def preloaded(site):
    extension(site, leaf(site / "demo.libs/libleaf.so.1"), calls="leaf")
    (site / "demo/__init__.py").write_text("import ctypes\nctypes.CDLL(__path__[0] + '.libs/libleaf.so.1')\n")


def module_left_out(site):
    extension(site)
    (site / "demo/__init__.py").write_text("from . import _ext\nfrom .io import read\n")


def optional_part(site):
    needing(site, "libleaf.so.1")
    (site / "demo/__init__.py").write_text("try:\n    from . import _ext\nexcept ImportError:\n    pass\n")


def two_runtimes(site):
    copies = [leaf(site / f"demo/{name}") for name in ["libgomp-12345678.so.1", "libiomp5.so"]]
    extension(site, *copies, rpath("$ORIGIN"))


def shadowed(site):
    extension(site, leaf(site / "demo/libm.so.6"), rpath("$ORIGIN"), calls="leaf")


def hwcaps(site):
    extension(site, leaf(site / "demo/libleaf.so.1"), runpath("$ORIGIN"), calls="leaf")
    leaf(site / "demo/glibc-hwcaps/x86-64-v3/libleaf.so.1", name="other")


def folder_in_the_way(site):
    needing(site, "libleaf.so.1", flags=[rpath("$ORIGIN")])
    leaf(site / "demo/libleaf.so.1/libother.so")


def other_cpu_in_the_way(site):
    needing(site, "libleaf.so.1", flags=[runpath("$ORIGIN:lib:$ORIGIN/$LIB")])
    leaf(site / "demo/libleaf.so.1", system="aarch64")


def foreign_interpreter(site):
    program(site / "demo/tool", "int main(void) { return 0; }", "-Wl,--dynamic-linker=/nix/ld.so")


def fips_libcrypto(site):
    source = 'const char flag[] = "/proc/sys/crypto/fips_enabled", words[] = "FATAL FIPS SELFTEST FAILURE";'
    extension(site, library(site / "demo/libcrypto-0a1b2c3d.so.1.1", source), rpath("$ORIGIN"))


MUSL = "cp312-cp312-musllinux_1_2_x86_64"
ARM = "cp312-cp312-manylinux2014_aarch64"
TLS = '__thread char room[4000] __attribute__((tls_model("initial-exec"))); char f(void) { return *room; }'


def unsound_on_macos(site):
    dylib(site / "demo/.dylibs/libleaf.dylib", "-no_adhoc_codesign", defines=["other"], minimum="12.0")
    links = {"@loader_path/.dylibs/libleaf.dylib": ["leaf"], "/opt/homebrew/lib/libomp.dylib": ["omp"]}
    mac_module(site, links=links)


def unsound_on_windows(site):
    pe(site / "demo/bin/leaf.dll")
    (site / "demo/empty.pyd").touch()
    pyd(site, links={"leaf.dll": ["leaf"], "msvcp140.dll": ["lock"], "libstdc++-6.dll": ["other"]})


BUILT = {
    "false tag": (jaxlib_fault, TAG),
    "many absent": (lambda site: needing(site, *(f"lib{name}.so.1" for name in "uvwxy")), TAG),
    "left to others": (
        lambda site: needing(site, "libcuda.so.1", "libmpi.so.40", "libtorch_cpu.so", "libpython3.12.so.1.0"),
        TAG,
    ),
    "preloaded": (preloaded, TAG),
    "module left out": (module_left_out, TAG),
    "optional part": (optional_part, TAG),
    "two runtimes": (two_runtimes, TAG),
    "shadowed": (shadowed, TAG),
    "hwcaps": (hwcaps, TAG),
    "folder in the way": (folder_in_the_way, TAG),
    "other CPU in the way": (other_cpu_in_the_way, TAG),
    "foreign interpreter": (foreign_interpreter, TAG),
    "new kernel": (lambda site: extension(site, source=abi_note(0, 5, 4, 0)), TAG),
    "CPU level": (lambda site: extension(site, "-Wl,-z,x86-64-v3"), TAG),
    "banned symbol": (lambda site: extension(site, calls="PyFPE_dummy"), TAG),
    "small pages": (lambda site: extension(site, "-Wl,-z,max-page-size=4096", system="aarch64"), ARM),
    "other CPU": (extension, ARM),
    "other libc": (lambda site: extension(site, calls="getpid"), MUSL),
    "static TLS on musl": (lambda site: extension(site, source=TLS, system="musl"), MUSL),
    "not pure": (extension, PURE),
    "not for macOS": (lambda site: library(site / "demo/x.abi3.so", ""), "cp39-abi3-macosx_11_0_arm64"),
    "for macOS": (unsound_on_macos, ARM_MAC),
    "for Windows": (unsound_on_windows, WINDOWS),
    "for Android": (
        lambda site: android_module(site, "-z", "max-page-size=4096", python="libpython3.12.so", level=26),
        ANDROID,
    ),
    "not stable": (lambda site: extension(site, calls="PyCode_New"), "cp39-abi3-manylinux_2_28_x86_64"),
    "FIPS": (fips_libcrypto, TAG),
    "other Python": (lambda site: library(site / "demo/x.cpython-311-x86_64-linux-gnu.so", ""), TAG),
}


def test_built_snapshot(tmp_path):
    def descriptions():
        for number, (case, (build, tag)) in enumerate(BUILT.items()):
            site = tmp_path / str(number) / "site"
            build(site)
            wheel = pack(site, tag, metadata="Requires-Dist: torch\n")
            yield f"# {case}\n{describe(wheel)}\n{describe(wheel, *TARGETS)}"
        entry_points = {"demo-1.0.dist-info/entry_points.txt": b"\n" * 200_000}
        yield f"# past a limit\n{describe(write_wheel(tmp_path, entry_points, PURE))}"

    assert_unchanged("built", descriptions())


def test_stack_snapshot(tmp_path):
    house = tmp_path / "house"
    native_project(house, "one", bundling("old", "old"))
    native_project(house, "two", bundling("old new", "new"))
    native_project(house, "trees", lambda _: ["", leaf(tmp_path / "libgomp.so.1")])
    for name in ["frames", "plots"]:
        project(house, name, "1.0", "numpy>=1.22", "one>=2", code="import numpy")
    few = describe_folder(house, "--stack", *TARGETS)
    for number in range(8):
        project(house, f"sound{number}")
    assert_unchanged("stack", [few, describe_folder(house, "--stack", *TARGETS)])


def test_installation_snapshot(house):
    native_project(house, "one", bundling("old", "old"))
    native_project(house, "two", bundling("old new", "new"), code="import one\nfrom . import _ext")
    project(house, "app", "1.0", "two", code="import two")
    for name in ["cv", "cv_headless"]:
        project(house, name, module="cv2", code=f"name = {name!r}")
    asked = ["--import=app", "--import=cv2", "--import=absent"]
    assert_unchanged(
        "installation", [describe_folder(house, "--stack", *RHEL_8, *more) for more in [[], asked]]
    )


def test_imports_snapshot(house):
    project(house, "core", "2.0", code="def area(): pass")
    project(house, "app", "1.0", "core", code="from core import volume\nimport imp, six")
    project(house, "merged", code="<<<<<<< HEAD\n")
    project(house, "moved", code="raise ImportError('use app')")
    assert_unchanged("imports", [describe_folder(house, *more) for more in [["--stack", *RHEL_8], []]])


def test_lock_snapshot(tmp_path):
    house = tmp_path / "house"
    late = project(house, "late", tag="cp312-cp312-manylinux_2_34_x86_64")
    packages = [
        package("changed", entry(project(house, "changed"))),
        package("late", entry(late)),
        package("source", more=f"sdist = {entry(sdist(house, 'source'))}"),
        package("user", entry(project(house, "user", "1.0", "late", "source", code="import late, source"))),
    ]
    project(house, "changed", code="changed = True")
    lock = pylock(house, *packages)

    def without_hashes(text):
        return re.sub("sha256:[0-9a-f]+", "sha256:HASH", text)

    assert_unchanged("lock", [without_hashes(describe_folder(lock, *RHEL_8, "--target", "rhel-9"))])


def test_environment_snapshot(tmp_path):
    venv = tmp_path / "venv"
    unpack(project(tmp_path, "app"), venv / "lib/python3.12/site-packages")
    (venv / "pyvenv.cfg").write_text("home = /apps/removed/bin\n")
    (venv / "bin").mkdir()
    (venv / "bin/python").symlink_to("/apps/removed/bin/python")
    assert_unchanged("environment", [describe_folder(venv)])


def test_release_snapshot(tmp_path):
    dist, page = tmp_path / "dist", {"metadata": PAGE, "metadata_version": "2.4"}
    site = tmp_path / "site"
    extension(site, leaf(tmp_path / "libc10.so", name="_ZN3c105parseEv"), calls="_ZN3c105parseEv")
    files = files_in(site) | {"demo/__init__.py": b""}
    write_wheel(dist, files, metadata="Requires-Dist: torch>=2\n" + PAGE, metadata_version="2.4")
    strays = {"tests/test_it.py": b"", "demo-1.0.data/scripts/demo": b"#!/build/venv/bin/python\n"}
    write_wheel(dist, {"demo/__init__.py": b""} | strays, "cp313-cp313-manylinux2014_aarch64", **page)
    write_wheel(dist, {}, PURE, version="0.9", metadata="Summary: Old\nClassifier: Topic :: Utilitis\n")
    write_sdist(dist, {"demo-1.0/secrets": link("/etc/passwd")}, metadata=PAGE)
    assert_unchanged("release", [describe_folder(dist, "--upload")])


def test_each_rule_is_in_a_snapshot():
    rules = {line.split()[0] for line in run("list", "rules").stdout.splitlines() if line}
    pinned = "".join(path.read_text() for path in FOLDER.iterdir())
    assert len(rules) > 30
    assert {rule for rule in rules if f'"rule": "{rule}"' not in pinned} == set()
