"""What holds on every system but Linux: the stable ABI, damaged files, and the other commands."""

import json
import random
import re
import zipfile

import jsonschema
import pytest

from support.compilers import leaf
from support.program import check, run
from support.systems import (
    ANDROID,
    ARM_MAC,
    INTEL_MAC,
    IPHONE,
    PYODIDE,
    UNIVERSAL,
    WINDOWS,
    android_module,
    dylib,
    mac_module,
    pe,
    pyd,
    sound_sites,
    universal,
    wasm_module,
    write_init,
)
from support.tools import ROOT
from support.wheels import PURE, TAG, files_in, pack, write_wheel

IOS = {"system": "ios", "minimum": "13.0", "kind": "-dylib"}
MODULES = {
    ARM_MAC: lambda site, calls: mac_module(site, calls=calls),
    UNIVERSAL: lambda site, calls: universal(
        lambda **cpu: mac_module(site, calls=calls if cpu["cpu"] == "arm64" else [], **cpu)
    ),
    IPHONE: lambda site, calls: mac_module(site, links={"@rpath/Python.framework/Python": calls}, **IOS),
    WINDOWS: lambda site, calls: pyd(site, links={"python3.dll": calls}),
    ANDROID: lambda site, calls: android_module(site, python="libpython3.so", calls=calls),
    PYODIDE: lambda site, calls: wasm_module(site, calls=calls),
}
FORMATS = ["mach-o", "universal", "pe", "wasm"]


def stable(python, tag):
    return f"{python}-abi3-{tag.split('-')[2]}"


@pytest.mark.parametrize("tag", MODULES)
def test_the_stable_abi(site, tag):
    MODULES[tag](site, ["PyLong_FromLong", "PyType_GetName"])
    assert check(pack(site, stable("cp311", tag))).rules() == set()
    finding = check(pack(site, stable("cp310", tag))).finding("abi3-violation")
    assert (finding["severity"], finding["details"]["symbols"]) == ("error", ["PyType_GetName"])


@pytest.mark.parametrize(
    ("tag", "lacking"), [(WINDOWS, "PyOS_AfterFork_Child"), (ARM_MAC, "PyErr_SetFromWindowsErr")]
)
def test_the_stable_abi_differs_on_windows(site, tag, lacking):
    MODULES[tag](site, ["PyErr_SetFromWindowsErr", "PyOS_AfterFork_Child"])
    assert check(pack(site, stable("cp310", tag))).finding("abi3-violation")["details"]["symbols"] == [
        lacking
    ]


@pytest.mark.parametrize("name", FORMATS)
def test_no_cut_module_passes(tmp_path, name):
    site, tag = sound_sites(tmp_path, name)
    files = files_in(site)
    [member] = [each for each in files if "_ext" in each]
    member_with_suffix = member.replace("_ext.so", "_ext.abi3.so")
    whole = files.pop(member)
    # WebAssembly may end after any section, and does without the custom ones at its end.
    end = whole.index(b"\4name") - 2 if name == "wasm" else len(whole)
    for length in [*range(0, end, 1 + end // 150), end - 1, len(whole)]:
        write_wheel(tmp_path / "cuts", files | {member_with_suffix: whole[:length]}, tag, version=str(length))
    results = check("--strict", tmp_path / "cuts").results
    assert [each["version"] for each in results if each["verdict"] != "fail"] == [str(len(whole))]
    rules = {
        finding["rule"] for each in results for finding in each["findings"] if finding["severity"] == "error"
    }
    assert rules == {"binary-corrupt"}


def test_a_damaged_file_counts_only_where_it_would_be_loaded(site):
    cut = pe(site / "demo/leaf.dll").read_bytes()[:600]

    def weights(member, tag=WINDOWS):
        return [
            (each["severity"], each["rule"])
            for each in check(write_wheel(site, {member: cut}, tag))["findings"]
        ]

    assert weights("demo/leaf.dll") == [("error", "binary-corrupt")]
    assert weights("demo/sample.bin") == [("warning", "binary-corrupt")]
    assert weights("demo/leaf.dll", TAG) == []


def mutate(original, chance):
    data = bytearray(original)
    # Most of such a file is padding.
    filled = [at for at, byte in enumerate(data[:-8]) if byte]
    for _ in range(chance.choice([1, 1, 2, 8])):
        at = chance.choice(filled) + chance.randrange(4)
        value = chance.choice([bytes([chance.randrange(256)]), b"\xff" * 4, bytes(4), chance.randbytes(4)])
        data[at : at + len(value)] = value
    return bytes(data)


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    "count", [200, pytest.param(10_000, marks=[pytest.mark.slow, pytest.mark.release_only])]
)
def test_mutated_members(tmp_path, name, count):
    site, tag = sound_sites(tmp_path, name)
    chance, files = random.Random(count), files_in(site)
    for number in range(count):
        member = chance.choice(list(files))
        mutant = files | {member: mutate(files[member], chance)}
        write_wheel(tmp_path / "mutants", mutant, tag, version=str(number), method=zipfile.ZIP_STORED)
    verdicts = [each["verdict"] for each in check(tmp_path / "mutants").results]
    assert (len(verdicts), set(verdicts)) == (count, {"pass", "fail"})


@pytest.mark.parametrize(
    ("build", "name"), [(dylib, "libleaf.dylib"), (pe, "leaf.dll"), (leaf, "libleaf.so")]
)
def test_a_pure_wheel_that_opens_one_systems_library(site, build, name):
    build(site / "demo" / name)
    opening = f"ctypes.CDLL(os.path.join(os.path.dirname(__file__), '{name}'))"
    write_init(site, f"import ctypes, os\n{opening}\n")
    assert check(pack(site, PURE)).warnings == {"binary-in-pure-wheel"}
    write_init(site, f"import ctypes, os\ntry:\n    {opening}\nexcept OSError:\n    pass\n")
    assert check(pack(site, PURE)).clean


def test_a_wheel_for_several_systems_is_judged_on_each(site):
    dylib(site / "demo/libleaf.dylib")
    leaf(site / "demo/libleaf.so")
    pe(site / "demo/leaf.dll")
    tag = "py3-none-macosx_11_0_arm64.manylinux2014_x86_64.win_amd64"
    assert check(pack(site, tag)).clean
    pe(site / "demo/leaf.dll", links={"gone.dll": ["gone"]})
    assert check(pack(site, tag)).errors == {"library-missing"}


def test_a_stack_for_another_system_tells_each_fault_once(site):
    pyd(site)
    write_init(site, "import gone\n")
    result = check("--stack", pack(site, WINDOWS, metadata="Requires-Dist: gone\n"))
    assert [(each["rule"], each["severity"]) for each in result["findings"]] == [
        ("requirement-unmet", "error")
    ]


def test_the_report_says_what_was_not_audited(site):
    write_init(site, "")
    assert check(pack(site, "py3-none-freebsd_14_amd64"))["unaudited"] == [
        "its libraries for freebsd_14_amd64 were not audited"
    ]
    assert check(pack(site, WINDOWS))["unaudited"] == []


@pytest.mark.parametrize(
    "platform",
    ["macosx_14_5_arm64", "macosx_10_15_arm64", "macosx_11_0_aarch64", "win_x86_64", "android_24_aarch64"],
)
def test_tags_that_no_machine_installs(site, platform):
    write_init(site, "")
    assert check(pack(site, f"py3-none-{platform}")).rules() == {"not-installable"}
    assert check(pack(site, f"py3-none-{platform}.macosx_14_0_arm64")).rules() == set()


def test_splitting_a_universal_wheel_is_no_regression(tmp_path):
    universal(lambda **cpu: mac_module(tmp_path / "old", **cpu))
    mac_module(tmp_path / "arm", minimum="11.1")
    mac_module(tmp_path / "intel", cpu="x86_64", minimum="10.13")
    for name, tag in [("arm", ARM_MAC), ("intel", INTEL_MAC)]:
        write_wheel(tmp_path / "new", files_in(tmp_path / name), tag, version="2.0")
    done = run("diff", pack(tmp_path / "old", UNIVERSAL), tmp_path / "new")
    assert done.returncode == 0, done.stdout


def test_diff_tells_new_needs(tmp_path):
    def changes(tag, old, new):
        old(tmp_path / tag / "old")
        new(tmp_path / tag / "new")
        done = run(
            "diff", pack(tmp_path / tag / "old", tag), pack(tmp_path / tag / "new", tag, version="2.0")
        )
        return re.findall(r"^  worse +(.*)", done.stdout, re.M)

    more = {"msvcp140.dll": ["leaf"], "user32.dll": ["other"]}
    assert changes(WINDOWS, pyd, lambda site: pyd(site, links=more)) == [
        "needs msvcp140.dll from outside the wheel"
    ]
    assert changes(ARM_MAC, mac_module, lambda site: mac_module(site, minimum="12.0")) == [
        "needs macOS 12.0, where it needed macOS 11.0"
    ]
    assert (
        changes(ANDROID, android_module, lambda site: android_module(site, links={"liblog.so": ["leaf"]}))
        == []
    )


def test_a_higher_api_level_is_a_newer_tag(site):
    android_module(site)
    done = run("diff", pack(site, ANDROID), pack(site, ANDROID.replace("24", "26"), version="2.0"))
    assert (done.returncode, "dropped" in done.stdout, "android_26" in done.stdout) == (1, False, True)


def test_saved_results_keep_the_delayed_dlls(site, tmp_path):
    pyd(site, "/delayload:user32.dll", links={"user32.dll": ["GetDC"]})
    saved = tmp_path / "saved.json"
    run("check", "--format=json", "-o", saved, pack(site, WINDOWS))
    again = json.loads(run("report", "--format=json", saved).stdout)
    jsonschema.validate(again, json.loads((ROOT / "docs/result.schema.json").read_text()))
    assert again["results"][0]["binaries"][0]["optional"] == ["user32.dll"]


def test_the_html_report_has_the_findings(site):
    pyd(site, links={"gone.dll": ["gone"]})
    assert "needs gone.dll" in run("check", "--format=html", pack(site, WINDOWS)).stdout


@pytest.mark.parametrize(
    ("tag", "tool"),
    [(ARM_MAC, "delocate"), (WINDOWS, "delvewheel"), (ANDROID, "auditwheel"), (PYODIDE, "pyodide")],
)
def test_repair_and_retag_name_another_tool(site, tmp_path, tag, tool):
    MODULES[tag](site, ["PyLong_FromLong"])
    for command, words in [("repair", f"use `{tool}"), ("retag", "use `wheel tags")]:
        done = run(command, pack(site, tag), "-w", tmp_path / "out")
        assert (done.returncode != 0, words in done.stderr, files_in(tmp_path / "out")) == (True, True, {})
