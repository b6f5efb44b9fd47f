#!/usr/bin/env python3
"""Copy the libraries that the program takes from a conda environment, and their licences, under ROOT.

usage: bundle_libraries.py PROGRAM ENVIRONMENT STRIP ROOT
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path

from conda_env import LICENCES

COMPILED_IN = {"cli11", "nlohmann_json", "tomlplusplus"}


def libraries_of(program: Path, environment: Path) -> dict[str, Path]:
    """Ask the program itself. Return the file in `environment` for each name that it is needed under."""
    show = [str(program), "show", "--no-config", "--format=json", "--library-path=", str(program)]
    result = json.loads(subprocess.check_output(show))["results"][0]
    needed = [each for user in result["binaries"] + result["outside_binaries"] for each in user["libraries"]]
    found = {each["name"]: Path(each["path"]).resolve() for each in needed}
    return {name: path for name, path in found.items() if path.is_relative_to(environment)}


def packages_owning(files: set[Path], environment: Path) -> set[str]:
    records = (json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json"))
    return {each["name"] for each in records if files & {environment / file for file in each["files"]}}


def main(program: Path, environment: Path, strip: Path, root: Path) -> None:
    libraries = libraries_of(program, environment)
    folder = root / "libexec/wheelaudit"
    folder.mkdir(parents=True, exist_ok=True)
    for name, path in libraries.items():
        subprocess.run([strip, "--strip-unneeded", "-o", folder / name, path], check=True)
    for package in packages_owning(set(libraries.values()), environment) | COMPILED_IN:
        licences = root / "share/licenses/wheelaudit" / package
        shutil.copytree(environment / LICENCES / package, licences, dirs_exist_ok=True)


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
