"""A small world of projects to put on an index, and what real installers take from it."""

import io
import json
import re
import sys
import zipfile
from pathlib import Path
from urllib.parse import unquote

from .releases import write_tar
from .servers import sha256, without_network_settings
from .stacks import project
from .tools import output
from .warm_pip import pip
from .wheels import PURE, core_metadata

PYTHON = ["--python-version", "3.12"]
RHEL_8 = ["--target", "rhel-8", *PYTHON]
# A target, and what uv calls it.
MACHINES = [
    ("rhel-8", "x86_64-manylinux_2_28"),
    ("rhel-7", "x86_64-manylinux_2_17"),
    ("rhel-9/aarch64", "aarch64-manylinux_2_34"),
    ("rhel-9", "x86_64-manylinux_2_34"),
]


def linux(glibc, python="cp312-cp312", architecture="x86_64"):
    return f"{python}-manylinux_2_{glibc}_{architecture}"


def sdist(folder, name, version="1.0"):
    """Installers need to build nothing to learn its requirements."""
    stem = f"{name}-{version}"
    settings = f'[project]\nname = "{name}"\nversion = "{version}"\n'.encode()
    members = {
        f"{stem}/PKG-INFO": core_metadata(name, version, "", "2.4"),
        f"{stem}/pyproject.toml": settings,
    }
    return write_tar(folder / f"{stem}.tar.gz", members)


def publish_world(folder):
    def add(name, version, tags, *requires, metadata=""):
        for tag in tags:
            project(folder, name, version, *requires, tag=tag, metadata=metadata)

    everywhere = [
        *(linux(glibc, f"cp3{minor}-cp3{minor}") for glibc in [17, 28, 34] for minor in [11, 12]),
        *(linux(17, f"cp3{minor}-cp3{minor}", "aarch64") for minor in [11, 12]),
        "cp311-abi3-musllinux_1_2_x86_64",
        "cp312-cp312-win_amd64",
    ]
    add("native", "1.0", everywhere, "forked", "windows-only; sys_platform == 'win32'")
    add(
        "mixed",
        "2.0",
        [PURE, linux(28, "cp39-abi3"), linux(17, "cp310-abi3")],
        "fast; extra == 'fast'",
        metadata="Provides-Extra: fast\n",
    )
    add("forked", "1.0", [PURE], "for-arm; platform_machine == 'aarch64'")
    add("forked", "2.0", [PURE], metadata="Requires-Python: >=3.12\n")
    add("backend", "1.0", [PURE])
    add("backend", "2.0+gpu", [PURE])
    add("user", "1.0", [PURE], "backend")
    for name in ["windows_only", "fast", "for_arm", "tester", "documenter"]:
        add(name, "1.0", [PURE])


def install_with(*command, **options):
    return output(*command, env=without_network_settings(), **options)


def uv(command, *arguments, **options):
    return install_with(
        "uv",
        "--no-cache",
        "--no-python-downloads",
        *command.split(),
        "--python",
        sys.executable,
        *arguments,
        **options,
    )


def taken_by_pip(*arguments, **options):
    report = json.loads(
        pip("install", "--dry-run", "--ignore-installed", "--quiet", "--report=-", *arguments, **options)
    )
    return {unquote(Path(each["download_info"]["url"]).name) for each in report["install"]}


def installed_in(site):
    """The files that were installed, by each one's name and tag."""
    return {
        f"{info.stem}-{re.search('Tag: (.*)', (info / 'WHEEL').read_text())[1]}.whl"
        for info in site.glob("*.dist-info")
    }


def corrupt(wheel):
    with zipfile.ZipFile(io.BytesIO(content := wheel.read_bytes())) as archive:
        wheel.write_bytes(content[: archive.start_dir])
    return wheel


def entry(path, server=None, /, **changes):
    place = {"url": server.url(path)} if server else {"path": path.name}
    fields = place | {"hashes.sha256": sha256(path)} | changes
    return "{ " + ", ".join(f'{key} = "{value}"' for key, value in fields.items() if value) + " }"


def package(name, *wheels, version="1.0", more=""):
    return f'[[packages]]\nname = "{name}"\nversion = "{version}"\nwheels = [{", ".join(wheels)}]\n{more}\n'


def pylock(folder, *packages, head="", name="pylock.toml"):
    (folder / name).write_text(f'lock-version = "1.0"\ncreated-by = "tests"\n{head}\n' + "".join(packages))
    return folder / name
