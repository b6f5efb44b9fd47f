"""List NumPy's releases, with the Pythons that each has Linux wheels for, and its C ABI and API versions."""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from glibc_history import numbers

PYTHONS = [*(f"3.{minor}" for minor in range(6, 16)), "3.13t", "3.14t", "3.15t"]
PLATFORMS = ["manylinux1", "manylinux2010", "manylinux2014", "manylinux_2_27", "manylinux_2_28"]


def pip(python: str, *arguments: str) -> str:
    """Run pip as if for that Python. It fails where no release has a wheel."""
    abi = f"cp{python.replace('.', '')}{'m' * (python in {'3.6', '3.7'})}"
    posing = [f"--python-version={python.rstrip('t')}", f"--abi={abi}", "--only-binary=:all:"]
    posing += [f"--platform={platform}_x86_64" for platform in PLATFORMS]
    command = [sys.executable, "-m", "pip", *arguments, *posing]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def c_versions(release: str, python: str) -> list[str]:
    """Read them from the headers in the wheel."""
    with tempfile.TemporaryDirectory() as folder:
        pip(python, "download", "--no-deps", f"--dest={folder}", f"numpy=={release}")
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            [header] = [name for name in wheel.namelist() if name.endswith("/_numpyconfig.h")]
            text = wheel.read(header).decode()
    found = [re.findall(rf"NPY_{kind}_VERSION (0x\w+)", text)[0] for kind in ["ABI", "API"]]
    return [f"{int(each, 16):x}" for each in found]


def table() -> Iterator[list[str]]:
    pythons: dict[str, list[str]] = defaultdict(list)
    for python in PYTHONS:
        listed = pip(python, "index", "versions", "numpy").partition("Available versions:")[2]
        for release in set(re.findall(r"\b\d+\.\d+\.\d+(?=,|$)", listed.partition("\n")[0])):
            pythons[release].append(python)
    yield ["# NumPy's releases: NPY_ABI_VERSION and NPY_API_VERSION in hex, and the CPythons with a wheel."]
    yield ["# Source: PyPI's Linux wheels for x86_64. The first of each series gives its versions."]
    yield ["release", "abi", "api", "pythons"]
    of_series: dict[tuple[int, ...], list[str]] = {}
    for release in sorted(pythons, key=numbers):
        series = numbers(release)[:2]
        if series not in of_series:
            of_series[series] = c_versions(release, pythons[release][0])
        yield [release, *of_series[series], " ".join(pythons[release])]
