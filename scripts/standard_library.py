"""Work out from real interpreters which releases of CPython have each standard module, and each name in it.

The builds are conda-forge's, for Linux. A series has whatever its first or its last release has.
"""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import conda_env
from python_history import FIRST_MINOR, find_builds

# A build lacks these if it did not find their libraries ("Requirements for optional modules" in the manual).
OPTIONAL = ["_bz2", "_ctypes", "_curses", "_lzma", "_sqlite3", "_ssl", "_tkinter", "_zstd", "readline"]
# From the "Availability" lines of the manual.
WINDOWS = {"_msi", "_overlapped", "_winapi", "_wmi", "msilib", "msvcrt", "nt", "winreg", "winsound"}
UNIX = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}
# Their names depend on the system and the build, or change as a program runs.
OPEN = """ctypes curses errno faulthandler fcntl locale mmap os os.path posix pyexpat readline resource select
    signal socket sqlite3 sqlite3.dbapi2 stat sys syslog termios tty zlib"""
MORE_NAMES = {
    "asyncio": ["IocpProactor", "ProactorEventLoop", "Windows*", "_Windows*"],
    "builtins": ["*"],
    "ssl": ["ALERT_*", "HAS_*", "OP_*", "PROTOCOL_*", "RAND_*", "SSL_*", "VERIFY_*"],
    "time": ["CLOCK_*"],
}


def ask(python: Path, *left_out: str) -> Any:
    question = Path(__file__).with_name("ask_standard_library.py")
    return json.loads(subprocess.check_output([python, "-I", "-S", question, *left_out]))


def span(minors: Iterable[int]) -> str:
    return f"{min(minors)}-{max(minors)}"


def names_cell(module: str, minors: set[int], names: dict[str, set[int]]) -> str:
    is_private = module.startswith("_") and module not in {"__future__", "_collections_abc"}
    if module in OPEN.split() or is_private or "*" in names:
        return "*"
    cells = [name if span(each) == span(minors) else f"{name}:{span(each)}" for name, each in names.items()]
    return " ".join(sorted(cells + MORE_NAMES.get(module, []))) or "-"


def table() -> Iterator[list[str]]:
    builds = find_builds()
    minors = [minor for minor in range(FIRST_MINOR, 100) if f"3.{minor}" in builds]
    modules: dict[str, set[int]] = defaultdict(set)
    names: dict[str, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    needs: dict[str, dict[int, str]] = defaultdict(dict)
    for minor in minors:
        patches = builds[f"3.{minor}"]
        for patch in sorted({min(patches), max(patches)}):
            with tempfile.TemporaryDirectory() as folder:
                spec = f"python=3.{minor}.{patch}={patches[patch].build}"
                python = conda_env.ensure(Path(folder, "python"), [spec]) / "bin/python"
                found = ask(python)
                for module, own in found.items():
                    modules[module].add(minor)
                    for name in ["*"] if own is None else own:
                        names[module][name].add(minor)
                for optional in OPTIONAL if patch == max(patches) else []:
                    for module in ask(python, optional):
                        if found.get(module) is not None:
                            needs[module].setdefault(minor, optional)
    # Before 3.10, Python does not list the modules of other systems.
    for module, having in modules.items():
        if 10 in names[module].get("*", ()):
            having.add(FIRST_MINOR)

    newest = " ".join(f"3.{minor}.{max(builds[f'3.{minor}'])}" for minor in minors)
    yield ["# The standard library. `8-11` stands for Python 3.8 to 3.11, and `*` in a name for any letters."]
    yield ["# `needs` is the system that a module is for, or an extension module that a build may lack."]
    yield [f"# Source: conda-forge's builds of CPython for Linux, up to {newest}."]
    yield ["module", "pythons", "needs", "names"]
    for module, having in sorted(modules.items()):
        is_always_needy = {*needs[module]} == having and len({*needs[module].values()}) == 1
        need = needs[module][max(having)] if is_always_needy else "-"
        system = "windows" if module in WINDOWS else "unix" if module in UNIX else ""
        yield [module, span(having), system or need, names_cell(module, having, names[module])]
