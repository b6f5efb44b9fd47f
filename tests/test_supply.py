"""When a library is left to someone else. A guess never hides a fault."""

import pytest

from support.compilers import extension, leaf, program, runpath
from support.program import check
from support.wheels import pack

MAIN = "int leaf(void); int main(void) { return !leaf(); }"
EXTERNAL, MISSING = "library-external", "library-missing"


@pytest.mark.parametrize(
    ("name", "search", "requirement", "rule", "severity"),
    [
        ("libc10.so", "", "torch", EXTERNAL, "note"),
        ("libc10.so", "", "torch; sys_platform == 'darwin'", MISSING, "error"),
        ("libc10.so", "", "numpy", MISSING, "error"),
        ("libquux.so.3", "", "quux", EXTERNAL, "warning"),
        ("libquux.so.3", "", "quux; sys_platform == 'win32'", MISSING, "error"),
        ("libleaf.so.1", "other/lib", "other", EXTERNAL, "note"),
        ("libleaf.so.1", "other/lib", "numpy", MISSING, "error"),
        ("libleaf.so.1", "other/lib", "other; python_version < '3'", MISSING, "error"),
        ("libleaf.so.1", "demo/lib", "other", MISSING, "error"),
        ("libleaf-0123abcd.so.1", "other/lib", "other", MISSING, "error"),
        ("libother.so.1", "other/lib", "numpy", EXTERNAL, "warning"),
        ("libother.so.1", "other/lib", "", MISSING, "error"),
        ("libcuda.so.1", "", "", EXTERNAL, "note"),
        ("libmpi.so.40", "", "", EXTERNAL, "warning"),
    ],
)
def test_evidence_for_an_absent_library(site, tmp_path, name, search, requirement, rule, severity):
    absent = leaf(tmp_path / name, name="cuInit")
    extension(site, absent, *[runpath(f"$ORIGIN/../{search}")] * bool(search), calls="cuInit")
    audit = check(pack(site, metadata=f"Requires-Dist: {requirement}\n" * bool(requirement)))
    assert (audit.finding(rule)["severity"], audit.status) == (severity, severity == "error")


@pytest.mark.parametrize(
    ("target", "requirement", "status"),
    [("runner:main", "runner", 0), ("runner:main", "", 1), ("demo:main", "runner", 1)],
)
def test_the_launcher_of_a_requirement_may_set_the_path(site, target, requirement, status):
    program(site / "demo/bin/tool", MAIN, leaf(site / "demo/lib/libleaf.so.1"))
    (site / "demo/__init__.py").write_text("def main(): pass")
    (site / "demo-1.0.dist-info").mkdir()
    (site / "demo-1.0.dist-info/entry_points.txt").write_text(f"[console_scripts]\ntool = {target}\n")
    audit = check(pack(site, metadata=f"Requires-Dist: {requirement}\n" * bool(requirement)))
    assert (audit.status, audit.rules("error", "warning")) == (status, {"library-unreachable"})


@pytest.mark.parametrize(
    ("source", "status"),
    [("import os\nos.environ['LD_LIBRARY_PATH'] = 'lib'", 0), ("# os.environ['LD_LIBRARY_PATH'] = 'lib'", 1)],
)
def test_python_may_set_the_path_for_a_program(site, source, status):
    program(site / "demo/bin/tool", MAIN, leaf(site / "demo/lib/libleaf.so.1"))
    (site / "demo/__init__.py").write_text(source)
    assert check(pack(site)).status == status
