#!/usr/bin/env python3
"""Write the generated tables in policies/ from their sources.

usage: make_policies.py TABLE...

The tables are versions, banned-symbols, stable-abi, windows-dlls, glibc-symbols, gcc-symbols, musl-symbols,
python-symbols, numpy-releases, cpus, debian-libraries, standard-modules, classifiers and licences.

Run it with .deps/test/bin/python, which has the packages that they come from. The tables of glibc, GCC
and musl, and debian-libraries, need a Debian machine, for apt.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module, metadata, resources
from pathlib import Path
from typing import Any

import cpu_models
import debian_libraries
import debian_packages
import gcc_history
import glibc_history
import numpy_history
import python_history
import standard_library
import upload_lists
from glibc_history import exports, numbers

ROOT = Path(__file__).resolve().parent.parent
DEBIAN = ROOT / ".deps/debian"
FAMILIES = ["GLIBC", "GLIBCXX", "CXXABI", "GCC", "LIBATOMIC", "ZLIB"]
# From musl's WHATSNEW. Later additions show by comparing Debian's builds.
MUSL_ADDITIONS = {
    "1.2.2": ["_Fork", "gettid", "reallocarray", "tcgetwinsize", "tcsetwinsize"],
    "1.2.3": ["pthread_getname_np", "qsort_r"],
}
ONLY_IN_DEBUG_BUILDS = {"Py_REF_DEBUG", "Py_TRACE_REFS"}
SYSTEM_OF_MACRO = {"MS_WINDOWS": "windows", "USE_STACKCHECK": "windows", "HAVE_FORK": "unix"}
# delvewheel leaves these to its patterns, lacks them because Windows 7 does, or skips their suffix.
MORE_WINDOWS_DLLS = {"bthprops.cpl", "hhctrl.ocx", "irprops.cpl", "combase.dll", "dxcore.dll", "ucrtbase.dll"}

Row = Iterable[str]


def is_numeric(version: str) -> bool:
    return re.fullmatch(r"\d+(\.\d+)*", version) is not None


def auditwheel_policies() -> Iterator[dict[str, Any]]:
    """Yield auditwheel's policies, oldest first within each libc."""
    for family in ["manylinux", "musllinux"]:
        text = (resources.files("auditwheel.policy") / f"{family}-policy.json").read_text()
        policies = sorted(json.loads(text), key=lambda policy: -policy["priority"])
        yield from (policy for policy in policies if policy["name"] != "linux")


def versions() -> Iterator[Row]:
    yield ["# The highest version in each family that a policy allows, and the named versions."]
    yield [f"# Source: auditwheel {metadata.version('auditwheel')}."]
    yield ["policy", "alias", "architecture", *FAMILIES, "named"]
    for policy in auditwheel_policies():
        for architecture, allowed in policy["symbol_versions"].items():
            highest = [
                max(filter(is_numeric, allowed.get(family, [])), key=numbers, default="-")
                for family in FAMILIES
            ]
            named = [f"{f}_{v}" for f in FAMILIES for v in allowed.get(f, []) if not is_numeric(v)]
            alias = next(iter(policy["aliases"]), "-")
            yield [policy["name"], alias, architecture, *highest, " ".join(sorted(named)) or "-"]


def banned_symbols() -> Iterator[Row]:
    yield ["# Symbols that some systems of a policy lack, with the newest policy that bans each."]
    yield [f"# Source: auditwheel {metadata.version('auditwheel')}."]
    yield ["until", "library", "symbols"]
    until = {
        (policy["name"].split("_")[0], library, symbol): policy["name"]
        for policy in auditwheel_policies()
        for library, symbols in policy["blacklist"].items()
        for symbol in symbols
    }
    groups: dict[tuple[str, str], list[str]] = {}
    for (_, library, symbol), policy in sorted(until.items()):
        groups.setdefault((policy, library), []).append(symbol)
    for (policy, library), symbols in sorted(groups.items()):
        yield [policy, library, " ".join(symbols)]


def stable_abi() -> Iterator[Row]:
    import abi3info  # noqa: PLC0415  (only this table needs it)

    yield [
        "# CPython's stable ABI in release builds, the version that added each symbol, and its one system."
    ]
    yield [f"# Source: Misc/stable_abi.toml, through abi3info {metadata.version('abi3info')}."]
    yield ["symbol", "added", "only"]
    items: list[Any] = [*abi3info.FUNCTIONS.values(), *abi3info.DATAS.values()]
    for item in sorted(items, key=lambda item: item.symbol.name):
        macro = item.ifdef.name if item.ifdef else ""
        if macro not in ONLY_IN_DEBUG_BUILDS:
            yield [
                item.symbol.name,
                f"{item.added.major}.{item.added.minor}",
                SYSTEM_OF_MACRO.get(macro, "-"),
            ]


def windows_dlls() -> Iterator[Row]:
    lists = import_module("delvewheel._dll_list").ignore_names
    yield ["# The DLLs that are part of Windows 10 and later, on any CPU."]
    yield [
        f"# Source: delvewheel {metadata.version('delvewheel')}, which lists those of the installation discs."
    ]
    yield ["library"]
    names = MORE_WINDOWS_DLLS.union(*lists.values())
    yield from ([name] for name in sorted(names) if not name.startswith(("api-ms-", "ext-ms-")))


def musl_symbols() -> Iterator[Row]:
    first = {name: release for release, names in MUSL_ADDITIONS.items() for name in names}
    builds = [("bookworm", "1.1"), ("trixie", "1.2.5"), ("sid", "1.2.6")]
    for suite, release in builds:
        for architecture in ["amd64", "i386", "arm64", "armhf", "ppc64el", "s390x"]:
            root = DEBIAN / f"musl-{suite}-{architecture}"
            debian_packages.ensure(root, ["musl"], suite, architecture)
            for name, _ in exports(next(root.rglob("libc.so"))):
                first.setdefault(name, "1.2.0" if "time64" in name else release)
    yield ["# The first musl release that defines each symbol, on any architecture."]
    yield ["# Source: Debian's builds of musl 1.2.3, 1.2.5 and 1.2.6, and musl's WHATSNEW."]
    yield ["symbol", "added"]
    yield from sorted(first.items())


TABLES: dict[str, Callable[[], Iterator[Row]]] = {
    "versions": versions,
    "banned-symbols": banned_symbols,
    "stable-abi": stable_abi,
    "windows-dlls": windows_dlls,
    "glibc-symbols": glibc_history.table,
    "gcc-symbols": gcc_history.table,
    "musl-symbols": musl_symbols,
    "python-symbols": python_history.table,
    "numpy-releases": numpy_history.table,
    "cpus": cpu_models.table,
    "debian-libraries": debian_libraries.table,
    "standard-modules": standard_library.table,
    "classifiers": upload_lists.classifiers,
    "licences": upload_lists.licences,
}


def render(table: str) -> str:
    head = "# Written by scripts/make_policies.py.\n"
    return head + "".join("\t".join(row) + "\n" for row in TABLES[table]())


if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[1:]) <= set(TABLES):
        sys.exit(__doc__)
    for argument in sys.argv[1:]:
        content = render(argument)
        (ROOT / f"policies/{argument}.tsv").write_text(content)
