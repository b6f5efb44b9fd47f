"""Arguments, configuration and the terminal."""

import os
import pty
import re
import shutil
import signal
import subprocess

import pytest

from support.compilers import extension, runpath
from support.indexes import entry, package, pylock
from support.program import PROGRAM, check, environment, run, usage_error
from support.tools import ROOT, output, published, system_program
from support.wheels import pack, pure_wheel, write_wheel


@pytest.fixture
def project(tmp_path, false_wheel):
    (tmp_path / ".git").mkdir()
    (tmp_path / "dist").mkdir()
    shutil.copy(false_wheel, tmp_path / "dist")
    return tmp_path


def test_a_clean_wheel_is_one_line(sound_wheel):
    assert run("check", sound_wheel).stdout == f"{sound_wheel}: ok\n"
    assert run("check", "-q", sound_wheel).stdout == ""
    assert "note[tag-too-new]" in run("check", "-v", sound_wheel).stdout


def test_the_readme_shows_real_output(false_wheel):
    assert run("check", false_wheel.relative_to(ROOT), cwd=ROOT).stdout in (ROOT / "README.md").read_text()


def test_folders_and_globs_keep_their_order(sound_wheel, false_wheel):
    expected = [str(path) for path in [sound_wheel, false_wheel, sound_wheel, false_wheel]]
    assert [
        each["path"] for each in check(sound_wheel, ROOT / "testdata", ROOT / "testdata/f*.whl").results
    ] == expected


def test_one_bad_input_stops_no_other(tmp_path, sound_wheel):
    (tmp_path / "page-1.0-py3-none-any.whl").write_text("<html>Sign in</html>")
    audit = check(
        tmp_path / "absent.whl", tmp_path / "page-1.0-py3-none-any.whl", ROOT / "LICENSE", sound_wheel
    )
    assert (audit.status, [each["verdict"] for each in audit.results]) == (
        2,
        ["error", "fail", "error", "pass"],
    )
    assert "absent.whl: No such file" in audit.stderr


def test_nothing_to_audit_is_no_pass(tmp_path):
    assert "nothing to audit" in usage_error("check")
    assert "holds no wheel" in usage_error("check", tmp_path)
    assert "no file matches" in usage_error("check", tmp_path / "*.whl")


def test_an_empty_value_does_not_take_the_next_argument(sound_wheel, false_wheel):
    assert check("--library-path=", false_wheel, sound_wheel).status == 1


def test_show_prints_facts_and_does_not_fail(sound_wheel, false_wheel):
    done = run("show", sound_wheel, false_wheel)
    assert done.returncode == 0
    assert "── libleaf.so.1 => demo.libs/libleaf.so.1 (RPATH)" in done.stdout
    assert re.search(r"GLIBC_2.29 +exp, pow in demo/_ext.so", done.stdout)


def test_strict_and_ignore(site, false_wheel):
    extension(site, runpath("/home/ci"))
    wheel = pack(site)
    assert [
        run("check", wheel, *flags).returncode for flags in [[], ["--strict"], ["--strict", "--no-strict"]]
    ] == [0, 1, 0]
    ignored = check(false_wheel, "--ignore=symbol-version:demo/*@false_*")
    assert (ignored.status, ignored.document["summary"]["ignored"]) == (0, 2)
    assert check(false_wheel, "--ignore=symbol-version@other*").status == 1
    for rule in ["archive-corrupt", "limit-exceeded", "elf-corrupt"]:
        assert "ignored" in usage_error("check", wheel, "--ignore", rule)


def test_reference_commands():
    assert re.fullmatch(r"wheelaudit \d+\.\d+\.\d+\n", run("--version").stdout)
    assert re.search(r"manylinux_2_17 +manylinux2014 +2.17 +3.4.19", run("list", "policies").stdout)
    assert len(run("list", "rules").stdout.splitlines()) == 62
    assert "glibc 2.41" in run("explain", "executable-stack").stdout
    assert "did you mean symbol-version" in usage_error("explain", "symbol-versions")
    assert "did you mean --strict" in usage_error("check", "--stirct", "x.whl")
    assert "did you mean check" in usage_error("chek")
    assert "Examples:" in run("check", "--help").stdout


def test_the_rules_page_is_current():
    assert (ROOT / "docs/rules.md").read_text() == run("list", "rules", "--markdown").stdout


@pytest.mark.slow
@pytest.mark.release_only
def test_completions_and_man_page(tmp_path):
    for name in ["bash", "zsh", "fish"]:
        (tmp_path / name).write_text(run("completion", name).stdout)
    offer = "source ./bash; COMP_WORDS=(wheelaudit check --up); COMP_CWORD=2; _wheelaudit; echo $COMPREPLY"
    assert output("bash", "-c", offer, cwd=tmp_path) == "--upload\n"
    offer = f"compdef() {{ }}; compadd() {{ print -l $@; }}; source {tmp_path}/zsh\n"
    offer += "words=(wheelaudit list ''); CURRENT=3; _wheelaudit"
    assert {"targets", "cpus"} <= set(output(system_program("zsh"), "-fc", offer).split())
    offer = f"source {tmp_path}/fish; complete -C 'wheelaudit check --format sa'"
    assert output(system_program("fish"), "-Nc", offer).startswith("sarif")
    page = subprocess.run(
        [system_program("groff"), "-man", "-Tascii", "-ww"],
        input=run("manual").stdout,
        capture_output=True,
        text=True,
    )
    assert ("symbol" in page.stdout, page.stderr) == (True, "")


@pytest.mark.parametrize(
    "dress", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["plain", "windows"]
)
@pytest.mark.parametrize(
    ("name", "head"), [("wheelaudit.toml", ""), ("pyproject.toml", "[tool.wheelaudit]\n")]
)
def test_configuration(project, false_wheel, dress, name, head):
    settings = (
        'strict = true\nfiles-from = "list.txt"\nignore = [{ rule = "symbol-version", wheel = "false_*" }]\n'
    )
    (project / name).write_text(dress(head + settings))
    (project / "list.txt").write_text(dress(f"{false_wheel}\n\n"))
    audit = check("--no-strict", cwd=project / "dist")
    options = audit.document["options"]
    assert (audit.status, audit["path"], options["strict"], options["config"]) == (
        0,
        str(false_wheel),
        False,
        f"../{name}",
    )
    assert check(false_wheel, "--no-config", cwd=project).status == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("strcit = true", "wheelaudit.toml:2: unknown key 'strcit'; did you mean strict?"),
        (
            'ignore = ["rpath-unsave"]',
            "wheelaudit.toml:2: unknown rule 'rpath-unsave'; did you mean rpath-unsafe?",
        ),
        ('strict = "yes"', "wheelaudit.toml:2: strict takes true or false"),
        ("python-version = 3.10", "put it in quotes"),
        ("schema = 2", "schema 1 only"),
        ("plat = " + "[" * 5000, "wheelaudit.toml:2:"),
        ("a." * 5000 + "a = 1", "nested too deeply"),
        ("#" * (2 << 20), "larger than the limit"),
    ],
    ids=range(8),
)
def test_bad_configuration(project, line, message):
    (project / "wheelaudit.toml").write_text(f"upload = true\n{line}\n")
    assert message in usage_error("check", "dist", cwd=project)


def on_terminal(*arguments, **variables):
    controller, terminal = pty.openpty()
    process = subprocess.Popen(
        [PROGRAM, *arguments],
        stdout=terminal,
        stderr=terminal,
        env=environment(TERM="xterm", **variables),
        # A shell starts its background jobs with SIGINT ignored, and the program respects that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(terminal)
    return process, open(controller, "rb", buffering=0)


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_only_on_a_terminal(false_wheel, no_color, coloured):
    process, screen = on_terminal("check", false_wheel, NO_COLOR=no_color)
    process.wait()
    with screen:
        assert (b"\x1b[" in screen.read(4096)) == coloured
    assert "\x1b" not in run("check", false_wheel).stdout


@pytest.mark.slow
def test_progress_shows_and_ctrl_c_leaves_nothing(tmp_path):
    process, screen = on_terminal(
        "check", "-o", tmp_path / "report.txt", *[published("jaxlib-0.4.28")] * 2000
    )
    with screen:
        assert re.search(rb"% .*iB/s +\d+ s left", screen.read(4096))
        process.send_signal(signal.SIGINT)
        assert process.wait(10) == -signal.SIGINT
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("tag", "requires", "python", "status"),
    [
        ("cp312-cp312-win_amd64", ">=3", "3.12", 0),
        ("cp312-cp312-win_amd64", ">=3", "3.9", 1),
        ("py3-none-any", ">=3.10", "3.10", 0),
        ("py3-none-any", ">=3.10", "3.9", 1),
    ],
)
def test_a_python_version_needs_no_target(tmp_path, tag, requires, python, status):
    wheel = write_wheel(tmp_path, {"demo/__init__.py": b""}, tag, metadata=f"Requires-Python: {requires}\n")
    assert check(wheel, "--python-version", python).errors == ({"not-installable"} if status else set())


@pytest.mark.parametrize(
    ("option", "cure"),
    [
        ("--max-size=1", "--upload"),
        ("--cache-size=1", "--cache=cache"),
        ("--extra=gpu", "pylock.toml"),
        ("--find-links=.", "-rpins.txt"),
    ],
)
def test_an_option_that_has_no_effect_is_told(tmp_path, option, cure):
    wheel = pure_wheel(tmp_path)
    pylock(tmp_path, package("demo", entry(wheel)), head='extras = ["gpu"]')
    (tmp_path / "pins.txt").write_text(str(wheel))
    assert f"{option.partition('=')[0]} has no effect without" in check(wheel, option, cwd=tmp_path).stderr
    assert check(wheel, option, cure, cwd=tmp_path).stderr == ""


def test_timings_name_each_pass_and_change_nothing_else(false_wheel):
    plain, timed = run("check", false_wheel), run("check", false_wheel, "--timings")
    passes = [line.split()[1] for line in timed.stderr.splitlines()]
    passes.remove("input")  # it runs beside the others
    assert " ".join(passes) == "plan scan install needs load rules findings policy report output"
    assert (timed.returncode, timed.stdout, plain.stderr) == (plain.returncode, plain.stdout, "")
