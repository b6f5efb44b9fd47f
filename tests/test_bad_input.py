"""Limits, odd files and mutated binaries: a clear result each time, never a hang or a signal."""

import base64
import hashlib
import os
import random
import resource
import struct
import subprocess
import zipfile

import pytest

from support.compilers import extension, leaf, library, rpath
from support.program import PROGRAM, SANITIZED, check, environment, run, usage_error
from support.seeds import fuzzer_for, write_seeds
from support.tools import ROOT, output
from support.wheels import files_in, pack, pure_wheel, write_wheel

NAME = "demo-1.0-py3-none-any.whl"


def capped(*arguments):
    """Under 1 GB and 10 seconds. A sanitizer needs more address space than that."""
    cap = None if SANITIZED else lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    return check(*arguments, preexec_fn=cap, timeout=60 if SANITIZED else 10)


def central_record(content, member):
    return content.rindex(b"PK\1\2", 0, content.rindex(member.encode()))


def test_too_many_members(tmp_path):
    end = struct.pack("<4sQHHIIQQQQ", b"PK\6\6", 44, 45, 45, 0, 0, 600_000, 600_000, 0, 0)
    end += struct.pack("<4sIQI", b"PK\6\7", 0, 0, 1) + struct.pack(
        "<4sHHHHIIH", b"PK\5\6", 0, 0, 0xFFFF, 0xFFFF, 0, 0, 0
    )
    (tmp_path / NAME).write_bytes(end)
    assert capped(tmp_path / NAME).errors == {"limit-exceeded"}


def test_oversized_metadata(tmp_path):
    assert capped(pure_wheel(tmp_path, metadata="\n" + " " * (17 << 20))).errors == {"limit-exceeded"}


def test_sizes_that_lie(tmp_path):
    wheel = pure_wheel(tmp_path, {f"demo/{number}": bytes(1 << 20) for number in range(20)})
    content = bytearray(wheel.read_bytes())
    first = content.index(b"PK\1\2")
    for claimed, members, rule in [
        (10, 1, "archive-corrupt"),
        (1 << 31, 1, "archive-corrupt"),
        (0xFFFFFFF0, 20, "limit-exceeded"),
    ]:
        at = first
        for _ in range(members):
            struct.pack_into("<I", content, at + 24, claimed)
            at = content.index(b"PK\1\2", at + 4)
        wheel.write_bytes(content)
        assert rule in capped(wheel).errors


def test_overlapping_members(tmp_path):
    wheel = pure_wheel(tmp_path, {"demo/a": bytes(1 << 20), "demo/b": bytes(1 << 20)})
    content = bytearray(wheel.read_bytes())
    struct.pack_into("<I", content, central_record(content, "demo/b") + 42, 0)
    wheel.write_bytes(content)
    assert "overlaps" in capped(wheel).finding("archive-ambiguous")["message"]


def test_an_oversized_elf_table(site, tmp_path):
    (tmp_path / "paths").write_text("-rpath=" + ":".join(f"/{number}" for number in range(5000)))
    extension(site, f"-Wl,@{tmp_path}/paths")
    assert capped(pack(site)).errors == {"limit-exceeded"}


@pytest.mark.slow
@pytest.mark.release_only
def test_a_member_over_4_gib_passes(tmp_path):
    small, block, digest = pure_wheel(tmp_path / "small"), bytes(64 << 20), hashlib.sha256()
    with (
        zipfile.ZipFile(small) as source,
        zipfile.ZipFile(tmp_path / NAME, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        with archive.open("demo/weights", "w", force_zip64=True) as member:
            for _ in range(65):
                member.write(block)
                digest.update(block)
        row = b"demo/weights,sha256=%s,%d\n" % (
            base64.urlsafe_b64encode(digest.digest()).rstrip(b"="),
            65 * len(block),
        )
        for name in source.namelist():
            archive.writestr(name, source.read(name) + row * name.endswith("RECORD"))
    assert check(tmp_path / NAME).clean


def test_a_cycle_of_libraries(site):
    first = leaf(site / "demo/libfirst.so")
    second = library(site / "demo/libsecond.so", "", first, rpath("$ORIGIN"))
    extension(site, leaf(first, second, rpath("$ORIGIN")), rpath("$ORIGIN"))
    assert capped(pack(site)).clean
    assert run("show", pack(site)).stdout.count("libfirst.so =>") == 2


def test_odd_files_among_the_inputs(tmp_path, sound_wheel):
    os.mkfifo(tmp_path / "pipe.whl")
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop.whl").symlink_to("loop.whl")
    audit = capped(tmp_path / "pipe.whl", tmp_path / "pipe", "/dev/zero", tmp_path / "loop.whl", sound_wheel)
    assert [each["verdict"] for each in audit.results] == ["error"] * 4 + ["pass"]
    assert (audit.stderr.count("not a regular file"), "symbolic links" in audit.stderr) == (3, True)


def test_a_loop_of_links_in_a_tree(tmp_path):
    needed = leaf(tmp_path / "libleaf.so.1")
    library(tmp_path / "libuser.so", "", needed, rpath("$ORIGIN"))
    needed.unlink()
    needed.symlink_to(needed.name)
    (tmp_path / "again").symlink_to(".")
    assert capped(tmp_path).errors == {"library-missing"}


def test_an_unreadable_file(tmp_path):
    wheel = pure_wheel(tmp_path)
    wheel.chmod(0)
    # Root reads anything, unless it gives up the right to.
    without_rights = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    done = subprocess.run(
        [*without_rights, PROGRAM, "check", wheel], capture_output=True, text=True, env=environment()
    )
    assert (done.returncode, "Permission denied" in done.stderr) == (2, True)


def test_a_file_that_shrinks_while_it_is_read(tmp_path):
    wheel = pure_wheel(tmp_path, {"demo/data": bytes(32 << 20)}, method=zipfile.ZIP_STORED)
    process = subprocess.Popen(
        [PROGRAM, "check", "-j1", "--format=jsonl", *[wheel] * 500],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(),
    )
    while process.poll() is None and int(open(f"/proc/{process.pid}/io").readline().split()[1]) < 48 << 20:  # noqa: SIM115
        pass
    os.truncate(wheel, 100)
    report, _ = process.communicate(timeout=60)
    assert process.returncode in {1, 2}
    assert b"cut short" in report


def test_names_that_are_not_utf_8(tmp_path):
    wheel = pure_wheel(tmp_path / os.fsdecode(b"caf\xe9"), {"demo/name": b""}, method=zipfile.ZIP_STORED)
    wheel.write_bytes(wheel.read_bytes().replace(b"demo/name", b"demo/n\xffme"))
    audit = capped(tmp_path)
    assert ("caf\\xe9" in audit["path"], audit.finding("archive-ambiguous")["member"]) == (
        True,
        "demo/n\\xffme",
    )


def test_a_closed_pipe_keeps_the_verdict(false_wheel):
    reader, writer = os.pipe()
    os.close(reader)
    done = run("check", false_wheel, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


def test_a_full_disk(tmp_path, sound_wheel):
    assert "No space left" in usage_error("check", sound_wheel, "-o", "/dev/full")
    (tmp_path / "report").write_text("earlier")
    small_files = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))}
    assert "cannot write" in usage_error(
        "check", sound_wheel, "--format=json", "-o", tmp_path / "report", **small_files
    )
    assert files_in(tmp_path) == {"report": b"earlier"}


def mutate(original, chance):
    data = bytearray(original)
    for _ in range(chance.choice([1, 1, 2, 8])):
        # The headers and tables are at the start, and the dynamic section in the last segment.
        at = chance.randrange(0x700) if chance.random() < 0.7 else chance.randrange(len(data) - 8)
        value = chance.choice([bytes([chance.randrange(256)]), b"\xff" * 4, bytes(4), chance.randbytes(8)])
        data[at : at + len(value)] = value
    return bytes(data)


@pytest.mark.parametrize(
    "count", [300, pytest.param(10_000, marks=[pytest.mark.slow, pytest.mark.release_only])]
)
def test_mutated_elf_members(site, tmp_path, count):
    compact = ["-s", "-Wl,-z,noseparate-code,-z,norelro,--hash-style=both"]
    bundled = leaf(site / "demo/libleaf.so.1", *compact, version="LEAF_1")
    extension(
        site,
        bundled,
        *compact,
        rpath("$ORIGIN"),
        calls="leaf",
        source="__thread int state; int use(void) { return state; }",
    )
    chance, files = random.Random(count), files_in(site)
    for number in range(count):
        member = chance.choice(list(files))
        write_wheel(
            tmp_path / "mutants",
            files | {member: mutate(files[member], chance)},
            version=str(number),
            method=zipfile.ZIP_STORED,
        )
    verdicts = [each["verdict"] for each in check(tmp_path / "mutants").results]
    assert (len(verdicts), set(verdicts)) == (count, {"pass", "fail"})


def test_no_elf_file_cut_inside_a_segment_passes(site, tmp_path):
    whole = extension(site, "-Wl,-z,noseparate-code,-z,norelro").read_bytes()
    loads = [
        line.split()
        for line in output("readelf", "-lW", site / "demo/_ext.so").splitlines()
        if "LOAD" in line
    ]
    end = max(int(fields[1], 16) + int(fields[4], 16) for fields in loads)
    for length in [*range(1, end, 5), end - 1, end]:
        write_wheel(tmp_path / "cuts", {"demo/_ext.so": whole[:length]}, version=str(length))
    assert [each["version"] for each in check(tmp_path / "cuts").results if each["verdict"] != "fail"] == [
        str(end)
    ]


def test_fuzz_seeds_and_past_cases_replay(tmp_path):
    for target, seeds in write_seeds(tmp_path).items():
        cases = [*seeds.iterdir(), *ROOT.glob(f"tests/fuzz/cases/{target}/*")]
        done = subprocess.run(
            [PROGRAM.parent / "tests" / fuzzer_for(target), *cases],
            capture_output=True,
            env=environment(FUZZ_TARGET=target),
            timeout=60,
        )
        assert done.returncode == 0, done.stderr
