"""Real tools, installed into .deps when a test first asks for one."""

import csv
import fcntl
import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import conda_env
import debian_packages
import fetch_wheels

ROOT = Path(__file__).resolve().parents[2]
DEPS = ROOT / ".deps"
WHEELS = DEPS / "wheels"


def output(*command, **options):
    """Run a tool that must succeed, and return what it printed."""
    done = run_tool(*command, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def run_tool(*command, **options):
    return subprocess.run([str(part) for part in command], capture_output=True, text=True, **options)


def succeeds(*command, **options):
    return subprocess.run([str(part) for part in command], capture_output=True, **options).returncode == 0


@functools.cache
def conda(name, *specs):
    """Install in a process of its own, because py-rattler's threads do not mix with pytest's."""
    prefix = DEPS / "tools" / name
    prefix.parent.mkdir(parents=True, exist_ok=True)
    listing = prefix.with_name(f"{name}.{os.getpid()}.yml")
    listing.write_text("dependencies:\n" + "".join(f"  - {spec}\n" for spec in specs))
    installed = any(succeeds(sys.executable, conda_env.__file__, listing, prefix) for _ in range(2))
    listing.unlink()
    if not installed:
        pytest.skip(f"cannot install {' '.join(specs)} from conda-forge")
    return prefix


@functools.cache
def debian(name, *packages, suite="bookworm"):
    try:
        return debian_packages.ensure(DEPS / "debian" / name, packages, suite)
    except (OSError, subprocess.CalledProcessError) as error:
        pytest.skip(f"cannot unpack Debian's {' '.join(packages)}: {error}")


def qemu(architecture):
    return debian("qemu", "qemu-user-static") / f"usr/bin/qemu-{architecture}-static"


def system_program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def sysroot(glibc):
    return conda(f"glibc-{glibc}", f"sysroot_linux-64={glibc}") / "x86_64-conda-linux-gnu/sysroot"


def old_libstdcxx(gcc):
    return conda(f"libstdcxx-{gcc}", f"libstdcxx-ng={gcc}") / "lib"


def cpython(minor):
    return conda(f"python-3.{minor}", f"python=3.{minor}") / "bin/python"


def musl_root():
    return debian("musl", "musl", "musl-dev")


def old_patchelf():
    return conda("patchelf-0.17.2", "patchelf=0.17.2") / "bin/patchelf"


@functools.cache
def published_release(project, version):
    """A folder with every file of the release."""
    folder = DEPS / f"releases/{project}-{version}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with folder.with_name(f"{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        fetch = [sys.executable, ROOT / "scripts/fetch_release.py", project, version, folder]
        if not folder.exists() and not any(succeeds(*fetch) for _ in range(2)):
            pytest.skip(f"cannot download {project} {version}")
    return folder


def table(name):
    with (ROOT / f"tests/wheels/{name}.tsv").open() as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def published_rows():
    return {row["file"]: row for path in sorted(ROOT.glob("tests/wheels/*.tsv")) for row in table(path.stem)}


@functools.cache
def published(prefix):
    """Download the one wheel of tests/wheels whose name starts so, and check its hash."""
    rows = published_rows()
    [file] = [file for file in rows if file.startswith(prefix)]
    if not fetch_wheels.fetch(file, rows[file]["sha256"], WHEELS):
        pytest.skip(f"cannot download {file}")
    return WHEELS / file
