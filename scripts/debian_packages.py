"""Unpack Debian packages into a folder, without root, from the machine's own Debian mirror."""

from __future__ import annotations

import fcntl
import re
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path


def own_architecture() -> str:
    return subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()


def mirror() -> str:
    """Return the address of the Debian archive that this machine's apt uses."""
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    for address in subprocess.check_output(query, text=True).split():
        if re.search(r"/debian/?$", address):
            return address
    raise FileNotFoundError("apt on this machine has no Debian mirror")


def apt_get(state: Path, suite: str, architecture: str, more: Mapping[str, str] | None = None) -> list[str]:
    """Return an apt-get command line whose package lists, kept in `state`, are up to date."""
    (state / "lists/partial").mkdir(parents=True, exist_ok=True)
    (state / "status").touch()
    (state / "sources.list").write_text(f"deb {mirror()} {suite} main\n")
    options = {
        "Dir::State": state,
        "Dir::State::status": state / "status",
        "Dir::Cache": state,
        "Dir::Etc::sourcelist": state / "sources.list",
        "Dir::Etc::sourceparts": "-",
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "APT::Sandbox::User": "root",
        "Acquire::Languages": "none",
        **(more or {}),
    }
    command = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in options.items())]
    subprocess.run([*command, "update"], check=True, stdout=2)
    return command


def with_dependencies(state: Path, packages: Sequence[str], suite: str = "bookworm") -> list[str]:
    """Return what apt would install for the packages on an empty system."""
    with (state.parent / "apt.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        command = [
            *apt_get(state, suite, own_architecture()),
            "install",
            "--simulate",
            "--no-install-recommends",
            *packages,
        ]
        return sorted(re.findall(r"^Inst (\S+)", subprocess.check_output(command, text=True), re.MULTILINE))


def ensure(root: Path, packages: Sequence[str], suite: str = "bookworm", architecture: str = "") -> Path:
    """Unpack the packages, without their dependencies, unless `root` already holds them."""
    architecture = architecture or own_architecture()
    stamp, wanted = root / ".installed", " ".join([suite, architecture, *packages])
    root.mkdir(parents=True, exist_ok=True)
    with (root.parent / "apt.lock").open("w") as lock, tempfile.TemporaryDirectory() as downloads:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if stamp.exists() and stamp.read_text() == wanted:
            return root
        command = apt_get(root.parent / f"apt-{suite}-{architecture}", suite, architecture)
        subprocess.run([*command, "download", *packages], check=True, cwd=downloads, stdout=2)
        for package in sorted(Path(downloads).glob("*.deb")):
            subprocess.run(["dpkg-deb", "--extract", package, root], check=True)
        stamp.write_text(wanted)
    return root
