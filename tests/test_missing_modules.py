"""Modules that the build forgot to pack."""

import pytest

from support.packages import imports_work, install, package
from support.program import check
from support.wheels import write_wheel

INIT = "demo/__init__.py"

MANAGER = """
import contextlib
@contextlib.contextmanager
def manager():
    try: yield
    {}
with manager(): import demo._ext
"""

# The sources, and whether `import demo` works.
CASES = {
    "extension": ({INIT: "from ._ext import run"}, False),
    "after a comment with a backslash": ({INIT: "import os  # C:\\tmp\nimport demo._ext"}, False),
    "by name": ({INIT: "from . import _ext"}, False),
    "an attribute by that name": ({INIT: "_ext = 1\nfrom . import _ext"}, True),
    "by star": (
        {INIT: "from .a import *\nfrom .b import *", "demo/a.py": "x = 1", "demo/b.py": "from . import x"},
        True,
    ),
    "not by star": ({INIT: "from .b import *", "demo/b.py": "from . import x"}, False),
    "subpackage": ({INIT: "from . import api", "demo/api.py": "import demo.core.io"}, False),
    "subpackage without __init__": ({INIT: "import demo.core.io", "demo/core/io.py": ""}, True),
    "only its stub": ({INIT: "import demo._ext", "demo/_ext.pyi": ""}, False),
    "guarded": ({INIT: "try: import demo._ext\nexcept ImportError: pass"}, True),
    "raised again": ({INIT: "try: import demo._ext\nexcept ImportError: raise"}, False),
    "for Windows": ({INIT: "import os\nif os.name == 'nt': import demo._ext"}, True),
    "for the others": ({INIT: "import os\nif os.name != 'nt': import demo._ext"}, False),
    "made by hand": ({INIT: "import sys\nsys.modules['demo.old'] = sys\nimport demo.old"}, True),
    "another made by hand": ({INIT: "import sys\nsys.modules['demo.new'] = sys\nimport demo.old"}, False),
    "in a function of another module": (
        {INIT: "from .a import load\nload()", "demo/a.py": "def load(): import demo._ext"},
        False,
    ),
    "in a function that is not called": (
        {INIT: "from .a import load", "demo/a.py": "def load(): import demo._ext"},
        True,
    ),
    "by another module's test": (
        {
            INIT: "from . import a\nif a.POSIX: import demo._ext",
            "demo/a.py": "import os\nPOSIX = os.name == 'posix'",
        },
        False,
    ),
    "after a class with globals": ({INIT: "class A: global x\nx = 1\nimport demo._ext"}, False),
    "beside __getattr__": ({INIT: "def __getattr__(name): raise AttributeError\nfrom . import _ext"}, False),
    "from __getattr__": ({INIT: "def __getattr__(name): return name == '_ext'\nfrom . import _ext"}, True),
    "a path that is read": ({INIT: "for each in __path__: pass\nimport demo.more"}, False),
    "a path that is changed": ({INIT: "import json\n__path__ += json.__path__\nimport demo.tool"}, True),
    "a folder of stubs": ({INIT: "from ._ext import run", "demo/_ext/__init__.pyi": ""}, False),
    "a folder of stubs and source": (
        {INIT: "from ._ext import run", "demo/_ext/__init__.pyi": "", "demo/_ext/run.py": ""},
        True,
    ),
    "handed back by star": ({INIT: "from .a import *", "demo/a.py": "from demo import _ext"}, False),
    "a type alias": ({INIT: "type T = int\nif (n := 1): from . import T, n"}, True),
    "if a try works": ({INIT: "try: import json\nexcept ImportError: raise\nelse: import demo._ext"}, False),
    "under a context manager": ({INIT: MANAGER.format("finally: pass")}, False),
    "under one that catches": ({INIT: MANAGER.format("except ImportError: pass")}, True),
    "in a docstring": ({INIT: "'''\nimport demo._ext\n'''"}, True),
}


def audit_of(sources, folder, **options):
    return check(write_wheel(folder / "dist", package(sources), **options))


@pytest.mark.parametrize("case", CASES)
def test_an_error_just_when_the_import_fails(tmp_path, case):
    sources, works = CASES[case]
    assert imports_work([(install(package(sources), tmp_path / "site"), "demo")]) == [works]
    assert audit_of(sources, tmp_path).errors == (set() if works else {"module-missing"})


def test_the_finding_has_the_chain(tmp_path):
    finding = audit_of(CASES["subpackage"][0], tmp_path).finding("module-missing")
    assert (finding["impact"], finding["breaks"]) == ("import", ["demo"])
    assert finding["chain"] == ["import demo", f"{INIT}:1", "demo/api.py:1", "demo.core"]


def test_a_module_that_nothing_reaches_gives_a_note(tmp_path):
    audit = audit_of({INIT: "", "demo/old.py": "import demo.gone"}, tmp_path)
    assert (audit.clean, audit.rules("note")) == (True, {"module-missing"})


@pytest.mark.parametrize(("module", "status"), [("demo.cli", 0), ("demo.gone", 1), ("demo.partial", 1)])
def test_a_command(tmp_path, module, status):
    sources = {
        INIT: "",
        "demo/cli.py": "def main(): pass",
        "demo/partial.py": "def main():\n    import demo.gone",
        "demo-1.0.dist-info/entry_points.txt": f"[console_scripts]\ntool = {module}:main\n",
    }
    audit = audit_of(sources, tmp_path)
    errors = [(each["impact"], each["breaks"]) for each in audit["findings"] if each["severity"] == "error"]
    assert errors == [("program", ["tool"])] * status


@pytest.mark.parametrize(("top", "status"), [({}, 0), ({INIT: ""}, 1)])
def test_other_wheels_add_to_a_namespace(tmp_path, top, status):
    sources = top | {"demo/ours/__init__.py": "import demo.theirs\nmain = 1"}
    sources |= {"demo-1.0.dist-info/entry_points.txt": "[console_scripts]\ntool = demo.ours:main\n"}
    assert audit_of(sources, tmp_path).status == status


@pytest.mark.parametrize(
    ("requirement", "severity"),
    [
        ("demo-sip", "note"),
        ("demo-core", "warning"),
        ("demo-sip; os_name == 'nt'", "error"),
        ("six", "error"),
    ],
)
def test_a_requirement_may_add_the_module(tmp_path, requirement, severity):
    wheel = write_wheel(
        tmp_path, package({INIT: "import demo.sip"}), metadata=f"Requires-Dist: {requirement}\n"
    )
    assert check(wheel).finding("module-missing")["severity"] == severity
