"""Each format read back by an independent parser, shards, and stored files."""

import json
import re
from xml.etree import ElementTree

import jsonschema
import junitparser
import markdown_it
import pytest
import sarif.loader
import sarif_pydantic

from support.browser import Browser
from support.compilers import extension, leaf, library, runpath
from support.program import check, run, usage_error
from support.stacks import native_project, project
from support.tools import ROOT
from support.wheels import pack

FORMATS = ["text", "json", "jsonl", "sarif", "junit", "github", "gitlab", "markdown", "html"]
HOSTILE = "<script>alert(1)</script>\x1b[2J\n::error::x ##[error] [a](b) |\u202e"
SAMPLES = ROOT / "tests/samples"


@pytest.fixture
def hostile_wheel(site, tmp_path):
    extension(site, leaf(tmp_path / "libx.so", f"-Wl,-soname,{HOSTILE.replace('/', '')}"), runpath(HOSTILE))
    (site / HOSTILE.replace("/", "")).write_text("")
    return pack(site)


@pytest.fixture
def inputs(hostile_wheel, sound_wheel, false_wheel):
    return [
        hostile_wheel,
        sound_wheel,
        false_wheel,
        "/absent.whl",
        "/bin/sh",
        "--target=rhel-8",
        "--target=debian-12",
    ]


def render(form, *arguments):
    return run("check", f"--format={form}", *arguments).stdout


def test_json_follows_its_schema(inputs):
    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/result.schema.json").read_text()))
    document = json.loads(render("json", *inputs))
    validator.validate(document)
    *results, rest = map(json.loads, render("jsonl", *inputs).splitlines())
    assert rest | {"results": results} == document
    assert not validator.is_valid(document | {"results": [results[0] | {"verdict": "fine"}]})
    validator.validate(check(*inputs, "--shard=0/2").document)


def test_sarif(inputs, tmp_path):
    render("sarif", *inputs, "-o", tmp_path / "audit.sarif")
    log = sarif_pydantic.Sarif.model_validate_json((tmp_path / "audit.sarif").read_text())
    assert (log.version, log.runs[0].tool.driver.name) == ("2.1.0", "wheelaudit")
    records = sarif.loader.load_sarif_file(tmp_path / "audit.sarif").get_records()
    assert ("symbol-version", "error") in {(each["Code"], each["Severity"]) for each in records}


def test_sarif_has_what_github_requires(false_wheel):
    results = json.loads(render("sarif", false_wheel))["runs"][0]["results"]
    assert len({each["partialFingerprints"]["primaryLocationLineHash"] for each in results}) == 2
    region = results[0]["locations"][0]["physicalLocation"]["region"]
    assert set(region) == {"startLine", "startColumn", "endLine", "endColumn"}


def test_the_summary_counts_what_the_text_shows(false_wheel):
    text = render("text", false_wheel)
    assert (text.count("error["), text.splitlines()[-1]) == (1, "1 wheel checked: 1 failed (1 error)")
    assert check(false_wheel).document["summary"]["errors"] == 2


def test_a_library_tree_that_is_cut_says_so(site):
    below = []
    for depth in range(27):
        below = [library(site / f"demo/lib{depth}.so", "", *below, runpath("$ORIGIN"))]
    extension(site, *below, runpath("$ORIGIN"))
    assert "the tree goes deeper" in run("show", pack(site)).stdout


def test_junit(inputs):
    [suite] = junitparser.JUnitXml.fromstring(render("junit", *inputs).encode())
    outcomes = [[type(result).__name__ for result in case.result] for case in suite]
    assert outcomes[:4] == [["Failure"], [], ["Failure"], ["Error"]]


def test_gitlab(false_wheel):
    issues = json.loads(render("gitlab", false_wheel))
    assert [(each["check_name"], each["severity"]) for each in issues] == [("symbol-version", "critical")] * 2
    assert len({each["fingerprint"] for each in issues}) == 2


@pytest.mark.parametrize("form", FORMATS)
def test_names_from_a_wheel_stay_text(hostile_wheel, form):
    text = render(form, hostile_wheel, "-v")
    assert "alert(1)" in text
    assert not re.search(r"[\x1b\u202e]|##\[|^\s*::error::x", text, re.MULTILINE)
    if form == "markdown":
        assert not re.search("<script|<a ", markdown_it.MarkdownIt("commonmark").enable("table").render(text))
    if form == "junit":
        assert not ElementTree.fromstring(text).findall(".//script")
    if form == "github":
        assert all(
            re.match(r"::(error|warning|notice) file=[^:]+::", line) for line in text.splitlines()[:-1]
        )


@pytest.mark.parametrize("form", FORMATS)
def test_merged_shards_equal_one_run(inputs, tmp_path, form):
    shards = [tmp_path / f"{index}.jsonl" for index in range(3)]
    for index, shard in enumerate(shards):
        render("jsonl", *inputs, f"--shard={index}/3", "-o", shard)
    merged, whole = (
        run("report", *reversed(shards), f"--format={form}"),
        run("check", *inputs, f"--format={form}", "-j1"),
    )
    assert (merged.returncode, merged.stdout) == (whole.returncode, whole.stdout)
    assert whole.stdout == render(form, *inputs, "-j7")


def test_a_missing_doubled_or_cut_shard_is_no_pass(tmp_path, sound_wheel):
    first, second, other = (tmp_path / name for name in "abc")
    render("jsonl", *[sound_wheel] * 4, "--shard=0/2", "-o", first)
    render("jsonl", *[sound_wheel] * 4, "--shard=1/2", "-o", second)
    render("jsonl", *[sound_wheel] * 3, "--shard=1/2", "-o", other)
    assert run("report", first, second).returncode == 0
    assert "missing: shard 1/2" in usage_error("report", first)
    render("jsonl", sound_wheel, "--shard=0/2000", "-o", other.with_name("few"))
    assert "1989 more" in usage_error("report", other.with_name("few"))
    assert "given twice" in usage_error("report", first, second, second)
    assert "not shards of one run" in usage_error("report", first, other)
    lines = second.read_text().splitlines(keepends=True)
    for kept in [lines[:-1], lines[1:], [*lines[:-1], lines[-1][:40]]]:
        second.write_text("".join(kept))
        assert "cut short" in usage_error("report", first, second)


@pytest.mark.slow
@pytest.mark.release_only
def test_the_html_report_in_chromium(tmp_path, hostile_wheel, sound_wheel, false_wheel):
    (tmp_path / "list").write_text("\n".join(map(str, [hostile_wheel, false_wheel, *[sound_wheel] * 4998])))
    render(
        "html",
        "--files-from",
        tmp_path / "list",
        "--target=rhel-8",
        "--target=debian-12",
        "-o",
        tmp_path / "report.html",
    )
    with Browser(tmp_path / "report.html") as page:
        assert page.text("#count") == "5000 of 5000 match; 200 shown"
        assert page.text("#columns").endswith("rhel-8debian-12")
        assert page.text(".input").startswith(("demo 1.0", "false_tag 1.0"))
        assert "rhel-8 has 2.28" in page.text(".chart")
        assert page.text(".level.over").endswith("false_tag")
        page.press("/")
        page.type("GLIBCXX_3.4.26")
        assert page.text("#count") == "1 of 5000 match"
        page.press("Tab", "Tab", "Enter")
        assert "std::filesystem" in page.text(".details")
        assert "demo/_ext.so (extension, x86_64)" in page.text(".details")
        page.evaluate("search.value = ''; severity.focus()")
        page.press("ArrowDown", "Tab", "Enter")
        assert page.text("#count") == "2 of 5000 match"
        assert "<script>alert(1)" in page.text(".details")
        assert page.evaluate("document.scripts.length") == 2
        assert page.background("light") != page.background("dark")


@pytest.mark.slow
@pytest.mark.release_only
def test_the_page_shows_a_stack(tmp_path):
    house = tmp_path / "house"
    project(house, "apple")
    project(house, "berry", "1.0", "absent")
    project(house, "zest", "2.1", "numpy", code="import numpy")
    native_project(house, "trees", lambda _: ["", leaf(tmp_path / "libgomp.so.1")])
    render("html", "--stack", house, "--target=debian-12", "-o", tmp_path / "report.html")
    names = "[...rows.querySelectorAll('button')].map(each => each.textContent).join()"
    with Browser(tmp_path / "report.html") as page:
        assert page.evaluate(names) == "zest 2.1,trees 1.0,berry 1.0,apple 1.0"
        colours = "new Set([...rows.children].map(row => getComputedStyle(row.children[1]).color)).size"
        assert page.evaluate(colours) == 4
        assert "Debian 12, glibc 2.36" in page.text("#targets")
        assert page.text("#targets .command") == "apt-get install libgomp1"
        assert page.text("#imports h2") == "Imports1 fails1 unknown2 work"
        ends = "[...document.querySelectorAll('.way .start, .way .culprit')].map(each => each.textContent)"
        assert page.evaluate(f"{ends}.join()") == "import zest,numpy,import trees,libgomp.so.1"
        page.evaluate("columns.firstChild.click()")
        assert page.evaluate(names) == "apple 1.0,berry 1.0,trees 1.0,zest 2.1"
        page.evaluate("columns.firstChild.click()")
        assert page.evaluate(names) == "zest 2.1,trees 1.0,berry 1.0,apple 1.0"
        page.call(
            "Emulation.setDeviceMetricsOverride", width=380, height=800, deviceScaleFactor=1, mobile=False
        )
        assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_stored_results_of_schema_1_still_open(false_wheel):
    for name in ["results-1.json", "results-1.jsonl"]:
        done = run("report", SAMPLES / name, "--format=json")
        stored = json.loads((SAMPLES / "results-1.json").read_text())["results"]
        for old, new in zip(stored, json.loads(done.stdout)["results"], strict=True):
            assert old.items() <= new.items()
    assert run("diff", SAMPLES / "results-1.json", ROOT / "testdata").returncode == 0


def test_a_stored_profile_of_schema_1_still_opens(sound_wheel, false_wheel):
    results = check(sound_wheel, false_wheel, "--target", SAMPLES / "profile-1.json").results
    assert [each["targets"] for each in results] == [{"sample": "pass"}, {"sample": "fail"}]


def test_a_stored_configuration_of_schema_1_still_opens(false_wheel):
    audit = check(false_wheel, "--config", SAMPLES / "configuration-1.toml")
    assert audit.document["options"]["targets"] == ["ubuntu-22.04", "sample"]
    assert (audit.document["options"]["strict"], audit.rules() & {"symbol-version"}) == (True, set())


def test_a_count_in_saved_results_must_be_an_integer(tmp_path):
    saved = json.loads((ROOT / "tests/samples/results-1.json").read_text())
    saved["results"][0]["ignored"] = 1e70
    (tmp_path / "results.json").write_text(json.dumps(saved))
    assert "is no integer" in usage_error("report", tmp_path / "results.json")


@pytest.mark.parametrize(
    ("form", "variable", "before"),
    [
        ("gitlab", "CI_PROJECT_DIR", '"path": "'),
        ("github", "GITHUB_WORKSPACE", "file="),
        ("sarif", "GITHUB_WORKSPACE", '"uri": "'),
    ],
)
def test_a_path_is_given_from_the_root_of_the_checkout(tmp_path, false_wheel, form, variable, before):
    def report(path, root, cwd):
        return run("check", f"--format={form}", path, cwd=cwd, env={variable: root}).stdout

    wanted = f"{before}testdata/{false_wheel.name}"
    assert wanted in report(false_wheel, false_wheel.parents[1], tmp_path)
    assert wanted in report(false_wheel.name, false_wheel.parents[1], false_wheel.parent)
    assert str(false_wheel) in report(false_wheel, tmp_path, tmp_path)
