#!/usr/bin/env python3
"""Copy the libraries that the program takes from a conda environment, and their licences, under ROOT.

usage: bundle_libraries.py PROGRAM ENVIRONMENT STRIP ROOT
"""

from __future__ import annotations

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from conda_env import LICENCES, PLATFORM

COMPILED_IN = {"cli11", "libarchive", "nlohmann_json", "tomlplusplus"}
# The program opens these by name.
ON_DEMAND = ["libcapstone.so", "libcurl.so", "libdwarf.so", "libxml2.so"]


def libraries_of(program: Path, environment: Path) -> dict[str, Path]:
    """Ask the program itself. Return the file in `environment` for each name that it is needed under."""
    found = {}
    for link in ON_DEMAND:
        path = (environment / "lib" / link).resolve()
        found[re.sub(r"(\.so\.\d+).*", r"\1", path.name)] = path
    show = [program, "show", "--no-config", "--format=json", "--library-path=", program, *found.values()]
    for result in json.loads(subprocess.check_output([str(part) for part in show]))["results"]:
        for user in result["binaries"] + result["outside_binaries"]:
            found |= {each["name"]: Path(each["path"]).resolve() for each in user["libraries"]}
    return {name: path for name, path in found.items() if path.is_relative_to(environment)}


def copy_licences(files: set[Path], environment: Path, destination: Path) -> None:
    for path in environment.glob("conda-meta/*.json"):
        package = json.loads(path.read_text())
        name, owned = package["name"], package["files"]
        if name not in COMPILED_IN and files.isdisjoint(environment / file for file in owned):
            continue
        texts = [*(environment / LICENCES / name).glob("*")]
        texts += [environment / file for file in owned if file.startswith("share/licenses/")]
        if not texts:
            sys.exit(f"no licence was found for {name}; remove {environment} and build again")
        # GCC's runtime comes with its exception to the GPL, but not with the GPL.
        if package["license"].startswith("GPL-3.0"):
            texts.append(environment / LICENCES / f"binutils_impl_{PLATFORM}/COPYING3")
        (destination / name).mkdir(parents=True, exist_ok=True)
        for text in texts:
            (shutil.copytree if text.is_dir() else shutil.copyfile)(text, destination / name / text.name)


def main(program: Path, environment: Path, strip: Path, root: Path) -> None:
    libraries = libraries_of(program, environment)
    folder = root / "libexec/wheelaudit"
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in libraries.items():
        subprocess.run([strip, "--strip-unneeded", "-o", folder / name, path], check=True)
    copy_licences(set(libraries.values()), environment, root / "share/licenses/wheelaudit")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
