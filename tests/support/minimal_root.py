"""A Debian root with only Python 3.11 and the libraries that manylinux promises, and real imports in it."""

import functools
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from .program import check
from .tools import DEPS, ROOT, debian, output, run_tool, succeeds

PACKAGES = """dash libatomic1 libbsd0 libbz2-1.0 libc6 libexpat1 libffi8 libgcc-s1 libgl1 libglib2.0-0
libglvnd0 libglx0 libice6 liblzma5 libmd0 libpcre2-8-0 libpython3.11-minimal libpython3.11-stdlib libsm6
libsqlite3-0 libssl3 libstdc++6 libuuid1 libx11-6 libxau6 libxcb1 libxdmcp6 libxext6 libxrender1
python3.11-minimal zlib1g"""

# Each module is imported in a process of its own, which has imported only the first of its packages.
IMPORTER = """
import importlib, json, os, signal, sys
def attempt(name):
    try:
        importlib.import_module(name)
    except BaseException as error:
        return f"{type(error).__name__}: {error}"
def in_child(action):
    if pid := os.fork():
        return os.waitpid(pid, 0)[1]
    signal.alarm(120)
    action()
    os._exit(0)
def tell(name, error):
    os.write(3, json.dumps([name, error, extensions]).encode() + b"\\n")
def import_package(top):
    error = attempt(top)
    tell(top, error)
    for name in sys.argv[1:]:
        if name.startswith(top + ".") and in_child(lambda: tell(name, error or attempt(name))):
            tell(name, "it crashed")
extensions = []
sys.addaudithook(lambda event, details: event == "import" and details[1] and extensions.append(details[1]))
os.dup2(1, 3)
os.dup2(2, 1)
for top in sorted({name.split(".")[0] for name in sys.argv[1:]}):
    if in_child(lambda: import_package(top)):
        tell(top, "it crashed")
"""


@functools.cache
def minimal_root(name="minimal-root", *more_packages):
    root = debian(name, *sorted({*PACKAGES.split(), *more_packages}))
    for folder in ["dev/shm", "proc", "tmp"]:
        (root / folder).mkdir(parents=True, exist_ok=True)
    (root / "dev/null").touch()
    (root / "etc/passwd").write_text("root:x:0:0::/tmp:/bin/sh\n")
    return root


def check_for_minimal_root(wheel):
    return check(wheel, "--target", minimal_root(), "--python-version=3.11")


@functools.cache
def chroot(root=None, trial=("/usr/bin/python3.11", "-c", "pass")):
    command = [shutil.which("chroot", path=f"{os.defpath}:/usr/sbin"), root or minimal_root()]
    for prefix in [[], [shutil.which("unshare"), "--map-root-user"]]:
        if succeeds(*prefix, *command, *trial):
            return [*prefix, *command]
    pytest.skip("neither root nor user namespaces are at hand, so chroot cannot be used")


@contextmanager
def installed(wheel):
    """Install a wheel and its requirements under a prefix in the root, and give their site-packages."""
    with tempfile.TemporaryDirectory(dir=minimal_root() / "tmp") as prefix:
        place = ["--prefix", prefix, "--python-version=3.11", "--python-platform=x86_64-manylinux_2_36"]
        pins = ["--constraint", ROOT / "tests/wheels/constraints.txt", "--only-binary=:all:"]
        output("uv", "pip", "install", "--quiet", "--cache-dir", DEPS / "uv", *place, *pins, wheel)
        [site] = Path(prefix).glob("lib/*/site-packages")
        yield site


@contextmanager
def python_with(wheels, root):
    """Install just those wheels in the root. Yield a function that gives the error of some code, or None."""
    with tempfile.TemporaryDirectory(dir=root / "tmp") as prefix:
        place = ["--prefix", prefix, "--python-version=3.11", "--python-platform=x86_64-manylinux_2_36"]
        output("uv", "pip", "install", "--quiet", "--cache-dir", DEPS / "uv", "--no-deps", *place, *wheels)
        [site] = Path(prefix).glob("lib/*/site-packages")
        variables = {"HOME": "/tmp", "PYTHONPATH": f"/{site.relative_to(root)}", "OPENBLAS_NUM_THREADS": "1"}

        def error_of(code):
            done = run_tool(*chroot(root), "/usr/bin/python3.11", "-Bc", code, env=variables)
            return done.stderr.splitlines()[-1] if done.returncode else None

        yield error_of


def really_import(site, modules):
    """For each module, its error or None, and the extension modules that it loaded."""
    inside = f"/{site.relative_to(minimal_root())}"
    done = subprocess.run(
        [
            *chroot(),
            "/usr/bin/python3.11",
            "-c",
            f"import site; site.addsitedir({inside!r})\n{IMPORTER}",
            *modules,
        ],
        capture_output=True,
        stdin=subprocess.DEVNULL,
        text=True,
        env={"HOME": "/tmp", "PATH": "/usr/bin", "OPENBLAS_NUM_THREADS": "1"},
    )
    assert done.returncode == 0, done.stderr
    return {
        name: (error, {file.removeprefix(f"{inside}/") for file in files})
        for name, error, files in map(json.loads, done.stdout.splitlines())
    }
