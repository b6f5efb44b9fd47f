"""`show --json` and `lddtree` beside auditwheel's own, and the forecast of `repair` beside the real one."""

import json
import os
import shutil

import pytest

from support.compilers import extension, jaxlib_fault, leaf, library, program, rpath, runpath
from support.program import environment, run, usage_error
from support.rewriting import LINUX, refusal, rewrite, two_libraries
from support.tools import published, run_tool, table
from support.wheels import pack, pure_wheel


def both(*arguments):
    theirs = run_tool("auditwheel", "show", "--json", *arguments, env=environment())
    ours = run("show", "--json", *arguments)
    assert ours.returncode == theirs.returncode, ours.stderr + theirs.stderr
    return json.loads(ours.stdout), json.loads(theirs.stdout)


# auditwheel takes long on the larger ones, so they are compared only if WHOLE_CORPUS is set.
SOUND = [
    row["file"]
    for row in table("corpus")
    if row["verdict"] == "pass"
    and "linux" in row["file"]
    and (int(row["bytes"]) < 5_000_000 or os.environ.get("WHOLE_CORPUS"))
]


@pytest.mark.slow
@pytest.mark.release_only
@pytest.mark.parametrize("file", SOUND)
def test_show_on_the_corpus(file):
    ours, theirs = both(published(file))
    if file.startswith("torchvision"):  # ZLIB_1.2.9 is of the libz that it bundles
        assert theirs["sym_tag"] == "manylinux_2_27_x86_64"
        theirs["sym_tag"] = "manylinux_2_24_x86_64"
    assert ours == theirs


BUILT = {
    "new versions": jaxlib_fault,
    "outside": lambda site: extension(site, two_libraries(site.with_name("outside")), calls="mid"),
    "bundled": lambda site: extension(site, leaf(site / "demo/libleaf.so.1"), rpath("$ORIGIN"), calls="leaf"),
    "out of reach": lambda site: extension(site, leaf(site / "demo/libleaf.so.1"), calls="leaf"),
    "banned": lambda site: extension(
        site, leaf(site.with_name("z") / "libz.so.1", name="uncompress2"), calls="uncompress2"
    ),
    "floating point": lambda site: extension(site, "-lc", calls="PyFPE_dummy"),
    "CPU level": lambda site: extension(site, "-Wl,-z,x86-64-v3", calls="getpid"),
}


@pytest.mark.slow
@pytest.mark.release_only
@pytest.mark.parametrize("case", BUILT)
def test_show_on_built_wheels(tmp_path, site, case):
    BUILT[case](site)
    wheel = pack(site)
    for options in [[], ["--disable-isa-ext-check", "--ldpaths", tmp_path / "outside"]]:
        ours, theirs = both(*options, wheel)
        assert ours == theirs


@pytest.mark.slow
def test_the_versions_of_a_bundled_library_ask_nothing_of_the_system(tmp_path, site):
    own = leaf(site / "demo/libstdc++-0a1b2c3d.so.6", version="GLIBCXX_3.4.30")
    extension(site, own, rpath("$ORIGIN"), calls="leaf")
    ours, theirs = both(pack(site))
    assert (ours["overall_tag"], theirs["overall_tag"]) == ("manylinux_2_5_x86_64", "manylinux_2_35_x86_64")

    # No search path leads to this copy, so the system's is loaded.
    extension(
        tmp_path / "other",
        leaf(tmp_path / "other/demo/libstdc++.so.6", version="GLIBCXX_3.4.30"),
        calls="leaf",
    )
    ours, theirs = both(pack(tmp_path / "other"))
    assert ours["overall_tag"] == theirs["overall_tag"] == "manylinux_2_35_x86_64"


@pytest.mark.slow
def test_a_pure_wheel(tmp_path):
    ours, theirs = both("--allow-pure-python-wheel", pure_wheel(tmp_path))
    assert ours == theirs
    ours, theirs = both(pure_wheel(tmp_path))
    assert list(ours) == list(theirs) == ["version", "wheel", "error"]


def test_what_show_cannot_answer(tmp_path, sound_wheel, false_wheel):
    cut = tmp_path / sound_wheel.name
    cut.write_bytes(sound_wheel.read_bytes()[:-30])
    done = run("show", "--json", "--allow-pure-python-wheel", cut)
    assert (done.returncode, "cut short" in json.loads(done.stdout)["error"]) == (1, True)
    assert "one wheel" in usage_error("show", "--json", sound_wheel, false_wheel)
    assert "No such file" in usage_error("lddtree", tmp_path / "absent")
    assert "not an ELF" in usage_error("lddtree", sound_wheel)


@pytest.mark.slow
def test_lddtree(tmp_path, site):
    middle = two_libraries(tmp_path / "outside")
    own = leaf(site / "demo/lib/libown.so.1", name="own")
    module = extension(site, middle, own, runpath("$ORIGIN/lib:/absent"), calls="mid")
    tool = program(tmp_path / "tool", "int main(void) { return 0; }", "-lm")
    for arguments in [[module], ["--ldpaths", middle.parent, module], [tool], [shutil.which("tar")]]:
        logged = run_tool("auditwheel", "lddtree", *arguments, env=environment()).stderr
        ours, theirs = json.loads(run("lddtree", *arguments).stdout), json.loads(logged[logged.index("{") :])
        # auditwheel searches for the loader like any library, and gives it the program's own header.
        for answer in [ours, theirs]:
            answer["libraries"].pop("ld-linux-x86-64.so.2", None)
        assert ours == theirs


def forecast(wheel, *options):
    [result] = json.loads(run("show", "--format=json", *options, wheel).stdout)["results"]
    return result.get("repair")


def test_the_forecast_is_what_repair_does(tmp_path, site):
    source = "long getrandom(); long seed(void) { return getrandom(); }"
    newer = library(tmp_path / "outside/libseed.so.1", source, system="2.28")
    extension(site, newer, calls="seed")
    wheel, search = pack(site, LINUX), ["--ldpaths", newer.parent]
    told = forecast(wheel, "--target=host", *search)
    assert (told["tag"], told["bundled"]) == ("manylinux_2_26_x86_64", [str(newer)])
    assert f"would give {told['tag']} here" in run("show", "--target=host", *search, wheel).stdout
    repaired = rewrite("repair", wheel, *search)
    assert repaired.name.endswith(f"-{told['tag']}.whl")
    assert forecast(wheel) is forecast(repaired, "--target=host") is None

    assert forecast(wheel, "--target=host", "--library-path", newer.parent) == told
    too_old = [*search, "--plat=manylinux_2_17_x86_64"]
    assert "does not meet manylinux_2_17" in forecast(wheel, "--target=host", *too_old)["refusal"]
    assert refusal("repair", wheel, tmp_path / "old", *too_old)[0] == 2
    assert "needs libseed.so.1" in forecast(wheel, "--target=host")["refusal"]
    assert refusal("repair", wheel, tmp_path / "none")[0] == 2
