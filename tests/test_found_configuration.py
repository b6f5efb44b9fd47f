"""A configuration that is merely found may tune an audit, and no more. Every command that judges reads it."""

import pytest

from support.compilers import extension, leaf
from support.indexes import RHEL_8
from support.program import check, run
from support.rewriting import LINUX, rewrite
from support.servers import Server
from support.stacks import picked, project
from support.tools import output
from support.wheels import pack, pure_wheel


@pytest.fixture
def download(tmp_path):
    pure_wheel(tmp_path / "download/dist")
    return tmp_path / "download"


def configure(folder, text):
    (folder / "pyproject.toml").write_text(f"[tool.wheelaudit]\n{text}\n")
    return ["--config", folder / "pyproject.toml"]


@pytest.mark.parametrize("key", ["requirements", "files-from"])
def test_it_adds_no_network_input(download, server, key):
    url = server.url(project(server.folder, "x"))
    (download / "list.txt").write_text(f"x @ {url}?${{MY_TOKEN}}" if key == "requirements" else url)
    named = configure(download, f'{key} = "list.txt"')
    audit = check(".", cwd=download / "dist", env={"MY_TOKEN": "made-up"})
    assert (audit.status, audit["verdict"], server.asked) == (2, "pass", [])
    assert "only if it is named, as by --config ../pyproject.toml" in audit.stderr
    assert [each["name"] for each in check(".", *named, cwd=download / "dist").results] == ["demo", "x"]


def test_it_reads_a_list_only_from_its_own_tree(download):
    (download / "list.txt").write_text("dist")
    configure(download, 'files-from = "list.txt"')
    assert check(cwd=download).clean
    (download / "link").symlink_to("/proc/self/environ")
    for path in ["/proc/self/environ", "link"]:
        configure(download, f'files-from = "{path}"')
        done = run("check", "dist", cwd=download, env={"MY_TOKEN": "made-up"})
        assert (done.returncode, "made-up" in done.stdout + done.stderr) == (2, False)


@pytest.mark.parametrize("cache", ["../made", "new/../../made", "out/made", "linked", "{tmp_path}/made"])
def test_it_writes_nothing_outside_its_tree(tmp_path, download, cache):
    (download / "out").symlink_to(tmp_path)
    (download / "linked").mkdir()
    (download / "linked/wheelaudit-1").symlink_to(tmp_path)
    named = configure(download, f'cache = "{cache.format(tmp_path=tmp_path)}"')
    audit = check("dist", cwd=download)
    assert (audit.status, list(tmp_path.iterdir())) == (0, [download])
    assert "pyproject.toml:2: cache is passed over" in audit.stderr
    check("dist", *named, cwd=download)
    assert list(tmp_path.iterdir()) != [download]
    configure(download, 'cache = "inside/cache"')
    assert (check("dist", cwd=download).stderr, (download / "inside/cache").is_dir()) == ("", True)


@pytest.mark.parametrize("key", ["index-url", "extra-index-url", "find-links"])
def test_it_sends_the_users_pins_to_no_server_of_its_own(tmp_path, download, server, key):
    wheel = project(server.folder, "a")
    (tmp_path / "pins.txt").write_text("a==1.0")
    with Server(tmp_path / "other") as other:
        project(other.folder, "a", "1.0+other")
        named = configure(download, f'{key} = "{other.index}{"/a/" * (key == "find-links")}"')
        arguments = {"cwd": download, "env": {"PIP_INDEX_URL": server.index}}
        audit = check("-r", tmp_path / "pins.txt", **arguments)
        assert (picked(audit), other.asked) == ({wheel.name}, [])
        assert f"{key} is passed over" in audit.stderr
        assert check("-r", tmp_path / "pins.txt", *named, **arguments)["version"] == "1.0+other"


def test_its_index_gets_no_login_from_netrc(tmp_path, download, server):
    project(server.folder, "a")
    (tmp_path / "netrc").write_text("default login me password secret")
    named = configure(download, f'index-url = "{server.index}"')
    for options, login in [([], None), (named, "me:secret")]:
        server.asked.clear()
        assert run("newest", "a", *RHEL_8, *options, cwd=download, env={"NETRC": tmp_path / "netrc"}).stdout
        assert {each.login for each in server.asked} == {login}


@pytest.mark.parametrize("silence", ["quiet = true", 'format = "gitlab"'])
def test_it_is_named_when_it_changes_a_verdict(download, false_wheel, silence):
    for setting in ['ignore = ["symbol-version"]', 'target = ["debian-13"]']:
        configure(download, f"{setting}\n{silence}")
        done = run("check", false_wheel, cwd=download)
        assert (done.returncode, done.stderr) == (0, "wheelaudit: configuration: pyproject.toml\n")
    configure(download, f'strict = true\nignore = ["symbol-version"]\n{silence}')
    assert run("check", "dist", cwd=download).stderr == ""


@pytest.fixture
def site_library(tmp_path, site):
    extension(site, leaf(tmp_path / "system/libsite.so.1"), calls="leaf")
    return tmp_path / "system"


@pytest.mark.usefixtures("site_library")
def test_diff_agrees_with_check(tmp_path, site):
    wheel = pack(site)
    configure(tmp_path, 'exclude = ["libsite.so.*"]')
    assert run("check", "--format=json", "-o", "release.json", wheel, cwd=tmp_path).returncode == 0
    done = run("diff", "release.json", wheel, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "wheelaudit: configuration: pyproject.toml\n")
    # Saved results bring their own options.
    assert run("diff", tmp_path / "release.json", wheel).returncode == 0
    extension(site, leaf(tmp_path / "libother.so.1"), calls="leaf")
    done = run("diff", "release.json", pack(site), cwd=tmp_path)
    assert (done.returncode, "libother.so.1" in done.stdout) == (1, True)


def test_repair_agrees_with_check(tmp_path, site, site_library):
    configure(tmp_path, 'exclude = ["libsite.so.*"]')
    for number, (options, is_bundled) in enumerate([([], False), (["--no-config"], True)]):
        arguments = {
            "into": tmp_path / str(number),
            "cwd": tmp_path,
            "env": {"LD_LIBRARY_PATH": site_library},
        }
        repaired = rewrite("repair", pack(site, LINUX), *options, **arguments)
        assert ("libsite" in output("python", "-m", "zipfile", "-l", repaired)) == is_bundled


def test_repair_searches_the_library_path_that_show_assumes(tmp_path, site, site_library):
    configure(tmp_path, f'library-path = "{site_library}"')
    repaired = rewrite("repair", pack(site, LINUX), into=tmp_path / "out", cwd=tmp_path)
    assert "libsite" in output("python", "-m", "zipfile", "-l", repaired)
