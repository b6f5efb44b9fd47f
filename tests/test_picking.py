"""Which files --stack judges. pip settles it."""

import random

import pytest

from support.program import run
from support.stacks import findings, picked, picked_by_pip, platforms, project, stack

X86 = "manylinux_2_17_x86_64"
TAGS = [
    "py3-none-any",
    "py2.py3-none-any",
    "py311-none-any",
    "cp311-none-any",
    f"py3-none-{X86}",
    f"cp311-none-{X86}",
    f"cp39-abi3-{X86}",
    "cp311-abi3-manylinux2010_x86_64",
    "cp312-abi3-manylinux_2_28_x86_64",
    *(
        f"{python}-{python}-{platform}"
        for python in ["cp311", "cp312"]
        for platform in [
            X86,
            "manylinux_2_28_x86_64",
            "manylinux_2_34_x86_64",
            "manylinux2014_aarch64",
            "musllinux_1_2_x86_64",
            "win_amd64",
        ]
    ),
]


@pytest.mark.slow
def test_the_picks_are_those_of_pip(tmp_path):
    chance, house = random.Random(17), tmp_path / "house"
    names = [f"p{number}" for number in range(60)]
    for name in names:
        project(house, name, "0.1", tag="py30-none-any")
        for tag in chance.sample(TAGS, 9):
            version = chance.choice(["1.9", "1.10", "1.10", "1.10", "1.10+cpu", "2.0rc1"])
            too_new = "Requires-Python: >=3.12\n" if version == "1.10+cpu" else ""
            wheel = project(house, name, version, tag=tag, metadata=too_new)
            for build in chance.sample(["2", "10", "10a"], chance.choice([0, 0, 2])):
                wheel.with_name(f"{name}-{version}-{build}-{tag}.whl").write_bytes(wheel.read_bytes())
    project(house, "top", "1.0", "p0<1", "p1>=2.0a0,<3", "p2!=1.10.*")
    project(house, "p1", "2.0rc1", tag="py31-none-any")
    for python in ["3.11", "3.12"]:
        targets = {
            "centos-7/x86_64": platforms(17),
            "rhel-9/x86_64": platforms(34),
            "rhel-8/aarch64": platforms(28, "aarch64"),
        }
        audit = stack(house, f"--python-version={python}", *(f"--target={each}" for each in targets))
        for target, options in targets.items():
            assert picked(audit, target) == picked_by_pip(
                house, ["top", *names], f"--python-version={python}", *options
            )


def test_each_target_judges_its_own_pick(tmp_path):
    old = project(tmp_path, "a", "1.0", tag=f"cp312-cp312-{X86}")
    new = project(tmp_path, "a", "2.0", tag="cp312-cp312-manylinux_2_28_x86_64")
    foreign = project(tmp_path, "a", "2.0", tag="cp312-cp312-win_amd64")
    audit = stack(tmp_path, "--target=centos-7", "--target=rhel-8")
    assert {each["path"]: each["targets"] for each in audit.results} == {
        str(old): {"centos-7": "pass"},
        str(new): {"rhel-8": "pass"},
    }
    assert audit.document["summary"]["not_picked"] == [str(foreign)]
    text = run("check", "--stack", tmp_path, "--target=centos-7", "--target=rhel-8").stdout
    assert [line.split()[1:] for line in text.splitlines() if line.startswith("a-")] == [
        ["ok", "-"],
        ["-", "ok"],
    ]


def test_a_project_with_no_file_for_the_target_fails_and_so_does_what_imports_it(tmp_path):
    project(tmp_path, "core", tag="cp312-cp312-manylinux_2_28_x86_64")
    project(tmp_path, "app", "1.0", "core", code="import core")
    project(tmp_path, "more", tag="cp312-cp312-manylinux_2_24_x86_64")
    assert run("check", "--stack", tmp_path, "--target=centos-7").stdout.count("error[not-installable]") == 1
    audit = stack(tmp_path, "--target=centos-7")
    assert [name for name, _ in findings(audit, "not-installable")] == ["core", "more"]
    [(name, unmet)] = findings(audit, "requirement-unmet")
    assert (name, unmet["severity"]) == ("app", "error")
    assert "has no file for Python 3.12 on x86_64" in unmet["message"]


@pytest.mark.parametrize("options", [[], ["--target=rhel-9"]])
def test_the_wheels_tell_the_python_where_nothing_else_does(tmp_path, options):
    for name, python in [("a", "cp311"), ("b", "cp311"), ("c", "cp312")]:
        project(tmp_path, name, tag=f"{python}-{python}-{X86}")
    [(name, refused)] = findings(stack(tmp_path, *options), "not-installable")
    assert (name, "Python 3.11" in refused["message"]) == ("c", True)
    for name, python in [("a", "cp312"), ("b", "cp312"), ("c", "cp311")]:
        project(tmp_path, name, tag=f"{python}-{python}-{X86}")
    both = stack(tmp_path, *options)
    assert (both.status, len(both.results)) == (0, 6)


@pytest.mark.parametrize(("marker", "status"), [("sys_platform == 'win32'", 0), ("extra == 'gui'", 1)])
def test_a_project_for_another_system_is_passed_over_only_if_a_marker_says_so(tmp_path, marker, status):
    project(tmp_path, "app", "1.0", f"winonly; {marker}")
    project(tmp_path, "winonly", tag="cp312-cp312-win_amd64")
    assert stack(tmp_path, "--target=rhel-9").status == status


def test_with_supplies_only_what_is_required(tmp_path):
    app = project(tmp_path / "in", "app", "1.0", "mid", code="import mid")
    project(tmp_path / "spare", "mid", "1.0", "low<2")
    for name, version in [("low", "1.0"), ("low", "2.0")]:
        project(tmp_path / "spare", name, version)
    project(tmp_path / "spare", "other", "1.0", "app>1")
    audit = stack(app, "--with", tmp_path / "spare")
    assert (audit.clean, len(audit.results)) == (True, 1)


def test_with_never_displaces_an_input(tmp_path):
    project(tmp_path / "in", "app", "1.0", "low>=2")
    low = project(tmp_path / "in", "low", "1.0")
    project(tmp_path / "spare", "low", "2.0")
    audit = stack(tmp_path / "in", "--with", tmp_path / "spare")
    assert (low.name in picked(audit), audit.errors) == (True, {"requirement-unmet"})


def test_the_file_nearest_to_installing_says_why_none_does(tmp_path):
    near = project(tmp_path, "a", "1.0", tag=f"cp311-cp311-{X86}")
    project(tmp_path, "a", "2.0", tag="cp312-cp312-manylinux2014_aarch64")
    audit = stack(tmp_path, "--target=rhel-9/x86_64", "--python-version=3.13")
    assert (picked(audit), audit.document["to_do"][0]["unavailable"]) == ({near.name}, ["a"])


def test_what_cannot_be_read_is_never_passed_over(tmp_path):
    project(tmp_path, "a", "1.0")
    newest = project(tmp_path, "a", "2.0")
    newest.write_bytes(newest.read_bytes()[:200])
    (tmp_path / "nameless.whl").write_bytes(b"")
    audit = stack(tmp_path, tmp_path / "absent-1.0-py3-none-any.whl")
    assert [each["verdict"] for each in audit.results] == ["fail", "fail", "error"]


def test_shards_of_a_stack_merge_into_the_whole(tmp_path):
    house = tmp_path / "house"
    for number in range(7):
        project(house, f"p{number}", "1.0", "absent", f"p{(number + 1) % 7}", code="import absent")
        project(house, f"p{number}", "0.9")
    options = [
        "check",
        "--stack",
        house,
        "--target=rhel-9",
        "--ignore=requirement-unmet@p3-*",
        "--ignore=static-tls",
    ]
    shards = [tmp_path / f"{part}.jsonl" for part in range(3)]
    for part, file in enumerate(shards):
        run(*options, f"--shard={part}/3", "--format=jsonl", "-o", file)
    for form in ["text", "json", "html"]:
        assert run("report", *shards, f"--format={form}").stdout == run(*options, f"--format={form}").stdout
