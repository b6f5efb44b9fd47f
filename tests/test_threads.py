"""Many threads give what one gives. CI also runs this file under ThreadSanitizer.

Each test reaches state that threads share: the pool, the pipe of a large member, the siblings, the files of a
target, the record of what was read, the count of ignores, a stack with its baseline, downloads,
and the cache.
"""

import json
import os
import shutil

import pytest

from support.compilers import extension, leaf, runpath
from support.program import check, run
from support.stacks import bundling, native_project
from support.tools import published
from support.wheels import pack, pure_wheel, unpack

THREADS = "-j8"


def check_in_parallel(*arguments):
    audit = check(*arguments, THREADS)
    assert audit.document == check(*arguments, "-j1").document
    return audit


@pytest.fixture
def stack(site, tmp_path):
    """Twelve wheels that each take a library from one more."""
    core = leaf(tmp_path / "core/core/libcore.so")
    extension(site, core, runpath("$ORIGIN/../core"), calls="leaf")
    users = [pack(site, name=f"user{number}", metadata="Requires-Dist: core\n") for number in range(12)]
    return users, pack(tmp_path / "core", name="core")


@pytest.mark.parametrize("targets", [[], ["--target=host", "--target=rhel-8"]])
def test_wheels_share_a_sibling_and_targets(stack, false_wheel, tmp_path, targets):
    users, core = stack
    arguments = [*users, *[false_wheel] * 8, "--with", core, "--ignore=symbol-version", *targets]
    audit = check_in_parallel(*arguments)
    assert audit.document["summary"]["ignored"] == 16
    assert [result["verdict"] for result in audit.results[:12]] == ["pass"] * 12
    assert "core/libcore.so" in json.dumps(audit.binary("_ext.so"))
    assert run("check", *arguments, THREADS, "-o", tmp_path / "report").returncode == audit.status


@pytest.mark.parametrize("targets", [[], ["--target=host", "--target=rhel-8"]])
def test_a_stack_shares_its_trees_and_a_baseline(stack, tmp_path, targets):
    users, core = stack
    rivals = [native_project(tmp_path / "rivals", name, bundling(name, name)) for name in ["one", "two"]]
    arguments = ["--stack", *users, core, *rivals, *targets]
    run("check", *arguments, "--format=json", "-o", tmp_path / "last.json")
    summary = check_in_parallel(*arguments, "--baseline", tmp_path / "last.json").document["summary"]
    assert (summary["failed"], summary["baselined"], summary["stale_baseline"]) == (0, 2, [])


def test_a_large_member_is_inflated_and_hashed_on_two_threads(tmp_path):
    wheel = pure_wheel(tmp_path, {"demo/data": os.urandom(1 << 20) * 24})
    assert check_in_parallel(wheel).clean
    data = bytearray(wheel.read_bytes())
    data[len(data) // 2] ^= 1
    wheel.write_bytes(data)
    assert check_in_parallel(wheel).errors == {"archive-corrupt"}


def test_downloads_and_the_cache(stack, server, tmp_path):
    users, core = stack
    large = pure_wheel(server.folder, {f"demo/{number}": os.urandom(3 << 20) for number in range(4)})
    urls = [server.url(shutil.copy(wheel, server.folder)) for wheel in [*users[:4], core]]
    arguments = [server.url(large), *urls, *users[4:], "--target=host"]
    plain = check_in_parallel(*arguments)
    for _ in range(2):
        assert check(*arguments, THREADS, "--cache", tmp_path / "cache").document == plain.document


@pytest.mark.slow
def test_published_wheels():
    names = ["ruff-0.17.8-py3-none-musl", "simsopt-1.11.0", "mpi4py-4.1.0", "jax_cuda12_plugin", "lightgbm-3"]
    audit = check_in_parallel(*map(published, names))
    assert [result["verdict"] for result in audit.results] == ["pass", "fail", "pass", "pass", "fail"]


@pytest.mark.slow
def test_an_installed_tree(site):
    unpack(published("lxml"), site)
    assert check_in_parallel(site).status == 0
