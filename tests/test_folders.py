"""No archive among the inputs is passed over in silence."""

import json

import pytest
from junitparser import JUnitXml

from support.indexes import RHEL_8, corrupt, linux, sdist
from support.program import check, run, usage_error
from support.stacks import picked, project, unmet
from support.wheels import pure_wheel, unpack


def verdicts(audit):
    return {each["name"] or each["kind"]: each["verdict"] for each in audit.results}


@pytest.mark.parametrize("options", [[], ["--upload"], ["--stack", *RHEL_8]])
@pytest.mark.parametrize("place", ["dist", "dist/linux"])
def test_a_wheel_beside_an_unzipped_one_is_audited(tmp_path, options, place):
    wheel = pure_wheel(tmp_path / place)
    unpack(wheel, tmp_path / "dist")
    assert verdicts(check(tmp_path / "dist", *options)) == {"environment": "pass", "demo": "pass"}
    corrupt(wheel)
    assert verdicts(check(tmp_path / "dist", *options)) == {"environment": "pass", "demo": "fail"}


def test_an_archive_that_a_package_installed_is_its_data(tmp_path, venv):
    name = "old-1.0-py3-none-any.whl"
    wheel = pure_wheel(tmp_path, {"demo/__init__.py": b"", f"demo/{name}": b"cut", f"plain/{name}": b"cut"})
    site = unpack(wheel, venv / "lib/python3.12/site-packages")
    for folder in [venv, site]:
        audit = check(folder)
        assert (verdicts(audit), audit.stderr) == ({"environment": "pass"}, "")
        (folder / name).write_bytes(b"cut")
        assert verdicts(check(folder))["old"] == "fail"
        (folder / name).unlink()


@pytest.mark.parametrize("options", [[], RHEL_8, ["--stack"], ["--stack", *RHEL_8]])
def test_an_sdist_in_a_wheelhouse_is_unknown(tmp_path, options):
    project(tmp_path, "app", "1.0", "native", code="import native")
    sdist(tmp_path, "native")
    sdist(tmp_path, "app")
    audit = check(tmp_path, *options)
    assert (audit.status, verdicts(audit), unmet(audit)) == (0, {"app": "pass", "native": "unknown"}, set())
    assert [each["unknown"] for each in audit.results] == [False, True]
    assert "app-1.0.tar.gz" in audit.stderr + str(audit.document["summary"]["not_picked"])
    assert check(tmp_path, "--strict", *options).status == 1
    assert verdicts(check(tmp_path, "--ignore=sdist-only", *options))["native"] == "unknown"
    project(tmp_path, "native")
    assert verdicts(check(tmp_path, "--strict", *options)) == {"app": "pass", "native": "pass"}


def test_a_stack_takes_the_sdist_where_pip_would(tmp_path):
    project(tmp_path, "late", tag=linux(34))
    project(tmp_path, "old")
    sources = {sdist(tmp_path, "late").name, sdist(tmp_path, "old", "2.0").name}
    audit = check("--stack", tmp_path, *RHEL_8, "--target=rhel-9")
    assert (audit.status, picked(audit, "rhel-8")) == (0, sources)
    assert picked(audit, "rhel-9") == {f"late-1.0-{linux(34)}.whl", "old-2.0.tar.gz"}
    project(tmp_path, "user", "1.0", "old<2")
    assert verdicts(check("--stack", tmp_path, "--target=rhel-9"))["old"] == "pass"


def test_unknown_is_in_every_format(tmp_path):
    project(tmp_path / "house", "app")
    sdist(tmp_path / "house", "native")
    saved = tmp_path / "saved.json"
    run("check", "--format=json", "-o", saved, tmp_path / "house", *RHEL_8)
    assert json.loads(saved.read_text())["results"][1]["targets"] == {"rhel-8": "unknown"}
    for form in ["text", "markdown", "html", "github"]:
        assert "1 passed, 1 unknown" in run("report", saved, f"--format={form}").stdout
    for form in ["sarif", "gitlab"]:
        assert "native 1.0 has only an sdist" in run("report", saved, f"--format={form}").stdout
    [suite] = JUnitXml.fromstring(run("report", saved, "--format=junit").stdout.encode())
    assert (suite.skipped, [case.is_skipped for case in suite]) == (1, [False, True])


def test_sdists_alone_are_nothing_to_audit(tmp_path):
    source = sdist(tmp_path, "native")
    for path in [source, tmp_path]:
        assert "only --upload reads an sdist" in usage_error("check", path)


@pytest.mark.parametrize(
    "name",
    ["data.zip", "data.tar.zst", "a.pyz", "a-1.0-py3.12.egg", "a-1.0-py3-none-any.whl.part", "A-1.0.WHL"],
)
def test_any_other_archive_is_named(tmp_path, name):
    wheel = pure_wheel(tmp_path)
    for other in [f"{wheel.name}.asc", f"{wheel.name}.sha256", "notes.txt"]:
        (tmp_path / other).touch()
    assert check(tmp_path).stderr == ""
    (tmp_path / name).touch()
    assert check(tmp_path).stderr == f"wheelaudit: {tmp_path / name}: not a wheel; passed over\n"
