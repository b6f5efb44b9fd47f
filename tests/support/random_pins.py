"""Seeded random indexes, requirements files and uv projects, and the files that the real installers take."""

import json
import random
import shutil
import sys
from pathlib import Path

from .indexes import MACHINES, linux
from .program import Audit, run
from .releases import write_tar
from .servers import Server, sha256, without_network_settings
from .stacks import picked
from .tools import run_tool
from .warm_pip import run_pip
from .wheels import PURE, core_metadata, write_wheel

PROJECTS = ["a", "b", "c", "d"]
TAGS = [
    PURE,
    "cp312-cp312-linux_x86_64",
    "py3-none-linux_x86_64",
    *(linux(glibc) for glibc in [17, 28, 34]),
    linux(17, "cp39-abi3"),
    linux(17, "cp311-cp311"),
    linux(17, architecture="aarch64"),
]
MARKERS = [
    ("python_version >= '3.12'", "python_version < '3.12'"),
    ("sys_platform == 'linux'", "sys_platform != 'linux'"),
    ("platform_machine == 'x86_64'", "platform_machine != 'x86_64'"),
]
# Whatever is installed leaves the name of the file that it came from.
BACKEND = """import zipfile
def build_wheel(folder, *_, **__):
    stem = open("stem").read()
    with zipfile.ZipFile(f"{folder}/{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", open("PKG-INFO").read())
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
        wheel.writestr(f"{stem}.tar.gz.origin", "")
    return f"{stem}-py3-none-any.whl"
"""


def publish_release(folder, name, version, tags, requires, sdist_requires):
    def metadata(lines):
        return "Provides-Extra: x\n" + "".join(f"Requires-Dist: {each}\n" for each in lines)

    for tag in tags:
        files = {f"{name}-{version}-{tag}.whl.origin": b""}
        write_wheel(folder, files, tag, name=name, version=version, metadata=metadata(requires))
    if sdist_requires is not None:
        stem = f"{name}-{version}"
        members = {
            "PKG-INFO": core_metadata(name, version, metadata(sdist_requires), "2.4"),
            "pyproject.toml": b'[build-system]\nrequires=[]\nbuild-backend="make"\nbackend-path=["."]\n',
            "make.py": BACKEND.encode(),
            "stem": stem.encode(),
        }
        write_tar(folder / f"{stem}.tar.gz", {f"{stem}/{path}": data for path, data in members.items()})


def publish_index(folder, rng, *, sdists_require):
    """Gives each project's versions. What an sdist requires is not read, so those for pip require nothing."""
    versions = {}
    for place, name in enumerate(PROJECTS):
        versions[name] = ["1.0", "2.0", *rng.sample(["2.0+cpu", "3.0rc1"], rng.randint(0, 2))]
        requires = {
            release: [
                other
                + rng.choice(["", "", "[x]"])
                + rng.choice(["", "", "", ">=1", "<2", ">=2"])
                + rng.choice(["", "", "; extra == 'x'", f"; {rng.choice(rng.choice(MARKERS))}"])
                for other in PROJECTS[place + 1 :]
                if rng.random() < 0.35
            ]
            for release in ["1.0", "2.0", "3.0rc1"]
        }
        for version in versions[name]:
            own = requires[version.partition("+")[0]]
            tags = {*rng.sample(TAGS, rng.randint(1, 4)), *([PURE] if rng.random() < 0.6 else [])}
            sdist_requires = (own if sdists_require else []) if rng.random() < 0.5 else None
            publish_release(folder, name, version, sorted(tags), own, sdist_requires)
    return versions


def format_option(rng):
    names = rng.sample([":all:", ":none:", *PROJECTS, *PROJECTS], rng.choice([1, 1, 2]))
    return rng.choice(["no-binary", "only-binary", "only-binary"]), ",".join(names)


def write_requirements(folder, rng, server, versions):
    """Every project is pinned, since pip would look for one that is not. Gives pip's variables."""
    is_hashed = rng.random() < 0.25
    lines, constraints = [], []

    def files_of(name, version):
        return sorted(server.folder.glob(f"{name}-{version}[-+.]*"))

    def hashes(name, version):
        files = [each for each in files_of(name, version) if rng.random() < 0.9]
        wanted = is_hashed and rng.random() < 0.97
        return "".join(f" \\\n  --hash=sha256:{sha256(each)}" for each in files if wanted)

    def location(name, version):
        wheel = rng.choice([each for each in files_of(name, version) if each.suffix == ".whl"])
        pure = wheel.with_name(f"{name}-{version}-{PURE}.whl")
        wheel = pure if pure.exists() and rng.random() < 0.8 else wheel
        line = rng.choice([f"{name} @ {server.url(wheel)}", f"{name} @ {wheel.as_uri()}", str(wheel)])
        return line + (f" --hash=sha256:{sha256(wheel)}" if is_hashed else "")

    for name in PROJECTS:
        version, other = rng.choice(versions[name]), rng.choice(versions[name])
        spelled = rng.choice([name, name, name.upper(), f"{name}[x]"])
        kind = rng.choice(["pin"] * 5 + ["fork", "constrained", "location"])
        if kind == "pin":
            lines.append(f"{spelled}=={version}{hashes(name, version)}")
        if kind == "fork":
            for each, marker in zip([version, other], rng.sample(rng.choice(MARKERS), 2), strict=True):
                lines.append(f"{spelled}=={each} ; {marker}{hashes(name, each)}")
        if kind == "constrained":
            lines.append(spelled + (f"=={version}" if is_hashed else ""))
            constraints.append(f"{name}=={version}{hashes(name, version)}")
        if kind == "location":
            lines.append(location(name, version))
        if rng.random() < 0.2:
            second = rng.choice([f"{name}>=1", f"{name}<2", f"{name}=={version}", f"{name}=={other}"])
            second += rng.choice(["", "", f" ; {rng.choice(rng.choice(MARKERS))}"])
            rng.choice([lines, constraints]).append(location(name, other) if rng.random() < 0.25 else second)

    variables = {"PIP_INDEX_URL": server.index, "PIP_CONFIG_FILE": str(folder / "pip.conf")}
    if rng.random() < 0.3:
        lines.append(rng.choice(["--no-index\n--find-links ", "--no-ind -f"]) + str(server.folder))
    settings = {"global": {}, "install": {}}
    for _ in range(rng.choice([0, 0, 1, 2, 3])):
        others = [("prefer-binary", "1"), ("no-deps", "1"), ("only-final", rng.choice(PROJECTS))]
        others += [("uploaded-prior-to", "2026-01-01T00:00:00Z")]
        option, value = format_option(rng) if rng.random() < 0.7 else rng.choice(others)
        place = rng.choice(["global", "install", "variable", *["file"] * option.endswith("-binary")])
        if place == "file":
            lines.append(f"--{option}" + ("" if value == "1" else f" {value}"))
        elif place == "variable":
            variables[f"PIP_{option.upper().replace('-', '_')}"] = value
        else:
            settings[place][option] = value
    if rng.random() < 0.5:
        lines.insert(rng.randint(0, len(lines)), "-c constraints.txt")
    else:
        variables["PIP_CONSTRAINT"] = "constraints.txt"
    (folder / "requirements.txt").write_text("\n".join(lines) + "\n")
    (folder / "constraints.txt").write_text("\n".join(constraints) + "\n")
    (folder / "pip.conf").write_text(
        "".join(
            f"[{section}]\n" + "".join(f"{option} = {value}\n" for option, value in options.items())
            for section, options in settings.items()
        )
    )
    return variables | {"XDG_CONFIG_DIRS": str(folder)}


def ours(*arguments, **options):
    """The files, or None for a refusal."""
    done = run("check", "--format=json", *arguments, **options)
    if "the pins install no wheel" in done.stderr:
        return set()
    audit = Audit(done)
    return picked(audit) if audit.status == 0 else None


def compare_with_pip(folder, seed, count):
    """Gives each case's folder, and what pip and wheelaudit take."""
    rng = random.Random(seed)
    with Server(folder / "index") as server:
        versions = publish_index(server.folder, rng, sdists_require=False)
        for path in sorted(server.folder.iterdir()):
            year = 2026 if rng.random() < 0.15 else 2020
            server.facts[path.name] = {"upload-time": f"{year}-06-01T12:00:00.5Z"}
            server.facts[path.name] |= {"yanked": True} if rng.random() < 0.08 else {}
            server.facts[path.name] |= {"requires-python": ">=3.13"} if rng.random() < 0.05 else {}
        cases = {}
        for number in range(count):
            (case := folder / str(number)).mkdir()
            cases[case] = write_requirements(case, rng, server, versions)
        options = "--dry-run --ignore-installed --no-build-isolation --no-cache-dir --report=report.json"
        for case, variables in cases.items():
            done = run_pip("install", *options.split(), "-rrequirements.txt", cwd=case, env=variables)
            (case / "pip.log").write_text(done.stdout + done.stderr)
        return [
            (
                case,
                taken_in_report(case),
                ours("-r", "requirements.txt", "--target=host", cwd=case, env=variables),
            )
            for case, variables in cases.items()
        ]


def taken_in_report(case):
    if not (case / "report.json").exists():
        return None
    urls = [
        each["download_info"]["url"] for each in json.loads((case / "report.json").read_text())["install"]
    ]
    return {Path(url).name.replace("%2B", "+") for url in urls}


def write_uv_project(folder, rng, versions):
    """A project, perhaps in a workspace, whose extras and groups pin rival releases. Gives its tables."""

    def requirement(name):
        return (
            name + rng.choice(["", "", "[x]"]) + rng.choice(["", "", f"; {rng.choice(rng.choice(MARKERS))}"])
        )

    def some():
        return [requirement(name) for name in PROJECTS if rng.random() < 0.3]

    rival, forked = rng.sample(PROJECTS, 2)
    rivals = [f"{rival}=={version}" for version in ["1.0", rng.choice(versions[rival][1:])]]
    dependencies = [requirement(rng.choice(PROJECTS)), *some()]
    if rng.random() < 0.4:
        dependencies += [
            f"{forked}=={v}; {m}" for v, m in zip(["1.0", "2.0"], rng.choice(MARKERS), strict=True)
        ]
    extras = {"cpu": some(), "gpu": some(), "all": [f"app[{rng.choice(['cpu', 'gpu'])}]"]}
    groups = {"dev": some(), "docs": some(), "lint": some()}
    settings = {}
    sides = rng.choice([["cpu", "gpu"]] * 3 + [["docs", "lint"], ["gpu", "docs"], ["member"], []])
    if sides == ["member"]:
        (folder / "member").mkdir()
        member = {
            "name": "member",
            "version": "1",
            "optional-dependencies": {"cpu": rivals[:1], "gpu": rivals[1:]},
        }
        write_toml(folder / "member/pyproject.toml", {"project": member, "tool.uv": {"package": False}})
        conflicts = [[{"package": "member", "extra": each} for each in ["cpu", "gpu"]]]
        settings |= {"workspace": {"members": ["member"]}, "sources": {"member": {"workspace": True}}}
        rng.choice([dependencies, groups["dev"], extras["cpu"]]).append(
            f"member[{rng.choice(['cpu', 'gpu'])}]"
        )
    else:
        conflicts = [[{"extra" if side in extras else "group": side} for side in sides]] if sides else []
        for side, pin in zip(sides, rivals, strict=False):
            (extras | groups)[side].append(pin)
    if rng.random() < 0.4:
        groups["dev"].append(f"app[{rng.choice(list(extras))}]")
    if rng.random() < 0.2:
        groups["lint"].append({"include-group": "dev"})
    if rng.random() < 0.4:
        settings["default-groups"] = rng.choice(["all", [], ["docs"], ["dev", "lint"]])
    if rng.random() < 0.15:
        settings["dependency-groups"] = {"docs": {"requires-python": rng.choice([">=3.12", ">=3.13"])}}
    project = {"name": "app", "version": "1", "requires-python": ">=3.11", "dependencies": dependencies}
    tables = {
        "project": project | {"optional-dependencies": extras},
        "dependency-groups": groups,
        "tool.uv": settings | {"conflicts": conflicts},
    }
    write_toml(folder / "pyproject.toml", tables)
    return tables


def write_toml(path, tables):
    def value(item):
        if isinstance(item, dict):
            return "{ " + ", ".join(f"{key} = {value(each)}" for key, each in item.items()) + " }"
        return f"[{', '.join(map(value, item))}]" if isinstance(item, list) else json.dumps(item)

    path.write_text(
        "".join(
            (f"[{name}]\n" if name else "")
            + "".join(f"{key} = {value(each)}\n" for key, each in table.items())
            for name, table in tables.items()
        )
    )


def choose_uv_settings(folder, rng, tables):
    """These change after the lock file is written. Gives uv's variables."""
    variables = {}
    for _ in range(rng.choice([0, 0, 1, 2])):
        key = rng.choice(["no-binary-package", "no-build-package", "no-build", "no-binary"])
        value = [rng.choice(PROJECTS)] if key.endswith("package") else True
        place = rng.choice(["pyproject.toml", "uv.toml", "variable"])
        if place == "variable":
            variables[f"UV_{key.upper().replace('-', '_')}"] = "1" if value is True else value[0]
        elif place == "uv.toml":
            write_toml(folder / "uv.toml", {"": {key: value}})
        else:
            tables["tool.uv"][key] = value
            write_toml(folder / "pyproject.toml", tables)
    if rng.random() < 0.1:
        variables |= rng.choice([{"UV_NO_DEV": "1"}, {"UV_NO_GROUP": "docs"}, {"UV_NO_DEFAULT_GROUPS": "1"}])
    return variables


def compare_with_uv(folder, seed, count):
    """Gives each case's folder, and what uv and wheelaudit take."""
    rng = random.Random(seed)
    versions = publish_index(folder / "index", rng, sdists_require=True)
    answers = []

    def uv(case, *arguments, **variables):
        options = ["--offline", "--cache-dir", folder / "cache", "--python", sys.executable]
        done = run_tool("uv", *arguments, *options, cwd=case, env=without_network_settings() | variables)
        (case / "uv.log").write_text(f"{variables} {arguments}\n{done.stderr}")
        return done.returncode == 0

    while len(answers) < count:
        (case := folder / str(len(answers))).mkdir()
        tables = write_uv_project(case, rng, versions)
        if not uv(case, "lock", "--no-index", "--find-links", folder / "index"):
            shutil.rmtree(case)
            continue
        variables = choose_uv_settings(case, rng, tables)
        target, platform = rng.choice(MACHINES)
        options = [f"--extra={name}" for name in ["cpu", "gpu", "all"] if rng.random() < 0.25]
        options += [f"--group={name}" for name in ["docs", "lint"] if rng.random() < 0.25]
        options += ["--no-default-groups"] if rng.random() < 0.15 else []
        sync = ["sync", "--frozen", "--no-install-workspace", "--python-platform", platform, *options]
        theirs = None
        if uv(case, *sync, **variables):
            theirs = {path.stem for path in case.glob(".venv/lib/*/site-packages/*.origin")}
            # With some conflicts, uv writes one release of a project over another, which must not pass.
            theirs = theirs if len({name.split("-")[0] for name in theirs}) == len(theirs) else None
        audited = ["uv.lock", "--target", target, "--python-version=3.12", *options]
        answers.append((case, theirs, ours(*audited, cwd=case, env=variables)))
    return answers
