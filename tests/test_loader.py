"""One loader rule at a time, each beside a real loader where one can judge it."""

import csv
import struct

import pytest

from support import graphs
from support.compilers import extension, leaf, library, program, rpath, runpath
from support.elf import patch
from support.loaders import dlopen, loader
from support.program import check, run
from support.tools import ROOT, debian, output, qemu, succeeds, sysroot
from support.wheels import pack

LIBS = "$ORIGIN/../demo.libs"
MAIN = "int leaf(void); int main(void) { return !leaf(); }"


@pytest.mark.slow
def test_the_24_cases_get_the_real_loaders_verdict(tmp_path):
    for glibc in ["2.17", "2.28", "2.34", "2.39"]:
        (tmp_path / glibc).symlink_to(sysroot(glibc) / "lib64")
    (tmp_path / "2.41").symlink_to(debian("glibc-2.41", "libc6", suite="trixie") / "usr/lib/x86_64-linux-gnu")
    output("bash", ROOT / "tests/tools/make_loader_cases.sh", tmp_path / "cases", tmp_path / "%s")
    with (tmp_path / "cases/cases.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    assert len(rows) == 24
    for row in rows:
        audit = check(tmp_path / "cases" / row["path"])
        assert audit.status == (row["verdict"] == "fails"), row["case"]
        if audit.status and "SIGBUS" not in row["message"]:
            assert row["message"].split(": ", 1)[1] in audit["findings"][0]["details"]["loader_says"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "first_seed", [0, *(pytest.param(seed, marks=pytest.mark.release_only) for seed in range(20, 60, 20))]
)
def test_random_graphs_resolve_as_real_loaders_do(tmp_path, first_seed):
    tally = graphs.compare(range(first_seed, first_seed + 20), tmp_path)
    assert tally.disagreements == []
    assert 0 < tally.failed < tally.loads
    assert len(tally.features) >= 4


def test_a_missing_library_shows_who_needs_it_and_each_place_tried(site):
    mid = library(site / "demo.libs/libmid.so", "", leaf(site / "demo/deep/libleaf.so.1"))
    module = extension(site, mid, rpath(f"{LIBS}:/opt/x"))
    finding = check(pack(site)).finding("library-unreachable")
    assert finding["details"]["needed_by"] == ["demo.libs/libmid.so", "demo/_ext.so"]
    assert finding["details"]["tried"] == [
        "demo.libs (RPATH)",
        "/opt/x (RPATH)",
        "the libraries of manylinux2014",
    ]
    assert "$ORIGIN/../demo/deep" in finding["help"]
    assert finding["details"]["loader_says"] == dlopen(module).message.strip()


def test_a_program_behind_a_wrapper_is_a_warning(site):
    program(site / "demo/bin/tool", MAIN, leaf(site / "demo/lib/libleaf.so.1"))
    assert check(pack(site)).errors == {"library-unreachable"}
    (site / "demo/tool").write_text('#!/bin/sh\nLD_LIBRARY_PATH="${0%/*}/lib" exec "${0%/*}/bin/tool"')
    assert succeeds("sh", site / "demo/tool")
    assert check(pack(site)).status == 0


def test_a_plug_in_may_take_symbols_from_its_host(site):
    extension(site, source="int host(void) { return 1; }")
    library(site / "demo/plugin.so", "int host(void); int run(void) { return host(); }")
    audit = check(pack(site))
    assert (audit.status, audit.warnings) == (0, {"symbol-undefined"})


def test_what_a_promised_library_brings_is_a_warning(site, tmp_path):
    extension(site, leaf(tmp_path / "libxcb.so.1"), calls="leaf")
    audit = check(pack(site))
    assert (audit.status, audit.warnings) == (0, {"library-missing"})


def test_tables_in_the_rest_of_a_mapped_page_are_read(site):
    module = extension(site, calls="getpid")
    size = struct.unpack_from("<Q", module.read_bytes(), 64 + 32)[0]
    patch(module, 64 + 32, struct.pack("<QQ", size // 2, size // 2))
    assert dlopen(module).loads
    audit = check(pack(site))
    assert audit.clean
    assert audit.binary("_ext.so")["needed"] == ["libc.so.6"]


def test_exclude_leaves_a_library_to_the_site(site, tmp_path):
    extension(site, leaf(tmp_path / "libleaf.so.1"), calls="leaf")
    wheel = pack(site)
    assert (check(wheel).errors, check(wheel)["lowest_tag"]) == ({"library-missing"}, "linux_x86_64")
    excluded = check(wheel, "--exclude=libleaf.*")
    assert (excluded.rules("note") >= {"library-external"}, excluded["lowest_tag"]) == (
        True,
        "manylinux_2_5_x86_64",
    )


def test_many_missing_libraries_are_one_paragraph(site, tmp_path):
    extension(site, *(leaf(tmp_path / f"libpart{number}.so") for number in range(6)))
    text = run("check", pack(site)).stdout
    assert text.count("error[library-missing]") == 1
    assert "libpart5.so" in text


@pytest.mark.parametrize(("offset", "value"), [(7, b"\x09"), (8, b"\x05"), (12, b"\x01")])
def test_headers_that_glibc_refuses(site, offset, value):
    module = extension(site)
    patch(module, offset, value)
    assert check(pack(site)).finding("elf-unloadable")["details"]["loader_says"] in dlopen(module).message


@pytest.mark.slow
def test_a_rule_of_newer_loaders_applies_to_an_old_tag(site):
    as_library = program(site / "demo.libs/libtool.so", "int main(void) { return 0; }", "-pie")
    stub = library(site.with_name("libtool.so"), "")
    module = extension(site, stub, rpath(LIBS))
    finding = check(pack(site)).finding("elf-unloadable")
    assert (finding["member"], "glibc 2.30 and later" in finding["message"]) == (
        f"demo.libs/{as_library.name}",
        True,
    )
    assert dlopen(module, "2.17").loads
    assert finding["details"]["loader_says"] in dlopen(module, "2.39").message


@pytest.mark.parametrize(
    ("size", "errors", "warnings"),
    [(64, set(), set()), (1200, set(), {"static-tls"}), (4096, {"static-tls"}, set())],
)
def test_static_tls(site, size, errors, warnings):
    module = extension(
        site,
        "-ftls-model=initial-exec",
        source=f"__thread char block[{size}]; int use(void) {{ return block[0]; }}",
    )
    audit = check(pack(site))
    assert (audit.errors, audit.warnings, dlopen(module).loads) == (errors, warnings, not errors)


def test_a_declared_cpu_level(site):
    extension(site, "-Wl,-z,x86-64-v3")
    audit = check(pack(site))
    assert (audit.errors, audit["lowest_tag"]) == ({"isa-level"}, "linux_x86_64")


# A note is its type and its words. A property is its type, size, value and padding.
ABI_NOTE, PROPERTY_NOTE = 1, 5
X86_FEATURES, X86_LEVEL_NEEDED = 0xC0000002, 0xC0008002
NEEDS_V4 = (PROPERTY_NOTE, [X86_LEVEL_NEEDED, 4, 0b1000, 0])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notes", "loads"),
    [
        ([NEEDS_V4], False),
        ([(ABI_NOTE, [0, 3]), NEEDS_V4], False),  # an ABI note that is cut short hides nothing
        ([NEEDS_V4, (PROPERTY_NOTE, [X86_FEATURES, 4, 3, 0])], True),  # the linker did not merge them
        ([(PROPERTY_NOTE, [X86_LEVEL_NEEDED, 2, 0b1000, 0])], True),  # a property of the wrong size
    ],
)
def test_odd_notes_beside_a_cpu_level(notes, loads, site):
    owner = int.from_bytes(b"GNU\0", "little")
    words = [word for kind, content in notes for word in (4, 4 * len(content), kind, owner, *content)]
    source = f"""__attribute__((section(".note.odd"), aligned(8), used))
      static const unsigned notes[] = {{{", ".join(map(str, words))}}};"""
    module = extension(site, "-nostartfiles", "-Wa,-mx86-used-note=no", source=source)
    old_cpu = [qemu("x86_64"), "-cpu", "Haswell"]
    assert dlopen(module, "2.39", through=old_cpu).loads == loads
    assert check(pack(site)).errors == (set() if loads else {"isa-level"})


@pytest.mark.parametrize(
    ("entry", "severity"),
    [("lib", "warning"), ("$ORIGIN:", "warning"), ("/home/ci", "warning"), ("/opt/rocm/lib", "note")],
)
def test_unsafe_search_paths(site, entry, severity):
    extension(site, runpath(entry))
    assert check(pack(site)).finding("rpath-unsafe")["severity"] == severity


def test_two_openmp_runtimes(site):
    extension(
        site, leaf(site / "demo.libs/libgomp-0123abcd.so.1"), leaf(site / "demo.libs/libomp.so"), rpath(LIBS)
    )
    assert check(pack(site)).warnings == {"runtime-duplicated"}


@pytest.mark.slow
def test_musl_inherits_runpath_and_has_its_own_messages(site):
    bottom = leaf(site / "demo.libs/libleaf.so.1", system="musl")
    module = extension(
        site, library(site / "demo.libs/libmid.so", "", bottom, system="musl"), runpath(LIBS), system="musl"
    )
    tag = "cp312-cp312-musllinux_1_2_x86_64"
    assert dlopen(module, "musl").loads
    assert check(pack(site, tag)).clean
    bottom.unlink()
    says = check(pack(site, tag)).finding("library-missing")["details"]["loader_says"]
    assert says.split("(needed by")[0] in dlopen(module, "musl").message


def test_a_program_starts_as_the_model_says(site):
    tool = program(
        site / "demo/tool", MAIN, leaf(site / "demo.libs/libleaf.so.1"), runpath(LIBS), "-Wl,-z,execstack"
    )
    assert succeeds(*loader("2.17"), tool)
    assert check(pack(site)).clean
