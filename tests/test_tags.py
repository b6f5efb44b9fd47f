"""A wheel's binaries against its platform tag."""

import shutil

import pytest

import make_policies
from support.compilers import INIT, NATIVE, extension, jaxlib_fault, leaf, library, program, rpath
from support.loaders import dlopen
from support.program import check, run, usage_error
from support.systems import link
from support.tools import ROOT
from support.wheels import PURE, pack, write_wheel

RANDOM = "long getrandom(void *, unsigned long, unsigned); long seed(void) { return getrandom(0, 0, 0); }"


def test_the_false_tag_of_jaxlib(site):
    module = jaxlib_fault(site)
    wheel = pack(site)
    audit = check(wheel)
    assert audit.errors == {"symbol-version"}
    assert audit["symbol_tag"] == audit["lowest_tag"] == "manylinux_2_31_x86_64"
    needs = {each["details"]["needed"]: each for each in audit["findings"]}
    assert needs["GLIBC_2.29"]["details"]["symbols"] == ["exp", "pow"]
    assert "build machine's libc" in needs["GLIBC_2.29"]["help"]
    assert "the code itself uses std::filesystem" in needs["GLIBCXX_3.4.26"]["help"]
    text = run("check", wheel).stdout
    assert (
        "tagged manylinux2014, but needs manylinux_2_31\n  demo/_ext.so: GLIBC_2.29 (allowed: 2.17)" in text
    )
    assert "pip will install it on RHEL 7, RHEL 8" in text
    assert "GLIBC_2.29' not found" in dlopen(module, "2.17", [ROOT / ".deps/build/lib"]).message


@pytest.mark.parametrize(("attribute", "cause"), [("", "the code itself"), ("weak", "build machine's libc")])
def test_a_weak_call_is_not_blamed_on_the_code(site, attribute, cause):
    extension(site, source=f"__attribute__(({attribute})) {RANDOM}", system="2.28")
    assert cause in check(pack(site)).finding("symbol-version")["help"]


def test_the_corrupt_member_of_jaxlib(site):
    extension(site)
    wheel = pack(site)
    content = bytearray(wheel.read_bytes())
    content[600] ^= 0xFF
    wheel.write_bytes(content)
    audit = check(wheel)
    assert (audit.status, audit.errors) == (1, {"archive-corrupt"})
    assert audit.finding("archive-corrupt")["member"] == "demo/_ext.so"


def test_a_damaged_member_hides_no_other_finding(site):
    jaxlib_fault(site)
    (site / "a.txt").write_text("x" * 99)
    wheel = pack(site, method=0)
    wheel.write_bytes(wheel.read_bytes().replace(b"x" * 99, b"y" * 99))
    assert check(wheel).errors == {"archive-corrupt", "symbol-version"}


@pytest.mark.parametrize(
    ("platforms", "errors"),
    [
        ("manylinux_2_24_x86_64", {"symbol-version"}),
        ("manylinux_2_25_x86_64", set()),
        ("manylinux_2_43_x86_64", set()),
        ("manylinux_2_28_x86_64.manylinux2014_x86_64", {"symbol-version"}),
        ("linux_x86_64", set()),
        ("linux_aarch64", {"architecture-mismatch"}),
        ("musllinux_1_2_x86_64", {"libc-mismatch"}),
    ],
)
def test_each_platform_tag_must_be_met(site, platforms, errors):
    extension(site, source=RANDOM, system="2.28")
    assert check(pack(site, f"cp312-cp312-{platforms}")).errors == errors


def test_plat_judges_against_another_tag(site, sound_wheel):
    extension(site, source=RANDOM, system="2.28")
    newer, untagged = (pack(site, f"cp312-cp312-{tag}_x86_64") for tag in ["manylinux_2_28", "linux"])
    assert check(newer).rules() == {"tag-too-new"}
    assert check(newer, "--plat=manylinux2014").errors == {"not-installable", "symbol-version"}
    assert check(untagged, "--plat=manylinux2014_x86_64").errors == {"symbol-version"}
    assert check(untagged, "--plat=manylinux_2_28_x86_64").clean
    assert "applies to no input" in usage_error("check", sound_wheel, "--plat=manylinux2014_aarch64")


def test_a_bundled_runtime_is_not_charged_to_the_system(site):
    runtime = leaf(site / "demo.libs/libstdc++-0123abcd.so.6", version="GLIBCXX_3.4.30")
    extension(site, runtime, rpath("$ORIGIN/../demo.libs"), calls="leaf")
    audit = check(pack(site))
    assert audit.clean
    assert "GLIBCXX" not in audit["needs"]


def test_an_elf_file_is_found_under_any_name(site):
    library(site / "demo/plugin.dat", RANDOM, system="2.28")
    assert check(pack(site)).finding("symbol-version")["member"] == "demo/plugin.dat"


def test_a_cut_library_is_named(site):
    module = extension(site)
    module.write_bytes(module.read_bytes()[:5000])
    assert "cut short" in check(pack(site)).finding("elf-corrupt")["message"]


@pytest.mark.parametrize(("symbol", "library_name"), [("PyFPE_jbuf", None), ("_tr_align", "libz.so.1")])
def test_banned_symbols(site, tmp_path, symbol, library_name):
    linked = [leaf(tmp_path / library_name, name=symbol)] if library_name else []
    extension(site, *linked, calls=symbol)
    assert check(pack(site)).finding("symbol-forbidden")["details"]["symbols"] == [symbol]


def test_native_code_in_a_pure_wheel(site):
    program(site / "demo/tool", "int main(void) { return 0; }")
    assert check(pack(site, PURE)).clean
    extension(site)
    assert check(pack(site, PURE)).errors == {"binary-in-pure-wheel"}


def test_a_static_program_suits_either_libc(site):
    program(site / "demo-1.0.data/scripts/tool", "void _start(void) { for (;;); }", "-static", "-nostdlib")
    assert check(pack(site, "py3-none-manylinux2014_x86_64.musllinux_1_1_x86_64")).clean


def test_a_program_that_comes_with_its_own_loader(site):
    def audit():
        return check(pack(site, "cp312-cp312-musllinux_1_1_x86_64"))

    program(site / "demo-1.0.data/scripts/tool", "void _start(void) { for (;;); }", "-static", "-nostdlib")
    program(site / "demo/tool", "int main(void) { return 0; }")
    assert audit().warnings == {"libc-mismatch"}
    shutil.copy(
        NATIVE.parents[1] / "x86_64-conda-linux-gnu/sysroot/lib64/ld-linux-x86-64.so.2", site / "demo"
    )
    assert (audit().clean, audit().finding("libc-mismatch")["member"]) == (True, "demo/ld-linux-x86-64.so.2")
    extension(site, "-lc")
    assert audit().errors == {"libc-mismatch"}


@pytest.mark.slow
@pytest.mark.parametrize("architecture", ["aarch64", "s390x"])
def test_other_architectures(site, architecture):
    bundled = leaf(
        site / "demo.libs/libleaf.so.1", "-Wl,-z,max-page-size=65536", version="LEAF_1", system=architecture
    )
    extension(site, bundled, rpath("$ORIGIN/../demo.libs"), calls="leaf", system=architecture)
    tag = f"cp312-cp312-manylinux2014_{architecture}"
    assert check(pack(site, tag)).clean
    assert check(pack(site)).errors == {"architecture-mismatch"}
    leaf(bundled, version="LEAF_2", system=architecture)
    assert check(pack(site, tag)).finding("symbol-version")["details"]["symbols"] == ["leaf"]


@pytest.mark.slow
def test_4k_alignment_fails_only_where_pages_are_larger(site, tmp_path):
    extension(site, "-Wl,-z,max-page-size=4096", system="aarch64")
    assert check(pack(site, "cp312-cp312-manylinux2014_aarch64")).errors == {"page-alignment"}
    x86 = library(tmp_path / "_ext.so", INIT, "-Wl,-z,max-page-size=4096")
    assert check(write_wheel(tmp_path, {"demo/_ext.so": x86.read_bytes()})).clean


@pytest.mark.parametrize("table", ["versions", "banned-symbols", "stable-abi"])
def test_generated_tables_have_not_drifted(table):
    assert (ROOT / f"policies/{table}.tsv").read_text() == make_policies.render(table)


def test_library_lists_equal_auditwheels():
    lines = (ROOT / "policies/libraries.tsv").read_text().splitlines()
    rows = [line.split("\t")[:2] for line in lines if not line.startswith(("#", "library"))]
    compared = 0
    for policy in make_policies.auditwheel_policies():
        family, *release = policy["name"].split("_")
        if release:
            since = {name: tag.split("_")[1:] for name, tag in rows if tag.startswith(family)}
            ours = {name for name, first in since.items() if [*map(int, first)] <= [*map(int, release)]}
            assert ours == set(policy["lib_whitelist"]), policy["name"]
            compared += 1
    assert compared > 15


@pytest.mark.parametrize(("flags", "lowest"), [([], "1_1"), (["-Wl,-z,pack-relative-relocs"], "1_2")])
def test_packed_relocations_need_musl_1_2(site, tmp_path, flags, lowest):
    extension(site, *flags, source="static int one; int *first = &one;", system="musl")
    wheel = pack(site, "cp312-cp312-musllinux_1_2_x86_64")
    assert check(wheel)["lowest_tag"] == f"musllinux_{lowest}_x86_64"
    retagged = run("retag", "--plat=musllinux_1_1_x86_64", "-w", tmp_path / "new", wheel)
    assert (retagged.returncode == 0) == (lowest == "1_1")


@pytest.mark.parametrize(
    ("target", "platform", "lowest"),
    [
        ("armv7a-linux-gnueabihf", "linux_armv7l", "manylinux_2_17_armv7l"),
        ("armv5te-linux-gnueabi", "linux_armv5l", None),
        ("armv5te-linux-gnueabi", "linux_armv5tel", None),
    ],
)
def test_a_build_for_armv5_does_not_meet_armv7l(site, target, platform, lowest):
    module = site / "demo/_ext.so"
    link(module, INIT, target, lambda _: ["ld.lld", "-shared", "-o", module], ["-fPIC"])
    audit = check(pack(site, f"cp312-cp312-{platform}"))
    assert (audit.errors, audit["lowest_tag"] or None) == (set(), lowest)
    assert check(pack(site, "cp312-cp312-manylinux2014_armv7l")).errors == (
        set() if lowest else {"architecture-mismatch"}
    )
