#!/usr/bin/env python3
"""Install conda-forge packages into a folder, with or without a conda client.

usage: conda_env.py ENVIRONMENT.yml PREFIX

micromamba, mamba or conda does the work if one is on PATH. Otherwise py-rattler does, from PyPI.
"""

from __future__ import annotations

import asyncio
import fcntl
import json
import os
import platform
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

RATTLER = "py-rattler==0.30.0"
PLATFORM = "linux-" + platform.machine().removeprefix("x86_")
STAMP = ".installed"
LICENCES = "share/package-licences"


def run(*command: str | Path) -> None:
    """Run a command with its output on stderr, since stdout belongs to the caller's report."""
    subprocess.run([str(part) for part in command], check=True, stdout=2)


def read_environment(text: str) -> tuple[list[str], list[str]]:
    """Return the conda and the pip requirements of an environment file."""
    conda, _, pip = text.partition("dependencies:")[2].partition("- pip:")
    item = re.compile(r"^\s*- (\S+)", re.MULTILINE)
    return item.findall(conda), item.findall(pip)


def import_rattler(folder: Path) -> None:
    """Make py-rattler importable, installing it into `folder` unless pip's build already did."""
    sys.path.append(str(folder))
    try:
        __import__("rattler")
    except ImportError:
        python: str | Path = sys.executable
        has_pip = subprocess.run([python, "-m", "pip", "-V"], capture_output=True, check=False)
        if has_pip.returncode != 0:
            run(python, "-m", "venv", folder.with_name("pip"))
            python = folder.with_name("pip") / "bin/python"
        run(python, "-m", "pip", "install", "--quiet", "--target", folder, RATTLER)
        sys.path_importer_cache.clear()


def create_with_rattler(prefix: Path, specs: Sequence[str]) -> None:
    import_rattler(prefix.parent / "rattler")
    import rattler  # noqa: PLC0415  (it may have been installed a moment ago)

    async def create() -> None:
        virtual = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], specs, virtual_packages=virtual)
        await rattler.install(records, target_prefix=prefix, show_progress=False)

    asyncio.run(create())


def create(prefix: Path, specs: Sequence[str]) -> None:
    client = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if client is None or os.environ.get("WHEELAUDIT_NO_CONDA"):
        create_with_rattler(prefix, specs)
    else:
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(client, "create", "--quiet", "--yes", "--prefix", prefix, *channel, *specs)


def keep_licences(prefix: Path) -> None:
    """Licences stay behind in the package cache, which may be cleaned before they are needed."""
    for path in prefix.glob("conda-meta/*.json"):
        record = json.loads(path.read_text())
        licences = Path(record.get("extracted_package_dir") or prefix) / "info/licenses"
        if licences.is_dir():
            shutil.copytree(licences, prefix / LICENCES / record["name"], dirs_exist_ok=True)


def ensure(prefix: Path, specs: Sequence[str], pip: Sequence[str] = (), stamp: str = "") -> Path:
    """Install the packages unless `prefix` already holds them. Safe to call in parallel."""
    stamp = stamp or "\n".join([*specs, *pip])
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with (prefix.parent / f"{prefix.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (prefix / STAMP).exists() and (prefix / STAMP).read_text() == stamp:
            return prefix
        if prefix.exists() and any(prefix.iterdir()) and not (prefix / "conda-meta").exists():
            raise FileExistsError(f"{prefix} is not a conda environment; remove it first")
        print(f"installing dependencies into {prefix}", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        (prefix / "conda-meta").mkdir(parents=True)
        (prefix / "conda-meta/history").touch()
        create(prefix, [spec.replace("{platform}", PLATFORM) for spec in specs])
        keep_licences(prefix)
        if pip:
            run(prefix / "bin/python", "-m", "pip", "install", "-q", "--root-user-action=ignore", *pip)
        (prefix / STAMP).write_text(stamp)
    return prefix


def main(environment: Path, prefix: Path) -> None:
    text = environment.read_text()
    try:
        ensure(prefix.absolute(), *read_environment(text), stamp=text)
    except (subprocess.CalledProcessError, OSError) as error:
        sys.exit(f"cannot install the packages of {environment}: {error}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
    # py-rattler's worker threads can crash the interpreter while it shuts down.
    sys.stderr.flush()
    os._exit(0)
