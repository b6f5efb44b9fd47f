"""--import narrows the verdict to what the user's program needs."""

import sys
import zipfile

import pytest

from support.installations import HERE, all_findings, both_ways, distribution, installed, outcomes
from support.program import check, run, usage_error
from support.tools import succeeds


@pytest.fixture
def half_broken(house):
    distribution(house, "good", {"good/__init__.py": "", "good/part.py": "", "good/plot.py": "import bad"})
    distribution(house, "bad", {"bad/__init__.py": "from . import _ext", "bad/_ext.so": "broken"})
    return house


@pytest.mark.parametrize(
    ("names", "outcome"),
    [
        (["good"], "works"),
        (["good.part"], "works"),
        (["json"], "works"),
        (["good.plot"], "fails"),
        (["good", "bad"], "fails"),
        (["good.absent"], "fails"),
        (["absent"], "fails"),
    ],
)
def test_only_what_stops_an_asked_module_is_an_error(half_broken, names, outcome):
    code = f"import {', '.join(names)}"
    works = succeeds(sys.executable, "-BS", "-c", code, cwd=installed(half_broken))
    assert works == (outcome == "works")
    for audit in both_ways(half_broken, *(f"--import={name}" for name in names)):
        assert (audit.status, outcomes(audit)[names[-1]], outcomes(audit)["bad"]) == (
            not works,
            outcome,
            "fails",
        )
        assert "library-missing" in {each["rule"] for each in all_findings(audit, "error", "warning")}


@pytest.mark.parametrize(
    "save",
    [lambda text: text, lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")],
    ids=["plain", "BOM", "CRLF"],
)
@pytest.mark.parametrize(
    ("code", "works"),
    [
        ("import os, good\n", True),
        ("import good.plot\n", False),
        ("import absent\n", False),
        ("import sys, good\ndef main():\n    return 0\nsys.exit(main())\n", True),
        ("import sys\ntry:\n    import bad\nexcept ImportError:\n    sys.exit(1)\n", False),
        ("def main():\n    import bad\nraise SystemExit(main())\n", False),
        ("try:\n    import bad\nexcept ImportError:\n    pass\n", True),
        ("def main():\n    import bad\nif __name__ == '__main__':\n    main()\n", False),
    ],
)
def test_a_script_is_followed_as_python_runs_it(half_broken, tmp_path, code, works, save):
    script = tmp_path / "job.py"
    script.write_bytes(save(code).encode())
    assert succeeds(sys.executable, "-BS", script, env={"PYTHONPATH": installed(half_broken)}) == works
    for audit in both_ways(half_broken, "--import", script):
        assert (audit.status, outcomes(audit)[str(script)]) == (not works, "works" if works else "fails")


def test_a_script_that_cannot_be_followed_excuses_nothing(half_broken, tmp_path):
    (tmp_path / "job.py").write_text("import good\nimport beside")
    (tmp_path / "beside.py").touch()
    for audit in both_ways(half_broken, "--import", tmp_path / "job.py"):
        assert (audit.status, outcomes(audit)[str(tmp_path / "job.py")]) == (1, "unknown")


def test_modules_that_are_made_or_put_on_the_path_are_unknown(house, tmp_path):
    maker = "import types\nsys.modules['maker.made'] = types.ModuleType('made')"
    distribution(house, "maker", {"maker/__init__.py": maker})
    script = tmp_path / "job.py"
    script.write_text("import sys\nsys.path.insert(0, 'lib')\nimport mine\n")
    for name, outcome in [("maker.made", "unknown"), ("maker.other", "fails"), (str(script), "unknown")]:
        for audit in both_ways(house, "--import", name):
            assert (audit.status, outcomes(audit)[name]) == (outcome == "fails", outcome)


@pytest.mark.parametrize(
    ("first_line", "status"), [("#!/usr/bin/env python3", 0), ("#!/bin/sh", 2), ("{}", 2)]
)
def test_a_script_of_another_name_must_say_that_it_is_python(half_broken, tmp_path, first_line, status):
    (tmp_path / "job").write_text(f"{first_line}\nimport good\n")
    assert run("check", "--stack", half_broken, *HERE, "--import", tmp_path / "job").returncode == status


def test_damage_and_what_cannot_be_installed_still_fail(half_broken):
    asked = ["--stack", half_broken, *HERE, "--import=good"]
    refused = distribution(half_broken, "picky", {"picky.py": ""}, "good>=2")
    assert [each["rule"] for each in all_findings(check(*asked), "error")] == ["requirement-unmet"]
    refused.unlink()
    with zipfile.ZipFile(next(half_broken.glob("bad-*"))) as archive:
        place = archive.getinfo("bad/_ext.so").header_offset + 200
    with open(archive.filename, "r+b") as wheel:
        wheel.seek(place)
        wheel.write(b"spoilt")
    assert check(*asked).status == 1


def test_a_configuration_finds_its_script_beside_itself(half_broken, tmp_path):
    (tmp_path / "job.py").write_text("import good\n")
    (tmp_path / "settings.toml").write_text('import = ["job.py", "good.part"]\n')
    audit = check("--stack", half_broken, *HERE, "--config", tmp_path / "settings.toml")
    assert (audit.status, outcomes(audit)["good.part"]) == (0, "works")


def test_the_cache_notices_another_script(half_broken, tmp_path):
    for code, status in [("import good", 0), ("import bad", 1)]:
        (tmp_path / "job.py").write_text(code)
        options = ["--cache", tmp_path / "cache", "--import", tmp_path / "job.py"]
        assert check("--stack", half_broken, *HERE, *options).status == status


def test_the_text_says_how_each_asked_import_ends(half_broken):
    lines = run(
        "check", "--stack", half_broken, *HERE, "--import=good", "--import=good.plot"
    ).stdout.splitlines()
    assert {"import good: works on host", "import good.plot: fails on host"} <= set(lines)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("scikit-learn", "as Python names it"), ("a,b", "as Python names it"), ("absent.py", "no such script")],
)
def test_a_name_that_is_neither_module_nor_script(half_broken, name, cause):
    assert cause in usage_error("check", "--stack", half_broken, "--import", name)


def test_a_module_may_be_called_py(house):
    distribution(house, "app", {"app/__init__.py": "", "app/trie/__init__.py": "", "app/trie/py.py": ""})
    assert outcomes(check("--stack", house, *HERE, "--import=app.trie.py"))["app.trie.py"] == "works"
    assert outcomes(check("--stack", house, *HERE, "--import=app.tree.py"))["app.tree.py"] == "fails"


def test_a_lone_wheel_is_not_narrowed(half_broken):
    done = run("check", next(half_broken.glob("bad-*")), *HERE, "--import=json")
    assert (done.returncode, "--import" in done.stderr) == (1, True)
