"""Work out from Debian's indexes which package has each shared library."""

from __future__ import annotations

import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import debian_packages

# BLAS, LAPACK and OpenBLAS lie one folder down, and `update-alternatives` links them into place.
LIBRARY = re.compile(
    r"(?:usr/)?lib/(?:x86_64-linux-gnu/)?(?:blas/|lapack/|openblas(?:64)?-pthread/)?(lib[^/\s]+\.so(?:\.\d+)*)\s+(\S+)"
)
WITH_CONTENTS = {
    f"Acquire::IndexTargets::deb::Libraries::{key}": "$(COMPONENT)/Contents-amd64"
    for key in ["MetaKey", "ShortDescription", "Description"]
}


def index_lines(suite: str, name: str, settings: dict[str, str] | None = None) -> list[str]:
    with tempfile.TemporaryDirectory() as state:
        debian_packages.apt_get(Path(state), suite, "amd64", settings)
        [index] = Path(state).glob(f"lists/*{name}*")
        command = ["/usr/lib/apt/apt-helper", "cat-file", str(index)]
        return subprocess.check_output(command, text=True, errors="replace").splitlines()


def shorter(name: str) -> list[str]:
    """Return libz.so.1 and libz.so.1.2 for libz.so.1.2.13."""
    stem, _, version = name.partition(".so.")
    parts = version.split(".")
    return [f"{stem}.so.{'.'.join(parts[:count])}" for count in range(1, len(parts))]


def packages_in(suite: str) -> dict[str, str]:
    """Return the run-time package of each library, under the shortest of its names in that package."""
    holders: dict[str, list[str]] = defaultdict(list)
    for match in filter(None, map(LIBRARY.fullmatch, index_lines(suite, "Contents-amd64", WITH_CONTENTS))):
        for place in match[2].split(","):
            section, _, package = place.rpartition("/")
            if (section in {"libs", "oldlibs"} or ".so." in match[1]) and not package.endswith("-dev"):
                holders[match[1]].append(package)
    best = {name: min(packages, key=lambda each: (len(each), each)) for name, packages in holders.items()}
    # libz.so.1.2.13 is only the file behind libz.so.1, which binaries ask for.
    return {name: package for name, package in best.items() if package not in map(best.get, shorter(name))}


def carried_over(packages: dict[str, str], suite: str) -> dict[str, str]:
    """A library package changes its name with its SONAME, so one that keeps the name keeps the library.

    The move to 64-bit times added `t64` to many names, and changed no SONAME.
    """
    names = {line.split()[1] for line in index_lines(suite, "Packages") if line.startswith("Package: ")}
    return {
        library: name
        for library, package in packages.items()
        for name in [package, package + "t64"]
        if name in names and "lib" in package
    }


def table() -> Iterator[list[str]]:
    bookworm = packages_in("bookworm")
    columns = [packages_in("bullseye"), bookworm, carried_over(bookworm, "trixie")]
    yield ["# The package that has each library, by Debian release. `=` repeats the cell before it."]
    yield [
        "# Source: Contents-amd64 of Debian 11 and 12. For 13, those of 12 that its Packages index still has."
    ]
    yield ["library", "11", "12", "13"]
    for name in sorted(set().union(*columns)):
        cells = [column.get(name, "-") for column in columns]
        yield [name, *("=" if i and cell == cells[i - 1] != "-" else cell for i, cell in enumerate(cells))]
