"""What Python code loads, and so what a fault breaks. Each leniency stands beside a near miss, and CPython
confirms both."""

import pytest

from support.packages import PRELUDE, imports_work, install, package, said_to_break
from support.program import SANITIZED, check
from support.random_packages import compare
from support.wheels import write_wheel

HERE = ["--target=host", "--python-version=3.12"]
IMPORT = "from . import _ext"
OPEN_A = 'ctypes.CDLL(os.path.join(LIB, "liba.so.1"))'
OPEN_BAD = 'ctypes.CDLL(os.path.join(LIB, "libbad.so.1"))'
ALL_LIBRARIES = ["liba.so.1", "libb.so.1", "libbad.so.1"]


def attempt(body, caught="ImportError", handler="pass"):
    return f"try:\n    {body}\nexcept {caught}:\n    {handler}\n"


def demo(source, kind="broken", libraries=(), **helpers):
    sources = {f"demo/{name}.py": PRELUDE + text for name, text in {"__init__": source, **helpers}.items()}
    return package(sources, {"_ext": kind, "_other": "sound"}, libraries)


def audit_of(files, folder, *options):
    return check(write_wheel(folder / "dist", files), *options)


def assert_import(files, folder, works):
    audit = audit_of(files, folder, *HERE)
    assert imports_work([(install(files, folder / "site"), "demo")]) == [works]
    assert ("demo" not in said_to_break(audit)) == works, audit
    return audit


OR_NONE = attempt(IMPORT, handler="_ext = None")
KEEP_ERRORS = "errors = []\n" + attempt(IMPORT, "ImportError as e", "errors.append(e)")
PROBE = """
def probe(name):
    try:
        return importlib.import_module(name, __name__)
    except ImportError:
        return None
"""
OWN_ERROR = f"""
class Absent(ValueError): pass
def load():
    try:
        {IMPORT}
    except ImportError:
        raise Absent()
"""
# With a broken extension: the source that imports, and its near miss.
GUARDS = {
    "handler": (attempt(IMPORT), attempt(IMPORT, handler="raise")),
    "another error": (
        attempt(IMPORT, handler="x = 1"),
        attempt(IMPORT, handler="raise SystemError from None"),
    ),
    "exit": (attempt(IMPORT, handler="sys.exc_info()"), attempt(IMPORT, handler="sys.exit(1)")),
    "class": (attempt(IMPORT, "Exception"), attempt(IMPORT, "ModuleNotFoundError")),
    "classes": (attempt(IMPORT, "(OSError, ImportError)"), attempt(IMPORT, "(OSError, KeyError)")),
    "suppress": (
        f"with contextlib.suppress(ImportError): {IMPORT}",
        f"with contextlib.suppress(OSError): {IMPORT}",
    ),
    "fallback": (
        attempt(IMPORT, handler="from . import _other"),
        attempt(IMPORT, handler="import demo._ext"),
    ),
    "flag": (
        attempt(f"{IMPORT}; ok = True", handler="ok = False") + "if ok: raise ImportError",
        attempt(f"{IMPORT}; ok = True", handler="ok = False") + "if not ok: raise ImportError",
    ),
    "again later": (attempt(IMPORT) * 2, attempt(IMPORT) + IMPORT),
    "function": (f"{attempt(IMPORT)}def f(): {IMPORT}", f"def f(): {IMPORT}\nf()"),
    "guarded call": (
        f"def f(): {IMPORT}\n{attempt('f()')}",
        f"def f(): {IMPORT}\n{attempt('f()', 'OSError')}",
    ),
    "platform": (f"if sys.platform == 'win32': {IMPORT}", f"if sys.platform != 'win32': {IMPORT}"),
    "version": (f"if sys.version_info < (3, 9): {IMPORT}", f"if sys.version_info >= (3, 9): {IMPORT}"),
    "typing": (f"if TYPE_CHECKING: {IMPORT}", f"if not TYPE_CHECKING: {IMPORT}"),
    "use of the name": (attempt(IMPORT) + "x = 1", attempt(IMPORT) + "x = _ext"),
    "name error": (
        attempt(IMPORT) + attempt("_ext", "NameError"),
        attempt(IMPORT) + attempt("_ext", "KeyError"),
    ),
    "use of None": (OR_NONE + "if _ext: _ext.f()", OR_NONE + "_ext.f()"),
    "assertion": (OR_NONE + "assert not _ext", OR_NONE + "assert _ext is not None, 'needed'"),
    "result": (PROBE + "if probe('._ext'): import demo._ext", PROBE + "probe('._ext').x"),
    "result of another call": (
        PROBE + "a = probe('._other')\nb = probe('._ext')\nassert a",
        PROBE + "a = probe('._ext')\nb = probe('._other')\nassert a",
    ),
    "list of errors": (
        KEEP_ERRORS + "if not errors: raise SystemError",
        KEEP_ERRORS + "if errors: raise SystemError",
    ),
    "own exception": (OWN_ERROR + attempt("load()", "Absent"), OWN_ERROR + attempt("load()")),
    "its base class": (
        OWN_ERROR + attempt("load()", "ValueError"),
        OWN_ERROR + attempt("load()", "KeyError"),
    ),
    "message": (
        attempt(IMPORT, "ImportError as e", "if 'DLL load failed' in str(e): raise"),
        attempt(IMPORT, "ImportError as e", "if 'DLL load failed' not in str(e): raise"),
    ),
    "as in Python 2": (attempt(IMPORT, handler="import _abc"), attempt(IMPORT, handler="import _ext")),
    "string": (f"'''\n{IMPORT}\n'''", f"''''''\n{IMPORT}\n''''''"),
    "importlib": (
        "importlib.import_module('._other', __name__)",
        "importlib.import_module('._ext', __name__)",
    ),
}


@pytest.mark.parametrize("case", GUARDS)
@pytest.mark.parametrize("works", [True, False])
def test_guards(tmp_path, case, works):
    assert_import(demo(GUARDS[case][not works]), tmp_path, works)


SEARCH_WITH_FLAG = """
places = [os.path.join(each, "lib{}.so.1") for each in (LIB, LIB + "/../../lib", sys.base_prefix)]
found = False
for path in [each for each in places if os.path.exists(each)]:
    try:
        ctypes.CDLL(path)
        found = True
        break
    except OSError:
        continue
if not found:
    raise SystemError
"""
SEARCH_BY_NAMES = """
library = None
for name in "lib{}.so.1", "lib{}.so.1":
    for folder in [LIB] if os.getpid() else os.get_exec_path():
        try:
            if os.path.isfile(os.path.join(folder, name)):
                library = ctypes.CDLL(os.path.join(folder, name))
                break
        except OSError:
            pass
    if library is not None:
        break
if library is None:
    raise SystemError
"""
SUBCLASS = """
class Own(ctypes.CDLL):
    def __init__(self, name):
        super().__init__(os.path.join(LIB, name))
"""
INHERITED = f"""
class Base:
    def start(self): self.load()
    def load(self): pass
class Loader(Base):
    def load(self): {OPEN_A}
"""
# The kind of extension, the source that imports, and its near miss.
PRELOADS = {
    "order": ("needs a", f"{OPEN_A}\n{IMPORT}", f"{IMPORT}\n{OPEN_A}"),
    "comment": ("needs a", f"{OPEN_A} #\n{IMPORT}", f"# {OPEN_A}\n{IMPORT}"),
    "call": ("needs a", f"def f(): {OPEN_A}\nf()\n{IMPORT}", f"def f(): {OPEN_A}\n{IMPORT}"),
    "folder": (
        "needs a",
        f"{attempt(OPEN_A, 'OSError')}{IMPORT}",
        attempt(OPEN_A.replace("LIB", 'LIB, "lib"'), "OSError") + IMPORT,
    ),
    "global": ("uses a", f"{OPEN_A[:-1]}, ctypes.RTLD_GLOBAL)\n{IMPORT}", f"{OPEN_A}\n{IMPORT}"),
    "loop": (
        "needs a",
        f"for n in 'a', 'b': ctypes.CDLL(f'{{LIB}}/lib{{n}}.so.1')\n{IMPORT}",
        f"for n in 'b', 'a': ctypes.CDLL(f'{{LIB}}/lib{{n}}.so.1')\n{IMPORT}",
    ),
    "error of ctypes": ("sound", attempt(OPEN_BAD, "OSError"), attempt(OPEN_BAD)),
    "frozen": (
        "sound",
        f"if getattr(sys, 'frozen', 0): {OPEN_BAD}",
        f"if not hasattr(sys, 'frozen'): {OPEN_BAD}",
    ),
    "search with a flag": ("sound", SEARCH_WITH_FLAG.format("a"), SEARCH_WITH_FLAG.format("bad")),
    "search by names": ("sound", SEARCH_BY_NAMES.format("bad", "a"), SEARCH_BY_NAMES.format("bad", "b")),
    "subclass": ("needs a", f"{SUBCLASS}Own('liba.so.1')\n{IMPORT}", f"{SUBCLASS}{IMPORT}"),
    "inherited": (
        "needs a",
        f"{INHERITED}Loader().start()\n{IMPORT}",
        f"{INHERITED}Base().start()\n{IMPORT}",
    ),
    "system library": ("sound", "ctypes.CDLL('libm.so.6')", "ctypes.CDLL('libnowhere.so.6')"),
}


@pytest.mark.parametrize("case", PRELOADS)
@pytest.mark.parametrize("works", [True, False])
def test_preloads(tmp_path, case, works):
    kind, *sources = PRELOADS[case]
    audit = assert_import(demo(sources[not works], kind, ALL_LIBRARIES), tmp_path, works)
    assert audit.status == (not works)


@pytest.mark.parametrize(("order", "works"), [("_other, _ext", True), ("_ext, _other", False)])
def test_an_earlier_import_has_mapped_the_library(tmp_path, order, works):
    modules = {"_other": "finds a", "_ext": "needs a"}
    files = package({"demo/__init__.py": f"from . import {order}"}, modules, ["liba.so.1"])
    assert assert_import(files, tmp_path, works).clean == works


@pytest.mark.parametrize(("name", "works"), [("demo.pth", True), ("demo.txt", False)])
def test_a_pth_file_runs_first(tmp_path, name, works):
    files = demo(IMPORT, "needs a", ["liba.so.1"])
    early = f"{PRELUDE}ctypes.CDLL(os.path.dirname(__file__) + '/demo/lib/liba.so.1')"
    assert_import(files | {name: b"import early\n", "early.py": early.encode()}, tmp_path, works)


@pytest.mark.parametrize(("name", "works"), [("fallback", True), ("_ext", False)])
def test_a_handler_may_leave_a_name_that_another_module_imports_unbound(tmp_path, name, works):
    files = demo(f"from .compat import {name}", compat=attempt(IMPORT, handler="fallback = 1"))
    assert_import(files, tmp_path, works)


@pytest.mark.parametrize(("handler", "status"), [(f"{OPEN_A}; {IMPORT}", 0), ("pass", 1)])
def test_a_second_attempt_that_works_makes_the_tag_true(tmp_path, handler, status):
    files = demo(attempt(IMPORT, handler=handler), "needs a", ["liba.so.1"])
    assert audit_of(files, tmp_path).status == status


@pytest.mark.parametrize(("folder", "works"), [("/elsewhere", True), ("/lib", False)])
def test_a_walk_through_a_folder_opens_what_is_there(tmp_path, folder, works):
    walk = f"for top, _, names in os.walk(__path__[0] + {folder!r}):\n"
    walk += "    for name in names: ctypes.CDLL(os.path.join(top, name))"
    assert_import(demo(walk, "sound", ["libbad.so.1"]), tmp_path, works)


@pytest.mark.parametrize(
    ("opened", "reach", "status"),
    [("'libm.so.6'", "plugin", 0), ("input()", "module", 0), ("os.path.join(LIB, input())", "module", 1)],
)
def test_a_name_that_is_not_known_may_be_any_library(tmp_path, opened, reach, status):
    audit = audit_of(demo(f"ctypes.CDLL({opened})", "sound", ["libbad.so.1"]), tmp_path, *HERE)
    assert (audit.binary("libbad.so.1")["reach"], audit.status) == (reach, status)


def test_a_preload_that_may_happen_is_a_warning(tmp_path):
    audit = audit_of(demo(f"if os.getpid() > 5: {OPEN_A}\n{IMPORT}", "needs a", ["liba.so.1"]), tmp_path)
    finding = audit.finding("library-unreachable")
    assert (finding["severity"], "demo/__init__.py:4" in finding["message"]) == ("warning", True)


@pytest.mark.parametrize(
    ("source", "reach", "impact"),
    [
        (IMPORT, "import", "import"),
        ("", "module", "import"),  # users import it
        (attempt(IMPORT), "guarded", "optional"),
        (attempt("from . import helper"), "guarded", "optional"),
    ],
)
def test_the_reach_of_an_extension(tmp_path, source, reach, impact):
    audit = audit_of(demo(source, helper=IMPORT if "helper" in source else ""), tmp_path, *HERE)
    assert (audit.binary("_ext.so")["reach"], audit.finding("library-missing")["impact"]) == (reach, impact)
    assert audit.status == (impact == "import")


def test_a_guard_does_not_cover_another_way_in(tmp_path):
    audit = audit_of(demo(attempt(IMPORT), public=IMPORT), tmp_path, *HERE)
    assert (audit.status, "demo.public" in said_to_break(audit)) == (1, True)


@pytest.mark.parametrize(
    ("source", "reach"),
    [
        ("", "plugin"),
        ("# libbad.so.1", "plugin"),
        (f"def solve(): {OPEN_BAD}", "module"),
        (OPEN_BAD, "import"),
    ],
)
def test_a_library_that_nothing_names_is_a_plug_in(tmp_path, source, reach):
    audit = audit_of(demo(source, "sound", ["libbad.so.1"]), tmp_path, *HERE)
    assert (audit.binary("libbad.so.1")["reach"], audit.status) == (reach, reach != "plugin")


@pytest.mark.parametrize(("other", "reach"), [("'libm.so.6'", "guarded"), ("sys.argv[0]", "module")])
def test_a_guard_does_not_cover_an_unknown_name_beside_it(tmp_path, other, reach):
    files = demo(f"{attempt(OPEN_A, 'OSError')}ctypes.CDLL(str({other}))", "sound", ["liba.so.1"])
    assert audit_of(files, tmp_path, *HERE).binary("liba.so.1")["reach"] == reach


def test_what_the_user_came_for_is_no_plug_in(tmp_path):
    files = package({"demo/__init__.py": ""}, libraries=["libbad.so.1"])
    for audit in [audit_of(files, tmp_path, *HERE), check(install(files, tmp_path / "plain") / "demo/lib")]:
        assert (audit.binary("libbad.so.1")["reach"], audit.status) == ("module", 1)


@pytest.mark.parametrize(("first", "works"), [("finds a", True), ("sound", False)])
def test_a_plug_in_is_loaded_into_its_host(tmp_path, first, works):
    files = package({"demo/__init__.py": IMPORT}, {"_ext": first}, ["liba.so.1", "libb.so.1"])
    site = install(
        files | {"demo/host.py": f"{PRELUDE}ctypes.CDLL(LIB + '/libb.so.1')".encode()}, tmp_path / "s"
    )
    assert imports_work([(site, "demo.host")]) == [works]
    assert audit_of(files, tmp_path).clean == works


def test_source_that_cannot_be_tokenized_proves_nothing(tmp_path):
    guarded = demo(attempt(IMPORT), later=f"{IMPORT}\n'''")
    assert audit_of(guarded, tmp_path, *HERE).binary("_ext.so")["reach"] == "module"
    preloaded = demo(f"'''\n{OPEN_A}\n{IMPORT}", "needs a", ["liba.so.1"])
    assert not audit_of(preloaded, tmp_path).clean


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("import .a", "line 8: no name to import"), ("#" * 2**23, "it is too large")],
    ids=["syntax", "size"],
)
def test_a_guard_that_could_not_be_read_is_named_with_the_cause(tmp_path, ending, cause):
    audit = audit_of(demo(attempt(IMPORT) + ending), tmp_path, *HERE)
    (finding,) = audit.findings("library-missing")
    assert f"demo/__init__.py may guard or preload it, but could not be followed ({cause})" in finding["help"]


@pytest.mark.parametrize("encode", [lambda text: "\ufeff" + text, lambda text: text.replace("\n", "\r\n")])
@pytest.mark.parametrize("works", [True, False])
def test_source_as_editors_save_it(tmp_path, encode, works):
    files = demo("") | {"demo/__init__.py": encode(GUARDS["handler"][not works]).encode()}
    assert_import(files, tmp_path, works)


@pytest.mark.slow
@pytest.mark.release_only
def test_random_packages_agree_with_cpython(tmp_path):
    tally = compare(range(100 if SANITIZED else 1000), tmp_path)
    assert tally.disagreements == []
    assert (
        min(tally.counts["import", True], tally.counts["import", False], tally.counts["without", True]) > 10
    )
