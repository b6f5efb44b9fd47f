"""Fixtures from the project's own pinned compiler, so that they are alike on every machine."""

import functools
import os
import sysconfig

from .made import make
from .tools import DEPS, conda, debian, musl_root, output, sysroot

NATIVE = DEPS / "build/bin/x86_64-conda-linux-gnu-gcc"
INIT = "int PyInit__ext(void) { return 0; }"
PYTHON_HEADERS = f"-I{sysconfig.get_path('include')}"


def rpath(entries):
    return f"-Wl,--disable-new-dtags,-rpath,{entries}"


def runpath(entries):
    return f"-Wl,--enable-new-dtags,-rpath,{entries}"


def abi_note(system, major, minor, patch):
    """C source for a note that asks for a kernel. System 0 is Linux."""
    return f"""__attribute__((section(".note.ABI-tag"), aligned(4), used)) static const
      struct {{ int head[3]; char name[4]; int words[4]; }} note =
        {{{{4, 16, 1}}, "GNU", {{{system}, {major}, {minor}, {patch}}}}};\n"""


def llvm():
    return DEPS / "test/bin"


def cross_root(architecture):
    """Debian's glibc for another CPU."""
    package = {"aarch64": "libc6-arm64-cross", "s390x": "libc6-s390x-cross"}[architecture]
    return debian(package, package) / f"usr/{architecture}-linux-gnu"


@functools.cache
def plain(gcc):
    """conda's gcc adds its own folder to every search path, unless it is given its built-in specs."""
    specs = DEPS / f"tools/{gcc.name}.{os.getpid()}"
    specs.parent.mkdir(exist_ok=True)
    specs.write_text(output(gcc, "-dumpspecs"))
    return (gcc, f"-specs={specs.replace(specs.with_suffix('.specs'))}")


def compiler(system):
    """`system` is a glibc release, musl, or a cross architecture."""
    if system == "aarch64":
        cross = conda(system, "gcc_impl_linux-aarch64=14.3", "sysroot_linux-aarch64=2.17")
        return plain(cross / "bin/aarch64-conda-linux-gnu-gcc")
    if system == "s390x":
        libc = cross_root(system) / "lib/libc.so.6"
        return [llvm() / "clang-22", "--target=s390x-linux-gnu", "-fuse-ld=lld", "-nostdlib", libc]
    if system == "musl":
        return [
            *plain(NATIVE),
            "-nostdlib",
            "-Wl,--no-as-needed",
            f"-L{musl_root()}/lib/x86_64-linux-musl",
            "-l:libc.so",
        ]
    if system == "2.17":
        return plain(NATIVE)
    root = sysroot(system)
    return [*plain(NATIVE), f"--sysroot={root}", f"-Wl,--sysroot={root}"]


def program(path, source, *flags, system="2.17", language="c"):
    path.parent.mkdir(parents=True, exist_ok=True)
    cxx = ["-Wl,--as-needed", "-lstdc++", "-shared-libgcc"] if language == "c++" else []
    compile_input = ["-w", "-fPIC", "-x", language, "-", "-x", "none"]
    link = ["-o", path, "-Wl,--no-as-needed", *flags, *cxx]
    return make(path, *compiler(system), *compile_input, *link, source=source)


def library(path, source, *flags, **options):
    """Its SONAME is its file name, unless a flag says otherwise."""
    return program(path, source, "-shared", f"-Wl,-soname,{path.name}", *flags, **options)


def extension(site, *flags, calls=None, source="", **options):
    """Build demo/_ext.so, whose entry point calls a function."""
    init = f"int {calls}(); int PyInit__ext(void) {{ return {calls}(); }}" if calls else INIT
    if options.get("language") == "c++":
        init = f'extern "C" {{ {init} }}'
    return library(site / "demo/_ext.so", f"{source}\n{init}", *flags, **options)


def leaf(path, *flags, version=None, name="leaf", **options):
    """A library that defines one function, perhaps under a version."""
    path.parent.mkdir(parents=True, exist_ok=True)
    script = path.with_name(f"{path.name}.map")
    script.write_text(f"{version or ''} {{ global: {name}; local: *; }};")
    source = f"int getpid(void); int {name}(void) {{ return getpid() > 0; }}"
    library(path, source, f"-Wl,--version-script={script}", *flags, **options)
    script.unlink()
    return path


def jaxlib_fault(site):
    """What the falsely tagged jaxlib needed: GLIBC_2.29 and GLIBCXX_3.4.26."""
    source = """#include <cmath>
#include <filesystem>
double grow(double x) { return std::exp(x) + std::pow(x, x); }
bool present(const std::filesystem::path& path) { return std::filesystem::exists(path); }"""
    return extension(site, "-O2", "-lm", source=source, system="2.34", language="c++")
