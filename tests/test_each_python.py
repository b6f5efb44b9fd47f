"""What depends on the release of Python: its library, its grammar, lazy imports and start-up files."""

import json
import shutil

import pytest

from support.installations import outcomes
from support.packages import binaries
from support.program import check, run
from support.tools import cpython, output, succeeds
from support.wheels import pure_wheel, unpack, write_wheel

MINORS = range(8, 16)
INIT = "demo/__init__.py"

CODE = [
    "import tomllib",
    "import imp",
    "import distutils.version",
    "import importlib.resources.abc",
    "from importlib import metadata",
    "from collections import Mapping",
    "import collections\nclass C(collections.Mapping): pass",
    "import collections.abc\nclass C(collections.abc.Mapping): pass",
    "from typing import Self",
    "import datetime\nZONE = datetime.UTC",
    "from datetime import datetime\ndatetime.now",
    "import inspect\ninspect.getargspec",
    "import ast\nast.Num",
    "import time\ndef f(timer=time.clock): pass",
    "import typing\ndef f(a: typing.Gone): pass",
    "from ssl import match_hostname",
    "d = {'a': 1}\nf'{d['a']}'",
    "import encodings.ascii, encodings.latin_1",
    "import xxsubtype",
    "import winreg",
    "import os\nif os.name == 'nt': import winreg",
    "import sys\nif sys.version_info >= (3, 10): import tomllib",
    "import sys\nif sys.version_info >= (3, 11): import tomllib",
    "try: import cgi\nexcept ImportError: cgi = None",
    "try: import cgi\nexcept ImportError: cgi = None\nescape = cgi.parse",
    "import collections, collections.abc\ncollections.Mapping = collections.abc.Mapping\ncollections.Mapping",
    "print 'two'",
    "x = (",
    "__lazy_modules__ = ['imp']\nimport imp",
    "__lazy_modules__ = ['imp']\nimport imp\nimp.reload",
]

IMPORT_EACH = """import json, sys
def works(name):
    try: __import__(name)
    except Exception: return False
    return True
sys.path.insert(0, sys.argv[1])
print(json.dumps({name: works(name) for name in sys.argv[2:]}))"""


def really_imports(minor, site, *names):
    return json.loads(output(cpython(minor), "-ISBW", "ignore", "-c", IMPORT_EACH, site, *names))


@pytest.mark.parametrize("minor", MINORS)
def test_an_installation_fails_as_its_python_does(tmp_path, house, minor):
    names = [f"m{number:02}" for number in range(len(CODE))]
    # What one module gives to `collections` is there for the others too.
    for group in [
        [name for name, code in zip(names, CODE, strict=True) if ("Mapping =" in code) == sets]
        for sets in [False, True]
    ]:
        shutil.rmtree(house, ignore_errors=True)
        for name in group:
            unpack(
                pure_wheel(house, {f"{name}.py": CODE[names.index(name)].encode()}, name=name),
                tmp_path / "site",
            )
        real = really_imports(minor, tmp_path / "site", *group)
        audit = check("--stack", house, "--target=rhel-9", f"--python-version=3.{minor}")
        assert outcomes(audit) == {name: "works" if works else "fails" for name, works in real.items()}


def lone_wheel(folder, code, requires_python, *classified, requires=(), more=None):
    metadata = f"Requires-Python: {requires_python}\n" * bool(requires_python)
    metadata += "".join(f"Classifier: Programming Language :: Python :: 3.{minor}\n" for minor in classified)
    metadata += "".join(f"Requires-Dist: {each}\n" for each in requires)
    return pure_wheel(folder, {INIT: code.encode()} | (more or {}), metadata=metadata)


def weights(audit):
    own = {"module-missing", "name-missing", "python-syntax", "import-undeclared"}
    return [(each["severity"], each["rule"]) for each in audit["findings"] if each["rule"] in own]


def assert_text_agrees(wheel):
    """Text hides notes, and so is spared the work of finding them."""
    audit, text = check(wheel), run("check", wheel)
    told = [each for each in audit["findings"] if each["severity"] != "note"]
    assert text.returncode == audit.status
    assert {line for line in text.stdout.splitlines() if line.startswith(("error[", "warning["))} == {
        f"{each['severity']}[{each['rule']}]: {each['message']}" for each in told
    }


@pytest.mark.parametrize(
    ("code", "rule", "pythons"),
    [
        ("import tomllib", "module-missing", "3.9 and 3.10"),
        ("import sys\nif sys.version_info >= (3, 10): import tomllib", "module-missing", "3.10"),
        ("import cgi", "module-missing", "3.13 to 3.15"),
        ("import sys\nif sys.version_info[1] == 12: from . import _gone", "module-missing", "3.12"),
        (
            "import sys\nif sys.version_info.minor > 13: from . import _gone",
            "module-missing",
            "3.14 and 3.15",
        ),
        ("import sys\nif sys.version_info[:2] in [(3, 11)]: from json import gone", "name-missing", "3.11"),
        ("import datetime\ndatetime.UTC", "name-missing", "3.9 and 3.10"),
        ("type Row = list[int]", "python-syntax", "3.9 to 3.11"),
    ],
)
def test_a_lone_wheel_is_held_to_each_python(tmp_path, code, rule, pythons):
    wheel = lone_wheel(tmp_path, code, ">=3.9,<3.16")
    site = unpack(wheel, tmp_path / "site")
    failing = [minor for minor in range(9, 16) if not really_imports(minor, site, "demo")["demo"]]
    assert (pythons.split()[0], pythons.split()[-1]) == (f"3.{failing[0]}", f"3.{failing[-1]}")
    for options in [[], ["--upload"]]:
        audit = check(wheel, *options)
        assert (weights(audit), audit.finding(rule)["details"]["pythons"]) == ([("error", rule)], pythons)
    assert_text_agrees(wheel)


OLD_FINDER = (
    b"import sys\n__path__ = []\nclass Finder:\n    def find_module(self, *rest): pass\n"
    b"sys.meta_path.append(Finder())"
)


@pytest.mark.parametrize(
    ("code", "more", "pythons"),
    [
        ("import demo.six.moves", {"demo/six.py": OLD_FINDER}, "3.12 to 3.15"),
        ("", {"demo.start": b"demo.gone:run"}, "3.15"),
    ],
)
def test_a_later_python_is_tried_if_it_imports_in_another_way(tmp_path, code, more, pythons):
    audit = check(lone_wheel(tmp_path, code, ">=3.9,<3.16", more=more))
    assert audit.finding("module-missing")["details"]["pythons"] == pythons


@pytest.mark.parametrize(
    ("code", "requires_python", "classified", "plain", "upload"),
    [
        ("import imp", ">=3.9", [9, 12], "error", "error"),
        ("import imp", ">=3.9", [9, 11], "note", "warning"),
        ("import imp", ">=3.9", [], "note", "warning"),
        ("import imp", ">=3.12", [], "error", "error"),
        ("import imp", ">=3.9,<3.13", [], "error", "error"),
        ("import imp", ">=3.9,<3.12", [], None, None),
        ("import tomllib", ">=3.10", [12], "error", "error"),
        ("import tomllib", "", [10, 12], "error", "error"),
        ("import tomllib", "", [11, 12], "note", "warning"),
        ("from time import clock", ">=3.5", [5, 7], "note", "warning"),
        ("from time import clock", ">=3.5", [5, 8], "error", "error"),
        ("x = (", "", [], "error", "error"),
    ],
)
def test_only_a_python_that_is_vouched_for_makes_an_error(
    tmp_path, code, requires_python, classified, plain, upload
):
    wheel = lone_wheel(tmp_path, code, requires_python, *classified)
    for options, severity in [([], plain), (["--upload"], upload)]:
        assert [each for each, _ in weights(check(wheel, *options))] == [severity] * bool(severity)
    assert_text_agrees(wheel)


@pytest.mark.parametrize(("version", "status"), [("3.11", 0), ("3.12", 1)])
def test_on_a_target_its_python_decides(tmp_path, version, status):
    wheel = lone_wheel(tmp_path, "import imp", ">=3.9")
    assert check(wheel, "--target=rhel-9", f"--python-version={version}").status == status


@pytest.mark.parametrize(
    ("code", "requires", "rule"),
    [
        ("import cgi", ["legacy-cgi; python_version >= '3.13'"], None),
        ("import imp", ["importlib-metadata"], "module-missing"),
        ("import distutils", ["setuptools"], None),
        ("import requests", [], "import-undeclared"),
        ("import requests", ["requests"], None),
        ("import yaml", ["PyYAML"], None),
        ("import yaml, six", ["PyYAML"], "import-undeclared"),
        ("import blob", ["storage-client"], None),
        ("import requests", ["requests; extra == 'web'"], "import-undeclared"),
        ("try: import requests\nexcept ImportError: pass", [], None),
        ("def later(): import requests", [], None),
    ],
)
def test_what_a_lone_wheel_leaves_to_its_requirements(tmp_path, code, requires, rule):
    wheel = lone_wheel(tmp_path, code, ">=3.13", requires=requires)
    severity = "warning" if rule == "import-undeclared" else "error"
    assert weights(check(wheel, "--upload")) == [(severity, rule)] * bool(rule)


BULK = {"demo/table.py": b"# A wheel with much Python is only skimmed.\n" * 4000}


@pytest.mark.parametrize(
    ("api", "rule", "is_skimmed"),
    [
        (b"import tomllib", "module-missing", True),
        (b"from typing import Self", "name-missing", True),
        (b"<<<<<<< HEAD\nx = 1\n=======\nx = 2\n>>>>>>> main\n", "python-syntax", True),
        (bytes(100), "python-syntax", True),
        ("x = 1\n".encode("utf-16"), "python-syntax", True),
        (b"from .table import gone", "name-missing", False),
        (b"def f():\n    print 'two'", "python-syntax", False),
    ],
)
def test_a_large_wheel_is_skimmed_unless_it_is_to_be_uploaded(tmp_path, api, rule, is_skimmed):
    wheel = lone_wheel(tmp_path, "from . import api", ">=3.10", more=BULK | {"demo/api.py": api})
    assert really_imports(10, unpack(wheel, tmp_path / "site"), "demo") == {"demo": False}
    assert weights(check(wheel)) == [("error", rule)] * is_skimmed
    assert weights(check(wheel, "--upload")) == [("error", rule)]
    assert_text_agrees(wheel)


@pytest.mark.parametrize(("code", "severity"), [("from . import api", "error"), ("", "note")])
def test_an_absent_module_of_a_large_wheel_counts_if_it_is_reached(tmp_path, code, severity):
    wheel = lone_wheel(tmp_path, code, ">=3.10", more=BULK | {"demo/api.py": b"from ._gone import x"})
    assert weights(check(wheel)) == [(severity, "module-missing")]
    assert_text_agrees(wheel)


def test_the_top_of_a_large_package_is_always_compiled(tmp_path):
    assert weights(check(lone_wheel(tmp_path, "x = 1\n  y = 2", ">=3.10", more=BULK))) == [
        ("error", "python-syntax")
    ]


def test_a_file_that_no_import_reaches_is_a_note_before_an_upload(tmp_path):
    wheel = lone_wheel(tmp_path, "", ">=3.10", more={"demo/old.py": b"print 'two'"})
    assert (weights(check(wheel)), weights(check(wheel, "--upload"))) == ([], [("note", "python-syntax")])


@pytest.mark.parametrize(
    ("code", "works"),
    [
        ("lazy from .core import helper\nfrom . import cli", True),
        ("lazy from ._gone import helper", True),
        ("lazy from ._gone import helper\nhelper()", False),
        ("lazy import demo._gone as gone\ndef later(): gone.f()", True),
        ("lazy from .core import lost\nlost()", False),
    ],
)
def test_a_lazy_import_fails_where_its_name_is_used(tmp_path, code, works):
    more = {"demo/core.py": b"def helper(): pass", "demo/cli.py": b"from . import helper"}
    wheel = lone_wheel(tmp_path, code, ">=3.15", more=more)
    assert really_imports(15, unpack(wheel, tmp_path / "site"), "demo") == {"demo": works}
    assert check(wheel).status == (not works)


LINE = b"import _pre; _pre.go()\n"
STARTS = {
    "pth": {"demo.pth": LINE},
    "start": {"demo.start": b"# first\n_pre:go\n"},
    "byte order mark": {"demo.pth": b"\xef\xbb\xbf" + LINE},
    "silenced": {"demo.pth": LINE, "demo.start": b"# nothing\n"},
    "hidden": {".demo.pth": LINE},
}


@pytest.mark.parametrize("minor", [11, 14, 15])
@pytest.mark.parametrize("files", STARTS.values(), ids=STARTS)
def test_start_up_files_are_run_as_site_runs_them(tmp_path, files, minor):
    files = files | {
        INIT: b"import ctypes, os\nctypes.CDLL(os.path.dirname(__file__) + '/lib/libb.so.1')",
        "demo/lib/libb.so.1": binaries()["libb.so.1"],
        "demo/lib/liba.so.1": binaries()["liba.so.1"],
        "_pre.py": b"import ctypes, os\n"
        b"def go(): ctypes.CDLL(os.path.dirname(__file__) + '/demo/lib/liba.so.1')",
    }
    wheel = write_wheel(tmp_path, files, f"cp3{minor}-cp3{minor}-manylinux_2_34_x86_64")
    site = unpack(wheel, tmp_path / "site")
    works = succeeds(cpython(minor), "-IBc", f"import site; site.addsitedir({str(site)!r}); import demo")
    assert check(wheel).status == (not works)


@pytest.mark.parametrize(
    ("module", "removed"),
    [("bz2", "lib-dynload/_bz2.*"), ("tkinter", "tkinter"), ("sqlite3", "lib-dynload/_sqlite3.*")],
)
def test_in_an_environment_what_is_really_there_counts(tmp_path, module, removed):
    real, prefix = cpython(12).parent.parent, tmp_path / "python"
    (prefix / "bin").mkdir(parents=True)
    shutil.copy(real / "bin/python3.12", prefix / "bin")
    library = prefix / "lib/python3.12"
    (library / "lib-dynload").mkdir(parents=True)
    for pattern in ["*.so*", "python3.12/*", "python3.12/lib-dynload/*"]:
        for path in (real / "lib").glob(pattern):
            if path.name not in {"lib-dynload", "site-packages"}:
                (prefix / path.relative_to(real)).symlink_to(path)
    venv = tmp_path / "venv"
    output(prefix / "bin/python3.12", "-m", "venv", "--without-pip", venv)
    unpack(
        pure_wheel(tmp_path, {INIT: f"import {module}, imp".encode()}), venv / "lib/python3.12/site-packages"
    )
    (library / "imp.py").touch()
    for works in [True, False]:
        assert succeeds(venv / "bin/python", "-IBc", "import demo") == works
        audit = check(venv)
        assert (outcomes(audit), audit.errors) == (
            {"demo": "works" if works else "fails"},
            set() if works else {"module-missing"},
        )
        for path in library.glob(removed):
            path.unlink()
