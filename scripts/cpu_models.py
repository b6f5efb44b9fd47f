"""Ask GCC which extensions each CPU has, by the macros that it defines for that CPU."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator

import conda_env
from glibc_history import DEPS

# The names are those of include/wheelaudit/model/cpu.hpp.
MACROS = {
    "x86_64": {
        "SSE3": "__SSE3__",
        "SSSE3": "__SSSE3__",
        "SSE4.1": "__SSE4_1__",
        "SSE4.2": "__SSE4_2__",
        "POPCNT": "__POPCNT__",
        "CX16": "__GCC_HAVE_SYNC_COMPARE_AND_SWAP_16",
        **{name: f"__{name}__" for name in ["AVX", "AVX2", "FMA", "F16C"]},
        "BMI1": "__BMI__",
        **{name: f"__{name}__" for name in ["BMI2", "LZCNT", "MOVBE", "AES", "PCLMUL", "SHA", "ADX"]},
        "RDRAND": "__RDRND__",
        **{name: f"__{name}__" for name in ["RDSEED", "GFNI", "VAES"]},
        "AVX-VNNI": "__AVXVNNI__",
        "AVX-512": "__AVX512VL__",
        **{
            f"AVX512-{name}": f"__AVX512{name}__"
            for name in ["VNNI", "IFMA", "VBMI", "VBMI2", "BITALG", "VPOPCNTDQ", "BF16", "FP16"]
        },
        "AMX": "__AMX_TILE__",
        "SSE4a": "__SSE4A__",
        **{name: f"__{name}__" for name in ["FMA4", "XOP"]},
    },
    "aarch64": {
        "CRC32": "__ARM_FEATURE_CRC32",
        "LSE": "__ARM_FEATURE_ATOMICS",
        "RDM": "__ARM_FEATURE_QRDMX",
        "FP16": "__ARM_FEATURE_FP16_SCALAR_ARITHMETIC",
        "DotProd": "__ARM_FEATURE_DOTPROD",
        "RCpc": "__ARM_FEATURE_RCPC",
        "FCMA": "__ARM_FEATURE_COMPLEX",
        "PAuth": "__ARM_FEATURE_PAUTH",
        "RCpc2": "__ARM_FEATURE_DOTPROD __ARM_FEATURE_COMPLEX",  # GCC 14 has none; these mean armv8.4
        "I8MM": "__ARM_FEATURE_MATMUL_INT8",
        "BF16": "__ARM_FEATURE_BF16_VECTOR_ARITHMETIC",
        "SVE": "__ARM_FEATURE_SVE",
    },
}

# Each line has the names that --cpu takes, then GCC's if it differs from the first, then a title. Within a
# family the oldest comes first. A level has no family. FP16 is optional in armv8.2 and later, but is taken
# as part of them, since every such CPU that runs Linux has it.
CPUS = {
    "x86_64": """
        | x86-64 x86-64-v1 | |
        | x86-64-v2 | |
        | x86-64-v3 | |
        | x86-64-v4 | |
        QEMU | qemu64 kvm64 | x86-64 -msse3 -mcx16 | qemu64 (its default)
        Intel | core2 | | Core 2
        Intel | nehalem | | Nehalem
        Intel | westmere | | Westmere
        Intel | sandybridge | | Sandy Bridge
        Intel | ivybridge | | Ivy Bridge
        Intel | haswell | | Haswell
        Intel | broadwell | | Broadwell
        Intel Core | skylake | | Skylake
        Intel Core | alderlake raptorlake meteorlake | | Alder Lake
        Intel Core | arrowlake lunarlake | | Arrow Lake
        Intel Xeon | skylake-avx512 skylake-server | | Skylake
        Intel Xeon | cascadelake | | Cascade Lake
        Intel Xeon | icelake-server icelake | | Ice Lake
        Intel Xeon | sapphirerapids emeraldrapids | | Sapphire Rapids
        Intel Xeon | graniterapids | | Granite Rapids
        Intel Atom | silvermont | | Silvermont
        Intel Atom | goldmont | | Goldmont
        Intel Atom | tremont | | Tremont
        AMD | k8 opteron | | K8
        AMD | k10 barcelona | amdfam10 | K10
        AMD | bulldozer bdver1 | bdver1 | Bulldozer
        AMD | piledriver bdver2 | bdver2 | Piledriver
        AMD | excavator bdver4 | bdver4 | Excavator
        AMD | zen zen1 znver1 naples | znver1 | Zen
        AMD | zen2 znver2 rome | znver2 | Zen 2
        AMD | zen3 znver3 milan | znver3 | Zen 3
        AMD | zen4 znver4 genoa | znver4 | Zen 4
        AMD | zen5 znver5 turin | znver5 | Zen 5
    """,
    "aarch64": """
        | armv8.0 armv8 | armv8-a |
        | armv8.1 | armv8.1-a |
        | armv8.2 | armv8.2-a+fp16 |
        | armv8.3 | armv8.3-a+fp16 |
        | armv8.4 | armv8.4-a+fp16 |
        | armv8.5 | armv8.5-a+fp16 |
        | armv8.6 | armv8.6-a+fp16 |
        | armv8.7 | armv8.7-a+fp16 |
        | armv8.8 | armv8.8-a+fp16 |
        | armv8.9 | armv8.9-a+fp16 |
        | armv9.0 armv9 | armv9-a |
        | armv9.1 | armv9.1-a |
        | armv9.2 | armv9.2-a |
        | armv9.3 | armv9.3-a |
        | armv9.4 | armv9.4-a |
        Cortex | cortex-a53 | | A53 (Raspberry Pi 3)
        Cortex | cortex-a57 | | A57 (Jetson Nano)
        Cortex | cortex-a72 graviton | | A72 (Raspberry Pi 4, Graviton 1)
        Cortex | cortex-a55 | | A55
        Cortex | cortex-a76 | | A76 (Raspberry Pi 5)
        Cortex | cortex-a78 | | A78 (Jetson Orin)
        Neoverse | neoverse-n1 graviton2 altra | | N1 (Graviton 2, Ampere Altra)
        Neoverse | neoverse-v1 graviton3 | | V1 (Graviton 3)
        Neoverse | neoverse-n2 | | N2
        Neoverse | neoverse-v2 graviton4 grace | | V2 (Graviton 4, Grace)
        Ampere | ampere1 ampereone | | One
        Fujitsu | a64fx | | A64FX
        Marvell | thunderx2t99 thunderx2 | | ThunderX2
    """,
}


def extensions(architecture: str, name: str) -> list[str]:
    package = f"gcc_impl_linux-{architecture.replace('x86_', '')}=14"
    prefix = conda_env.ensure(DEPS / f"tools/gcc-{architecture}", [package])
    option = "-mcpu" if architecture == "aarch64" and not name.startswith("armv") else "-march"
    gcc = str(prefix / f"bin/{architecture}-conda-linux-gnu-gcc")
    defined = subprocess.check_output([gcc, *f"{option}={name} -dM -E -xc /dev/null".split()], text=True)
    return [each for each, macros in MACROS[architecture].items() if {*macros.split()} <= {*defined.split()}]


def table() -> Iterator[list[str]]:
    yield ["# The CPUs and levels that --cpu takes, and the extensions that each is sure to have."]
    yield ["# Source: the macros that GCC 14 defines for each."]
    yield ["architecture", "names", "family", "title", "extensions"]
    for architecture, lines in CPUS.items():
        for line in lines.strip().splitlines():
            family, names, for_gcc, title = (cell.strip() for cell in line.split("|"))
            found = extensions(architecture, for_gcc or names.split()[0])
            yield [architecture, names, family or "-", title or "-", " ".join(found) or "-"]
