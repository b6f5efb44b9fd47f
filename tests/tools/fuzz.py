"""Run libFuzzer under ASan and UBSan. usage: scripts/tool fuzz SECONDS [TARGET...]

What fails is written to tests/fuzz/cases/TARGET, where the tests replay it.
"""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import conda_env
from support.seeds import fuzzer_for, write_seeds
from support.tools import DEPS, ROOT

conda_env.ensure(
    DEPS / "fuzz",
    ["clangxx=22.1.0", "compiler-rt=22.1.0", "gxx_impl_{platform}=14.4.0", "sysroot_{platform}=2.17"],
)
corpora = write_seeds(ROOT / "build/fuzz/corpus")
subprocess.run(
    [ROOT / "scripts/build", "fuzz", *{fuzzer_for(target) for target in sys.argv[2:] or corpora}], check=True
)


def fuzz(target):
    cases = ROOT / "tests/fuzz/cases" / target
    cases.mkdir(parents=True, exist_ok=True)
    limits = [
        f"-max_total_time={sys.argv[1]}",
        "-timeout=10",
        "-malloc_limit_mb=1024",
        "-verbosity=0",
        "-print_funcs=0",
        "-print_final_stats=1",
    ]
    command = [
        ROOT / "build/fuzz/tests" / fuzzer_for(target),
        *limits,
        f"-artifact_prefix={cases}/",
        corpora[target],
    ]
    done = subprocess.run(
        command,
        env=os.environ | {"FUZZ_TARGET": target, "ASAN_OPTIONS": "malloc_context_size=2"},
        capture_output=True,
        text=True,
        errors="replace",
    )
    runs = re.findall(r"number_of_executed_units: (\d+)", done.stderr)
    print(f"{target}: {' '.join(runs)} runs", done.stderr[-8000:] if done.returncode else "", flush=True)
    return done.returncode == 0


with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
    sys.exit(not all(list(pool.map(fuzz, sys.argv[2:] or corpora))))
