"""Work out from real interpreters which releases of CPython export each symbol of its C API.

The builds are conda-forge's, for x86_64. Of each series the first and the last are read, and those between
only where their neighbours differ.
"""

from __future__ import annotations

import asyncio
import functools
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import rattler

from glibc_history import exports

# The older ones only show that a name once was CPython's.
OLDER_SERIES = ["2.7", "3.7"]
FIRST_MINOR = 8
C_API = re.compile(r"_?(Py|PY_)")


def packages(spec: str) -> list[rattler.RepoDataRecord]:
    query = rattler.Gateway().query(["conda-forge"], ["linux-64"], [rattler.MatchSpec(spec)], recursive=False)
    return asyncio.run(query)[0]


def find_builds() -> dict[str, dict[int, rattler.RepoDataRecord]]:
    """Return the newest build of each final release, by series (3.13, 3.13t) and patch number."""
    series: dict[str, dict[int, rattler.RepoDataRecord]] = defaultdict(dict)
    for record in sorted(packages("python"), key=lambda record: record.build_number):
        release = re.fullmatch(r"(\d\.(\d+))\.(\d+)", str(record.version))
        if not release or re.search("pypy|graalpy|debug", str(record.build)):
            continue
        if release[1] in OLDER_SERIES or int(release[2]) >= FIRST_MINOR:
            series[release[1] + "t" * str(record.build).endswith("t")][int(release[3])] = record
    return series


def c_api_of(record: rattler.RepoDataRecord) -> frozenset[str]:
    """The interpreter may be a stub that links libpython, which newer builds package apart."""
    libraries = [spec for spec in record.depends if spec.startswith("libpython")]
    records = [record, *(library for spec in libraries for library in packages(spec)[-1:])]
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder)
        asyncio.run(rattler.install(records, prefix, execute_link_scripts=False, show_progress=False))
        files = [(prefix / "bin/python").resolve(), *prefix.glob("lib/libpython*.so.1.0")]
        names = frozenset(name for file in files for name, _ in exports(file) if C_API.match(name))
    if "Py_Initialize" not in names:
        raise LookupError(f"found no C API in {record.file_name}")
    return frozenset(name for name in names if not name.startswith("PyInit_"))


def spans_in(builds: dict[int, rattler.RepoDataRecord]) -> dict[str, str]:
    """Return for each symbol `+` if all of the series has it, or else its patch releases: `4-`, `0-2`."""
    patches = sorted(builds)
    read = functools.cache(lambda index: c_api_of(builds[patches[index]]))

    def changes(low: int, high: int) -> set[int]:
        if read(low) == read(high) or high - low <= 1:
            return {low, high}
        return changes(low, (low + high) // 2) | changes((low + high) // 2, high)

    seen = sorted(changes(0, len(patches) - 1))
    spans = {}
    for name in frozenset().union(*map(read, seen)):
        having = [index for index in seen if name in read(index)]
        first = patches[having[0]] if having[0] > 0 else 0
        last = patches[having[-1]] if having[-1] < seen[-1] else ""
        spans[name] = "+" if (first, last) == (0, "") else f"{first}-{last}"
    return spans


def table() -> Iterator[list[str]]:
    builds = find_builds()
    order = sorted(builds, key=lambda series: ([int(part) for part in series.rstrip("t").split(".")], series))
    for series in OLDER_SERIES:
        builds[series] = dict([max(builds[series].items())])
    columns = [spans_in(builds[series]) for series in order]
    newest = " ".join(re.sub(r"(t?)$", rf".{max(builds[each])}\1", each, count=1) for each in order)
    yield ["# The C API that each series of CPython exports: `+` in all its releases, or the patch releases."]
    yield [f"# Source: conda-forge's builds for x86_64, up to {newest}."]
    yield ["symbol", *order]
    for name in sorted(set().union(*columns)):
        yield [name, *(column.get(name, "-") for column in columns)]
