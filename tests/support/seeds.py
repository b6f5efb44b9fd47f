"""Starting inputs for the fuzz targets, from the project's own fixtures."""

import gzip
import struct
import sys
import tarfile
import zipfile

from .compilers import library
from .random_packages import random_sources
from .releases import PAGE, link, write_sdist
from .systems import sound_sites
from .tools import ROOT, output
from .wheels import core_metadata, files_in

SAMPLES = ROOT / "tests/samples"
CODE_TARGETS = ["instructions", "code", "callers"]
INDEX_SEEDS = {
    "pylock": [
        """lock-version = "1.0"
environments = ["os_name == 'posix'"]
[[packages]]
name = "a"
marker = "'x' not in extras"
wheels = [{ url = "http://u:p@h/a-1-cp312-abi3-win32.whl#md5=0", hashes = { sha256 = "0" } }]
sdist = { path = "a-1.tar.gz", name = "a-1.zip", hashes.md5 = "0" }"""
    ],
    "uv-lock": [
        """version = 1
manifest = { members = ["a"], dependency-groups.dev = [{ name = "b" }] }
[[package]]
name = "a"
source.editable = "."
dependencies = [{ name = "b", version = "1", extra = ["x"], marker = "extra != 'extra-1-a-x'" }]
[[package]]
name = "b"
version = "1"
wheels = [{ path = "b-1-py3-none-any.whl", hash = "sha256:0" }]
optional-dependencies.x = [{ name = "a" }]"""
    ],
    "page": [
        '<base href="/"><a href="../a-1.zip#md5=0" data-yanked data-requires-python="&gt;3">',
        '{"meta": {"api-version": "1.0"}, "files": [{"url": "a", "hashes": {"md5": "0"}, "yanked": "x"}]}',
    ],
}
UPLOAD_TARGETS = ["sdist", "tar", "fields"]
SYSTEM_TARGETS = ["mach-o", "pe", "wasm"]
# It has something for each reader of code.
CRASHING = """long getrandom(void *, long, int), sysconf(int), puts(const char *);
void *PyCapsule_GetPointer(void);
unsigned (**table)(void); float a[64]; int count;
__attribute__((constructor)) static void first(void) { __atomic_add_fetch(&count, 1, 5); a[0] *= a[1]; }
long PyInit__ext(void) {
  if (!PyCapsule_GetPointer() || table[211]() < 17) return puts("but this version of numpy is 0x%x");
  if ((unsigned long)sysconf(30) > 4096) return puts("<jemalloc>: Unsupported system page size");
  return getrandom(a, 4, 0);
}"""


def members(*endings):
    for wheel in sorted(ROOT.glob("testdata/*.whl")):
        with zipfile.ZipFile(wheel) as archive:
            yield from (archive.read(name) for name in archive.namelist() if name.endswith(endings))


def gpu_containers():
    entry = struct.pack("<HHIQ8xHHI8xQ16x", 2, 0x101, 64, 8, 0, 8, 80, 0x11) + bytes(8)
    yield struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry
    target = b"hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-"
    bundle = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<QQQQ", 1, 100, 4, len(target)) + target + bytes(16)
    yield bundle
    raw_zstd = b"\x28\xb5\x2f\xfd\x00\x38" + (len(bundle) << 3 | 1).to_bytes(3, "little") + bundle
    yield b"CCOB" + struct.pack("<HHII8x", 2, 1, 24 + len(raw_zstd), len(bundle)) + raw_zstd


def python_sources():
    """The fuzz target takes a form feed to end a module."""
    for seed in range(30):
        yield "\f".join(random_sources(seed).values()).encode()
    yield from (path.read_bytes() for path in sorted(ROOT.glob("scripts/*.py")))


def crashing_libraries(folder):
    flags = ["-O2", "-g", "-l:crtfastmath.o", "-Wl,-z,max-page-size=4096,-z,noseparate-code"]
    for system, more in [("2.17", ["-march=haswell"]), ("2.17", ["-gz"]), ("aarch64", ["-march=armv8.2-a"])]:
        yield library(folder / "_ext.so", CRASHING, *flags, *more, system=system).read_bytes()


def sdists(folder):
    for form in [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT]:
        more = {"demo-1.0/" + "é/" * 40 + "x.py": b"x", "demo-1.0/link": link("PKG-INFO")}
        yield write_sdist(folder, more, metadata=PAGE, form=form).read_bytes()


def foreign_binaries(folder, *formats):
    return [each for name in formats for each in files_in(sound_sites(folder / "sites", name)[0]).values()]


def fuzzer_for(target):
    if target in INDEX_SEEDS:
        return "fuzz_index"
    if target in SYSTEM_TARGETS:
        return "fuzz_systems"
    if target in UPLOAD_TARGETS:
        return "fuzz_upload"
    return {"python": "fuzz_python"}.get(target, "fuzz_code" if target in CODE_TARGETS else "fuzz")


def write_seeds(folder):
    """Return the folder of seeds for each target."""
    output(sys.executable, ROOT / "tests/tools/make_archive_cases.py", folder / "archives")
    libraries = list(members(".so", ".so.1"))
    cache = b"glibc-ld.so.cache1.1" + struct.pack("<I24xIIIIQ", 1, 0x303, 77, 72, 0, 0) + b"/lib/libc.so.6\0"
    crashing = list(crashing_libraries(folder))
    seeds = {
        "wheel": [
            path.read_bytes() for path in [*folder.glob("archives/*/*.whl"), *ROOT.glob("testdata/*.whl")]
        ],
        "audit": [*libraries, libraries[0] + b"".join(gpu_containers())],
        "elf": libraries,
        "instructions": [each[at : at + 512] for each in crashing for at in range(1024, 3072, 512)],
        "code": crashing,
        "callers": crashing,
        "mach-o": foreign_binaries(folder, "mach-o", "universal"),
        "pe": foreign_binaries(folder, "pe"),
        "wasm": foreign_binaries(folder, "wasm"),
        "gpu": list(gpu_containers()),
        "metadata": [
            *members("METADATA", "WHEEL", "RECORD"),
            b"Version: 1!2.0rc1+a\nRequires-Dist: a[b]~=1.0,!=2.*; extra\n",
            b"a-1-py3-none-any.whl",
        ],
        "python": list(python_sources()),
        "sdist": list(sdists(folder)),
        "tar": [gzip.decompress(each) for each in sdists(folder)],
        "fields": [core_metadata("demo", "1.0", PAGE, "2.5")],
        **{target: [text.encode() for text in texts] for target, texts in INDEX_SEEDS.items()},
        "cache": [cache],
        "profile": [(SAMPLES / "profile-1.json").read_bytes()],
        "results": [path.read_bytes() for path in SAMPLES.glob("results-*")],
        "configuration": [(SAMPLES / "configuration-1.toml").read_bytes()],
    }
    for target, contents in seeds.items():
        (folder / target).mkdir(exist_ok=True)
        for number, content in enumerate(contents):
            (folder / target / f"seed-{number}").write_bytes(content)
    return {target: folder / target for target in seeds}
