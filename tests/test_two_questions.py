"""Is the tag true, and will it work here? One audit answers both, and the report leads with what breaks."""

import hashlib
import sys
import zipfile

import pytest

from support.compilers import extension
from support.packages import PRELUDE, package
from support.program import check, run, usage_error
from support.tools import published, succeeds
from support.wheels import TAG, pack, record_hash, write_wheel

HERE = ["--target=debian-12", "--python-version=3.12"]
GUARDED = "try: from . import _ext\nexcept ImportError: pass"


def broken(folder, source):
    return write_wheel(folder, package({"demo/__init__.py": source}, {"_ext": "broken"}))


def edited(wheel, old, new):
    with zipfile.ZipFile(wheel) as archive:
        members = {entry: archive.read(entry) for entry in archive.infolist()}
    with zipfile.ZipFile(wheel, "w") as archive:
        for entry, data in members.items():
            archive.writestr(entry, data.replace(old.encode(), new.encode()))
    return wheel


def record_in_hex(site, content=b"x = 1"):
    wheel = write_wheel(site, {"demo/__init__.py": b"x = 1"})
    return edited(wheel, record_hash(b"x = 1"), f"sha256={hashlib.sha256(content).hexdigest()}")


def without_record(site):
    wheel = write_wheel(site, {})
    with zipfile.ZipFile(wheel) as archive:
        members = {name: archive.read(name) for name in archive.namelist()[:-1]}
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return wheel


def other_tag_in_wheel_file(site):
    wheel = write_wheel(site, {"demo/__init__.py": b""}, "cp312-cp312-linux_x86_64")
    return wheel.rename(wheel.with_name(f"demo-1.0-{TAG}.whl"))


def calling(site, function):
    extension(site, calls=function)
    return pack(site, "cp39-abi3-manylinux2014_x86_64")


BROKEN_PROMISES = {
    "hex in RECORD": record_in_hex,
    "stale RECORD": lambda site: record_in_hex(site, b"other"),
    "file left out": lambda site: write_wheel(site, {}, more_rows=[["demo/gone", record_hash(b""), 0]]),
    "WHEEL's tags": other_tag_in_wheel_file,
    "beyond the stable ABI": lambda site: calling(site, "PyCode_NewEmpty"),
}


@pytest.mark.parametrize("case", BROKEN_PROMISES)
def test_a_broken_promise_fails_only_the_tag(site, case):
    wheel = BROKEN_PROMISES[case](site)
    plain, here = check(wheel), check(wheel, *HERE)
    assert {each["impact"] for each in plain["findings"] if each["severity"] == "error"} == {"promise"}
    assert (plain.status, here.status, here.warnings) == (1, 0, plain.errors)
    assert check(wheel, "--fail-on=breakage").status == 0
    assert check(wheel, *HERE, "--fail-on=promise").status == 1


@pytest.mark.slow
@pytest.mark.parametrize(("case", "status"), [("stale RECORD", 0), ("file left out", 0), ("no RECORD", 1)])
def test_a_record_fails_a_target_only_if_an_installer_refuses_it(tmp_path, site, case, status):
    wheel = (BROKEN_PROMISES | {"no RECORD": without_record})[case](site)
    installers = [[sys.executable, "-m", "pip"], ["uv", "--offline", "--no-cache", "pip"]]
    installs = all(succeeds(*each, "install", "--target", tmp_path / each[-2], wheel) for each in installers)
    audit = check(wheel, *HERE)
    assert (audit.status, installs) == (status, not status)
    assert "download" not in audit.finding("record-mismatch")["help"]


def test_a_published_wheel_whose_record_was_stale_breaks_only_the_format():
    assert check(published("eckitlib")).errors == {"record-mismatch"}


@pytest.mark.parametrize(("python", "errors"), [("3.10", {"abi3-violation"}), ("3.11", set())])
def test_an_abi3_symbol_fails_where_python_lacks_it(site, python, errors):
    assert (
        check(calling(site, "PyType_GetName"), "--target=debian-12", f"--python-version={python}").errors
        == errors
    )


def test_an_optional_part_still_breaks_the_tag(tmp_path):
    wheel = broken(tmp_path, GUARDED)
    assert (check(wheel).status, check(wheel, "--fail-on=breakage").status) == (1, 0)
    assert check(wheel, "--fail-on=breakage")["lowest_tag"] == "linux_x86_64"
    assert "only an optional part" in run("check", wheel).stdout
    for option in ["--upload", "--plat=manylinux_2_28_x86_64"]:
        assert check(wheel, "--target=host", "--python-version=3.12", option).status == 1


def test_fail_on_is_a_configuration_key(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.wheelaudit]\nfail-on = "breakage"\n')
    wheel = broken(tmp_path, GUARDED)
    assert check(wheel, cwd=tmp_path).status == 0
    assert check(wheel, "--fail-on=promise", cwd=tmp_path).status == 1
    assert "breakage" in usage_error("check", wheel, "--fail-on=everything")


def test_the_report_leads_with_what_breaks(tmp_path):
    sources = {
        "demo/__init__.py": f"{PRELUDE}{GUARDED}\nimport demo.core",
        "demo/core.py": "import demo._other",
    }
    wheel = write_wheel(tmp_path, package(sources, {"_ext": "uses a", "_other": "broken"}))
    text = run("check", wheel, "--target=host", "--python-version=3.12").stdout
    places = [
        text.index(part)
        for part in [
            "breaks import demo",
            "import demo -> demo/__init__.py:6 -> demo/core.py:1 -> demo/_other.so -> libabsent.so.1",
            "will say: libabsent.so.1: cannot open",
        ]
    ]
    assert places == sorted(places)
    assert "_ext.so" not in text


def test_the_loader_is_quoted_as_certain_only_where_it_is(tmp_path):
    assert "will say" not in run("check", broken(tmp_path, "from . import _ext")).stdout


def test_show_gives_the_reach(tmp_path):
    assert "reach: guarded" in run("show", broken(tmp_path, GUARDED)).stdout
