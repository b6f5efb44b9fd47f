"""Seeded random instructions, with objdump for their lengths and the GNU assembler for their extensions."""

import random
import re
import subprocess
from collections import defaultdict

import pytest

from support.crashes import binutil
from support.program import PROGRAM, environment
from support.tools import output

SPELT_ALIKE = """SSE3 SSSE3 SSE4.1 SSE4.2 POPCNT CX16 AES PCLMUL AVX F16C AVX2 FMA BMI2 LZCNT MOVBE ADX RDSEED
SHA GFNI SSE4a FMA4 XOP"""
AVX512_PARTS = "VNNI VBMI2 BITALG VPOPCNTDQ BF16 FP16"
X86 = {
    "BMI1": "bmi",
    "RDRAND": "rdrnd",
    "VAES": "vaes vpclmulqdq",
    "AVX-VNNI": "avx_vnni",
    "AVX-512": "avx512f avx512vl avx512bw avx512dq avx512cd",
    "AMX": "amx_tile amx_int8 amx_bf16",
    **{f"AVX512-{name}": f"avx512{name.lower()}" for name in ["IFMA", "VBMI"]},
    **{f"AVX512-{name}": f"avx512_{name.lower()}" for name in AVX512_PARTS.split()},
    **{name: name.lower() for name in SPELT_ALIKE.split()},
}
ARM = {"CRC32": "crc", "RDM": "rdma", "FCMA": "compnum"} | {
    name: name.lower() for name in ["LSE", "FP16", "DotProd", "RCpc", "PAuth", "RCpc2", "I8MM", "BF16", "SVE"]
}
# Older CPUs run TZCNT as BSF. The others have rare forms that need a second extension, or come only beside
# instructions that are told.
LEFT_OUT = (
    r"tzcnt|vfnmsub...sd|bf(cvt|dot|mlal.|mmla)|[su]+(dot|mmla)|fcvtz[su]|[su]cvtf|f(max|min|add)(nm)?p"
)


def random_x86(generator):
    def byte(mask=0xFF, fixed=0):
        return generator.getrandbits(8) & mask | fixed

    legacy = generator.choice([b"", b"\x66", b"\xf2", b"\xf3"]) + generator.choice(
        [b"", bytes([byte(15, 0x40)])]
    )
    start = generator.choice(
        [
            *(legacy + escape for escape in [b"", b"\x0f", b"\x0f\x38", b"\x0f\x3a"]),
            bytes([0xC5, byte(0x87, 0x78)]),
            bytes([0xC4, byte(0xE0, generator.randint(1, 3)), byte(0x87, 0x78)]),
            bytes([0x8F, byte(0xE0, generator.randint(8, 9)), byte(0x84, 0x78)]),
            bytes([0x62, byte(0, 0xF0 | generator.choice([1, 2, 3, 5, 6])), byte(0x83, 0x7C), byte(0x40, 8)]),
        ]
    )
    return (start + generator.randbytes(3)).ljust(16, b"\x90")


def disassemble(architecture, slots, folder):
    """The length and the text of each slot's first instruction, if it has one."""
    (folder / "code").write_bytes(b"".join(slots))
    machine = {"x86_64": "i386:x86-64", "aarch64": "aarch64"}[architecture]
    options = [
        "-D",
        "-z",
        "-b",
        "binary",
        "-m",
        machine,
        "--insn-width=16",
        *["-Mintel64"] * (architecture == "x86_64"),
    ]
    listing = output(binutil("objdump", architecture), *options, folder / "code")
    for address, code, text in re.findall(r"^ *(\w+):\t([^\t]+)\t(.*)", listing, re.MULTILINE):
        index, offset = divmod(int(address, 16), len(slots[0]))
        if offset == 0 and not re.search(
            r"bad|\.inst|\.byte|^(rex|data16|rep|lock|addr32|[c-gs]s\b|fwait)|\?", text
        ):
            yield slots[index], len(code.replace(" ", "")) // 2, re.sub(r"\s+(#\s|//).*", "", text)


def rejected(architecture, options, texts, folder):
    (folder / "in.s").write_text("\n".join(texts) + "\n")
    command = [binutil("as", architecture), *options, "-o", folder / "out.o", folder / "in.s"]
    errors = subprocess.run(command, capture_output=True, text=True).stderr
    return {texts[int(line) - 1] for line in re.findall(r"in\.s:(\d+): Error", errors)}


@pytest.fixture(scope="module", params=["x86_64", "aarch64"])
def decoded(request, tmp_path_factory):
    architecture, generator = request.param, random.Random(1)
    count = {"x86_64": 40_000, "aarch64": 150_000}[architecture]
    slots = [
        random_x86(generator) if architecture == "x86_64" else generator.randbytes(4) for _ in range(count)
    ]
    known = list(disassemble(architecture, slots, tmp_path_factory.mktemp("code")))
    driver = [PROGRAM.parent / "tests/instructions", architecture]
    answers = output(*driver, input="".join(f"{slot.hex()}\n" for slot, _, _ in known), env=environment())
    rows = [line.split() for line in answers.splitlines()]
    return architecture, [
        (text, size, int(row[0]), row[1:]) for (_, size, text), row in zip(known, rows, strict=True)
    ]


def test_lengths_are_those_of_objdump(decoded):
    _, rows = decoded
    assert sum(ours > 0 for _, _, ours, _ in rows) > 0.95 * len(rows) > 3000
    assert [text for text, size, ours, _ in rows if ours not in {0, size}] == []


def march(architecture, names):
    words = [(X86 if architecture == "x86_64" else ARM)[name] for name in names]
    return [
        "-march="
        + "+".join(["generic64" if architecture == "x86_64" else "armv8-a", *" ".join(words).split()])
    ]


def test_what_needs_an_extension_is_refused_by_the_assembler_without_any(decoded, tmp_path):
    architecture, rows = decoded
    texts = sorted({text for text, _, _, needs in rows if needs})
    assert len(texts) > 1000
    assert set(texts) - rejected(architecture, march(architecture, []), texts, tmp_path) == set()


def test_the_extensions_that_are_named_are_enough_for_the_assembler(decoded, tmp_path):
    architecture, rows = decoded
    texts = sorted({text for text, _, ours, _ in rows if ours})
    of_others = rejected(
        architecture, march(architecture, X86 if architecture == "x86_64" else ARM), texts, tmp_path
    )
    groups = defaultdict(set)
    for text, _, ours, needs in rows:
        if ours and text not in of_others:
            groups[tuple(needs)].add(text)
    refused = {
        text.split()[0]
        for needs, group in groups.items()
        for text in rejected(architecture, march(architecture, needs), sorted(group), tmp_path)
    }
    assert [name for name in sorted(refused) if not re.fullmatch(LEFT_OUT, name)] == []
