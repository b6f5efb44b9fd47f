"""Lines that hold together, and the ways to spell them. The real pip says what is right."""

import json

import pytest

from support.indexes import RHEL_8, entry, package, pylock, sdist
from support.program import check, peak_megabytes_of
from support.servers import JSON_PAGE, sha256
from support.stacks import findings, picked, picked_by_pip, project
from support.warm_pip import run_pip

A = "a-1.0-py3-none-any.whl"
ZEROS = "--hash=sha256:" + "0" * 64


@pytest.fixture
def ask(tmp_path):
    """Gives the audit, and whether pip installs the same lines."""
    project(tmp_path / "w", "a")

    def both(lines, constraints="", *, with_pip=True, **env):
        (tmp_path / "r.txt").write_text(f"-c c.txt\n{lines}")
        (tmp_path / "c.txt").write_text(constraints)
        env = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "w", "HOME": str(tmp_path)} | env
        pip = ["install", "--dry-run", "-r", "r.txt"]
        installs = with_pip and run_pip(*pip, cwd=tmp_path, env=env).returncode == 0
        return check("-r", "r.txt", *RHEL_8, cwd=tmp_path, env=env), installs

    return both


@pytest.mark.parametrize(("version", "status"), [("1.0", 1), ("2.0", 0)])
def test_a_requirement_that_excludes_the_pin_beside_it(tmp_path, ask, version, status):
    wheels = [project(tmp_path / "w", "app", "1.0", "lib>=2"), project(tmp_path / "w", "lib", version)]
    audit, installs = ask(f"app==1.0\nlib=={version}")
    assert (audit.status, installs) == (status, not status)
    assert check("--stack", *wheels, *RHEL_8).errors == ({"requirement-unmet"} if status else set())
    assert ask(f"app==1.0\nlib=={version}", PIP_NO_DEPS="1", with_pip=False)[0].status == 0
    lock = pylock(
        tmp_path / "w", package("app", entry(wheels[0])), package("lib", entry(wheels[1]), version=version)
    )
    overridden = check(lock, *RHEL_8)
    assert (overridden.status, len(findings(overridden, "requirement-unmet"))) == (0, status)


def test_a_stack_goes_back_to_an_older_release_as_pip_does(tmp_path):
    house = tmp_path / "house"
    for name, version, *requires in [
        ("app", "3.0", "lib>=3"),
        ("app", "2.0", "lib>=2"),
        ("app", "1.0", "lib"),
        ("lib", "2.0"),
        ("lib", "1.0"),
        ("top", "2.0", "app>=3"),
        ("top", "1.0", "app"),
    ]:
        project(house, name, version, *requires)
    audit = check("--stack", house, *RHEL_8)
    assert (audit.status, picked(audit)) == (0, picked_by_pip(house, ["app", "lib", "top"]))
    project(house, "other", "1.0", "lib>=4")
    assert check("--stack", house, *RHEL_8).status == 1


@pytest.mark.parametrize(
    ("lines", "constraints", "rule"),
    [
        ("a==1.0\na>=1", "a<2", None),
        ("a==1.0\na==2.0", "", "not-installable"),
        ("a==1.0", "a>1; os_name == 'posix'", "not-installable"),
        ("a==1.0", "a>1; os_name == 'nt'", None),
        (f"./w/{A}", "a==2.0", "not-installable"),
        (f"./w/{A}\na @ {{home}}/w/{A}", "a==1.0", None),
        (f"./w/{A}\n./patched/{A}", "", "not-installable"),
        ("a==1.0", f"a==1.0 {ZEROS}", "hash-mismatch"),
        ("a==1.0", "a==1.0 --hash=sha256:{right}", None),
        ("a==1.0", f"b==1.0 {ZEROS}", "not-installable"),
        (f"--no-require-hashes\na==1.0\nb==1.0; os_name == 'nt' {ZEROS}", "", None),
    ],
)
def test_the_lines_for_a_project_hold_together(tmp_path, ask, lines, constraints, rule):
    project(tmp_path / "w", "a", "2.0")
    project(tmp_path / "patched", "a", code="patched = True")
    values = {"home": tmp_path.as_uri(), "right": sha256(tmp_path / "w" / A)}
    audit, installs = ask(lines.format(**values), constraints.format(**values))
    errors = {
        each["rule"] for result in audit.results for each in result["findings"] if each["severity"] == "error"
    }
    assert (audit.status, errors, installs) == ((1, {rule}, False) if rule else (0, set(), True))


@pytest.mark.parametrize(
    ("requires", "lines", "constraints", "installs"),
    [
        ("a<2", "b==1.0", "", True),
        ("a<2", "b==1.0 {b}", "", False),
        ("a<2", "b==1.0 {b}", "a==1.0 {a}", True),
        ("a<2; os_name == 'nt'", "b==1.0 {b}", "", True),
        ("a<2", "b==1.0", "a==2.0", False),
        ("a<2", "b==1.0", "a==2.0; os_name == 'nt'", True),
        ("a @ {address}", "b==1.0\na==2.0", "", False),
        ("a @ {address}", "b==1.0\na==1.0", "", True),
    ],
)
def test_what_a_wheel_requires_must_fit_the_lines(tmp_path, ask, requires, lines, constraints, installs):
    project(tmp_path / "w", "a", "2.0")
    b = project(tmp_path / "w", "b", "1.0", requires.format(address=(tmp_path / "w" / A).as_uri()))
    hashes = {"a": f"--hash=sha256:{sha256(tmp_path / 'w' / A)}", "b": f"--hash=sha256:{sha256(b)}"}
    audit, theirs = ask(lines.format(**hashes), constraints.format(**hashes))
    assert (audit.status, theirs) == (0 if installs else 1, installs)


@pytest.mark.parametrize("is_remote", [False, True])
def test_an_sdist_must_have_the_pinned_hash_too(tmp_path, server, ask, is_remote):
    file = sdist(server.folder if is_remote else tmp_path / "w", "b")
    env = {"PIP_NO_INDEX": "0", "PIP_INDEX_URL": server.index}
    audit, _ = ask(f"b==1.0 {ZEROS}", with_pip=False, **env)
    assert audit.status == 1
    assert (
        f"takes this sdist of b 1.0: its hash is sha256:{sha256(file)}"
        in audit.finding("hash-mismatch")["message"]
    )
    audit, _ = ask(f"b==1.0 {ZEROS} --hash=sha256:{sha256(file)}", with_pip=False, **env)
    assert (audit.status, audit["verdict"]) == (0, "unknown")


def test_a_location_takes_the_place_of_the_index(tmp_path, ask):
    patched = project(tmp_path / "patched", "a", code="from . import _gone")
    assert ask("a==1.0", with_pip=False)[0].clean
    for lines, constraints in [("a==1.0", f"a @ {patched.as_uri()}"), (f"a==1.0\n./patched/{A}", "")]:
        assert ask(lines, constraints, with_pip=False)[0].errors == {"module-missing"}


def test_a_pin_for_another_machine_pins_nothing_here(ask):
    assert ask("a", "a==1.0; os_name == 'posix'", with_pip=False)[0].clean
    audit, _ = ask("a", "a==1.0; os_name == 'nt'", with_pip=False)
    assert (audit.status, "r.txt:2: a is not pinned" in audit["error"]) == (2, True)


@pytest.mark.parametrize(
    ("lines", "env"),
    [
        ("--find-link w\na==1.0", {}),
        ("--no-ind --find=w stray\na==1.0;", {}),
        ("-f 'two words'\na==1.0", {}),
        ("-f two\\ words\na==1.0", {}),
        ("-f file:w\na==1.0", {}),
        ("--index {simple}\na==1.0", {"PIP_NO_INDEX": ""}),
        ("--extra-index {simple}\na==1.0", {"PIP_NO_INDEX": "", "PIP_INDEX_URL": "file:///absent"}),
        ("--find-links simple/a\na==1.0", {}),
        (f"file:w/{A}", {}),
        (f"a @ file:w/{A}; os_name == 'posix'", {}),
        ("a==1.0", {"PIP_FIND_LINKS": "~/w"}),
    ],
)
def test_spellings_that_pip_takes(tmp_path, ask, lines, env):
    project(tmp_path / "two words", "a")
    (tmp_path / "simple/a").mkdir(parents=True)
    (tmp_path / "simple/a/index.html").write_text(f'<a href="{(tmp_path / "w" / A).as_uri()}">a</a>')
    audit, installs = ask(lines.format(simple=(tmp_path / "simple").as_uri()), **{"PIP_FIND_LINKS": ""} | env)
    assert (audit.status, picked(audit), installs) == (0, {A}, True)


@pytest.mark.parametrize(
    ("lines", "constraints", "words"),
    [
        ("--no a\na==1.0", "", "'--no' may stand for"),
        ("--no-index=1\na==1.0", "", "takes no value"),
        ("a==1.0 --hash=md5:00", "", "cannot be checked by pip"),
        ("a==1.0", "a[x]==1.0", "a constraint cannot have extras"),
        (f"-e ./w/{A}", "", "a wheel cannot be editable"),
        ("./w/absent-1.0.tar.gz", "", "there is no file"),
        ("./w", "", "has no pyproject.toml or setup.py"),
    ],
)
def test_spellings_that_pip_refuses(ask, lines, constraints, words):
    audit, installs = ask(lines, constraints)
    assert (audit.status, words in audit["error"], installs) == (2, True, False)


@pytest.mark.parametrize(
    ("settings", "variable", "verdict"),
    [
        ("only-binary = :all:\nno-binary = a", "", "unknown"),
        ("no-binary = a\nonly-binary = :all:", "", "pass"),
        ("only-binary = :all:", "a", "unknown"),
    ],
)
def test_formats_are_set_in_pips_order(tmp_path, ask, settings, variable, verdict):
    sdist(tmp_path / "w", "a")
    (tmp_path / "pip.conf").write_text(f"[global]\n{settings}")
    env = {"PIP_CONFIG_FILE": "pip.conf", "XDG_CONFIG_DIRS": str(tmp_path), "PIP_NO_BINARY": variable}
    assert ask("a==1.0", with_pip=False, **env)[0]["verdict"] == verdict


@pytest.mark.parametrize(("value", "status"), [("Yes", 0), ("off", 0), ('"true"', 2), ("true # always", 2)])
def test_a_flag_in_pips_settings_is_true_or_false(ask, value, status):
    audit, installs = ask("a==1.0", PIP_PREFER_BINARY=value)
    assert (audit.status, installs) == (status, status == 0)


def test_a_plus_in_a_link_is_escaped(tmp_path, server):
    wheel = project(server.folder, "a", "1.0+cpu")
    server.facts[wheel.name] = {"url": f"/files/{wheel.name}?sig=a+b"}
    server.fault = lambda request: (
        request.name.startswith("/files")
        and "%2Bcpu-py3-none-any.whl?sig=a+b" not in request.path
        and request.answer(403)
    )
    (tmp_path / "r.txt").write_text("a==1.0")
    assert check("-r", tmp_path / "r.txt", "-i", server.index).clean
    assert check(f"{server.address}/files/{wheel.name}?sig=a+b").status == 2


@pytest.mark.release_only
@pytest.mark.parametrize("filler", ['{"url":"a-0.zip"}', '{"url":"x","y":[[],[],{},0]}'])
def test_a_large_page_takes_little_more_than_its_size(tmp_path, server, filler):
    wheel = project(server.folder, "a")
    files = f"{filler}," * (30_000_000 // len(filler)) + json.dumps({"url": server.url(wheel)})
    page = f'{{"files": [{files}]}}'.encode()
    server.fault = lambda request: (
        "/simple" in request.name and request.answer(200, page, {"Content-Type": JSON_PAGE})
    )
    (tmp_path / "r.txt").write_text("a==1.0")
    assert peak_megabytes_of("check", "-r", tmp_path / "r.txt", "-i", server.index) < 150
