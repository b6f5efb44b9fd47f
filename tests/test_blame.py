"""Who uses a too-new symbol, and whether the advice is true."""

import pytest

from support.compilers import compiler, extension, llvm, sysroot
from support.crashes import TAGS
from support.program import check, run
from support.tools import output
from support.wheels import pack

SOURCE = """long getrandom(void *, long, int);
__attribute__((noinline)) static long seed(char *room) {
  return getrandom(room, 4, 0) + 1;
}
long PyInit__ext(void) { char room[4]; return seed(room) + 1; }
"""


def built(site, *flags, command=None):
    source = site.with_name("seed.c")
    source.write_text(SOURCE)
    (site / "demo").mkdir(parents=True, exist_ok=True)
    output(
        *command or compiler("2.34"), "-shared", "-fPIC", "-O1", source, *flags, "-o", site / "demo/_ext.so"
    )
    return source


def callers(wheel, *options):
    return [
        name for each in check(wheel, *options)["findings"] for name in each["details"].get("callers", [])
    ]


@pytest.mark.parametrize(
    "flags", ["-g", "-gdwarf-4", "-g -gz", "-g -fno-plt", "-g -fcf-protection -Wl,-z,ibtplt", "-g -Wl,-z,now"]
)
def test_debug_information_gives_the_line(flags, site):
    source = built(site, *flags.split())
    assert callers(pack(site)) == [f"getrandom: seed at {source}:3"]
    assert f"  used by seed at {source}:3" in run("check", pack(site)).stdout


def test_clang_and_lld(site):
    root = sysroot("2.34")
    command = [llvm() / "clang-22", "-fuse-ld=lld", "-nostdlib", root / "lib64/libc.so.6"]
    source = built(site, "-g", command=command)
    assert callers(pack(site)) == [f"getrandom: seed at {source}:3"]


def test_aarch64(site, tmp_path):
    (tmp_path / "map").write_text("GLIBC_2.25 { getrandom; };")
    stub = [*compiler("aarch64"), "-shared", "-nostdlib", "-xc", "-", f"-Wl,--version-script={tmp_path}/map"]
    output(*stub, "-Wl,-soname,libc.so.6", "-o", tmp_path / "libc.so.6", input="void getrandom(void) {}")
    source = built(site, "-g", "-nostdlib", tmp_path / "libc.so.6", command=compiler("aarch64"))
    assert callers(pack(site, TAGS["aarch64"])) == [f"getrandom: seed at {source}:3"]


@pytest.mark.parametrize(("flags", "named"), [([], ["getrandom: seed"]), (["-s"], [])])
def test_without_it_the_symbol_table_gives_the_function(flags, named, site):
    built(site, *flags)
    assert callers(pack(site)) == named


def test_a_loose_file_and_a_symbol_without_a_version(site):
    built(site, command=compiler("2.17"))
    assert callers(site / "demo/_ext.so", "--target=centos-7") == ["getrandom: seed"]


@pytest.mark.slow
def test_a_large_file_is_read_only_on_request(site):
    (filler := site.with_name("filler.s")).write_text(
        '.section .rodata; .fill 33 << 20; .section .note.GNU-stack,""'
    )
    source = built(site, "-g", filler)
    wheel = pack(site)
    assert callers(wheel) == []
    assert check(wheel).finding("symbol-version")["help"].endswith("--blame names the caller")
    assert callers(wheel, "--blame") == [f"getrandom: seed at {source}:3"]


def helps(site):
    return [line for line in run("check", pack(site)).stdout.splitlines() if "help:" in line]


def test_a_renamed_function_is_cured_by_an_older_image(site):
    source = "#include <resolv.h>\nint ask(unsigned char *room) { return res_query(0, 0, 0, room, 9); }"
    extension(site, "-lresolv", source=source, system="2.34")
    [advice] = helps(site)
    assert "build in the manylinux2014 image" in advice
    extension(site, "-lresolv", source=source, system="2.17")
    assert check(pack(site)).clean


def test_a_new_call_is_not_hidden_behind_a_higher_version(site):
    extension(site, calls="dlopen", source=SOURCE.replace("PyInit__ext", "start"), system="2.34")
    assert ["getrandom, which older systems lack" in line for line in helps(site)] == [False, True]


# The project's compiler has a libstdc++ for an old glibc. These functions stand for one built on a new glibc.
RUNTIMES = {
    "the compiler's C++ runtime": "_ZNSt12_GLOBAL__N_117__libc_arc4randomEPv",
    "Rust's standard library": "_ZN3std3sys6random10fill_bytes17h0123456789abcdefE",
    "the code itself": "_ZN4demo4seedEv",
}


@pytest.mark.parametrize("who", RUNTIMES)
def test_a_call_in_a_static_runtime_is_not_the_projects(who, site):
    source = f"""int arc4random(void);
        __attribute__((used)) static int {RUNTIMES[who]}(void) {{ return arc4random(); }}"""
    extension(site, source=source, system="2.39")
    [advice] = helps(site)
    assert advice.startswith(f"  help: {who}")
    assert ("build in the manylinux2014 image" in advice) == (who != "the code itself")


@pytest.mark.parametrize(
    ("caller", "who"), [("static", "the compiler's C++ runtime"), ("", "the code itself")]
)
def test_a_stripped_file_shows_its_runtime_by_its_strings(caller, who, site):
    source = f"""const char text[] = "__gnu_cxx::__concurrence_lock_error"; int arc4random(void);
        __attribute__((used)) {caller} int seed(void) {{ return arc4random(); }}"""
    extension(site, "-s", source=source, system="2.39")
    assert helps(site)[0].startswith(f"  help: {who}")
