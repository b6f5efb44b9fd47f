"""No login, signature or secret variable reaches a report, a message or the cache."""

import time

import pytest

from support.program import check, run
from support.stacks import findings, project
from support.wheels import files_in

SECRET = "S3CRET"
FORMATS = ["text", "json", "sarif", "junit", "github", "gitlab", "markdown", "html"]
LOGINS = [
    f"me:{SECRET}",
    SECRET,
    f"me:12/{SECRET}",
    f"é{SECRET}é",
    f"{SECRET}/x",
    f"me:{SECRET}?x#y",
    f"me:{SECRET};x,y)",
]


def all_that_is_said(*arguments, formats=FORMATS, **options):
    runs = [run(*arguments, f"--format={form}", "-v", **options) for form in formats]
    return "".join(done.stdout + done.stderr for done in runs)


@pytest.mark.parametrize("login", LOGINS)
def test_a_login_in_requires_dist(tmp_path, login):
    address = f"git+https://{login}@git.example.org/lib.git@v1"
    wheel = project(tmp_path, "app", "1.0", f"lib @ {address}", f"mistyped {address}")
    said = all_that_is_said("check", "--stack", "--upload", wheel)
    assert (SECRET in said, "git.example.org/lib.git@v1" in said) == (False, True)


@pytest.mark.slow
def test_the_cache_holds_none_and_changes_no_report(tmp_path):
    wheel = project(tmp_path, "app", "1.0", f"lib @ https://me:{SECRET}@example.org/lib.zip?sig={SECRET}")
    time.sleep(2.1)  # only then is its listing kept
    cached = ["--cache", tmp_path / "cache"]
    reports = {
        run("check", "--stack", "--format=sarif", wheel, *more).stdout for more in [[], cached, cached]
    }
    assert len(reports) == 1
    entries = files_in(tmp_path / "cache").values()
    assert sum(b"example.org/lib.zip" in each for each in entries) == 2
    assert not any(SECRET.encode() in each for each in entries)


@pytest.mark.parametrize(
    "address",
    [
        "git+https://git.example.org/lib.git@v1.2",
        "git+ssh://server:2222/team/lib.git@feature/x",
        "git+https://git.example.org:8443/lib@main",
        "https://example.org:8443/@scope/lib-1.0.zip#sha256=00",
        "file:///home/me@site/lib",
    ],
)
def test_an_address_without_a_secret_stays_whole(tmp_path, address):
    [(_, finding)] = findings(
        check("--stack", project(tmp_path, "app", "1.0", f"lib @ {address}")), "requirement-unmet"
    )
    assert finding["details"]["requirement"] == f"lib @ {address}"


@pytest.mark.parametrize(
    "option", ["--target", "--baseline", "--config", "--files-from", "--with", "--ignore"]
)
def test_an_address_where_none_belongs(sound_wheel, option):
    for address in [f"https://example.org/x.json?sig={SECRET}", f"https://me:12/{SECRET}@example.org/x.json"]:
        done = run("check", option, address, sound_wheel)
        assert (done.returncode, SECRET in done.stdout + done.stderr) == (2, False)


def test_a_mistyped_requirement(tmp_path, server):
    address = server.url("a-1.0-py3-none-any.whl")
    for line in [
        f"a @ {address}?sig={SECRET} os_name=='posix'",
        f"a {address}?a=1,b={SECRET}",
        f"--{address}?{SECRET}",
    ]:
        (tmp_path / "pins.txt").write_text(line)
        said = all_that_is_said("check", "-r", tmp_path / "pins.txt", formats=["json"])
        assert (SECRET in said, "pins.txt:1" in said) == (False, True)


@pytest.mark.parametrize(
    ("name", "value"),
    [("MY_TOKEN", f"é{SECRET}é"), ("GH_PAT", SECRET), ("ENTITLEMENT", f"{SECRET}0123456789")],
)
def test_a_variable_in_a_path(tmp_path, server, name, value):
    (tmp_path / "pins.txt").write_text(f"-i {server.address}/${{{name}}}/${{FLAVOUR}}\na==1.0")
    said = all_that_is_said("check", "-r", tmp_path / "pins.txt", env={name: value, "FLAVOUR": "cpu"})
    assert (SECRET in said, f"/${{{name}}}/cpu/a/" in said) == (False, True)
    assert server.asked[0].path == f"/{value}/cpu/a/"


def test_the_query_of_a_mistyped_address(tmp_path):
    said = all_that_is_said("check", f"localhost/a-1.0-py3-none-any.whl?token={SECRET}")
    assert ("must start with https://" in said, SECRET in said) == (True, False)
    (tmp_path / "r.txt").write_text(f"a @ http://localhost/a-1.0-py3-none-any.whl?t=1;key={SECRET}")
    said = all_that_is_said("check", "-r", tmp_path / "r.txt")
    assert ("no valid marker" in said, SECRET in said) == (True, False)
