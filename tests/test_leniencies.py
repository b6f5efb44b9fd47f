"""Code that makes a doomed import work after all. Each stands beside a near miss, and CPython judges both."""

import pytest

from support.compilers import PYTHON_HEADERS, library
from support.installations import all_findings, both_ways, distribution, installed, outcomes
from support.packages import imports_work

HERE = "os.path.dirname(__file__)"
MANAGER = (
    "class Quiet:\n    def __enter__(self): pass\n    def __exit__(self, *error): return True\n"
    "quiet = eval('Quiet')"
)

# The modules of `app`, with a place for a word. The first word lets the import work, and the second does not.
CASES = {
    "a finally clause returns": (
        {"__init__": "def f():\n    try: from . import _gone\n    finally: {}\nf()"},
        "return 1",
        "os.getpid()",
    ),
    "a module is written": (
        {
            "__init__": f"with open(os.path.join({HERE}, '{{}}'), 'w') as file: file.write('x = 1')\n"
            "importlib.invalidate_caches()\nfrom ._made import x"
        },
        "_made.py",
        "_other.py",
    ),
    "a module is written by its path": (
        {
            "__init__": "import pathlib\n(pathlib.Path(__file__).parent / '{}').write_text('x = 1')\n"
            "importlib.invalidate_caches()\nfrom ._made import x"
        },
        "_made.py",
        "_made.txt",
    ),
    "another module clears a flag": (
        {
            "__init__": "from . import flags\nflags.{} = False\nfrom . import core",
            "flags": "FAST = True\nLOUD = True",
            "core": "from .flags import FAST\nif FAST: from . import _speedups",
        },
        "FAST",
        "LOUD",
    ),
    "__import__ is replaced": (
        {
            "__init__": "import builtins\nreal = builtins.__import__\n"
            "builtins.__import__ = lambda name, *rest: os if name == '{}' else real(name, *rest)\nimport gone"
        },
        "gone",
        "other",
    ),
    "a function is replaced": (
        {
            "__init__": "from . import core\ncore.{} = print\ncore.refuse()",
            "core": "def refuse(): raise OSError",
        },
        "refuse",
        "other",
    ),
    "the path of a package is extended from outside": (
        {
            "__init__": f"from . import a, b\n{{}}.__path__.append(os.path.join({HERE}, 'more'))\n"
            "import app.a.extra",
            "a/__init__": "",
            "b/__init__": "",
            "more/extra": "",
        },
        "a",
        "b",
    ),
    "a helper's helper writes into the caller": (
        {
            "__init__": "from .units import meter",
            "units": "from .making import define\ndefine('meter')",
            "making": "from .frames import put\ndef define(name): put(name)",
            "frames": "def put(name): sys._getframe({}).f_globals[name] = 1",
        },
        "2",
        "1",
    ),
    "a class mangles a private name": (
        {"__init__": "from . import core\nclass C:\n    x = core.{}", "core": "_C__own = 1"},
        "__own",
        "_own",
    ),
    "an unknown manager may swallow the error": (
        {"__init__": f"import warnings\n{MANAGER}\nwith {{}}():\n    from json import gone"},
        "quiet",
        "warnings.catch_warnings",
    ),
}


def assert_verdict(house, works):
    audits = both_ways(house)
    assert imports_work([(installed(house), "app")]) == [works]
    for audit in audits:
        assert (outcomes(audit)["app"] != "fails", all_findings(audit, "error") == []) == (works, works)


@pytest.mark.parametrize("works", [True, False])
@pytest.mark.parametrize(("modules", "sound", "broken"), CASES.values(), ids=CASES)
def test_an_import_that_is_rescued(house, modules, sound, broken, works):
    word = sound if works else broken
    distribution(house, "app", {f"app/{name}.py": code.replace("{}", word) for name, code in modules.items()})
    assert_verdict(house, works)


FILLS_PACKAGE = """#include <Python.h>
static PyObject *setup(PyObject *self, PyObject *name) {
  PyObject_SetAttr(PyImport_ImportModule("app"), name, Py_None);
  Py_RETURN_NONE;
}
static PyMethodDef methods[] = {{"setup", setup, METH_O}, {0}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_ext", 0, -1, methods};
PyMODINIT_FUNC PyInit__ext(void) { return PyModule_Create(&module); }"""


@pytest.mark.parametrize(("code", "works"), [("_ext.setup('_HOOK'.lower())", True), ("_ext.setup", False)])
def test_a_call_of_an_extension_module_may_make_a_private_name(house, site, code, works):
    files = {
        "app/__init__.py": f"from . import _ext\n{code}\nfrom . import core",
        "app/core.py": "from . import _hook",
        "app/_ext.so": library(site / "_ext.so", FILLS_PACKAGE, PYTHON_HEADERS).read_bytes(),
    }
    distribution(house, "app", files)
    assert_verdict(house, works)
