"""Names that one project takes from another's module. CPython is the judge of each."""

import pytest

from support.compilers import PYTHON_HEADERS, library
from support.installations import all_findings, assert_imports, both_ways, distribution, installed, outcomes
from support.packages import imports_work

CORE = "core/__init__.py"
HELPER = "core/helper.py"

# The files of `core`, and whether it has the name `area`.
PROVIDERS = {
    "defined": ("def area(): pass", True),
    "gone": ("def volume(): pass", False),
    "only annotated": ("area: int", False),
    "only in a function": ("def f():\n    area = 1", False),
    "only in a class": ("class C:\n    area = 1", False),
    "only for type checkers": ("if TYPE_CHECKING:\n    area = 1", False),
    "under a condition": ("if os.getpid():\n    area = 1", True),
    "by a loop": ("for area in [1]: pass", True),
    "by a pattern": ("match [1]:\n    case [area]: pass", True),
    "by another pattern": ("match [1]:\n    case [volume]: pass", False),
    "by a walrus": ("print if (area := 1) else 0", True),
    "by global": ("def f():\n    global area\n    area = 1\nf()", True),
    "another by global": ("def f():\n    global volume\n    volume = 1\nf()", False),
    "by a computed key": ("globals()['AREA'.lower()] = 1", True),
    "by a plain key": ("globals()['area'] = 1", True),
    "another by a plain key": ("globals()['volume'] = 1", False),
    "by a plain loop": ("for name in ['area']:\n    globals()[name] = 1", True),
    "another by a plain loop": ("for name in ['volume']:\n    globals()[name] = 1", False),
    "globals() is handed on": ("dict.update(globals(), area=1)", True),
    "globals() is only read": ("names = sorted(globals())", False),
    "by exec": ("exec('area = 1')", True),
    "by an enum": ("import enum\n@enum.global_enum\nclass E(enum.Enum):\n    area = 1", True),
    "by its module object": ("setattr(sys.modules[__name__], 'AREA'.lower(), 1)", True),
    "another module is looked up": ("sys.modules.get('json')", False),
    "a function looks modules up": ("def path_of(name): return sys.modules[name].__file__", False),
    "a submodule only reads it": (
        {CORE: "from . import helper", HELPER: "sys.modules['core'].__path__"},
        False,
    ),
    "by star": ({CORE: "from .helper import *", HELPER: "area = 1"}, True),
    "not by star": ({CORE: "from .helper import *", HELPER: "volume = 1"}, False),
    "by two stars": (
        {CORE: "from .helper import *", HELPER: "from .b import *", "core/b.py": "area = 1"},
        True,
    ),
    "left out of __all__": (
        {CORE: "from .helper import *", HELPER: "import json as area\n__all__ = ['os']"},
        False,
    ),
    "by star from an open module": ({CORE: "from .helper import *", HELPER: "exec('area = 1')"}, True),
    "not by a standard star": ("from json import *", False),
    "by a helper that writes into its caller": (
        {
            CORE: "from .helper import fill\nfill()",
            HELPER: "def fill(): sys._getframe(1).f_globals['area'] = 1",
        },
        True,
    ),
    "a helper that does not": ({CORE: "from .helper import fill\nfill()", HELPER: "def fill(): pass"}, False),
    "by a helper that is given the name": (
        {
            CORE: "from . import helper\nhelper.fill(__name__)",
            HELPER: "def fill(name): vars(sys.modules[name]).update(area=1)",
        },
        True,
    ),
    "by a helper that is given the module": (
        {
            CORE: "from .helper import caller\nvars(caller()).update(area=1)",
            HELPER: "import inspect\ndef caller(): return inspect.getmodule(inspect.currentframe().f_back)",
        },
        True,
    ),
    "by a base class": (
        {
            CORE: "from .helper import Base\nclass Area(Base): pass",
            HELPER: "class Base:\n    def __init_subclass__(cls):\n"
            "        setattr(sys.modules[cls.__module__], cls.__name__.lower(), 1)",
        },
        True,
    ),
    "a logger is given the name": ("import logging\nlog = logging.getLogger(__name__)", False),
    "a class keeps the name": (
        {
            CORE: "from .helper import Tester\ntest = Tester(__name__)",
            HELPER: "class Tester:\n    def __init__(self, name): pass\n"
            "    def run(self): sys.modules[self.n]",
        },
        False,
    ),
    "set by a submodule": ({CORE: "from . import helper", HELPER: "import core\ncore.area = 1"}, True),
    "another set by a submodule": ({CORE: "from . import helper", HELPER: "import core\ncore.x = 1"}, False),
    "filled by a submodule": (
        {CORE: "from . import helper", HELPER: "vars(sys.modules['core']).update(area=1)"},
        True,
    ),
    "__getattr__ gives any": ("def __getattr__(name):\n    return 1", True),
    "__getattr__ compares": (
        "def __getattr__(name):\n    if name == 'area': return 1\n    raise AttributeError(name)",
        True,
    ),
    "__getattr__ compares with another": (
        "def __getattr__(name):\n    if name == 'volume': return 1\n    raise AttributeError(name)",
        False,
    ),
    "__getattr__ asks what is not known": (
        "def __getattr__(name):\n    if name.islower(): return 1\n    raise AttributeError(name)",
        True,
    ),
    **{
        f"__getattr__ tries a table with {key}": (
            f"T = {{{key!r}: 1}}\ndef __getattr__(name):\n    try: return T[name]\n"
            "    except KeyError: raise AttributeError(name)",
            key == "area",
        )
        for key in ["area", "volume"]
    },
    **{
        f"__getattr__ is a closure over {key}": (
            {
                CORE: f"from .helper import serving\n__getattr__ = serving([{key!r}])",
                HELPER: "def serving(names):\n    def get(name):\n        if name in names: return 1\n"
                "        raise AttributeError(name)\n    return get",
            },
            key == "area",
        )
        for key in ["area", "volume"]
    },
    "__getattr__ has a table that is filled": (
        "T = {'volume': 1}\ndef add(name): T[name] = 1\nlist(map(add, ['area']))\n"
        "def __getattr__(name):\n    if name in T: return 1\n    raise AttributeError(name)",
        True,
    ),
}


def core_and_app(house, core, app):
    distribution(house, "core", core if isinstance(core, dict) else {CORE: core})
    distribution(house, "app", app if isinstance(app, dict) else {"app/__init__.py": app}, "core")


@pytest.mark.parametrize("use", ["from core import area", "import core\ncore.area"])
@pytest.mark.parametrize(("core", "is_there"), PROVIDERS.values(), ids=PROVIDERS)
def test_a_name_is_absent_only_from_a_closed_module(house, core, is_there, use):
    core_and_app(house, core, use)
    for audit in assert_imports(house, [] if is_there else ["app"]):
        found = [(each["rule"], each["details"]["name"]) for each in all_findings(audit, "error", "warning")]
        assert found == [("name-missing", "area")] * (not is_there)


# Code after `import core`, which has no `gone`, and whether the import works.
USES = {
    "a call": ("core.gone()", False),
    "a base class": ("class C(core.gone): pass", False),
    "a class body": ("class C:\n    x = core.gone", False),
    "a decorator": ("@core.gone\ndef f(): pass", False),
    "a decorator's argument": ("@core.keep(core.gone)\ndef f(): pass", False),
    "a default": ("def f(a=core.gone): pass", False),
    "an annotation": ("def f(a: core.gone): pass", False),
    "the annotation of a result": ("def f() -> list[core.gone]: pass", False),
    "the annotation of a field": ("class C:\n    x: core.gone = 1", False),
    "a quoted annotation": ("def f(a: 'core.gone'): pass", True),
    "the annotation of a local": ("def f():\n    x: core.gone = 1\nf()", True),
    "a submodule's name": ("import core.helper as h\nh.gone", False),
    "a function that is called": ("def f(): core.gone\nf()", False),
    "a function that is not": ("def f(): core.gone", True),
    "a lambda": ("f = lambda: core.gone", True),
    "a condition": ("if hasattr(core, 'gone'): core.gone", True),
    "a short circuit": ("hasattr(core, 'gone') and core.gone", True),
    "a guard": ("try: core.gone\nexcept AttributeError: pass", True),
    "the wrong guard": ("try: core.gone\nexcept ImportError: pass", False),
    "a guard that falls back": (
        "try: from core import gone\nexcept ImportError: from core import keep",
        True,
    ),
    "a guard that falls through": ("try: from core import gone\nexcept ImportError: core.lost", False),
    "after a standard module": ("try: import json\nexcept ImportError: pass\nelse: core.gone", False),
    "after a standard name": ("try: from json import load\nexcept ImportError: pass\nelse: core.gone", False),
    "in place of a standard module": ("try: import json\nexcept ImportError: core.gone", True),
    "after another system's module": (
        "try: import _scproxy\nexcept ImportError: pass\nelse: core.gone",
        True,
    ),
    "a loop over pairs": ("for a, b in zip([1, 2], [3]): core.gone", False),
    "a loop over no pairs": ("for a, b in zip([1, 2], []): core.gone", True),
    "a loop that takes turns": ("it = iter([1, 2])\nfor a, b in zip(it, it):\n if a == b: core.gone", True),
    "the class of a handler": ("try: import core.helper\nexcept core.gone: pass", True),
    "it is set first": ("core.gone = 1\ncore.gone", True),
    "another is set first": ("core.other = 1\ncore.gone", False),
    "the name is bound again": ("core = type('C', (), {'gone': 1})\ncore.gone", True),
    "a function hides its module": ("from core.shapes import disc\ndisc.__call__", True),
}
USED = {
    CORE: "def keep(x): return x",
    HELPER: "",
    "core/shapes/__init__.py": "from .disc import disc",
    "core/shapes/disc.py": "def disc(): pass",
}


@pytest.mark.parametrize(("code", "works"), USES.values(), ids=USES)
def test_only_what_runs_on_import_is_judged(house, code, works):
    core_and_app(house, USED, f"import core\n{code}")
    assert_imports(house, [] if works else ["app"])


@pytest.mark.parametrize(("name", "works"), [("widget", True), ("other", False)])
def test_an_attribute_of_a_package_comes_before_its_submodule(house, name, works):
    core = {CORE: f"def {name}(): pass", "core/widget.py": "import undeclared"}
    core_and_app(house, core, "from core import widget")
    assert_imports(house, [] if works else ["app"])


def test_annotations_that_are_put_off_are_not_judged(house):
    code = b"from __future__ import annotations\nimport core\ndef f(a: core.gone): pass\nx: core.gone = 1"
    core_and_app(house, USED, {"app/__init__.py": code})
    assert_imports(house, [])


UNSURE = {
    "a generator": "def f():\n    yield core.gone\nf()",
    "a decorator may put the call off": "@core.keep(lambda f: print.__dir__)\ndef f(): core.gone\nf()",
    "an earlier error leaves the block": "try:\n    unicode\n    from core import gone\n"
    "except NameError: pass",
    "a function that is not followed sets it": (
        "def f(_): core.gone = 1\nlist(map(f, [0]))\nfrom core import gone"
    ),
}


@pytest.mark.parametrize("code", UNSURE.values(), ids=UNSURE)
def test_what_may_not_fail_is_no_error(house, code):
    core_and_app(house, USED, f"import core\n{code}")
    assert imports_work([(installed(house), "app")]) == [True]
    for audit in both_ways(house):
        assert (outcomes(audit)["app"], all_findings(audit, "error", "warning")) == ("unknown", [])


@pytest.mark.parametrize(("name", "works"), [("area", True), ("volume", False)])
def test_a_decorator_may_export_a_name_from_another_module(house, name, works):
    core = {
        CORE: "from . import helper",
        HELPER: "from .marks import export\n@export\ndef area(): pass\ndef volume(): pass",
        "core/marks.py": "def export(f): setattr(sys.modules[f.__module__[:4]], f.__name__, f)",
    }
    core_and_app(house, core, f"from core import {name}")
    assert imports_work([(installed(house), "app")]) == [works]
    assert [audit.status for audit in both_ways(house)] == [not works] * 2


FILLS_PACKAGE = """#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_ext"};
PyMODINIT_FUNC PyInit__ext(void) {
  PyObject_SetAttrString(PyImport_ImportModule("core"), "area", Py_None);
  return PyModule_Create(&module);
}"""


@pytest.mark.parametrize(("name", "works"), [("area", True), ("volume", False)])
def test_an_extension_module_may_fill_its_package(house, site, name, works):
    module = library(site / "_ext.so", FILLS_PACKAGE, PYTHON_HEADERS).read_bytes()
    core_and_app(house, {CORE: "from . import _ext", "core/_ext.so": module}, f"from core import {name}")
    assert imports_work([(installed(house), "app")]) == [works]
    for audit in both_ways(house):
        assert (audit.status, outcomes(audit)["app"] == "fails") == (not works, not works)


def test_python_is_quoted_with_certainty_only_for_the_first_fault(house):
    core_and_app(house, "", "import core\ncore.first\nfrom core import second")
    for audit in assert_imports(house, ["app"]):
        assert sorted(each["consequence"] for each in all_findings(audit, "error")) == [
            "Python may say: cannot import name 'second'",
            "Python will say: module 'core' has no attribute 'first'",
        ]


@pytest.mark.parametrize(("method", "works"), [("find_spec", True), ("find_module", False)])
def test_python_no_longer_asks_an_old_finder(house, method, works):
    finder = f"""import importlib.machinery
__path__ = []
class Finder:
    def {method}(self, name, path, target=None):
        return importlib.machinery.ModuleSpec(name, None, is_package=True) if "moves" in name else None
sys.meta_path.append(Finder())"""
    distribution(house, "app", {"app/__init__.py": "import app.six.moves", "app/six.py": finder})
    assert_imports(house, [] if works else ["app"])
