"""A warning is something to act on, a cause is told once in six lines, and every format counts alike."""

import html
import json
import re

import pytest

from support.compilers import extension, jaxlib_fault, leaf, library, rpath
from support.installations import HERE, all_findings
from support.minimal_root import minimal_root
from support.program import check, run
from support.stacks import native_project, project
from support.tools import published
from support.wheels import pack

GUARDED = "try:\n    from . import _ext\nexcept ImportError:\n    pass"


def severity(rule, *arguments):
    return {
        each["severity"]
        for result in check(*arguments).results
        for each in result["findings"]
        if each["rule"] == rule
    }


@pytest.mark.parametrize(("code", "expected"), [(GUARDED, "note"), ("from . import _ext", "error")])
def test_an_optional_part_that_a_target_lacks(house, tmp_path, code, expected):
    wheel = native_project(house, "app", lambda _: ["", leaf(tmp_path / "libabsent.so.1")], code=code)
    assert severity("library-missing", wheel, *HERE, "--strict") == {expected}
    assert "error" in severity("library-missing", wheel, *HERE, "--fail-on=promise")
    assert severity("library-missing", wheel) == {"error"}


@pytest.mark.parametrize(("entry", "for_installer"), [("/home/builder/lib", "note"), ("lib", "warning")])
def test_a_search_path_in_someone_elses_wheel(site, entry, for_installer):
    extension(site, rpath(entry))
    assert severity("rpath-unsafe", pack(site)) == {"warning"}
    assert severity("rpath-unsafe", pack(site), *HERE) == {for_installer}


def test_a_false_tag_that_hurts_no_target(site):
    jaxlib_fault(site)
    newer = [pack(site), "--target=debian-13", "--python-version=3.12"]
    assert severity("symbol-version", *newer) == {"warning"}
    assert severity("symbol-version", *newer, "--stack") == {"note"}
    assert severity("symbol-version", *newer, "--stack", "--fail-on=promise") == {"error"}


@pytest.mark.parametrize(
    ("second", "expected"), [("libgomp-4567cdef.so.1", "note"), ("libomp.so", "warning")]
)
def test_two_openmp_runtimes(house, second, expected):
    for name, runtime in [("one", "libgomp-0123abcd.so.1"), ("two", second)]:
        native_project(house, name, lambda folder, runtime=runtime: ["", leaf(folder / runtime)])
    assert severity("runtime-duplicated", "--stack", house, *HERE) == {expected}


@pytest.mark.slow
@pytest.mark.parametrize(("options", "expected"), [([], "note"), (["--gpu=A100"], "warning")])
def test_a_gpu_library_on_a_machine_with_no_gpu(site, options, expected):
    source = 'void *dlopen(const char *, int); void *driver(void) { return dlopen("libcuda.so.1", 2); }'
    extension(site, "-ldl", source=source)
    assert severity("dlopen-missing", pack(site), "--target", minimal_root(), *options) == {expected}


def test_a_baseline_entry_that_has_become_a_note_is_not_stale(site, tmp_path):
    extension(site, rpath("/home/builder/lib"))
    run("check", pack(site), "--format=json", "-o", tmp_path / "old.json")
    audit = check(pack(site), *HERE, "--strict", "--baseline", tmp_path / "old.json")
    assert (audit.status, audit.document["summary"]["stale_baseline"]) == (0, [])
    extension(site)
    assert check(pack(site), *HERE, "--baseline", tmp_path / "old.json").document["summary"]["stale_baseline"]


def test_members_wait_for_verbose_and_the_plainest_module_leads(site, tmp_path):
    absent = leaf(tmp_path / "libabsent.so.1")
    for module in ["_a", "deep/er/b", "deep/c", "z", *(f"_more{number}" for number in range(6))]:
        library(
            site / f"demo/{module}.so", f"int PyInit_{module.split('/')[-1]}(void) {{ return 0; }}", absent
        )
    paragraph = run("check", pack(site)).stdout.split("\n\n")[1].splitlines()
    assert len(paragraph) == 6
    assert paragraph[0].startswith(
        "breaks parts of demo: import demo.z, demo.deep.c, demo.deep.er.b and 7 more"
    )
    assert "  demo/z.so (and 9 more files)" in paragraph
    assert "  demo/_more5.so\n" in run("check", pack(site), "-v").stdout


@pytest.mark.parametrize("sound", [0, 12])
def test_every_format_counts_as_the_text_does(house, sound):
    project(house, "lib", "2.0")
    for number in range(3):
        project(house, f"app{number}", "1.0", "lib", "unused", code=f"from lib import old{number}")
    for number in range(sound):
        project(house, f"sound{number}")

    def report(name):
        return run("check", "--stack", house, *HERE, "--format", name).stdout

    for name in ["text", "markdown", "github", "html"]:
        assert "3 failed (1 error, 1 warning)" in html.unescape(report(name)), name
    assert (
        report("text").count("error["),
        report("github").count("::error"),
        report("markdown").count("**error**"),
    ) == (1, 1, 1)
    for summary in [
        json.loads(report("json"))["summary"],
        json.loads(report("jsonl").splitlines()[-1])["summary"],
    ]:
        assert (summary["errors"], summary["error_causes"], summary["warning_causes"]) == (3, 1, 1)
    assert len(all_findings(check("--stack", house, *HERE), "error")) == 3


def test_every_rule_has_an_example_and_a_fix():
    manual = run("list", "rules", "--markdown").stdout
    assert (
        manual.count("\n## ")
        == len(re.findall(r"\*\*Example:\*\* \S.*\.\n- \*\*Fix:\*\* \S.*\.\n", manual))
        > 50
    )
    assert "Fix: Build it in the manylinux2014 image." in run("explain", "symbol-version").stdout


@pytest.mark.slow
@pytest.mark.release_only
def test_jaxlib_takes_ten_lines():
    lines = run("check", published("jaxlib-0.4.28-cp311-cp311-manylinux2014_x86_64")).stdout.splitlines()
    assert len(lines) <= 10
    assert lines[2].startswith("may break parts of jaxlib: import jaxlib.")
    assert not any("0x" in line for line in lines)
