"""Small packages whose binaries really import, or really fail to, and CPython as their judge."""

import functools
import json
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from .compilers import PYTHON_HEADERS, library, rpath, runpath
from .tools import output

MODULE_NAMES = ["_ext", "_other", *(f"e{number}" for number in range(5))]
ENTRY_POINTS = '#include <Python.h>\nstatic PyModuleDef module = {PyModuleDef_HEAD_INIT, "any"};\n' + "".join(
    f"PyObject *PyInit_{name}(void) {{ return PyModuleDef_Init(&module); }}\n" for name in MODULE_NAMES
)
USES_A = "extern int a; int *kept = &a;"
TAKES_TLS = '__thread char room[704] __attribute__((tls_model("initial-exec"))); char f() { return *room; }'
PRELUDE = """import contextlib, ctypes, importlib, os, sys
from typing import TYPE_CHECKING
LIB = os.path.join(os.path.dirname(__file__), "lib")
"""

IMPORTER = """
import contextlib, ctypes, importlib, json, os, site, sys, typing
sys.dont_write_bytecode = True
for folder, name in json.load(sys.stdin):
    if pid := os.fork():
        print(os.waitpid(pid, 0)[1])
        continue
    try:
        site.addsitedir(folder)
        importlib.import_module(name)
    except BaseException:
        os._exit(1)
    os._exit(0)
"""


@functools.cache
def binaries():
    """Libraries for demo/lib, and extension modules for demo, which take any of MODULE_NAMES."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        absent = library(folder / "libabsent.so.1", "int absent;")
        a = library(folder / "liba.so.1", "int a;")
        b = library(folder / "libb.so.1", "int b;", a)
        library(folder / "libbad.so.1", "int bad;", absent)
        library(folder / "libuser.so.1", USES_A)
        old = library(folder / "old", "int older;", "-Wl,-soname,libshared.so.1")
        new = library(folder / "new", "int older, newer;", "-Wl,-soname,libshared.so.1")
        modules = {
            "sound": [""],
            "broken": ["", absent],
            "needs a": ["", a],
            "finds a": ["", a, runpath("$ORIGIN/lib")],
            "finds b alone": ["", b, runpath("$ORIGIN/lib")],
            "finds b and a": ["", b, rpath("$ORIGIN/lib")],
            "uses a": [USES_A],
            "old user": ["extern int older; int *kept = &older;", old, runpath("$ORIGIN/lib")],
            "new user": ["extern int newer; int *kept = &newer;", new, runpath("$ORIGIN/lib")],
            "takes TLS": [TAKES_TLS],
        }
        code = library(folder / "entry.o", ENTRY_POINTS, PYTHON_HEADERS, "-c")
        for kind, (source, *flags) in modules.items():
            library(folder / kind, source, code, "-Wl,-soname,", *flags)
        return {path.name: path.read_bytes() for path in folder.iterdir()}


def package(sources, modules=None, libraries=()):
    """The files of `demo`. `modules` gives the kind of each extension module."""
    return (
        {member: text.encode() if isinstance(text, str) else text for member, text in sources.items()}
        | {f"demo/{name}.so": binaries()[kind] for name, kind in (modules or {}).items()}
        | {f"demo/lib/{name}": binaries()[name] for name in libraries}
    )


def install(files, site):
    for member, data in files.items():
        (site / member).parent.mkdir(parents=True, exist_ok=True)
        (site / member).write_bytes(data)
    return site


def imports_work(attempts):
    """Import each (site, module) in a fresh process."""
    attempts = json.dumps([(str(site), name) for site, name in attempts])
    statuses = output(sys.executable, "-ISu", "-c", IMPORTER, input=attempts, env={})
    return [status == "0" for status in statuses.split()]


@dataclass
class Tally:
    counts: Counter = field(default_factory=Counter)
    disagreements: list = field(default_factory=list)


def said_to_break(result):
    return {
        name
        for finding in result["findings"]
        if finding["severity"] == "error" and finding["impact"] == "import"
        for name in finding["breaks"]
    }
