"""What a release asks of a host that the one before did not."""

import json
import shutil

import pytest

from support.compilers import extension, jaxlib_fault, leaf, library, rpath
from support.program import run, usage_error
from support.tools import published
from support.wheels import PURE, TAG, pack, write_wheel


def diff(old, new):
    done = run("diff", old, new, "--format=json")
    changes = [change for each in json.loads(done.stdout)["comparisons"] for change in each["changes"]]
    return done.returncode, {change["kind"] for change in changes if change["worse"]}


@pytest.fixture
def old(site):
    extension(
        site, leaf(site / "demo.libs/libleaf-11111111.so.1"), rpath("$ORIGIN/../demo.libs"), calls="leaf"
    )
    return pack(site)


def test_starting_to_use_std_filesystem(old, tmp_path):
    jaxlib_fault(tmp_path / "new")
    new = pack(tmp_path / "new", version="1.1")
    done = run("diff", old, new)
    assert done.returncode == 1
    assert "needs GLIBCXX_3.4.26" in done.stdout
    assert "demo/_ext.so: std::filesystem::status" in done.stdout
    assert "rhel-8" in done.stdout.partition("lost")[2]
    assert "- **worse**" in run("diff", old, new, "--format=markdown").stdout
    back = run("diff", new, old)
    assert (back.returncode, "better" in back.stdout) == (0, True)


def test_a_renamed_bundled_library_is_no_change(old, tmp_path):
    new = tmp_path / "new"
    extension(new, leaf(new / "demo.libs/libleaf-22222222.so.1"), rpath("$ORIGIN/../demo.libs"), calls="leaf")
    assert "no change" in run("diff", old, pack(new)).stdout


def test_each_kind_of_new_demand(old, site, tmp_path):
    assert diff(old, pack(site, "cp312-cp312-manylinux_2_28_x86_64")) == (1, {"tag"})
    extension(tmp_path / "new", leaf(tmp_path / "libsite.so.1"), "-Wl,-z,x86-64-v3")
    assert diff(old, pack(tmp_path / "new")) == (1, {"library", "cpu"})


def test_folders_and_saved_results_are_paired(old, site, tmp_path):
    pack(site, "cp313-cp313-manylinux2014_x86_64")
    run("check", old.parent, "--format=json", "-o", tmp_path / "old.json")
    assert diff(tmp_path / "old.json", old.parent) == (0, set())
    (tmp_path / "new").mkdir()
    shutil.copy(old, tmp_path / "new")
    assert (
        diff(old.parent, tmp_path / "new")
        == diff(tmp_path / "old.json", tmp_path / "new")
        == (1, {"platform"})
    )


@pytest.mark.slow
def test_a_dropped_gpu_target():
    assert (
        "sm_50 sm_60 sm_70"
        in run("diff", published("jax_cuda12_plugin"), published("jax_cuda13_plugin")).stdout
    )


def test_a_corrupt_wheel_cannot_be_compared(old, sound_wheel):
    old.write_bytes(old.read_bytes()[:-30])
    assert "cut short" in usage_error("diff", sound_wheel, old)


def release(folder, *tags, **options):
    for tag in tags:
        write_wheel(folder, {"demo/__init__.py": b""}, tag, **options)
    return folder


def changes(old, new):
    done = run("diff", old, new, "--format=json")
    found = [change for each in json.loads(done.stdout)["comparisons"] for change in each["changes"]]
    assert done.returncode == any(change["worse"] for change in found)
    return [("worse: " if change["worse"] else "") + change["message"] for change in found]


def test_a_lost_extension_is_worse_and_a_renamed_one_is_not(old, site, tmp_path):
    lost = ["worse: lost the extension module demo._ext"]
    assert changes(old.parent, release(tmp_path / "lost", TAG)) == lost
    assert lost[0] in changes(old.parent, release(tmp_path / "pure", PURE))
    library(tmp_path / "new/demo/_core.so", "int getpid(); int PyInit__core(void) { return getpid(); }")
    assert changes(old, pack(tmp_path / "new")) == []


@pytest.mark.parametrize(
    ("tag", "was", "now", "expected"),
    [
        ("cp39-abi3-win32", ">=3.9", ">=3.13", ["worse: dropped Python 3.9 to 3.12"]),
        (PURE, ">=3.9", ">=3.9,<3.13", ["worse: dropped Python 3.13 or later"]),
        (PURE, ">=3.9", ">=3.9.2", ["worse: needs Python 3.9.2, where 3.9.0 would do"]),
        (
            "cp39-cp39-win32",
            ">=3.9",
            ">=3.10",
            [
                "worse: dropped: no new wheel installs in place of cp39-cp39-win32",
                "worse: installs nowhere, as its Requires-Python is '>=3.10'",
            ],
        ),
        (PURE, ">=3.9", ">=3.8", ["added Python 3.8"]),
        ("cp312-cp312-win32", ">=3.9", ">=3.10", []),
    ],
)
def test_requires_python(tmp_path, tag, was, now, expected):
    old = release(tmp_path / "old", tag, metadata=f"Requires-Python: {was}\n")
    new = release(tmp_path / "new", tag, metadata=f"Requires-Python: {now}\n")
    run("check", old, "--format=json", "-o", tmp_path / "old.json")
    assert changes(old, new) == changes(tmp_path / "old.json", new) == expected


def test_results_that_do_not_tell_requires_python_are_compared_by_tags(tmp_path):
    wheels = release(tmp_path / "dist", PURE, metadata="Requires-Python: >=3.9\n")
    saved = json.loads(run("check", wheels, "--format=json").stdout)
    del saved["results"][0]["requires_python"]
    (tmp_path / "old.json").write_text(json.dumps(saved))
    assert changes(tmp_path / "old.json", wheels) == []


UNIVERSAL, INTEL, APPLE = (
    f"cp312-cp312-macosx_{each}" for each in ["10_13_universal2", "10_13_x86_64", "11_0_arm64"]
)


@pytest.mark.parametrize(
    ("was", "now", "expected"),
    [
        ([UNIVERSAL], [INTEL, APPLE], []),
        ([UNIVERSAL, APPLE], [INTEL, APPLE], []),
        ([INTEL, APPLE], [UNIVERSAL], []),
        ([UNIVERSAL], [INTEL], ["worse: dropped macOS on arm64"]),
        (["cp311-cp311-win32", "cp312-cp312-win32"], ["cp311-abi3-win32"], ["added Python 3.13 or later"]),
        (["cp311-abi3-win32"], ["cp311-cp311-win32", "cp312-abi3-win32"], []),
        (["cp311-abi3-win32"], ["cp311-cp311-win32"], ["worse: dropped Python 3.12 or later"]),
    ],
)
def test_wheels_may_be_split_and_joined(tmp_path, was, now, expected):
    assert changes(release(tmp_path / "old", *was), release(tmp_path / "new", *now)) == expected


def test_a_wheel_that_fails_is_no_improvement(old, site, tmp_path):
    new = shutil.copytree(old.parent, tmp_path / "new")
    shutil.move(pack(site, "cp313-cp313-manylinux2014_x86_64"), new)
    assert changes(old.parent, new) == ["added a wheel for cp313-cp313-manylinux2014_x86_64"]
    shutil.move(pack(site, "cp313-cp313-manylinux2014_aarch64"), new)
    assert changes(old.parent, new)[0].startswith(
        "worse: added a wheel for cp313-cp313-manylinux2014_aarch64, which fails"
    )
    (site / "demo/__init__.py").write_text("from .absent import name\n")
    assert changes(old, pack(site, version="1.1")) == ["worse: fails, where it passed: module-missing"]
