"""Inputs that are large in one way get the right answer in bounded memory. The benchmark has their times."""

import re
import resource
import struct
from collections import Counter

import pytest

from support.compilers import INIT, extension, leaf, library, llvm, rpath
from support.installations import HERE, outcomes
from support.loaders import dlopen
from support.program import SANITIZED, check, peak_megabytes_of, run, system_calls
from support.shapes import (
    binary,
    copies_of,
    large_environment,
    many_versions,
    module,
    modules_over_libraries,
    modules_that_share_a_core,
    name_of,
    requiring,
    ring_of_guarded_imports,
    wheels_in_a_chain,
    wheels_that_import_each_other,
    wheels_that_share_a_process,
    wheels_with_one_library_name,
)
from support.stacks import bundling, findings, native_project
from support.tools import output
from support.wheels import pack, pure_wheel, write_wheel


def peak_megabytes(wheel, jobs=1):
    return 0 if SANITIZED else peak_megabytes_of("check", f"-j{jobs}", wheel)


def unresolved(*arguments):
    return [
        (result["name"], result["version"], finding["details"]["library"])
        for result in check(*arguments).results
        for finding in result["findings"]
        if finding["rule"].startswith("library-")
    ]


@pytest.mark.parametrize("options", [[], ["--stack"]])
def test_wheels_that_need_each_other(tmp_path, options):
    folder = wheels_in_a_chain(tmp_path, 200)
    assert unresolved(folder, *options) == []
    write_wheel(folder, {"p00100/__init__.py": b""}, name="p00100")
    assert unresolved(folder, *options) == [("p00101", "1.0", name_of(100))]


def test_a_stack_whose_required_wheel_lacks_the_library(tmp_path):
    write_wheel(tmp_path, {"a/_ext.so": module([1], "$ORIGIN/../core")}, name="a", metadata=requiring("core"))
    assert check(tmp_path, "--stack").finding("library-external")["severity"] == "note"
    write_wheel(tmp_path, {f"core/{name_of(2)}": binary(2)}, name="core")
    assert check(tmp_path, "--stack").errors == {"library-missing"}
    assert check(tmp_path).clean
    write_wheel(tmp_path, {f"core/{name_of(1)}": binary(1)}, name="core")
    assert not check(tmp_path, "--stack").findings("library-external")


def test_each_release_gets_the_sibling_that_it_requires(tmp_path):
    folder = many_versions(tmp_path, 200)
    assert unresolved(folder) == []
    user = {"demo/_ext.so": module([41], "$ORIGIN/../core")}
    write_wheel(folder, user, version="1.40", metadata=requiring("core==1.40"))
    assert unresolved(folder) == [("demo", "1.40", name_of(41))]


def test_a_siblings_module_brings_its_libraries_only_if_it_is_linked(tmp_path):
    write_wheel(tmp_path, {f"c/{name_of(2)}": binary(2, source="int deep;")}, name="c")
    linked = binary(1, [2], "$ORIGIN/../c", source="int PyInit_lib00001;")
    write_wheel(tmp_path, {f"b/{name_of(1)}": linked}, name="b", metadata=requiring("c"))
    user = module([1], "$ORIGIN/../b", source="extern int deep; int *used = &deep;")
    write_wheel(tmp_path, {"a/_ext.so": user}, name="a", metadata=requiring("b"))
    audit = check(tmp_path)
    assert audit.clean
    assert f"c/{name_of(2)}" in str(audit["outside_binaries"])


def test_one_fault_stops_every_project_that_leads_to_it(tmp_path):
    audit = check("--stack", *HERE, wheels_that_import_each_other(tmp_path, 300))
    assert list(outcomes(audit).values()) == ["fails"] * 300


def test_modules_that_share_a_core(tmp_path):
    finding = check(modules_that_share_a_core(tmp_path, 6000)).finding("library-missing")
    assert (finding["impact"], "demo" in finding["breaks"]) == ("import", False)


@pytest.mark.parametrize(
    "change",
    [
        "",
        "ctypes.CDLL(sys.argv[1])",
        "ctypes.CDLL('libm.so.6', ctypes.RTLD_GLOBAL)",
        "sys.setdlopenflags(os.RTLD_NOW)",
    ],
)
def test_a_ring_of_guarded_imports(tmp_path, change):
    audit = check(ring_of_guarded_imports(tmp_path, 60, f"import ctypes, os, sys\n{change}"), "--target=host")
    assert audit.status == 0
    assert "demo" not in audit.finding("library-missing")["breaks"]


def test_the_lists_of_one_file_are_bounded_together(tmp_path):
    lists = "L = [" + "'a'," * 1000 + "]\n" + "".join(f"b{number} = L + ['x']\n" for number in range(5000))
    files = {"demo/__init__.py": f"{lists}from . import _ext\n".encode(), "demo/_ext.so": module([0])}
    wheel = write_wheel(tmp_path, files)
    assert check(wheel).finding("library-missing")["breaks"][0] == "demo"
    assert peak_megabytes(wheel) < 200


def test_a_large_environment(tmp_path):
    venv = large_environment(tmp_path, 200)
    assert check(venv).errors == set()
    next(venv.glob(f"**/{name_of(100)}")).unlink()
    assert {each["distribution"] for each in check(venv).findings("library-missing")} == {"p00101"}


@pytest.mark.release_only
def test_no_sibling_is_read_again_for_each_wheel(tmp_path):
    siblings = range(40)
    for number in siblings:
        write_wheel(tmp_path, {f"s/{name_of(number)}": binary(number)}, name=f"s{number}")
    for number in range(20):
        needs = requiring(*(f"s{each}" for each in siblings))
        user = {f"p{number}/_ext.so": module(siblings, "$ORIGIN/../s")}
        write_wheel(tmp_path, user, name=f"p{number}", metadata=needs)
    assert run("check", "--strict", tmp_path).returncode == 0
    opened = Counter(re.findall(r"/(s\d+)-1\.0", system_calls("openat", "check", tmp_path)))
    # For a look at its kind, its listing, its own audit, and twice as a sibling.
    assert (len(opened), max(opened.values()) <= 5) == (40, True)


@pytest.mark.parametrize(("search", "errors"), [("$ORIGIN", set()), (None, {"library-unreachable"})])
def test_modules_share_their_libraries(tmp_path, search, errors):
    assert check(modules_over_libraries(tmp_path / "few", 10, search)).errors == errors
    if not SANITIZED:
        assert peak_megabytes(modules_over_libraries(tmp_path / "many", 300, search)) < 100


@pytest.mark.slow
@pytest.mark.release_only
def test_too_many_lookups_are_refused(tmp_path):
    wheel = modules_over_libraries(tmp_path, 1000)
    done = run("check", wheel)
    assert (done.returncode, "lookups of libraries, which is the limit" in done.stdout) == (1, True)


@pytest.mark.slow
@pytest.mark.release_only
@pytest.mark.parametrize(("libraries", "error"), [(100, "library-missing"), (1000, "limit-exceeded")])
def test_absent_libraries_against_many_requirements(tmp_path, libraries, error):
    modules = {f"demo/m{number}/_ext.so": module([number]) for number in range(libraries)}
    wheel = write_wheel(tmp_path, modules, metadata=requiring(*(f"r{number}" for number in range(5000))))
    assert check(wheel).errors == {error}


def test_the_places_that_were_tried_are_bounded(tmp_path):
    def places(count):
        search = ":".join(f"$ORIGIN/d{number}" for number in range(count))
        wheel = write_wheel(tmp_path, {"demo/_ext.so": module([1], search)})
        return check(wheel).finding("library-missing")["details"]["tried"]

    assert sum("demo/d" in place for place in places(50)) == 50
    assert 50 < len(places(1000)) <= 101


@pytest.mark.parametrize(("steps", "loads"), [(400, True), (600, False)])
def test_a_search_path_that_is_too_long_finds_nothing(site, steps, loads):
    needed = leaf(site / "demo/libleaf.so")
    built = extension(site, needed, rpath("$ORIGIN" + "/../demo" * steps), calls="leaf")
    assert (dlopen(built).loads, check(pack(site)).status == 0) == (loads, loads)


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("a" * 255, None),
        ("a" * 256, "a part of the name has 256 bytes"),
        ("é" * 128, "a part of the name has 256 bytes"),
        ("a/" * 1900 + "f", None),
        ("a/" * 30000 + "f", "no path may have more than 4095"),
    ],
    ids=["255", "256", "in UTF-8", "deep", "too deep"],
)
def test_a_name_that_no_file_system_takes(tmp_path, name, fault):
    audit = check(pure_wheel(tmp_path, {f"demo/{name}": b""}))
    assert audit.errors == ({"archive-unsafe-path"} if fault else set())
    assert not fault or fault in audit.finding("archive-unsafe-path")["message"]


def test_a_row_of_record_that_is_repeated_is_told_once(site):
    wheel = pure_wheel(site, {"a": b"a", "b": b"b"}, more_rows=[["a", "sha256=x", 1]] * 100_000)
    assert [each["member"] for each in check(wheel).findings("record-mismatch")] == ["a"]
    assert peak_megabytes(wheel) < 60


@pytest.mark.slow
@pytest.mark.release_only
@pytest.mark.parametrize(("rows", "refused"), [(100_000, False), (100_001, True)])
def test_the_findings_of_one_rule_are_bounded(site, rows, refused):
    wheel = pure_wheel(site, more_rows=[[f"absent/{number}", "", ""] for number in range(rows)])
    done = run("check", wheel)
    assert (done.returncode, "more than 100000 findings" in done.stdout) == (1, refused)


@pytest.mark.release_only
def test_many_threads_share_the_large_buffers(tmp_path):
    wheel = pure_wheel(tmp_path, {f"demo/{number}.bin": bytes(4 << 20) for number in range(64)})
    assert peak_megabytes(wheel, jobs=64) < 120


@pytest.mark.release_only
def test_a_limit_on_the_address_space_takes_threads_away(tmp_path):
    wheel = pure_wheel(tmp_path, {f"demo/{number}.bin": bytes(600_000) for number in range(100)})
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))}
    assert run("check", "-j64", copies_of(wheel, tmp_path / "copies", 4), **limited).returncode == 0


def test_a_limit_on_open_files_takes_threads_away_or_refuses_a_stack(tmp_path):
    folder = wheels_in_a_chain(tmp_path, 100)
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (40, 40))}
    assert run("check", "-j64", folder, **limited).returncode == 0
    refused = run("check", "--stack", folder, **limited)
    assert (refused.returncode, refused.stderr.count("\n"), "ulimit -Hn" in refused.stderr) == (2, 1, True)


def test_picks_settle_along_a_long_chain(tmp_path):
    for number in range(100):
        for version in ["1.0", "2.0"] if number else ["1.0"]:
            needs = requiring(f"p{number + 1}=={version}") if number < 99 else ""
            pure_wheel(tmp_path, {f"p{number}.py": b""}, name=f"p{number}", version=version, metadata=needs)
    audit = check("--stack", "--strict", tmp_path)
    assert (audit.status, {each["version"] for each in audit.results}) == (0, {"1.0"})


def test_only_the_first_clashes_of_a_library_are_told(tmp_path):
    for number in range(11):
        native_project(tmp_path / "house", f"p{number}", bundling(f"f{number}", f"f{number}"))
    results = check("--stack", tmp_path / "house").results
    assert [sum(each["rule"] == "library-clash" for each in result["findings"]) for result in results] == [
        8
    ] * 11


def test_each_wheel_of_a_large_stack_is_told_its_own_share_of_static_tls(tmp_path):
    venv = large_environment(tmp_path, 100, wheels_that_share_a_process)
    for audit in [check("--stack", tmp_path / "wheels"), check(venv)]:
        told = [
            (name, each["member"].split("/")[-2], each["details"]["total"])
            for name, each in findings(audit, "static-tls")
        ]
        assert sorted(told) == [(f"p{number:05d}", f"p{number:05d}", 6400) for number in range(100)]
        assert findings(audit, "library-clash") == []


@pytest.mark.release_only
def test_too_many_different_libraries_of_one_name_are_refused(tmp_path):
    venv = large_environment(tmp_path, 1001, wheels_with_one_library_name)
    cause = f"1001 libraries that are named {name_of(0)}"
    assert cause in check(venv).finding("limit-exceeded")["message"]
    refused = check("--stack", tmp_path / "wheels")
    assert (refused.status, cause in refused.finding("limit-exceeded")["message"]) == (1, True)

    next((tmp_path / "wheels").iterdir()).unlink()
    assert run("check", "--stack", tmp_path / "wheels").returncode == 0
    identical = wheels_with_one_library_name(tmp_path / "identical", 1001, differ=False)
    assert run("check", "--stack", identical).returncode == 0


@pytest.mark.release_only
def test_a_soname_that_nothing_needs_has_no_limit(tmp_path):
    venv = large_environment(tmp_path, 1001)  # its modules all differ, and have one SONAME
    assert check(venv).errors == set()
    assert run("check", "--stack", tmp_path / "wheels").returncode == 0


def test_a_hash_table_with_one_long_chain_is_refused(site):
    source = INIT + "".join(f"int v{number};" for number in range(5000))
    built = library(site / "demo/_ext.so", source, "-Wl,--hash-style=gnu")
    assert check(pack(site)).clean
    content = bytearray(built.read_bytes())
    table = int(re.search(r"GNU_HASH\)\s+(0x\w+)", output(llvm() / "llvm-readelf-22", "-d", built))[1], 16)
    buckets, _, bloom_words = struct.unpack_from("<3I", content, table)
    chains = table + 16 + 8 * bloom_words + 4 * buckets
    for entry in range(4500):
        content[chains + 4 * entry] &= 0xFE  # the lowest bit ends a chain
    built.write_bytes(content)
    assert check(pack(site)).errors == {"limit-exceeded"}


@pytest.mark.parametrize(("count", "status"), [(1000, 0), (1001, 2)])
def test_the_extras_that_are_asked_of_a_project_have_a_limit(tmp_path, count, status):
    extras = ",".join(f"e{number}" for number in range(count))
    pure_wheel(tmp_path, {"user.py": b""}, name="user", metadata=requiring(f"base[{extras}]"))
    pure_wheel(tmp_path, {"base.py": b""}, name="base", metadata=requiring('user; extra == "other"'))
    done = run("check", "--stack", tmp_path)
    assert (done.returncode, "1000 extras" in done.stderr) == (status, status == 2)
