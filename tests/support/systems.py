"""Fixtures for macOS, iOS, Windows, Android and Pyodide, from clang and lld. None needs an SDK."""

import tempfile
from pathlib import Path

from .compilers import llvm
from .made import make
from .tools import output

ARM_MAC = "cp312-cp312-macosx_11_0_arm64"
INTEL_MAC = "cp312-cp312-macosx_10_13_x86_64"
UNIVERSAL = "cp312-cp312-macosx_10_13_universal2"
IPHONE = "cp313-cp313-ios_13_0_arm64_iphoneos"
WINDOWS = "cp312-cp312-win_amd64"
ANDROID = "cp313-cp313-android_24_arm64_v8a"
PYODIDE = "cp313-cp313-pyemscripten_2025_0_wasm32"
LIBSYSTEM = "/usr/lib/libSystem.B.dylib"
# The API level, and the release of the NDK, as its crtbegin has them.
ANDROID_NOTE = """__attribute__((section(".note.android.ident"), aligned(4), used)) static const
  struct {{ int head[3]; char name[8]; int level; char ndk[128]; }} note =
    {{{{8, 132, 1}}, "Android", {}, "r28"}};
"""


def code(defines=(), calls=(), weak=()):
    """C source whose functions each call all the others."""
    declared = [f"int {name}(void);" for name in calls]
    declared += [f"__attribute__((weak_import)) int {name}(void);" for name in weak]
    body = " + ".join(["0", *(f"{name}()" for name in [*calls, *weak])])
    return "\n".join([*declared, *(f"int {name}(void) {{ return {body}; }}" for name in defines), ""])


def link(path, source, target, command, compile_flags=()):
    """`command` gets a folder for what it needs besides, and gives the linker's command line."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        flags = [f"--target={target}", *compile_flags, "-w", "-c", "-x", "c", "-"]
        compiled = scratch / "code.o"
        make(compiled, llvm() / "clang-22", *flags, "-o", compiled, source=source)
        linker, *arguments = command(scratch)
        return make(path, llvm() / linker, *arguments, compiled)


def text_stub(path, install_name, symbols, target):
    listed = ", ".join(["dyld_stub_binder"] * (install_name == LIBSYSTEM) + [f"_{each}" for each in symbols])
    path.write_text(
        f"--- !tapi-tbd\ntbd-version: 4\ntargets: [ {target} ]\ninstall-name: '{install_name}'\n"
        f"exports:\n  - targets: [ {target} ]\n    symbols: [ {listed} ]\n...\n"
    )
    return path


def mach_o(
    path, source, *flags, links=None, weak=None, cpu="arm64", system="macos", minimum="11.0", sdk="14.0"
):
    """`links` and `weak` give the symbols of each library, by its install name."""

    def command(scratch):
        def stubs(libraries):
            for name, symbols in libraries.items():
                yield text_stub(
                    scratch / f"{len(list(scratch.iterdir()))}.tbd", name, symbols, f"{cpu}-{system}"
                )

        yield from ["ld64.lld", "-arch", cpu, "-platform_version", system, minimum, sdk, "-o", path, *flags]
        yield from stubs({LIBSYSTEM: []} | (links or {}))
        for stub in stubs(weak or {}):
            yield from ["-weak_library", stub]

    name, _, simulator = system.partition("-")
    return link(path, source, f"{cpu}-apple-{name}{minimum}{'-simulator' * bool(simulator)}", command)


def calls_of(links):
    return [symbol for symbols in (links or {}).values() for symbol in symbols]


def mac_module(site, *flags, links=None, calls=(), name="_ext.so", kind="-bundle", **options):
    source = code(["PyInit__ext"], [*calls, *calls_of(links)], calls_of(options.get("weak")))
    flags = [kind, "-undefined", "dynamic_lookup", *flags]
    return mach_o(site / "demo" / name, source, *flags, links=links, **options)


def dylib(path, *flags, defines=("leaf",), links=None, install_name=None, **options):
    flags = ["-dylib", "-install_name", install_name or f"@rpath/{path.name}", *flags]
    return mach_o(path, code(defines, calls_of(links)), *flags, links=links, **options)


def universal(build, cpus=("x86_64", "arm64")):
    """`build` makes the same file for each CPU."""
    with tempfile.TemporaryDirectory() as scratch:
        for cpu in cpus:
            path = build(cpu=cpu, minimum="11.0" if cpu == "arm64" else "10.13")
            Path(scratch, cpu).write_bytes(path.read_bytes())
        output(llvm() / "llvm-lipo-22", "-create", *Path(scratch).iterdir(), "-output", path)
    return path


def pe(path, *flags, defines=("leaf",), links=None, cpu="amd64", exports=None, linker=None, source=""):
    """`links` gives the symbols of each DLL, as a .def file has them. So may `exports`."""
    triple, machine = {
        "amd64": ("x86_64", "i386:x86-64"),
        "win32": ("i686", "i386"),
        "arm64": ("aarch64", "arm64"),
    }[cpu]

    def command(scratch):
        kind = ["/entry:leaf", "/subsystem:console"] if path.suffix == ".exe" else ["/dll", "/noentry"]
        yield from ["lld-link", *kind, "/nodefaultlib", "/brepro", "/safeseh:no", "/noimplib", f"/out:{path}"]
        yield from [*flags, *(f"/export:{name}" for name in (defines if exports is None else exports))]
        for number, (name, symbols) in enumerate((links or {}).items()):
            definition, library = scratch / f"{number}.def", scratch / f"{number}.lib"
            definition.write_text("\n".join([f'LIBRARY "{name}"', "EXPORTS", *symbols, ""]))
            make(library, llvm() / "llvm-dlltool-22", "-m", machine, "-d", definition, "-l", library)
            yield library

    calls = [symbol.split()[0] for symbol in calls_of(links)]
    helper = "void *__delayLoadHelper2(void) { return 0; }"
    link(path, (source or code(defines, calls)) + helper, f"{triple}-pc-windows-msvc", command)
    if linker:  # lld always writes 14.0
        content = bytearray(path.read_bytes())
        at = content.index(b"PE\0\0") + 26
        content[at : at + 2] = linker
        path.write_bytes(content)
    return path


def pyd(site, *flags, name="_ext.pyd", **options):
    return pe(site / "demo" / name, *flags, defines=["PyInit__ext"], **options)


def android(path, *flags, defines=("leaf",), links=None, calls=(), source="", level=24, cpu="aarch64"):
    """In `links`, a symbol may have a version: `getrandom@LIBC_P`."""
    target = f"{cpu}-linux-android{level}"

    def stub(scratch, name, symbols):
        versions = [f"{each.split('@')[1]} {{ {each.split('@')[0]}; }};" for each in symbols if "@" in each]
        (scratch / "map").write_text("\n".join(versions))
        script = [f"--version-script={scratch}/map"] * bool(versions)
        source = code(each.split("@")[0] for each in symbols)
        path = scratch / Path(name).name
        return link(
            path, source, target, lambda _: ["ld.lld", "-shared", "-soname", name, *script, "-o", path]
        )

    def command(scratch):
        yield from [
            "ld.lld",
            "-shared",
            "-soname",
            path.name,
            "-z",
            "max-page-size=16384",
            "-o",
            path,
            *flags,
        ]
        yield from (stub(scratch, name, symbols) for name, symbols in (links or {}).items())

    calls = [*calls, *(symbol.split("@")[0] for symbol in calls_of(links))]
    whole = ANDROID_NOTE.format(level) + source + code(defines, calls)
    return link(path, whole, target, command, ["-fPIC", "-fno-emulated-tls"])


def android_module(site, *flags, links=None, python="libpython3.13.so", name="_ext.so", **options):
    links = ({python: ["PyModule_Create2"]} if python else {}) | (links or {})
    return android(site / "demo" / name, *flags, defines=["PyInit__ext"], links=links, **options)


def wasm(path, *flags, defines=("leaf",), calls=(), threads=False):
    shared = ["--experimental-pic", "-shared", "--unresolved-symbols=import-dynamic"]
    command = ["wasm-ld", *shared, *["--shared-memory"] * threads, "-o", path, *flags]
    compile_flags = ["-fPIC", "-fvisibility=default", *["-pthread"] * threads]
    return link(path, code(defines, calls), "wasm32-unknown-emscripten", lambda _: command, compile_flags)


def wasm_module(site, *flags, name="_ext.so", **options):
    return wasm(site / "demo" / name, *flags, defines=["PyInit__ext"], **options)


def write_init(site, source):
    (site / "demo").mkdir(parents=True, exist_ok=True)
    (site / "demo/__init__.py").write_text(source)


def edit(path, old, new):
    content = path.read_bytes()
    assert old in content
    path.write_bytes(content.replace(old, new, 1))


def sound_sites(folder, name):
    """A module and its library in one of the formats, with a tag that they meet."""
    site = folder / name
    if name == "pe":
        pe(
            site / "demo/leaf.dll",
            defines=["leaf", "other"],
            exports=["leaf", "other,@7", "moved=kernel32.Sleep"],
        )
        links = {"leaf.dll": ["leaf", "other @7 NONAME", "moved"], "python3.dll": ["PyLong_FromLong"]}
        pyd(site, "/delayload:user32.dll", links=links | {"user32.dll": ["GetDC"]})
        return site, WINDOWS
    if name == "wasm":
        wasm_module(site, wasm(site / "demo/libleaf.so"), "-rpath=$ORIGIN", calls=["leaf", "PyLong_FromLong"])
        return site, PYODIDE
    # The thin one has the newer table of imports, and the universal one the older.
    fixups = "-no_fixup_chains" if name == "universal" else "-fixup_chains"
    links = {"links": {"@rpath/libleaf.dylib": ["leaf"]}, "calls": ["PyLong_FromLong"]}
    for build in [
        lambda **cpu: dylib(site / "demo/libleaf.dylib", fixups, defines=["leaf", "leafy", "other"], **cpu),
        lambda **cpu: mac_module(site, fixups, "-rpath", "@loader_path", **links, **cpu),
    ]:
        universal(build) if name == "universal" else build()
    return site, UNIVERSAL if name == "universal" else ARM_MAC
