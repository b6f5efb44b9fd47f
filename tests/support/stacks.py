"""Small projects that require one another or share a library's name, and pip as the judge of picks."""

import json
import re
import sys
from pathlib import Path

from .compilers import PYTHON_HEADERS, library, rpath
from .program import check
from .tools import output, run_tool
from .warm_pip import pip
from .wheels import PURE, files_in, write_wheel

MODULE = """#include <Python.h>
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "_ext"};
PyMODINIT_FUNC PyInit__ext(void) { return PyModule_Create(&module); }
"""
PIP = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check"]


def project(folder, name, version="1.0", *requires, code="", tag=PURE, module=None, metadata=""):
    files = {f"{module or name}/__init__.py": code.encode()}
    metadata += "".join(f"Requires-Dist: {each}\n" for each in requires)
    return write_wheel(folder, files, tag, name=name, version=version, metadata=metadata)


def native_project(folder, name, build, *, code="from . import _ext", **options):
    """`build` is given the package's folder, and returns the extension's source and link flags."""
    site = folder.with_name(f"{folder.name}-{name}")
    source, *flags = build(site / name)
    library(site / name / "_ext.so", MODULE + source, PYTHON_HEADERS, rpath("$ORIGIN"), *flags)
    (site / name / "__init__.py").write_text(code)
    return write_wheel(folder, files_in(site), name=name, **options)


def bundling(defines, uses, *flags, name="libshared.so.1"):
    def build(package):
        source = "".join(f"int {each}(void) {{ return 1; }}" for each in defines.split())
        return f"int {uses}(); int use(void) {{ return {uses}(); }}", library(package / name, source, *flags)

    return build


def stack(*arguments):
    return check("--stack", *arguments)


def findings(audit, rule):
    """By the project that has them."""
    return [
        (finding["distribution"] or result["name"], finding)
        for result in audit.results
        for finding in result["findings"]
        if finding["rule"] == rule
    ]


def picked(audit, target=None):
    return {Path(each["path"]).name for each in audit.results if target is None or target in each["targets"]}


def picked_by_pip(folder, projects, *options):
    into = folder.with_name("downloaded")
    only_these = ["--isolated", "--no-index", "--only-binary=:all:", "-f", folder]
    pip("download", *only_these, "-d", into, *options, *projects)
    files = {path.name for path in into.iterdir()}
    for file in files:
        (into / file).unlink()
    return files


def platforms(newest, architecture="x86_64"):
    """pip's --platform does not bring the older tags with it."""
    aliases = {17: ["manylinux2014"], 12: ["manylinux2010"], 5: ["manylinux1"]}
    names = [
        name for minor in range(newest, 4, -1) for name in [f"manylinux_2_{minor}", *aliases.get(minor, [])]
    ]
    return [f"--platform={name}_{architecture}" for name in names]


def import_error(site, *modules):
    """What a real Python says as it imports the modules in that order, or None."""
    script = f"""import json, sys
sys.path.insert(0, {str(site)!r})
try:
    import {", ".join(modules)}
except (ImportError, OSError) as error:
    print(json.dumps(str(error)))
else:
    print("null")"""
    return json.loads(output(sys.executable, "-IBS", "-c", script))


def unmet(audit):
    return {
        (name.lower().replace("_", "-"), each["details"]["project"])
        for name, each in findings(audit, "requirement-unmet")
        if each["severity"] != "note"
    }


def unmet_for_pip(venv):
    said = run_tool(*PIP, "--python", venv / "bin/python", "check").stdout
    pairs = re.findall(r"^(\S+) \S+ (?:requires|has requirement) ([\w.-]+)", said, re.MULTILINE)
    return {(name.lower().replace("_", "-"), wanted.lower().replace("_", "-")) for name, wanted in pairs}
