"""--baseline lets old findings pass, and nothing else."""

import json
import zipfile

import pytest

from support.compilers import extension, leaf, library, rpath
from support.program import check, run, usage_error
from support.stacks import project
from support.tools import ROOT
from support.wheels import PURE, pack, write_wheel

ARM = "cp312-cp312-manylinux2014_aarch64"


def release(
    folder, version="1.0", bundled="libcore-0a1b2c3d.so.1.0", lacks=("libgone.so.1",), name="demo", **options
):
    """A wheel whose bundled library needs libraries that are nowhere."""
    site = folder / f"{name}-{version}/site"
    system = {"system": "aarch64"} if options.get("tag") == ARM else {}
    absent = [leaf(site.with_name("outside") / each, **system) for each in lacks]
    extension(
        site,
        library(site / "demo.libs" / bundled, "", *absent, **system),
        rpath("$ORIGIN/../demo.libs"),
        **system,
    )
    return pack(site, version=version, name=name, **options)


def saved(file, *arguments):
    run("check", "--format=json", "-o", file, *arguments)
    return f"--baseline={file}"


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("baseline")
    return saved(folder / "last.json", release(folder))


def test_a_new_version_and_a_new_hash_still_match(tmp_path, baseline):
    wheel = release(tmp_path, "2.0rc1", "libcore-ffee0011.so.1.2.3", tag="cp313-cp313-manylinux_2_28_x86_64")
    audit = check(wheel, baseline)
    summary = audit.document["summary"]
    assert (audit.status, audit["verdict"], audit.finding("library-missing")["baselined"]) == (
        0,
        "pass",
        True,
    )
    assert (summary["errors"], summary["baselined"], summary["stale_baseline"]) == (1, 1, [])
    text = run("check", wheel, baseline, "--strict")
    assert (text.returncode, "error[" in text.stdout) == (0, False)
    assert text.stdout.endswith("1 passed (1 in the baseline)\n")
    assert "error[library-missing]" in run("check", wheel, baseline, "-v").stdout
    assert "<failure" not in run("check", wheel, baseline, "--format=junit").stdout
    assert "::error" not in run("check", wheel, baseline, "--format=github", "-v").stdout
    results = json.loads(run("check", wheel, baseline, "--format=sarif").stdout)["runs"][0]["results"]
    assert (results[0]["baselineState"], results[0]["level"]) == ("unchanged", "note")


def test_a_reworded_finding_still_matches(tmp_path):
    wheel = release(tmp_path)
    document = check(wheel).document
    for finding in document["results"][0]["findings"]:
        finding |= {"message": "other words", "headline": "more words", "help": "try again"}
    (tmp_path / "last.json").write_text(json.dumps(document))
    other = release(tmp_path, "2.0", lacks=["libother.so.1"])
    assert [check(each, "--baseline", tmp_path / "last.json").status for each in [wheel, other]] == [0, 1]


def test_keys_and_fingerprints_survive_a_new_version_and_a_new_hash(tmp_path):
    def marks(wheel):
        sarif = json.loads(run("check", wheel, "--format=sarif").stdout)["runs"][0]["results"]
        gitlab = json.loads(run("check", wheel, "--format=gitlab").stdout)
        key = check(wheel).finding("library-missing")["key"]
        return key, sarif[0]["partialFingerprints"]["primaryLocationLineHash"], gitlab[0]["fingerprint"]

    first = marks(release(tmp_path))
    assert first[0] == "library-missing:needed:demo.libs/libcore-#.so.#:libgone.so.1"
    assert marks(release(tmp_path, "2.0", "libcore-ffee0011.so.1.2.3")) == first
    assert not set(marks(release(tmp_path, "3.0", lacks=["libgone.so.2"]))) & set(first)


def pure(version="1.0", metadata="", files=(), tag=PURE):
    return lambda folder: write_wheel(
        folder, dict.fromkeys(files, b""), tag, version=version, metadata=metadata
    )


def native(*flags, absent=()):
    def build(folder):
        extension(
            folder / "site", *flags, *(leaf(folder / "outside.so", f"-Wl,-soname,{name}") for name in absent)
        )
        return pack(folder / "site")

    return build


def peers(*required):
    """A release whose third wheel has these requirements, and not just numpy."""

    def build(folder):
        for python, names in [("cp310", ["numpy"]), ("cp311", ["numpy"]), ("cp312", required)]:
            metadata = "".join(f"Requires-Dist: {name}\n" for name in names)
            write_wheel(folder, {"demo/__init__.py": b""}, f"{python}-none-any", metadata=metadata)
        return folder

    return build


BAD_URL = "Home-page: nowhere\n"
ON_RHEL = ["--target=rhel-8", "--python-version=3.12"]
PAIRS = {
    "next nightly": (pure("1.0.dev1", BAD_URL), pure("1.1.post2.dev3", BAD_URL), ["--upload"], False),
    "other value": (pure("1.0", BAD_URL), pure("1.0", "Home-page: elsewhere\n"), ["--upload"], True),
    "file with a version": (
        pure(files=["demo/a-1.2.pyc"]),
        pure(files=["demo/a-1.3.pyc"]),
        ["--upload"],
        False,
    ),
    "file with a number": (pure(files=["demo/a-1.pyc"]), pure(files=["demo/a-2.pyc"]), ["--upload"], True),
    "other bounds": (peers("numpy", "a>=1"), peers("numpy", "a>=2"), ["--upload"], False),
    "one more requirement": (peers("numpy", "a"), peers("numpy", "a", "b"), ["--upload"], True),
    "one requirement less": (peers("numpy", "a"), peers("a"), ["--upload"], True),
    "other machine": (
        pure(tag="py3-none-manylinux_2_34_x86_64"),
        pure(tag="py3-none-manylinux_2_35_x86_64"),
        ON_RHEL,
        False,
    ),
    "other Python": (
        pure(tag="py3-none-manylinux_2_34_x86_64"),
        pure(tag="cp27-none-manylinux1_x86_64"),
        ON_RHEL,
        True,
    ),
    "one folder less": (native(rpath("/build/a:/build/b")), native(rpath("/build/a")), [], False),
    "one more folder": (native(rpath("/build/a")), native(rpath("/build/a:/build/b")), [], True),
    "higher level": (native("-Wl,-z,x86-64-v2"), native("-Wl,-z,x86-64-v4"), [], True),
    "library by its path": (native(absent=["/opt/libx.so.1"]), native(absent=["/opt/libx.so.2"]), [], True),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_what_counts_as_the_same_fault(tmp_path, pair):
    before, after, options, is_new = PAIRS[pair]
    baseline = saved(tmp_path / "last.json", before(tmp_path / "before"), *options)
    later = [after(tmp_path / "after"), "--strict", *options]
    assert (check(*later).status, check(*later, baseline).status) == (1, is_new)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("", "PyPI refuses Metadata-Version 2.0"),
        ("", "PyPI refuses Metadata-Version '2.0': there is no such version"),
        (
            "Requires-Dist: a @ https://example.org/a.whl\n",
            "PyPI refuses a dependency on a URL: a @ https://example.org/a.whl",
        ),
    ],
)
def test_a_message_that_0_1_and_0_2_worded_differently_matches(tmp_path, field, message):
    wheel = write_wheel(
        tmp_path, {"demo.py": b""}, PURE, metadata=field, metadata_version="2.1" if field else "2.0"
    )
    document = check(wheel, "--upload").document
    [refusal] = [each for each in document["results"][0]["findings"] if each["rule"] == "upload-refused"]
    del refusal["key"]
    refusal |= {"message": message, "details": {}}
    (tmp_path / "last.json").write_text(json.dumps(document))
    assert check(wheel, "--upload", "--baseline", tmp_path / "last.json").status == 0


@pytest.mark.parametrize("tag", ["pp3-none-any", "cp39-abi3-any", "py3-none-manylinux_2_34_x86_64"])
def test_each_refusal_of_tags_matches_without_its_key(tmp_path, tag):
    wheel = write_wheel(tmp_path, {"demo.py": b""}, tag)
    document = check(wheel, "--target=rhel-8").document
    [refusal] = document["results"][0]["findings"]
    del refusal["key"]
    (tmp_path / "last.json").write_text(json.dumps(document))
    assert check(wheel, "--target=rhel-8", "--baseline", tmp_path / "last.json").status == 0


def test_no_two_fingerprints_of_a_report_are_the_same(tmp_path):
    wheels = [release(tmp_path), release(tmp_path, "2.0")]
    issues = json.loads(run("check", *wheels, "--format=gitlab").stdout)
    assert len({issue["fingerprint"] for issue in issues}) == len(issues) == 2


def test_results_without_keys_are_a_baseline(tmp_path):
    """tests/unit/key_test.cpp has a finding of each rule of 0.1 and 0.2."""
    wheel = next((ROOT / "testdata").glob("false_tag-*.whl"))
    stored = (ROOT / "tests/samples/results-1.json").read_text()
    (tmp_path / "other.json").write_text(stored.replace("GLIBC_2.29", "GLIBC_2.30"))
    assert check(wheel, "--baseline", ROOT / "tests/samples/results-1.json").status == 0
    assert check(wheel, "--baseline", tmp_path / "other.json").status == 1


@pytest.mark.parametrize(
    "change",
    [
        {"lacks": ["libgone.so.1", "libnew.so.1"]},
        {"lacks": ["libgone.so.2"]},
        {"bundled": "libcore2-0a1b2c3d.so.1.0"},
        {"name": "other"},
        pytest.param({"tag": ARM}, marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_what_is_new_fails(tmp_path, baseline, change):
    assert check(release(tmp_path, "1.1", **change), baseline).status == 1


def test_a_newer_symbol_version_is_new_though_a_tag_is_not(tmp_path):
    def needing(version, tag):
        site = tmp_path / f"{version}-{tag}/site"
        extension(site, leaf(site.with_name("libstdc++.so.6"), version=version), calls="leaf")
        return pack(site, f"cp312-cp312-{tag}_x86_64")

    baseline = saved(tmp_path / "last.json", needing("GLIBCXX_3.4.29", "manylinux2014"))
    assert check(needing("GLIBCXX_3.4.29", "manylinux_2_24"), baseline).status == 0
    assert check(needing("GLIBCXX_3.4.30", "manylinux_2_24"), baseline).status == 1


def test_one_more_undefined_symbol_is_new(tmp_path):
    def lacking(names, version):
        site = tmp_path / f"{version}/site"
        extension(site, source="".join(f"extern int {name}; int *use_{name} = &{name};" for name in names))
        return pack(site, version=version)

    baseline = saved(tmp_path / "last.json", lacking("abcdefg", "1"))
    later = [("abcdef", "2"), ("g", "3"), ("abcdefz", "4")]
    assert [check(lacking(*each), baseline).status for each in later] == [0, 0, 1]


def test_a_fault_on_another_target_is_new(tmp_path):
    wheel = project(tmp_path / "house", "app", "1.0", "gone>=1", code="import gone")
    baseline = saved(tmp_path / "last.json", "--stack", wheel, "--target=rhel-8")
    newer = project(tmp_path / "next", "app", "1.1", "gone>=2", code="import gone")
    assert check("--stack", newer, "--target=rhel-8", baseline).status == 0
    assert check("--stack", newer, "--target=rhel-8", "--target=rhel-9", baseline).status == 1


def test_a_warning_that_has_become_an_error_is_new(tmp_path):
    baseline = saved(tmp_path / "last.json", "--stack", project(tmp_path / "a", "app", "1.0", "gone"))
    assert (
        check("--stack", project(tmp_path / "b", "app", "1.1", "gone", code="import gone"), baseline).status
        == 1
    )


def test_what_could_not_be_read_never_passes(tmp_path):
    wheel = project(tmp_path, "app")
    wheel.write_bytes(wheel.read_bytes()[:200])
    assert check(wheel, saved(tmp_path / "last.json", wheel)).status == 1


def test_what_no_longer_matches_is_reported(tmp_path, baseline):
    options = [release(tmp_path, "2.0", lacks=[]), baseline, "--ignore=rpath-unsafe", "--ignore=tag-too-new"]
    audit = check(*options)
    [stale] = audit.document["summary"]["stale_baseline"]
    assert (audit.status, "libgone.so.1" in stale) == (0, True)
    assert audit.document["summary"]["unused_ignores"] == ["rpath-unsafe"]
    text = run("check", *options).stdout
    assert f"no longer matches: {stale}\nthis ignore matches nothing: rpath-unsafe\n" in text


def test_an_ignored_finding_is_not_stale(tmp_path, baseline):
    summary = check(release(tmp_path), baseline, "--ignore=library-missing").document["summary"]
    assert (summary["ignored"], summary["stale_baseline"]) == (1, [])


def test_the_baseline_is_a_configuration_key_and_is_never_overwritten(tmp_path):
    wheel = project(tmp_path / "house", "app", "1.0", "gone", code="import gone")
    baseline = saved(tmp_path / "last.json", "--stack", wheel)
    (tmp_path / "wheelaudit.toml").write_text("stack = true\nbaseline = 'last.json'\n")
    assert check(wheel, "--config", tmp_path / "wheelaudit.toml").document["summary"]["baselined"] == 1
    assert "last.json" in usage_error("check", wheel, baseline, "--format=json", "-o", tmp_path / "last.json")
    (tmp_path / "last.json").write_text("{}")
    assert "last.json: it is cut short" in usage_error("check", wheel, baseline)


@pytest.mark.parametrize(
    ("imports", "is_new"),
    [
        ({"app/extra/plot.py": "gone"}, False),
        ({"app/extra/plot.py": "gone", "app/extra/draw.py": "gone"}, False),
        ({"app/extra/plot.py": "gone", "app/extra/__init__.py": "gone"}, True),
        ({"app/extra/plot.py": "gone", "app/__init__.py": "app.extra.plot"}, True),
        ({"app/extra/plot.py": "gone", "tool.py": "gone"}, True),
    ],
    ids=["same", "one more module", "its package", "the top package", "another top module"],
)
def test_an_old_fault_that_breaks_a_whole_package_is_new(tmp_path, imports, is_new):
    def wheel(version, imports):
        files = dict.fromkeys(["app/__init__.py", "app/extra/__init__.py"], b"")
        files |= {name: f"import {module}".encode() for name, module in imports.items()}
        return write_wheel(tmp_path, files, name="app", version=version, metadata="Requires-Dist: gone\n")

    baseline = saved(tmp_path / "last.json", "--stack", wheel("1", {"app/extra/plot.py": "gone"}))
    assert check("--stack", wheel("2", imports), baseline).status == is_new


@pytest.mark.parametrize(("name", "is_new"), [("_ext.abi3.so", False), ("_other.abi3.so", True)])
def test_a_module_is_the_same_under_another_suffix(tmp_path, name, is_new):
    def wheel(name, tag):
        site = tmp_path / f"{name}/site"
        source = f"int PyInit_{name.partition('.')[0]}(void) {{ return 0; }}"
        library(site / "demo" / name, source, leaf(tmp_path / "libgone.so.1"))
        return pack(site, f"{tag}-manylinux2014_x86_64")

    baseline = saved(tmp_path / "last.json", wheel("_ext.cpython-312-x86_64-linux-gnu.so", "cp312-cp312"))
    assert check(wheel(name, "cp312-abi3"), baseline).status == is_new


def test_other_damage_to_the_same_file_is_new(tmp_path):
    def damaged(version, content):
        wheel = project(tmp_path, "app", version, code="built")
        with zipfile.ZipFile(wheel) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        with zipfile.ZipFile(wheel, "w") as archive:
            for name, data in (members | {"app/__init__.py": content}).items():
                archive.writestr(name, data)
        return wheel

    baseline = saved(tmp_path / "last.json", damaged("1", b"patched"))
    assert [check(damaged(*each), baseline).status for each in [("2", b"patched"), ("3", b"other")]] == [0, 1]
