"""Starting inputs for the fuzz targets, from the project's own fixtures."""

import struct
import sys
import zipfile

from .random_packages import random_sources
from .tools import ROOT, output

SAMPLES = ROOT / "tests/samples"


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


def fuzzer_for(target):
    return "fuzz_python" if target == "python" else "fuzz"


def write_seeds(folder):
    """Return the folder of seeds for each target."""
    output(sys.executable, ROOT / "tests/tools/make_archive_cases.py", folder / "archives")
    libraries = list(members(".so", ".so.1"))
    cache = b"glibc-ld.so.cache1.1" + struct.pack("<I24xIIIIQ", 1, 0x303, 77, 72, 0, 0) + b"/lib/libc.so.6\0"
    seeds = {
        "wheel": [
            path.read_bytes() for path in [*folder.glob("archives/*/*.whl"), *ROOT.glob("testdata/*.whl")]
        ],
        "audit": [*libraries, libraries[0] + b"".join(gpu_containers())],
        "elf": libraries,
        "gpu": list(gpu_containers()),
        "metadata": [
            *members("METADATA", "WHEEL", "RECORD"),
            b"Version: 1!2.0rc1+a\nRequires-Dist: a[b]~=1.0,!=2.*; extra\n",
            b"a-1-py3-none-any.whl",
        ],
        "python": list(python_sources()),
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
