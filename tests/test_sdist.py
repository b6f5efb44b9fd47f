"""The sdist of a release."""

import gzip
import random
import shutil
import tarfile

import pytest
from packaging.version import Version

from support.program import check, run
from support.releases import PAGE, gate, link, told, write_sdist, write_tar
from support.tools import output
from support.wheels import core_metadata, pure_wheel

NOISE = {"demo-1.0/data": random.Random(1).randbytes(600_000)}


def fault_of(sdist):
    audit = gate(sdist)
    assert (audit.status, audit["kind"], audit.errors) == (1, "sdist", {"sdist-invalid"}), audit
    return audit.finding("sdist-invalid")["message"]


def test_a_folder_gives_the_sdist_only_with_upload(tmp_path):
    wheel, sdist = pure_wheel(tmp_path), write_sdist(tmp_path)
    for paths in [[tmp_path], [wheel, sdist], [tmp_path / "*"]]:
        assert [each["kind"] for each in gate(*paths).results] == ["wheel", "sdist"]
        assert [each["kind"] for each in check(*paths).results] == ["wheel"]
    wheel.unlink()
    assert run("check", "--upload", tmp_path).stdout == f"{sdist}: ok\n"


@pytest.mark.parametrize("form", [tarfile.USTAR_FORMAT, tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_sound_members_in_every_form(tmp_path, form):
    more = {
        "demo-1.0/données/" + "deep/" * 30 + "ü.txt": b"x",
        "demo-1.0/docs/README": link("../PKG-INFO"),
        "demo-1.0/copy": link("demo-1.0/PKG-INFO", tarfile.LNKTYPE),
        "demo-1.0/tests/other-2.0/PKG-INFO": b"junk",
        "demo-1.0/LICENÇA": b"",
    }
    audit = gate(
        "--strict", write_sdist(tmp_path, more, metadata="License-File: LICENÇA\n" + PAGE, form=form)
    )
    assert (audit.status, audit["name"], audit["version"]) == (0, "demo", "1.0"), audit


def test_what_gnu_tar_and_gzip_write(tmp_path):
    sdist = write_sdist(tmp_path, NOISE)
    output("tar", "-xf", sdist, "-C", tmp_path)
    output("tar", "-czf", sdist, "-C", tmp_path, "./demo-1.0")
    assert "only under the plain name" in fault_of(sdist)
    output("tar", "-czf", sdist, "-C", tmp_path, "demo-1.0")
    assert gate(sdist).clean
    plain = gzip.decompress(sdist.read_bytes())
    sdist.write_bytes(gzip.compress(plain[:1000]) + gzip.compress(plain[1000:]) + bytes(300_000))
    assert gate(sdist).clean
    output("tar", "-czf", sdist, "-C", tmp_path / "demo-1.0", ".")
    assert "no PKG-INFO" in " ".join(each["message"] for each in gate(sdist)["findings"])


def flipped(content, at):
    return content[:at] + bytes([content[at] ^ 1]) + content[at:][1:]


def in_tar(change):
    return lambda content: gzip.compress(change(gzip.decompress(content)))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda _: b"", "the file is empty"),
        (lambda _: b"<html><body>403", "an HTML page"),
        (gzip.decompress, "not a gzip file"),
        (lambda content: content[:300_000], "cut short after 300000 bytes"),
        (lambda content: content[:-1], "cut short"),
        (lambda content: flipped(content, 300_000), "incorrect data check"),
        (lambda content: flipped(content, -2), "incorrect length check"),
        (lambda content: content + b"junk", "stray bytes"),
        (gzip.compress, "no tar archive"),
        (in_tar(lambda tar: tar[:300_000]), "tar archive is not valid"),
        (in_tar(lambda tar: flipped(tar, 1024 + 5)), "tar archive is not valid"),
        (in_tar(lambda tar: tar + tar), "data follows the end"),
    ],
)
def test_damage_is_named_and_cannot_be_ignored(tmp_path, spoil, words):
    sdist = write_sdist(tmp_path, NOISE)
    sdist.write_bytes(spoil(sdist.read_bytes()))
    assert words in fault_of(sdist)
    assert gate("--ignore=sdist-invalid", sdist).status == 1


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"/etc/cron.d/x": b""}, "absolute path"),
        ({"demo-1.0/../../x": b""}, "`..`"),
        ({"demo-1.0/x": link("/etc/passwd")}, "outside the sdist"),
        ({"demo-1.0/a/x": link("../../x")}, "outside the sdist"),
        ({"demo-1.0/x": link("../x", tarfile.LNKTYPE)}, "outside the sdist"),
        ({"demo-1.0/x": link("demo-1.0/y", tarfile.LNKTYPE)}, "not in the sdist"),
        ({"demo-1.0/a": link("."), "demo-1.0/a/b": link(".")}, "written through it"),
        ({"demo-1.0/x": link("", tarfile.FIFOTYPE)}, "device or a pipe"),
        ({"README": b""}, "beside demo-1.0 it has README"),
        ({"demo-1.0/PKG-INFO": None, "demo-1.0/demo.egg-info/PKG-INFO": b""}, "no PKG-INFO"),
        ({"demo-1.0/PKG-INFO": link("pyproject.toml")}, "no PKG-INFO"),
        ({"demo-1.0/PKG-INFO": b"\xef\xbb\xbf" + core_metadata("demo", "1.0")}, "byte order mark"),
        ({"demo-1.0/PKG-INFO": core_metadata("demo", "1.0") + b"Author: \xe9\n"}, "not UTF-8"),
        ({"demo-1.0/PKG-INFO": core_metadata("demo", "1.1")}, "named demo-1.1.tar.gz"),
    ],
)
def test_unsafe_or_missing_members(tmp_path, more, words):
    assert words in fault_of(write_sdist(tmp_path, more))


@pytest.mark.parametrize("version", ["1.0", "v01.0-RC.1", "1!2.0_alpha", "1.0-1", "1.0.rev2.DEV"])
def test_the_name_is_in_normal_form(tmp_path, version):
    members = {
        f"My.Demo-{version}/{name}": core_metadata("My.Demo", version) for name in ["PKG-INFO", "setup.py"]
    }
    proper = f"my_demo-{Version(version)}.tar.gz"
    assert gate(write_tar(tmp_path / proper, members)).clean
    assert proper in fault_of(write_tar(tmp_path / f"My.Demo-{version}.tar.gz", members))


def test_other_names_that_pypi_or_the_format_refuses(tmp_path):
    assert "only as .tar.gz" in fault_of(shutil.copy(write_sdist(tmp_path), tmp_path / "demo-1.0.zip"))
    members = {f"source/{name}": core_metadata("demo", "1.0") for name in ["PKG-INFO", "setup.py"]}
    assert "top folder must be named demo-1.0" in fault_of(write_tar(tmp_path / "demo-1.0.tar.gz", members))
    assert (
        "local version"
        in gate(write_sdist(tmp_path, stem="demo-1.0+cpu")).finding("upload-refused")["message"]
    )


def test_size_licence_files_and_a_way_to_build(tmp_path):
    assert gate("--max-size=1KiB", write_sdist(tmp_path, NOISE)).errors == {"upload-refused"}
    assert gate(write_sdist(tmp_path, metadata="License-File: LICENSE\n")).errors == {"upload-refused"}
    assert gate(write_sdist(tmp_path, metadata="Requires-Dist: a b\n")).errors == {"upload-refused"}
    assert gate(write_sdist(tmp_path, {"demo-1.0/pyproject.toml": None})).warnings == {"sdist-invalid"}


@pytest.mark.parametrize(("name", "size"), [("PKG-INFO", 17 << 20), ("data", 5 << 30)])
def test_a_member_past_a_limit_is_refused_by_its_header(tmp_path, name, size):
    header = tarfile.TarInfo(f"demo-1.0/{name}")
    header.size = size
    (tmp_path / "demo-1.0.tar.gz").write_bytes(gzip.compress(header.tobuf()))
    assert gate(tmp_path).errors == {"limit-exceeded"}


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
def test_too_many_fields_stop_no_other_file(tmp_path, start):
    pure_wheel(tmp_path)
    write_sdist(tmp_path, {"demo-1.0/PKG-INFO": start + b"A: b\n" * 100_001})
    audit = gate(tmp_path)
    assert [each["verdict"] for each in audit.results] == ["pass", "fail"]
    assert list(told(audit, "limit-exceeded")) == ["demo-1.0.tar.gz"]


def test_an_sdist_that_is_absent_stops_no_other_file(tmp_path):
    audit = gate(tmp_path / "demo-1.0.tar.gz", pure_wheel(tmp_path))
    assert (audit.status, [each["verdict"] for each in audit.results]) == (2, ["error", "pass"])


def test_an_egg_in_the_folder_stops_an_upload(tmp_path):
    pure_wheel(tmp_path)
    (tmp_path / "demo-1.0-py3.12.egg").touch()
    assert (check(tmp_path).status, gate(tmp_path).status) == (0, 2)
