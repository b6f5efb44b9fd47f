"""Imports that cross projects have one outcome in a stack, in an environment and in CPython."""

import sys

import pytest

from support.compilers import library, rpath, runpath
from support.installations import (
    HERE,
    all_findings,
    assert_imports,
    both_ways,
    distribution,
    imports_of,
    installed,
    outcomes,
)
from support.packages import imports_work
from support.program import check, run
from support.random_installations import compare
from support.stacks import MODULE, PYTHON_HEADERS
from support.tools import succeeds
from support.wheels import files_in

GUARDED = "try:\n    {}\nexcept {}:\n    pass"
PASSES_ON = """try:
    import base
except ImportError as error:
    if "No module named" not in str(error):
        raise"""


@pytest.mark.parametrize(
    ("base", "app", "failing"),
    [
        ("from . import _ext", "import base", {"base", "app"}),
        ("from . import _ext", GUARDED.format("import base", "ImportError"), {"base"}),
        ("from . import _ext", GUARDED.format("import base", "KeyError"), {"base", "app"}),
        ("from . import _ext", PASSES_ON, {"base", "app"}),
        ("from . import _ext", "def later():\n    import base", {"base"}),
        (GUARDED.format("from . import _ext", "ImportError"), "import base", set()),
        (GUARDED.format("from . import _ext", "ImportError"), "import base._ext", {"app"}),
    ],
    ids=[
        "through base",
        "guarded",
        "wrong guard",
        "passed on",
        "in a function",
        "behind its guard",
        "past its guard",
    ],
)
def test_a_failure_reaches_the_projects_that_import_it(house, base, app, failing):
    distribution(house, "base", {"base/__init__.py": base, "base/_ext.so": "broken"})
    distribution(house, "app", {"app/__init__.py": app}, "base")
    assert_imports(house, failing)


def test_a_failure_passes_through_pure_distributions(house):
    distribution(house, "base", {"base/__init__.py": "", "base/_ext.so": "broken"})
    distribution(house, "middle", {"middle.py": "import base._ext"}, "base")
    distribution(house, "app", {"app/__init__.py": "import middle"}, "middle")
    distribution(house, "aside", {"aside/__init__.py": "import base"}, "base")
    assert_imports(house, {"middle", "app"})


@pytest.mark.parametrize(("kind", "failing"), [("sound", set()), ("broken", {"base", "app"})])
def test_a_violated_pin_turns_off_no_check(house, kind, failing):
    distribution(house, "base", {"base/__init__.py": "from . import _ext", "base/_ext.so": kind})
    distribution(house, "app", {"app/__init__.py": "import base"}, "base>=2")
    stack, environment = both_ways(house)
    for audit in [stack, environment]:
        assert {name for name, outcome in outcomes(audit).items() if outcome == "fails"} == failing
    assert (stack.status, environment.status) == (1, bool(failing))


@pytest.mark.parametrize(
    ("code", "failing"),
    [("import base\nfrom . import _ext", set()), ("from . import _ext\nimport base", {"app"})],
)
def test_another_projects_preload_serves_only_what_comes_later(house, code, failing):
    preload = "ctypes.CDLL(os.path.join(LIB, 'liba.so.1'))"
    distribution(house, "base", {"base/__init__.py": preload, "base/lib/liba.so.1": "liba.so.1"})
    distribution(house, "app", {"app/__init__.py": code, "app/_ext.so": "needs a"}, "base")
    assert_imports(house, failing)


@pytest.mark.parametrize(
    ("first", "imported", "is_preloaded"),
    [
        ("import base", "base", True),
        ("import middle", "middle", True),
        ("import base\nif os.getpid():\n    import middle", "middle", True),
        ("import base", "aside", False),
        ("import aside, base", "aside", False),
    ],
)
def test_a_preload_counts_under_each_condition_that_imports_it(house, first, imported, is_preloaded):
    preload = "ctypes.CDLL(os.path.join(LIB, 'liba.so.1'))"
    files = {"base/__init__.py": preload, "base/lib/liba.so.1": "liba.so.1"}
    distribution(house, "base", files | {"middle.py": "import base", "aside.py": ""})
    files = {"app/__init__.py": "", "app/user.py": f"import {imported}\nfrom . import _ext"}
    distribution(house, "app", files | {"app/_ext.so": "needs a"}, "base")
    code = f"if os.getpid():\n    {first}\nif os.getpid():\n    import app.user"
    distribution(house, "any", {"any.py": code}, "app")
    for audit in assert_imports(house, set()):
        blamed = {each["member"] for each in all_findings(audit, "warning")}
        assert blamed == (set() if is_preloaded else {"app/_ext.so"})


RETRIED = """try:
    from . import _ext
except ImportError:
    ctypes.CDLL(os.path.join(LIB, "{}"))
    raise"""


@pytest.mark.parametrize(("opened", "failing"), [("liba.so.1", {"base"}), ("libbad.so.1", {"base", "app"})])
def test_a_failed_import_may_leave_behind_what_the_next_try_needs(house, opened, failing):
    files = {"base/__init__.py": RETRIED.format(opened), "base/_ext.so": "needs a"}
    distribution(house, "base", files | {f"base/lib/{opened}": opened})
    twice = "try:\n    import base\nexcept (ImportError, OSError):\n    import base"
    distribution(house, "app", {"app.py": twice}, "base")
    assert_imports(house, failing)


FIRST_THAT_LOADS = """import base
def first():
    errors = []
    for major in (7, 6, 5):
        try:
            base.ops.load_library(os.path.join(LIB, f"libcodec{major}.so"))
            return
        except Exception as error:
            errors.append(error)
    raise RuntimeError(errors)
first()"""
OPS = """class Ops:
    def load_library(self, path):
        ctypes.CDLL(path)
ops = Ops()"""


@pytest.mark.parametrize("loading", [7, 5, None])
def test_a_call_into_another_project_needs_any_one_of_several_libraries(house, loading):
    builds = {f"app/lib/libcodec{n}.so": "liba.so.1" if n == loading else "libbad.so.1" for n in (7, 6, 5)}
    distribution(house, "base", {"base/__init__.py": OPS})
    distribution(house, "app", {"app/__init__.py": FIRST_THAT_LOADS, **builds}, "base")
    assert_imports(house, set() if loading else {"app"})


REGISTRY = """operators = set()
def load_library(path):
    ctypes.CDLL(path)
    operators.add("app::nms")
def register_fake(name):
    if name not in operators:
        raise RuntimeError(name)
    return lambda function: function"""


@pytest.mark.parametrize(
    ("loads", "use", "failing"),
    [(False, "", set()), (False, "app::nms", {"app"}), (True, "app::nms", set())],
)
def test_a_guarded_library_is_needed_once_its_operator_is_used(house, site, loads, use, failing):
    absent = [] if loads else [library(site / "libabsent.so.1", "int absent;")]
    operators = library(site / "_C.so", 'char schema[] = "app::nms(Tensor boxes)";', *absent)
    code = "import base\n" + GUARDED.format("base.load_library(os.path.join(LIB, '_C.so'))", "OSError")
    code += f"\n@base.register_fake({use!r})\ndef fake():\n    pass" if use else ""
    distribution(house, "base", {"base/__init__.py": REGISTRY})
    distribution(house, "app", {"app/__init__.py": code, "app/lib/_C.so": operators.read_bytes()}, "base")
    assert_imports(house, failing)


@pytest.mark.parametrize(("condition", "status"), [("not os.getpid()", 0), ("True", 1)])
def test_a_fallback_that_may_raise_does_not_need_what_it_stands_in_for(house, condition, status):
    flag = "try:\n    from . import _gone\n    fast = True\nexcept ImportError:\n    fast = False"
    distribution(house, "base", {"base/__init__.py": flag})
    code = f"import base\nif not base.fast:\n    if {condition}:\n        raise TypeError"
    distribution(house, "app", {"app/__init__.py": code}, "base")
    assert imports_work([(installed(house), "app")]) == [status == 0]
    assert [audit.status for audit in both_ways(house)] == [status] * 2


def test_a_failure_that_two_handlers_may_pass_on(house):
    inner = PASSES_ON.replace("import base", "from . import _ext") + "\n    raise ImportError('no build')"
    distribution(house, "base", {"base/__init__.py": inner, "base/_ext.so": "broken"})
    distribution(house, "app", {"app/__init__.py": f"{PASSES_ON}\n    raise"}, "base")
    assert_imports(house, {"base", "app"})


MAPS = """ctypes.CDLL(os.path.join(LIB, "liba.so.1"))
def mend():
    with open("/proc/self/maps") as maps:
        if "app/lib/{}" not in maps.read():
            return
    preload()
mend()"""
RECOVERY = """try:
    ctypes.CDLL(os.path.join(LIB, "libuser.so.1"))
except OSError as error:
    if "libuser" not in error.args[0]:
        raise
    preload()"""
PRELOAD = """import glob
def preload():
    for folder in sys.path:
        for path in glob.glob(os.path.join(folder, "base", "libshared.so.*[0-9]")):
            ctypes.CDLL(path)
"""


@pytest.mark.parametrize(
    ("code", "works", "outcome"),
    [
        ("", False, "fails"),
        ("preload()", True, "works"),
        (RECOVERY, True, "works"),
        (MAPS.format("liba.so"), True, "works"),
        (MAPS.format("libuser.so"), False, "fails"),
        ("if os.getpid():\n    preload()", True, "unknown"),
    ],
    ids=["none", "plain", "in a handler", "if mapped", "not mapped", "under a condition"],
)
def test_a_preload_from_another_project_beats_the_library_path(house, site, code, works, outcome):
    old = library(site / "old/libshared.so.1", "int older;")
    new = library(site / "new/libshared.so.1", "int older, newer;")
    user = library(
        site / "libuser.so.1", "extern int newer; int *kept = &newer;", new, runpath("$ORIGIN/../../base")
    )
    module = library(site / "_ext.so", MODULE, PYTHON_HEADERS, user, rpath("$ORIGIN/lib"))
    distribution(house, "base", {"base/libshared.so.1": new.read_bytes()})
    files = {"app/_ext.so": module.read_bytes(), "app/lib/libuser.so.1": user.read_bytes()}
    files |= {"app/__init__.py": f"{PRELOAD}{code}\nfrom . import _ext", "app/lib/liba.so.1": "liba.so.1"}
    distribution(house, "app", files, "base")
    real = {"PYTHONPATH": installed(house), "LD_LIBRARY_PATH": old.parent}
    assert succeeds(sys.executable, "-BS", "-c", "import app", env=real) == works
    for audit in both_ways(house, "--library-path", old.parent):
        assert (audit.status, outcomes(audit)) == (outcome == "fails", {"app": outcome})
    # Beside a sibling, sys.path is not known, so any preload may be the right one.
    assert check(house, *HERE, "--library-path", old.parent).status == (not works)


@pytest.mark.parametrize("broken", [None, "libcore_net.so.1", "libcore.so.1"])
def test_a_library_that_nothing_reaches_is_a_plugin(house, site, broken):
    absent = library(site.with_name("elsewhere") / "libabsent.so.1", "int absent;")

    def part(name, source):
        return library(site / "core/lib" / name, source, rpath("$ORIGIN"), *[absent] * (name == broken))

    core = part("libcore.so.1", 'void *dlopen(); void *plug(void) { return dlopen("libcore_net.so.1", 2); }')
    part("libcore_net.so.1", "int net;")
    distribution(house, "core", files_in(site))
    module = library(site / "_ext.so", MODULE, PYTHON_HEADERS, core, rpath("$ORIGIN/../core/lib"))
    files = {"app/__init__.py": "from . import _ext", "app/_ext.so": module.read_bytes()}
    distribution(house, "app", files, "core")
    assert_imports(house, {"app"} if broken == "libcore.so.1" else set())


@pytest.mark.parametrize("kind", ["sound", "broken"])
def test_a_command_is_followed_into_other_projects(house, kind):
    distribution(house, "base", {"base/__init__.py": "", "base/_ext.so": kind})
    files = {
        "app/__init__.py": "",
        "app/cli.py": "def main():\n    import base._ext",
        "app-1.0.dist-info/entry_points.txt": "[console_scripts]\nrun-app = app.cli:main",
    }
    distribution(house, "app", files, "base")
    for audit in both_ways(house):
        stopped = {name for each in all_findings(audit, "error") for name in each["breaks"]}
        assert ("run-app" in stopped, outcomes(audit)["app"]) == (kind == "broken", "works")


def test_a_module_that_another_project_lacks_stops_its_importer(house):
    distribution(house, "base", {"base/__init__.py": "", "base/here.py": ""})
    distribution(house, "app", {"app/__init__.py": "import base.gone"}, "base")
    distribution(house, "other", {"other/__init__.py": "import base.here"}, "base")
    for audit in assert_imports(house, {"app"}):
        assert [each["rule"] for each in all_findings(audit, "error")] == ["module-missing"]


@pytest.mark.parametrize(("name", "failing"), [("Point", set()), ("gone", {"app"})])
def test_a_package_may_fill_its_subpackage_with_classes(house, name, failing):
    filler = "from . import core\nsetattr(core, 'Point', tuple)"
    distribution(house, "base", {"base/__init__.py": filler, "base/core/__init__.py": b""})
    distribution(house, "app", {"app/__init__.py": f"from base.core import {name}"}, "base")
    assert_imports(house, failing)


FINDER = """import importlib.machinery, sys
class Finder:
    def find_spec(self, name, path, target=None):
        if name.startswith("app."):
            return importlib.machinery.ModuleSpec(name, None, is_package=True)
"""


@pytest.mark.parametrize(
    ("is_installed", "name", "severity"),
    [(True, "served", None), (True, "_served", "warning"), (False, "served", "error")],
)
def test_a_finder_may_serve_a_module_of_its_package(house, is_installed, name, severity):
    code = FINDER + "sys.meta_path.append(Finder())\n" * is_installed + f"import app.{name}"
    distribution(house, "app", {"app/__init__.py": code})
    assert imports_work([(installed(house), "app")]) == [is_installed]
    for audit in both_ways(house):
        found = [(each["rule"], each["severity"]) for each in all_findings(audit, "error", "warning", "note")]
        assert found == [("module-missing", severity)] * bool(severity)
        assert audit.status == (not is_installed)


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_module_that_cython_compiled_does_not_import_cython(house, site, is_compiled):
    module = library(site / "_ext.so", MODULE + 'char source[] = "app/_ext.py";', PYTHON_HEADERS)
    files = {
        "app/__init__.py": "try:\n    from . import _ext\nexcept ImportError:\n    from . import _gone",
        "app/_ext.py": "import cython, cython.parallel\nfrom cython.cimports.libc import errno",
    }
    distribution(house, "app", files | ({"app/_ext.so": module.read_bytes()} if is_compiled else {}))
    assert_imports(house, set() if is_compiled else {"app"})


@pytest.mark.parametrize(("name", "failing"), [("libm.so.6", set()), ("libabsent.so.1", {"app"})])
def test_another_projects_dlopen_opens_its_argument(house, name, failing):
    opener = "import _ctypes\nclass FFI:\n    def dlopen(self, name):\n        eval('_ctypes.dlopen(name)')"
    distribution(house, "base", {"base/__init__.py": opener})
    distribution(
        house, "app", {"app/__init__.py": f"from base import FFI\nffi = FFI()\nffi.dlopen({name!r})"}, "base"
    )
    assert_imports(house, failing)


def test_an_absent_requirement_is_told_once_and_stops_each_importer(house):
    distribution(house, "base", {"base/__init__.py": "import gone"}, "gone")
    distribution(house, "app", {"app/__init__.py": "import base"}, "base")
    for audit in assert_imports(house, {"base", "app"}):
        assert [each["rule"] for each in all_findings(audit, "error")] == ["requirement-unmet"]


def test_a_library_of_an_absent_requirement_is_not_sought_in_other_projects(house, site):
    cudart = library(site / "libcudart.so.12", "int cudart;")
    module = library(
        site / "_ext.so", MODULE, PYTHON_HEADERS, cudart, rpath("$ORIGIN/../nvidia/cuda_runtime/lib")
    )
    files = {"app/__init__.py": "from . import _ext", "app/_ext.so": module.read_bytes()}
    distribution(house, "app", files, "nvidia-cuda-runtime-cu12")
    distribution(house, "other", {"other.libs/libcudart.41118559.so.12": cudart.read_bytes()})
    for audit in assert_imports(house, {"app"}):
        assert [each["rule"] for each in all_findings(audit, "error")] == ["requirement-unmet"]


def test_imports_lists_the_outermost_regular_packages_on_each_target(house):
    distribution(house, "one", {"space/one/__init__.py": "", "space/one/inner.py": "", "single.py": ""})
    distribution(house, "two", {"space/two/__init__.py": "from . import _ext", "space/two/_ext.so": "broken"})
    assert_imports(house, {"space.two"})
    audit = check("--stack", house, "--target=rhel-9", "--target=debian-12")
    listed = [(each["module"], each["target"]) for result in audit.results for each in result["imports"]]
    assert sorted(listed) == [
        (name, target) for name in ["single", "space.one", "space.two"] for target in ["debian-12", "rhel-9"]
    ]


@pytest.mark.parametrize(("folder", "failing"), [("src", set()), ("parts", {"stray.parts.lib"})])
def test_a_stray_source_tree_is_no_top_level_module(house, folder, failing):
    distribution(
        house, "app", {"app/__init__.py": "", f"stray/{folder}/lib/__init__.py": "from ._built import f"}
    )
    assert_imports(house, failing)


def test_a_lone_wheel_has_no_imports(house):
    assert imports_of(check(distribution(house, "app", {"app/__init__.py": ""}), *HERE)) == {}


@pytest.mark.parametrize(
    "code", [b"1 / 0" + b"#" * (9 << 20), b"import sys; sys.exit(1)"], ids=["too large", "exits"]
)
def test_an_import_that_cannot_be_followed_is_not_said_to_work(house, code):
    distribution(house, "base", {"base/__init__.py": code})
    distribution(house, "app", {"app/__init__.py": "import base"}, "base")
    assert imports_work([(installed(house), "app")]) == [False]
    for audit in both_ways(house):
        assert outcomes(audit) == {"app": "unknown", "base": "unknown"}


def test_a_stack_is_reported_alike_for_any_number_of_threads(house):
    for number in range(12):
        files = {f"p{number}/__init__.py": f"import p{(number * 5 + 1) % 12}\nfrom . import _ext"}
        distribution(house, f"p{number}", files | {f"p{number}/_ext.so": "broken" if number % 4 else "sound"})
    reports = {
        run("check", "--stack", house, *HERE, "--format=json", f"-j{jobs}").stdout for jobs in [1, 2, 8]
    }
    assert len(reports) == 1


@pytest.mark.slow
@pytest.mark.release_only
def test_random_installations_agree_with_cpython(tmp_path):
    tally = compare(range(300), tmp_path)
    assert tally.disagreements == []
    kinds = [
        "works",
        "fails",
        "library-clash",
        "static-tls",
        "library-missing",
        "name-missing",
        "module-missing",
    ]
    assert min(tally.counts[kind] for kind in kinds) > 10, tally.counts
    assert tally.counts["unknown"] < 0.05 * tally.counts["works"]
