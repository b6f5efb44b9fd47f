"""What a release asks of a host that the one before did not."""

import json
import shutil

import pytest

from support.compilers import extension, jaxlib_fault, leaf, rpath
from support.program import run, usage_error
from support.tools import published
from support.wheels import pack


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
