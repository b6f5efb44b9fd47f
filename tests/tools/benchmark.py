"""The figures of docs/performance.md. Run it through scripts/benchmark, on an idle machine."""

import functools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import fetch_wheels
from support import shapes
from support.compilers import leaf
from support.minimal_root import minimal_root
from support.program import PROGRAM
from support.servers import Link, Server, sha256
from support.tools import DEPS, ROOT, output, published, published_rows, table
from support.wheels import pack, unpack

HELPERS = PROGRAM.parent / "tests"
CORES = len(os.sched_getaffinity(0))
WITH_PEERS = "--no-peers" not in sys.argv


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def once(*command, statuses=(0,)):
    seconds, cpu_seconds, peak, status = output(HELPERS / "measure", *command).split()
    assert int(status) in statuses, f"{command} exited with {status}"
    return Run(float(seconds), float(cpu_seconds), int(peak) * 1024 / 1e6)


def typical(runs):
    """The median times, and the highest peak."""
    seconds, cpu_seconds, megabytes = zip(*runs, strict=True)
    return Run(statistics.median(seconds), statistics.median(cpu_seconds), max(megabytes))


def check(*arguments):
    return once(PROGRAM, "check", "--no-config", *arguments, statuses=(0, 1))


def peer(*command, repeats=1):
    return typical(once(*command) for _ in range(repeats)).seconds if WITH_PEERS else float("nan")


def floor(wheel):
    """One copy runs on each core, since cores slow each other down."""
    with ThreadPoolExecutor(CORES) as pool:
        lines = pool.map(lambda _: output(HELPERS / "floor", wheel).split(), range(CORES))
        return statistics.mean(max(float(work) / CORES, float(longest)) for work, longest in lines)


def beside_floor(wheel):
    """The best of three times for each, and the highest peak."""
    check(wheel)
    runs, floors = zip(*((check(wheel), floor(wheel)) for _ in range(3)), strict=True)
    return min(runs)._replace(megabytes=typical(runs).megabytes), min(floors)


def row(*cells):
    print(
        "|",
        " | ".join(f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells),
        "|",
        flush=True,
    )


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))


def short_name(wheel):
    return " ".join(wheel.name.split("-")[:2])


def bench_check(_):
    heading(
        "wheel",
        "`check`, s",
        "floor, s",
        "over the floor",
        "`unzip -t`, s",
        "`auditwheel show`, s",
        "times as fast",
        "peak RSS, MB",
    )
    ratios = []
    for wheel in (published(each["file"]) for each in table("benchmark")):
        ours, least = beside_floor(wheel)
        unzip, theirs = peer("unzip", "-tq", wheel), peer("auditwheel", "show", wheel)
        over, speedup = ours.seconds / least, theirs / ours.seconds
        ratios.append((over, speedup))
        row(short_name(wheel), ours.seconds, least, over, unzip, theirs, speedup, ours.megabytes)
    over, speedup = map(statistics.geometric_mean, zip(*ratios, strict=True))
    row("geometric mean", "", "", over, "", "", speedup, "")


def bench_threads(_):
    wheels = [published(name) for name in published_rows()]
    heading(f"{len(wheels)} wheels in one call", "`check`, s", "peak RSS, MB")
    for jobs in [CORES, 64]:
        run = typical(check(f"-j{jobs}", *wheels) for _ in range(3))
        row(f"`-j {jobs}`", run.seconds, run.megabytes)


def wheels_of_other_systems():
    """Those for arm64 Macs and for amd64 Windows, by their titles."""
    names = [each["file"] for each in table("popular")]
    return {
        f"{short_name(Path(name))}, {'Windows' if 'win_' in name else 'macOS'}": published(name)
        for name in names
        if name.endswith(("win_amd64.whl", "arm64.whl")) and "win_arm64" not in name
    }


def bench_systems(_):
    heading("wheel", "`check`, s", "floor, s", "over the floor", "peak RSS, MB")
    for title, wheel in wheels_of_other_systems().items():
        ours, least = beside_floor(wheel)
        row(title, ours.seconds, least, ours.seconds / least, ours.megabytes)


def bio_stack():
    """A folder with the wheels of a bioinformatics environment for Python 3.11. No test needs them."""
    folder = DEPS / "bio-stack"
    assert fetch_wheels.main(ROOT / "tests/benchmark/bio-stack.tsv", folder) == 0
    return folder


def on_targets(*targets):
    return ["--stack", "--python-version=3.11", *(f"--target={each}" for each in targets)]


def bench_installation(folder):
    wheels, venv = bio_stack(), folder / "venv"
    output("uv", "venv", "--no-project", "--python", minimal_root() / "usr/bin/python3.11", venv)
    output("uv", "pip", "install", "--no-deps", "--no-cache", "--python", venv, *wheels.glob("*.whl"))
    works = {
        "on one target": [wheels, *on_targets("rhel-9")],
        "on four targets": [wheels, *on_targets("rhel-9", "debian-12", "ubuntu-22.04", "ubuntu-24.04")],
        "on four, of which one cannot install it all": [
            wheels,
            *on_targets("rhel-8", "rhel-9", "debian-12", "ubuntu-24.04"),
        ],
        "on a root with only Python": [wheels, *on_targets(minimal_root())],
        "on one target, as JSON": [wheels, *on_targets("rhel-9"), "--format=json"],
        "installed, on this machine": [venv],
    }
    rounds = [[check(*arguments) for arguments in works.values()] for _ in range(7)]
    heading("the bio stack", "`check`, s", "over the first row", "peak RSS, MB")
    for title, runs in zip(works, zip(*rounds, strict=True), strict=True):
        ratio = statistics.median(
            run.seconds / each[0].seconds for run, each in zip(runs, rounds, strict=True)
        )
        row(title, typical(runs).seconds, ratio, typical(runs).megabytes)


def bench_against(earlier):
    """Runs take turns to go first, and the ratios are medians of pairs."""
    heading("work", "earlier, s", "time, as a ratio", "CPU time, as a ratio", "earlier MB", "MB")
    wheels = [published(SMALL), *(published(each["file"]) for each in table("benchmark"))]
    works = [("`--version`", ["--version"], 1000)]
    for title, wheel in ({short_name(each): each for each in wheels} | wheels_of_other_systems()).items():
        works.append((title, ["check", "--no-config", wheel], int(1e9 / wheel.stat().st_size)))
    for title, target in [("one target", "rhel-9"), ("a root with only Python", minimal_root())]:
        works.append(
            (f"the bio stack on {title}", ["check", "--no-config", bio_stack(), *on_targets(target)], 8)
        )
    for title, arguments, turns in works:
        pairs = []
        for turn in range(min(1000, max(4, turns))):
            order = [earlier, PROGRAM][:: -1 if turn % 2 else 1]
            runs = {each: once(each, *arguments, statuses=(0, 1)) for each in order}
            pairs.append((runs[earlier], runs[PROGRAM]))
        old, new = (typical(runs) for runs in zip(*pairs, strict=True))
        ratios = [statistics.median(now[index] / before[index] for before, now in pairs) for index in (0, 1)]
        row(title, old.seconds, *ratios, old.megabytes, new.megabytes)


def bench_small(_):
    wheel = published(SMALL)
    ours, theirs = typical(check(wheel) for _ in range(101)), peer("auditwheel", "show", wheel, repeats=11)
    heading("start to exit", "`check`, ms", "`auditwheel show`, ms", "times as fast")
    row("markupsafe", ours.seconds * 1000, theirs * 1000, theirs / ours.seconds)


def bench_python(_):
    """JSON gives each binary's reach, so the Python is followed even where nothing is wrong."""
    heading("wheel", "Python source, MB", "`check`, s", "with `--format json`, s", "ratio")
    for wheel in (published(each["file"]) for each in table("benchmark")):
        with zipfile.ZipFile(wheel) as archive:
            source = sum(each.file_size for each in archive.infolist() if each.filename.endswith(".py"))
        rounds = [(check(wheel), check("--format=json", wheel)) for _ in range(5)]
        plain, whole = (typical(runs).seconds for runs in zip(*rounds, strict=True))
        row(short_name(wheel), source / 1e6, plain, whole, whole / plain)


def bench_gpu(_):
    wheel = published("torch-2.5.1")
    whole = typical(check(wheel) for _ in range(3)).cpu_seconds
    search = statistics.median(float(output(HELPERS / "gpu_cost", wheel)) for _ in range(3))
    heading("GPU code", "all of `check`, CPU s", "the search, CPU s", "extra, %")
    row("torch", whole, search, 100 * search / (whole - search))


def bench_scaling(folder):
    heading("work", "a tenth, s", "all, s", "ratio", "a tenth, MB", "all, MB")
    kinds = [
        ("wheels", functools.partial(shapes.copies_of, published(SMALL)), 10_000),
        ("wheels that need each other", shapes.wheels_in_a_chain, 4000),
        ("of those, with `--stack`", shapes.wheels_in_a_chain, 4000, "--stack"),
        ("of those, installed in an environment", shapes.large_environment, 4000),
        (
            "wheels that share names and TLS, with `--stack`",
            shapes.wheels_that_share_a_process,
            4000,
            "--stack",
        ),
        (
            "wheels that import each other, with `--stack`",
            shapes.wheels_that_import_each_other,
            4000,
            "--stack",
        ),
        ("modules that share a core", shapes.modules_that_share_a_core, 20_000),
        ("versions of two projects", shapes.many_versions, 4000),
        ("members", shapes.many_members, 200_000),
        ("libraries", shapes.many_libraries, 2000),
    ]
    for name, make, count, *options in kinds:
        inputs = [make(folder / f"{name}-{size}", size) for size in [count // 10, count]]
        command = [PROGRAM, "check", "--no-config", "--format=jsonl", *options]
        rounds = [[once(*command, each, statuses=(0, 1)) for each in inputs] for _ in range(3)]
        tenth, whole = map(typical, zip(*rounds, strict=True))
        row(
            f"{count:,} {name}",
            tenth.seconds,
            whole.seconds,
            whole.seconds / tenth.seconds,
            tenth.megabytes,
            whole.megabytes,
        )


def bench_network(folder):
    """The peer is curl, which throws away what it gets."""
    heading(
        "over a link of 100 MB/s",
        "curl, s",
        "`check URL`, s",
        "ratio",
        "MB fetched, of the file",
        "peak RSS, MB",
    )
    torch, served = published("torch-2.5.1"), folder / "served"
    output(PROGRAM, "retag", "--plat", "manylinux_2_17_x86_64", "-w", served, torch)
    wheels = {"torch 2.5.1, with a true tag": next(served.glob("*.whl"))}
    for wheel in [torch, published("tensorflow_cpu-2.18.0"), published("jaxlib-0.4.28")]:
        (served / wheel.name).symlink_to(wheel)
        wheels[short_name(wheel)] = wheel
    with Server(served) as server:
        server.link = Link(100e6)
        for title, wheel in wheels.items():
            url = f"{server.url(wheel)}#sha256={sha256(wheel)}"
            theirs = typical(once("curl", "-sSf", "--noproxy", "*", "-o", os.devnull, url) for _ in range(3))
            server.sent = 0
            ours = typical(check(url) for _ in range(3))
            fetched = f"{server.sent / 3e6:.0f} of {wheel.stat().st_size / 1e6:.0f}"
            row(
                title,
                theirs.seconds,
                ours.seconds,
                ours.seconds / theirs.seconds,
                fetched,
                ours.megabytes,
            )
        heading("with `--cache`", "first run, s", "second run, s", "times as fast")
        bench_cache(folder, "torch by URL", server.url(torch))
    bench_cache(folder, "torch on disk", torch)
    bench_cache(folder, "the five wheels", *(published(each["file"]) for each in table("benchmark")))


def bench_constrain(folder):
    """The peer is one `check` of the same installation."""

    def wheels(name):
        return [published(each["file"]) for each in table("imports") if each["installation"] == name]

    heading("installation", "`check`, s", "`constrain`, s", "releases tried", "s for each", "peak RSS, MB")
    with Server(folder) as server:
        for wheel in wheels("older werkzeug"):
            (folder / wheel.name).symlink_to(wheel)
        for title, more in [("Flask 2.0.3", []), ("the same, beside the bio stack", [bio_stack()])]:
            given = [*wheels("flask"), *more, "--stack", "--target=host", "--python-version=3.11"]
            theirs = typical(check(*given) for _ in range(3)).seconds
            ours = typical(
                once(PROGRAM, "constrain", "--no-config", "-i", server.index, *given) for _ in range(3)
            )
            tried = len(server.files_asked_for())
            row(title, theirs, ours.seconds, tried, (ours.seconds - theirs) / tried, ours.megabytes)


def bench_cache(folder, title, *inputs):
    reports = [folder / f"{title} {turn}.txt" for turn in range(6)]
    first, *later = (check("--cache", folder / title, "-o", report, *inputs) for report in reports)
    assert len({report.read_bytes() for report in reports}) == 1, "the cache changed the report"
    row(title, first.seconds, typical(later).seconds, first.seconds / typical(later).seconds)


def compare_rewrite(title, wheel, folder, ours, theirs):
    seconds = typical(once(PROGRAM, *ours, "-w", folder / "ours", wheel) for _ in range(3)).seconds
    peer_seconds = peer(*theirs)
    sizes = [
        sum(path.stat().st_size for path in (folder / side).glob("*.whl") if path != wheel)
        for side in ["ours", "theirs"]
    ]
    row(
        title,
        seconds,
        peer_seconds,
        peer_seconds / seconds,
        100 * (sizes[0] / (sizes[1] or float("nan")) - 1),
    )


def bench_rewrite(folder):
    heading("work", "wheelaudit, s", "peer, s", "times as fast", "output larger by, %")
    jaxlib, tag = published("jaxlib-0.4.28"), "manylinux_2_28_x86_64"
    (folder / "retag/theirs").mkdir(parents=True)
    copy = Path(shutil.copy(jaxlib, folder / "retag/theirs"))
    theirs = ["wheel", "tags", "--platform-tag", tag, copy]
    compare_rewrite(
        "`retag` of jaxlib, and `wheel tags`", copy, folder / "retag", ["retag", "--plat", tag], theirs
    )

    for title, patched in [
        ("a small module", "jaxlib/utils.so"),
        ("its largest module", "jaxlib/xla_extension.so"),
    ]:
        work = folder / title
        site, outside = unpack(jaxlib, work / "site"), leaf(work / "system/libleaf.so.1")
        shutil.rmtree(next(site.glob("*.dist-info")))
        subprocess.run(["patchelf", "--add-needed", outside.name, site / patched], check=True)
        wheel = pack(site, "cp312-cp312-linux_x86_64", name="jaxlib")
        options = ["repair", "--plat", "manylinux_2_34_x86_64"]
        os.environ["AUDITWHEEL_LD_LIBRARY_PATH"] = str(outside.parent)
        theirs = ["auditwheel", *options, "-w", work / "theirs", wheel]
        compare_rewrite(
            f"`repair` of jaxlib where {title} needs a library, and `auditwheel repair`",
            wheel,
            work,
            options,
            theirs,
        )


SMALL = "markupsafe-3.0.4-cp312-cp312-manylinux2014_x86_64"
PARTS = {
    "check": bench_check,
    "threads": bench_threads,
    "systems": bench_systems,
    "small": bench_small,
    "python": bench_python,
    "installation": bench_installation,
    "gpu": bench_gpu,
    "scaling": bench_scaling,
    "network": bench_network,
    "constrain": bench_constrain,
    "rewrite": bench_rewrite,
}

if __name__ == "__main__":
    if sys.argv[1:2] == ["--against"]:
        sys.exit(bench_against(Path(sys.argv[2]).absolute()))
    for part in [each for each in sys.argv[1:] if not each.startswith("-")] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
