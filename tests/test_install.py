"""The built wheel and tarball, used as their users do, far from the checkout."""

import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
import yaml

from support.compilers import extension, leaf, library
from support.loaders import dlopen, loader
from support.minimal_root import chroot
from support.program import check, environment
from support.releases import write_sdist
from support.tools import DEPS, ROOT, musl_root, old_libstdcxx, output, published, run_tool, succeeds
from support.wheels import pack, pure_wheel, unpack

pytestmark = [pytest.mark.slow, pytest.mark.release_only]

FIPS = """config_diagnostics = 1
openssl_conf = start
[start]
providers = providers
[providers]
fips = fips
[fips]
activate = 1
"""


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    # Each worker may ask for them. The first builds them, in the folder that holds those of all workers.
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "packages"
    with (ROOT / "build/package.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            output(ROOT / "scripts/package", folder)
    return [next(folder.glob(pattern)) for pattern in ["*manylinux*.whl", "*.tar.gz", "*musllinux*.whl"]]


def test_the_wheel_and_the_tarball(tmp_path, packages, server):
    wheel, tarball, _ = packages
    assert wheel.name.endswith("-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl")
    assert check(wheel, "--upload", "--strict").status == 0
    licensed = {name.split("/")[-2] for name in zipfile.ZipFile(wheel).namelist() if "/licenses/" in name}
    assert licensed >= {
        "wheelaudit",
        "liblief",
        "libzip",
        "isa-l",
        "openssl",
        "mbedtls",
        "libstdcxx",
        "cli11",
        "libarchive",
        "libcurl",
        "icu",
    }

    output(sys.executable, "-m", "venv", tmp_path / "venv")
    output(tmp_path / "venv/bin/pip", "install", "--no-index", wheel)
    output("pip", "install", "--no-index", "--target", tmp_path / "pip", wheel)
    output(
        "uv", "pip", "install", "--no-cache", "--python", sys.executable, "--target", tmp_path / "uv", wheel
    )
    with tarfile.open(tarball) as archive:
        archive.extractall(tmp_path / "tar", filter="tar")
    programs = list(tmp_path.glob("*/bin/wheelaudit")) + list(tmp_path.glob("tar/*/bin/wheelaudit"))
    assert len(programs) == 4

    audited = shutil.copy(published("numpy-2.5.5-cp312-cp312-manylinux_2_27_x86_64"), tmp_path)
    (tmp_path / "fips.cnf").write_text(FIPS)
    foreign = [old_libstdcxx("7.3"), leaf(tmp_path / "foreign/libz.so.1").parent]
    hostile = {"LD_LIBRARY_PATH": ":".join(map(str, foreign)), "OPENSSL_CONF": tmp_path / "fips.cnf"}
    source = """int getrandom(); void seed(void) { getrandom(); __asm__("vpaddd %zmm0, %zmm0, %zmm0"); }
        void PyInit__ext(void) { seed(); }"""
    library(tmp_path / "site/demo/_ext.so", source, "-g", system="2.28")
    faulty = pack(tmp_path / "site")
    for program in programs:
        # These come from Capstone and libdwarf, which no NEEDED entry names.
        report = subprocess.run(
            [program, "check", "-v", faulty], capture_output=True, text=True, env={}
        ).stdout
        assert "`vpaddd zmm0, zmm0, zmm0`" in report
        assert re.search(r"used by seed at \S+:1\n", report)
        assert program.read_bytes().startswith(b"\x7fELF")
        assert str(DEPS / "build") not in output(*loader("2.17"), "--list", program)
        assert output(program, "check", audited, cwd="/", env=hostile).endswith(": ok\n")
        output(*loader("2.17"), program, "check", audited, cwd="/", env={})

    # These take libcurl and libxml2, and what they need in turn.
    pure_wheel(server.folder)
    server.speaks_json = False
    (tmp_path / "pins.txt").write_text("demo==1.0")
    pins = ["check", "-r", tmp_path / "pins.txt", "-i", server.index]
    for program in programs:
        loaded = run_tool(
            *loader("2.17"),
            program,
            *pins,
            env=hostile | {"LD_DEBUG": "files", "PIP_CONFIG_FILE": os.devnull},
        )
        assert (loaded.returncode, str(DEPS / "build") in loaded.stderr) == (0, False), loaded.stdout


def test_the_musllinux_wheel_in_a_root_that_holds_only_musl(tmp_path, packages, server, false_wheel):
    root, wheel = tmp_path / "root", packages[2]
    assert wheel.name.endswith("-py3-none-musllinux_1_1_x86_64.whl")
    (root / "lib").mkdir(parents=True)
    (root / "tmp").mkdir()
    shutil.copy(musl_root() / "lib/x86_64-linux-musl/libc.so", root / "lib/ld-musl-x86_64.so.1")
    output(
        "pip",
        "install",
        "--no-index",
        "--no-deps",
        "--platform=musllinux_1_1_x86_64",
        "--target",
        root / "opt",
        wheel,
    )
    # patchelf's own wheel, which the `repair` extra installs, has a static program.
    shutil.copy(DEPS / "test/bin/patchelf", root / "opt/bin")
    outside = leaf(root / "usr/local/lib/libleaf.so.1", system="musl")
    extension(tmp_path / "site", outside, calls="leaf", system="musl")
    built = shutil.copy(pack(tmp_path / "site", "cp312-cp312-linux_x86_64"), root)
    shutil.copy(false_wheel, root)

    def inside(*arguments, **variables):
        return run_tool(
            *chroot(root, ("/opt/bin/patchelf", "--version")),
            "/opt/bin/wheelaudit",
            *arguments,
            env=variables,
        )

    audit = inside("check", "--cache=/cache", false_wheel.name)
    assert (audit.returncode, "needs manylinux_2_31" in audit.stdout) == (1, True), audit.stderr
    repair = inside("repair", "--plat=musllinux_1_2_x86_64", "-w", "/out", os.path.basename(built))
    assert repair.returncode == 0, repair.stdout + repair.stderr
    stripped = inside("repair", "--strip", "-w", "/stripped", os.path.basename(built))
    assert "strip: it cannot be found" in stripped.stderr
    preload = "/usr/local/lib/libleaf.so.1"
    profile = json.loads(inside("host", LD_PRELOAD=preload).stdout)
    assert (profile["preloads"], "musl" in str(profile["libc"])) == ([preload], True)
    outside.unlink()
    [repaired] = (root / "out").iterdir()
    assert inside("check", "--strict", f"/out/{repaired.name}").returncode == 0
    assert dlopen(unpack(repaired, tmp_path / "installed") / "demo/_ext.so", "musl").loads

    # glibc opens more libraries to look up a name.
    (root / "etc").mkdir()
    (root / "etc/hosts").write_text("127.0.0.1 localhost\n")
    fetched = inside("check", server.url(pure_wheel(server.folder)).replace("127.0.0.1", "localhost"))
    assert fetched.returncode == 0, fetched.stdout + fetched.stderr


def test_cmake_install_for_packagers(tmp_path):
    output(
        DEPS / "build/bin/cmake",
        "--install",
        ROOT / "build/release",
        "--prefix",
        "/usr",
        env={"DESTDIR": tmp_path},
    )
    assert output(tmp_path / "usr/bin/wheelaudit", "--version").startswith("wheelaudit ")
    assert (tmp_path / "usr/share/man/man1/wheelaudit.1").read_text().startswith(".TH ")
    assert (tmp_path / "usr/share/zsh/site-functions/_wheelaudit").read_text().startswith("#compdef")


def test_the_actions_steps(tmp_path, packages, sound_wheel, false_wheel):
    install, audit = (
        step["run"] for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    )
    runner = environment(
        RUNNER_TEMP=tmp_path,
        GITHUB_STEP_SUMMARY=tmp_path / "summary",
        PACKAGE=packages[0],
        OPTIONS="--upload --strict\n--exclude 'lib with blanks*'",
    )
    # Only the Python beside the installed program has the renderer.
    runner["PATH"] = ":".join(each for each in runner["PATH"].split(":") if ".deps/test" not in each)
    unrendered = write_sdist(tmp_path / "dist", metadata="\n.. nonsense::\n")
    bash = ["bash", "-eo", "pipefail", "-c"]
    output(*bash, install, env=runner)
    verdicts = [
        succeeds(*bash, audit, env=runner | {"PATHS": paths})
        for paths in [f"{sound_wheel}\n", f"{sound_wheel}\n{false_wheel}", "absent", str(unrendered)]
    ]
    assert verdicts == [True, False, False, False]
    assert "not valid reStructuredText" in (tmp_path / "summary").read_text()
    assert "symbol-version" in (tmp_path / "summary").read_text()
