"""Code that imports or loads in roundabout ways has the outcome that it has in CPython."""

import sys

import pytest

from support.compilers import leaf, program
from support.installations import (
    HERE,
    all_findings,
    assert_imports,
    both_ways,
    distribution,
    installed,
    outcomes,
)
from support.packages import imports_work
from support.program import check
from support.tools import succeeds
from support.wheels import files_in

OPEN = "ctypes.CDLL(os.path.join(LIB, 'liba.so.1'))"
# Each has what is defined, a use that opens the library, and one that does not.
INDIRECT_CALLS = {
    "property": (f"class A:\n    @property\n    def lib(self):\n        return {OPEN}", "A().lib", "A.lib"),
    "getattr": (
        f"class A:\n    def on_linux(self):\n        {OPEN}\n    def on_mac(self):\n        pass",
        "getattr(A(), 'on_' + sys.platform)()",
        "getattr(A(), 'on_mac')()",
    ),
    "decorator": (
        f"def needs(f):\n    {OPEN}\n    return f\ndef plain(f):\n    return f",
        "@needs\ndef g():\n    pass",
        "@plain\ndef g():\n    pass",
    ),
    "decorator with arguments": (
        f"def needs(name):\n    def wrap(f):\n        {OPEN}\n        return f\n    return wrap",
        "@needs('a')\ndef g():\n    pass",
        "needs('a')",
    ),
    "decorated": (
        "def now(f):\n    f()\ndef later(f):\n    return lambda: f()",
        f"@now\ndef g():\n    {OPEN}",
        f"@later\ndef g():\n    {OPEN}",
    ),
    "decorated twice": (
        "def now(f):\n    f()\ndef named(name):\n    def wrap(f):\n        return f\n    return wrap",
        f"@now\n@named('a')\ndef g():\n    {OPEN}",
        f"@named('a')\ndef g():\n    {OPEN}",
    ),
    "registered": (
        f"HOOKS = []\ndef hook(f):\n    HOOKS.append(f)\n@hook\ndef g():\n    {OPEN}",
        "for each in HOOKS:\n    each()",
        "",
    ),
    "name of a module": ("", "from .lazy import handle", "from .lazy import LIB"),
}
LAZY = (
    f"def __getattr__(name):\n    if name == 'handle':\n        return {OPEN}\n    raise AttributeError(name)"
)


@pytest.mark.parametrize("is_called", [True, False])
@pytest.mark.parametrize("case", INDIRECT_CALLS)
def test_a_preload_may_be_called_indirectly(house, case, is_called):
    definition, call, other_use = INDIRECT_CALLS[case]
    code = f"{definition}\n{call if is_called else other_use}\nfrom . import _ext"
    files = {"app/__init__.py": code, "app/lazy.py": LAZY, "app/_ext.so": "needs a"}
    distribution(house, "app", files | {"app/lib/liba.so.1": "liba.so.1"})
    assert_imports(house, set() if is_called else {"app"})


SWIG = """if getattr(globals().get("__spec__"), "parent", None) or __package__ or "." in __name__:
    from . import _ext
else:
    import _ext"""


@pytest.mark.parametrize("kind", ["sound", "broken", None])
def test_the_import_that_swig_writes(house, kind):
    files = {"app/__init__.py": "from .wrap import *", "app/wrap.py": SWIG}
    distribution(house, "app", files | ({"app/_ext.so": kind} if kind else {}))
    assert_imports(house, set() if kind == "sound" else {"app"})


@pytest.mark.parametrize(("caught", "failing"), [("ImportError", {"base", "app"}), ("OSError", {"base"})])
def test_a_failure_under_a_condition_does_not_hide_the_same_without_one(house, caught, failing):
    code = "if os.getpid() < 0:\n    from . import core\nfrom . import core"
    files = {"base/__init__.py": code, "base/core.py": OPEN, "base/lib/liba.so.1": "libbad.so.1"}
    distribution(house, "base", files)
    distribution(house, "app", {"app.py": f"try:\n    import base\nexcept {caught}:\n    pass"}, "base")
    assert_imports(house, failing)


@pytest.mark.parametrize(("body", "failing"), [("raise error", {"app"}), ("return str(error)", set())])
def test_a_handler_may_leave_the_raising_to_a_helper(house, body, failing):
    code = (
        "from .util import tell\ntry:\n    from . import _ext\nexcept ImportError as error:\n    tell(error)"
    )
    util = f"def tell(error):\n    {body}\n".encode()
    distribution(house, "app", {"app/__init__.py": code, "app/util.py": util, "app/_ext.so": "broken"})
    assert_imports(house, failing)


@pytest.mark.parametrize(("test", "failing"), [("TYPE_CHECKING", set()), ("not TYPE_CHECKING", {"app"})])
def test_type_checking_is_false_whichever_module_hands_it_on(house, test, failing):
    code = f"from .compat import TYPE_CHECKING\nif {test}:\n    import app._gone"
    distribution(house, "app", {"app/__init__.py": code, "app/compat.py": b"from typing import *\n"})
    assert_imports(house, failing)


EXTENDS_PATH = """version = ".".join(sys.version.split(".")[:2])
sys.path.append(os.path.join(os.path.dirname(__file__), "shared.prefix", "python" + version, "site"))"""


@pytest.mark.parametrize(("line", "works"), [("import extender", True), ("import os", False)])
def test_a_pth_file_may_extend_the_path_through_a_module(house, line, works):
    distribution(house, "extender", {"extender.pth": line, "extender.py": EXTENDS_PATH})
    distribution(house, "app", {"shared.prefix/python3.12/site/app/__init__.py": ""}, "extender")
    code = f"import site; site.addsitedir({str(installed(house))!r}); import app"
    assert succeeds(sys.executable, "-BS", "-c", code) == works
    for audit in both_ways(house, "--import=app"):
        assert (audit.status, outcomes(audit)["app"]) == (not works, "works" if works else "fails")


@pytest.mark.parametrize(("module", "severity"), [("runner", "warning"), ("app", "error")])
def test_a_script_may_hand_a_program_to_the_launcher_of_another_project(house, site, module, severity):
    program(
        site / "app/bin/tool",
        "int leaf(void); int main(void) { return leaf(); }",
        leaf(site / "app/lib/libleaf.so.1"),
    )
    script = f"#!python\nfrom {module} import main\nmain()\n"
    files = files_in(site) | {"app/__init__.py": "main = print", "app-1.0.data/scripts/tool": script}
    distribution(house, "app", files, "runner")
    distribution(house, "runner", {"runner.py": "main = print"})
    audit = check("--stack", house, *HERE)
    assert "library-unreachable" in {each["rule"] for each in all_findings(audit, severity)}


SEARCH = """found = [name for name in os.listdir(LIB) if os.access(os.path.join(LIB, name), os.R_OK)]
if not os.access(os.path.join(LIB, "liba.so.1"), os.R_OK):
    raise OSError("not found")
ctypes.CDLL(os.path.join(LIB, "".join(found)))"""


@pytest.mark.parametrize("is_lost", [True, False])
def test_a_search_for_a_library_that_is_lost_is_not_said_to_work(house, is_lost):
    distribution(house, "base", {"base/__init__.py": SEARCH, "base/lib/liba.so.1": "liba.so.1"})
    distribution(house, "app", {"app.py": "import base"}, "base")
    site = installed(house)
    if is_lost:
        (site / "base/lib/liba.so.1").unlink()
    assert imports_work([(site, "app")]) == [not is_lost]
    assert outcomes(check(site, *HERE))["app"] == ("unknown" if is_lost else "works")
