"""The archive, its metadata and RECORD, beside what pip and uv do."""

import csv
import functools
import random
import shutil
import sys
import zipfile

import pytest

from support.program import check, run
from support.tools import ROOT, output, run_tool, succeeds
from support.warm_pip import run_pip
from support.wheels import PURE, pure_wheel, write_wheel


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    output(sys.executable, ROOT / "tests/tools/make_archive_cases.py", folder)
    with (folder / "cases.tsv").open() as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    results = check(*(folder / row["path"] for row in rows)).results
    assert len(results) == 49
    return {
        row["case"]: (row, folder / row["path"], result) for row, result in zip(rows, results, strict=True)
    }


def test_each_case_gets_its_verdict_and_rule(cases):
    for name, (row, _, result) in cases.items():
        errors = {each["rule"] for each in result["findings"] if each["severity"] == "error"}
        assert result["verdict"] == row["verdict"], name
        assert row["rule"] == "-" or errors & set(row["rule"].split("|")), name


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("cut-in-member", "cut short"),
        ("html-page", "an HTML page"),
        ("lfs-pointer", "Git LFS pointer"),
        ("zero-hole", "zero-filled hole"),
        ("text-mode", "text-mode copy"),
        ("percent-encoded", "renamed"),
    ],
)
def test_the_cause_is_named(cases, case, cause):
    assert cause in cases[case][2]["findings"][0]["message"]


@pytest.mark.slow
@pytest.mark.release_only
@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_installers_agree(cases, tmp_path, installer):
    install = {
        "pip": functools.partial(run_pip, "install", "--no-compile"),
        "uv": functools.partial(run_tool, "uv", "pip", "install", "--no-cache", "--python", sys.executable),
    }[installer]
    refused = 0
    for name, (_, original, result) in cases.items():
        proper = [
            each["details"]["proper_name"] for each in result["findings"] if "proper_name" in each["details"]
        ]
        wheel = shutil.copy(original, tmp_path / proper[0]) if proper else original
        if install("--no-index", "--no-deps", "--target", tmp_path / name / "site", wheel).returncode != 0:
            assert result["verdict"] == "fail", name
            refused += 1
    assert refused >= 15


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_no_cut_and_no_changed_byte_passes(tmp_path, method):
    chance = random.Random(21816)
    wheel = pure_wheel(tmp_path / "whole", {"demo/table": chance.randbytes(40) * 9}, method=method)
    whole = wheel.read_bytes()
    with zipfile.ZipFile(wheel) as archive:
        content = {entry.filename: archive.read(entry) for entry in archive.infolist()}
        starts = [
            (entry.header_offset + 30 + len(entry.filename), entry.compress_size)
            for entry in archive.infolist()
        ]
    variants = [whole[:length] for length in range(len(whole))]
    for at in (start + offset for start, size in starts for offset in range(size)):
        variants.append(whole[:at] + bytes([whole[at] ^ chance.randrange(1, 256)]) + whole[at + 1 :])
    for number, variant in enumerate(variants):
        (tmp_path / f"changed/{number}").mkdir(parents=True)
        (tmp_path / f"changed/{number}" / wheel.name).write_bytes(variant)
    results = check(tmp_path / "changed").results
    assert len(results) == len(variants)
    for result in results:
        if result["verdict"] != "fail":
            with zipfile.ZipFile(result["path"]) as archive:
                assert {name: archive.read(name) for name in archive.namelist()} == content


@pytest.mark.parametrize(
    "algorithm", ["sha384", "sha512", "sha3_256", "sha3_384", "sha3_512", "blake2b", "blake2s", "md5", "sha1"]
)
def test_record_algorithms(tmp_path, algorithm):
    weak = algorithm in {"md5", "sha1"}
    assert check(pure_wheel(tmp_path, algorithm=algorithm)).errors == ({"record-mismatch"} if weak else set())


@pytest.mark.parametrize(
    ("member", "errors"), [("demo/empty.py", {"archive-ambiguous"}), ("demo/empty/", set())]
)
def test_an_empty_member_marked_as_deflated(tmp_path, member, errors):
    wheel = pure_wheel(tmp_path, {member: b""}, method=zipfile.ZIP_STORED)
    content = bytearray(wheel.read_bytes())
    content[8] = content[content.index(b"PK\1\2") + 10] = zipfile.ZIP_DEFLATED
    wheel.write_bytes(content)
    assert check(wheel).errors == errors
    assert succeeds("uv", "pip", "install", "--no-cache", "--target", tmp_path / "installed", wheel) == (
        not errors
    )


def test_an_unparsable_name_is_still_audited(tmp_path, false_wheel):
    audit = check(shutil.copy(false_wheel, tmp_path / "download.whl"))
    assert audit.errors == {"filename-invalid", "symbol-version"}
    assert false_wheel.name in audit.finding("filename-invalid")["help"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"tag": "py3-none-linux_x86_64"}, "platform tag"),
        ({"tag": "py3-none-manylinux2014_riscv64"}, "platform tag"),
        ({"tag": PURE, "version": "1.0+rocm611"}, "local version"),
        ({"tag": PURE, "name": "Demo"}, "start with demo"),
        ({"tag": PURE, "metadata": "Requires-Dist: x @ file:///x.whl\n"}, "URL"),
    ],
)
def test_what_only_pypi_refuses(tmp_path, options, cause):
    wheel = write_wheel(tmp_path, {"demo/__init__.py": b""}, **options)
    assert check(wheel).clean
    assert cause in check(wheel, "--upload").finding("upload-refused")["message"]


def test_upload_size_ratio_and_descriptors(tmp_path, cases, sound_wheel):
    assert check(sound_wheel, "--upload").clean
    assert (
        "size limit" in check(sound_wheel, "--upload", "--max-size=1KiB").finding("upload-refused")["message"]
    )
    zeros = pure_wheel(tmp_path, {"demo/zeros": bytes(65 << 20)})
    assert "ratio" in check(zeros, "--upload").finding("upload-refused")["message"]
    [streamed] = [path for name, (_, path, _) in cases.items() if "descriptor" in name]
    assert "data descriptor" in check(streamed, "--upload").finding("upload-refused")["message"]


@pytest.mark.parametrize(
    ("character", "is_refused"), [("\u06dd", True), ("\u0378", True), ("\u2028", False), ("\ufe0f", False)]
)
def test_the_characters_that_uv_refuses_in_a_name(tmp_path, character, is_refused):
    wheel = pure_wheel(tmp_path, {f"demo/a{character}.txt": b""})
    uv = ["uv", "pip", "install", "--no-cache", "--no-index", "--python", sys.executable]
    assert succeeds(*uv, "--target", tmp_path / "site", wheel) != is_refused
    assert check(wheel).errors == ({"archive-ambiguous"} if is_refused else set())


def test_files_as_people_have_them(tmp_path, sound_wheel):
    folder = tmp_path / "Téléchargements récents"
    folder.mkdir()
    (folder / sound_wheel.name).symlink_to(sound_wheel)
    (folder / "sound-1.0.tar.gz").write_bytes(b"\x1f\x8b")
    done = run("check", *folder.iterdir())
    assert (done.returncode, done.stdout) == (0, f"{folder / sound_wheel.name}: ok\n")
    assert "sound-1.0.tar.gz: not a wheel; passed over" in done.stderr
