"""Imports that fail for an undeclared project or by a plain `raise`, and whether the user came for them."""

import pytest

from support.installations import all_findings, assert_imports, both_ways, distribution, installed, outcomes
from support.packages import imports_work

BY_DESIGN = {
    "import-undeclared": "import undeclared",
    "import-raises": "if sys.version_info >= (3, 9):\n    raise ImportError('moved')",
}


def weights(audit):
    return sorted(
        (each["severity"], each["rule"]) for each in all_findings(audit, "error", "warning", "note")
    )


@pytest.mark.parametrize(("rule", "code"), BY_DESIGN.items(), ids=BY_DESIGN)
class TestByDesign:
    def test_it_is_an_error_in_what_the_main_package_reaches(self, house, rule, code):
        distribution(house, "base", {"base/__init__.py": code})
        distribution(house, "app", {"app/__init__.py": "import base"}, "base")
        for audit in assert_imports(house, ["app", "base"]):
            assert weights(audit) == [("error", rule)]

    @pytest.mark.parametrize("owner", ["app", "base"])
    def test_it_is_a_note_elsewhere_unless_it_is_asked_for(self, house, rule, code, owner):
        for name, requires in [("base", []), ("app", ["base"])]:
            files = {f"{name}/__init__.py": "", **({"server.py": code} if name == owner else {})}
            distribution(house, name, files, *requires)
        assert imports_work([(installed(house), "server")]) == [False]
        for audit in both_ways(house):
            assert (audit.status, outcomes(audit)["server"], weights(audit)) == (0, "fails", [("note", rule)])
        for audit in both_ways(house, "--import=server"):
            assert (audit.status, weights(audit)) == (1, [("error", rule)])

    @pytest.mark.parametrize(
        ("requirement", "status"),
        [("base", 0), ("base; extra == 'more'", 1), ("base; os_name == 'nt'", 1)],
    )
    def test_only_a_requirement_that_applies_counts(self, house, rule, code, requirement, status):
        distribution(house, "base", {"base/__init__.py": code})
        distribution(house, "app", {"app/__init__.py": ""}, requirement)
        for audit in both_ways(house):
            assert (audit.status, weights(audit)) == (status, [("error" if status else "note", rule)])


def test_one_of_a_ring_of_requirements_is_wanted(house):
    distribution(house, "app", {"app/__init__.py": "import undeclared"}, "part", "other")
    distribution(house, "part", {"part/__init__.py": ""}, "app")
    distribution(house, "other", {"other/__init__.py": ""})
    assert_imports(house, ["app"])


def test_a_module_that_a_requirement_has_dropped_is_always_an_error(house):
    distribution(house, "setuptools", {"setuptools/__init__.py": ""}, version="84")
    distribution(house, "app", {"app/__init__.py": "", "tool.py": "import pkg_resources"}, "setuptools")
    for audit in assert_imports(house, ["tool"]):
        [finding] = all_findings(audit, "error")
        assert (finding["rule"], "setuptools<82" in finding["help"]) == ("module-missing", True)


@pytest.mark.parametrize(
    "code",
    [
        "try: from typing import Gone\nexcept ImportError: from backport import Gone",
        "try: import faster\nexcept ImportError: import backport",
    ],
)
def test_an_absent_requirement_that_would_have_served_is_the_only_finding(house, code):
    distribution(house, "app", {"app/__init__.py": code}, "backport")
    for audit in assert_imports(house, ["app"]):
        assert weights(audit) == [("error", "requirement-unmet")]


def test_what_an_absent_requirement_may_bring_along_is_no_second_error(house):
    distribution(house, "app", {"app/__init__.py": "import algebra, numbers_for_it"}, "algebra")
    for audit in both_ways(house):
        assert weights(audit) == [("error", "requirement-unmet"), ("note", "import-undeclared")]


HOOK = """import importlib.machinery, sys
class Finder:
    def find_spec(self, name, path, target=None):
        if name == {!r}:
            return importlib.machinery.ModuleSpec(name, None, is_package=True)
sys.meta_path.insert(0, Finder())
"""


@pytest.mark.parametrize("module", ["distutils", "served"])
@pytest.mark.parametrize("suffix", ["", ".dist"])
def test_a_finder_of_a_pth_file_serves_what_it_names(house, module, suffix):
    files = {"_shim.py": HOOK.format(module + suffix), "shim.pth": b"import _shim\n"}
    distribution(house, "shim", files)
    distribution(house, "app", {"app/__init__.py": f"import {module}"})
    assert_imports(house, ["app"] if suffix else [])


@pytest.mark.parametrize(("module", "works"), [("bundled", True), ("other", False)])
def test_a_package_may_put_its_own_copies_on_the_path(house, module, works):
    adds = "sys.path.extend(bool(LIB) * [LIB])"
    distribution(house, "app", {"app/__init__.py": f"{adds}\nimport {module}", "app/lib/bundled.py": ""})
    assert imports_work([(installed(house), "app")]) == [works]
    for audit in both_ways(house):
        assert outcomes(audit)["app"] == ("works" if works else "unknown")


DEFERRING = """class Deferred:
    def __init__(self): self.error = None
    def __enter__(self): return self
    def __exit__(self, kind, error, trace):
        if isinstance(error, ImportError):
            self.error = error
            return True
with Deferred() as attempt:
    import undeclared
if attempt.error is None:
    import undeclared
"""
SOUND = {
    "a manager that keeps the error": DEFERRING,
    "a flag that a decorator sets": (
        "READY = False\ndef ready(f):\n    global READY\n    READY = True\n"
        + "".join(f"ready({number}.5)\n" for number in range(12))
        + "if not READY: raise RuntimeError"
    ),
    "a function for each outcome": (
        "try: import undeclared\nexcept ImportError:\n    def f(): pass\nelse:\n    X = 1\n    def f(): X\n"
        "import app\napp.f()"
    ),
    "nothing is used of a star that failed": "try: from undeclared import *\n"
    "except ImportError: pass\npass\nlen",
    "a name that is bound before the failure": (
        "try:\n    import json\n    import undeclared\nexcept ImportError: pass\njson.loads"
    ),
    "a flag that is set before the failure": (
        "try:\n    ok = False\n    import undeclared\nexcept ImportError: pass\n"
        "else: ok = True\nif ok: undeclared.f"
    ),
    "a base's method with its own self": (
        "class A:\n    def __init__(self, name, kind):\n        if kind != 'gauge': raise ValueError\n"
        "class B(A):\n    def __init__(self): A.__init__(self, 'x', 'gauge')\nB()"
    ),
}


@pytest.mark.parametrize(
    ("names", "handler", "use"),
    [
        ("*", "pass", "version()"),
        ("Base", "Base = None", "class C(Base): pass"),
        ("jit", "jit = None", "@jit\ndef f(): pass"),
        ("m", "m = None", "def f(a=m.X): pass"),
        ("m", "m = None", "def f(a: m.X): pass"),
        ("f", "pass", "del f"),
    ],
)
@pytest.mark.parametrize("is_used", [True, False])
def test_a_handler_is_no_guard_if_a_later_line_fails(house, names, handler, use, is_used):
    code = f"try: from ._ext import {names}\nexcept ImportError: {handler}\n{use * is_used}"
    distribution(house, "app", {"app/__init__.py": code, "app/_ext.so": "broken"})
    assert_imports(house, ["app"] * is_used)


CHANGED_DEFAULTS = {
    "a flag": "FAST = True\nexec('FAST = False')\nif FAST: import undeclared",
    "a variable": "os.environ['BACKEND'] = 'py'\nname = os.getenv('BACKEND', 'tf')\n"
    "if name == 'tf': import undeclared",
    "an empty list": "found = []\nlist(map(found.append, [1]))\nif not found: raise ImportError",
}


@pytest.mark.parametrize("code", CHANGED_DEFAULTS.values(), ids=CHANGED_DEFAULTS)
def test_a_fault_that_rests_on_a_default_is_not_claimed(house, code):
    distribution(house, "app", {"app/__init__.py": code})
    assert imports_work([(installed(house), "app")]) == [True]
    for audit in both_ways(house):
        assert (outcomes(audit), weights(audit)) == ({"app": "unknown"}, [])


@pytest.mark.parametrize("code", SOUND.values(), ids=SOUND)
def test_sound_idioms_work(house, code):
    distribution(house, "app", {"app/__init__.py": code})
    assert_imports(house, [])
