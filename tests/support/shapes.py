"""Inputs that are large in one way, for the tests of growth and the benchmark. Each takes a folder and a
count. The linker makes one binary of each kind, and its copies get other names of the same length."""

import functools
import shutil
import tempfile
from pathlib import Path

from .compilers import INIT, library, rpath
from .wheels import pure_wheel, unpack, write_wheel

SMALL = ["-nostdlib", "-s", "-Wl,-z,noseparate-code"]


def name_of(number):
    return f"lib{number:05d}.so"


@functools.cache
def mould(source, needs, search):
    with tempfile.TemporaryDirectory() as folder:
        own, *others = (Path(folder, f"lib@@@{place:02d}.so") for place in range(needs + 1))
        needed = [library(other, "", *SMALL) for other in others]
        return library(own, source, *SMALL, *needed, *([rpath(search)] if search else [])).read_bytes()


def binary(number=99999, needs=(), search=None, source=""):
    """The library of that number, which needs those of other numbers."""
    content = mould(source, len(needs), search)
    for place, each in enumerate([number, *needs]):
        content = content.replace(b"lib@@@%02d.so" % place, name_of(each).encode())
    return content


def module(needs=(), search=None, source=""):
    return binary(needs=needs, search=search, source=INIT + source)


def ring(count, search="$ORIGIN"):
    """Each library needs the next three."""
    return {
        f"demo/{name_of(number)}": binary(number, [(number + step) % count for step in (1, 2, 3)], search)
        for number in range(count)
    }


def many_members(folder, count):
    return pure_wheel(
        folder, {f"demo/{number // 100}/{number}.py": b"value = %d\n" % number for number in range(count)}
    )


def many_libraries(folder, count):
    return write_wheel(folder, ring(count) | {"demo/_ext.so": module([0], "$ORIGIN")})


def modules_over_libraries(folder, count, search="$ORIGIN"):
    """Every module loads every library."""
    modules = {f"demo/m{number}/_ext.so": module([0], search and f"{search}/..") for number in range(count)}
    return write_wheel(folder, ring(count, search) | modules)


def copies_of(wheel, folder, count):
    for number in range(count):
        (folder / str(number)).mkdir(parents=True)
        shutil.copy(wheel, folder / str(number))
    return folder


def requiring(*requirements):
    return "".join(f"Requires-Dist: {each}\n" for each in requirements)


def wheels_in_a_chain(folder, count):
    """Each project requires the one before it, and links that one's library and the first's."""
    for number in range(count):
        before = max(number - 1, 0)
        user = module([0, before], "$ORIGIN/../p00000:$ORIGIN/../p@@@@@")
        files = {
            f"p{number:05d}/__init__.py": b"from . import _ext\n",
            f"p{number:05d}/_ext.so": user.replace(b"p@@@@@", b"p%05d" % before),
            f"p{number:05d}/{name_of(number)}": binary(number),
        }
        requirements = requiring("p00000", f"p{before:05d}") if number else ""
        write_wheel(folder, files, name=f"p{number:05d}", metadata=requirements)
    return folder


def wheels_that_import_each_other(folder, count):
    """Each project imports the one that has half its number. The first one's module lacks a library."""
    for number in range(count):
        imported = f"import p{number // 2:05d}\n" if number else ""
        files = {
            f"p{number:05d}/__init__.py": f"{imported}from . import _ext\n".encode(),
            f"p{number:05d}/_ext.so": module([] if number else [0]),
        }
        write_wheel(folder, files, name=f"p{number:05d}")
    return folder


def modules_that_share_a_core(folder, count):
    """Half of the modules import one that imports the other half, and then a module that lacks a library."""
    parts = "".join(f"from . import part{number}\n" for number in range(count // 2))
    files = {"demo/__init__.py": b"", "demo/core.py": f"{parts}from . import _ext\n".encode()}
    for number in range(count // 2):
        files |= {f"demo/user{number}.py": b"from . import core\n", f"demo/part{number}.py": b""}
    return write_wheel(folder, files | {"demo/_ext.so": module([0])})


def ring_of_guarded_imports(folder, count, first=""):
    """Each module tries the next two, and then imports a module that lacks a library."""
    guarded = "try:\n    from . import m{}\nexcept ImportError:\n    pass\n"
    files = {"demo/__init__.py": guarded.format(0).encode(), "demo/_ext.so": module([0])}
    for number in range(count):
        tries = "".join(guarded.format((number + step) % count) for step in (1, 2))
        files[f"demo/m{number}.py"] = f"{first}\n{tries}from . import _ext\n".encode()
    return write_wheel(folder, files)


def many_versions(folder, count):
    """Each release of one project links the library in the same release of another."""
    for number in range(count // 2):
        version = f"1.{number}"
        write_wheel(folder, {f"core/{name_of(number)}": binary(number)}, name="core", version=version)
        user = {"demo/_ext.so": module([number], "$ORIGIN/../core")}
        write_wheel(folder, user, version=version, metadata=requiring(f"core=={version}"))
    return folder


def wheels_with_one_library_name(folder, count, differ=True):
    """Each project bundles a library of the same name, which has all that the others need."""
    for number in range(count):
        files = {
            f"p{number:05d}/_ext.so": module([0], "$ORIGIN"),
            f"p{number:05d}/{name_of(0)}": binary(0) + (b"%d" % number if differ else b""),
        }
        write_wheel(folder, files, name=f"p{number:05d}")
    return folder


def wheels_that_share_a_process(folder, count):
    """Each module takes static TLS, and each two projects bundle different libraries of one name."""
    source = (
        '__thread char room[64] __attribute__((tls_model("initial-exec"))); char f(void) { return *room; }'
    )
    for number in range(count):
        files = {
            f"p{number:05d}/__init__.py": b"from . import _ext\n",
            f"p{number:05d}/_ext.so": module([number // 2], "$ORIGIN", source),
            f"p{number:05d}/{name_of(number // 2)}": binary(number // 2) + b"%d" % number,
        }
        write_wheel(folder, files, name=f"p{number:05d}")
    return folder


def large_environment(folder, count, shape=wheels_in_a_chain):
    """The wheels of a shape, installed."""
    for wheel in shape(folder / "wheels", count).iterdir():
        unpack(wheel, folder / "venv/lib/python3.12/site-packages")
    (folder / "venv/pyvenv.cfg").write_text("version = 3.12.4\n")
    return folder / "venv"
