"""Which file Python takes for a module or a library, and what follows if it is not there. CPython judges."""

import pytest

from support.compilers import leaf
from support.packages import PRELUDE, binaries, imports_work, install, package, said_to_break
from support.program import check
from support.wheels import PURE, TAG, write_wheel

HERE = ["--target=host", "--python-version=3.12"]
IMPORT = "from . import _ext\n"
ADD = "os.add_dll_directory(LIB)\n"


def assert_import(files, folder, works, tag=TAG):
    audit = check(write_wheel(folder / "dist", files, tag), *HERE)
    assert imports_work([(install(files, folder / "site"), "demo")]) == [works]
    assert ("demo" not in said_to_break(audit), audit.status) == (works, not works), audit
    return audit


@pytest.mark.parametrize(
    ("build", "kind", "source", "works"),
    [
        ("_ext.cpython-312-x86_64-linux-gnu.so", "sound", "from . import _gone", True),
        ("_ext.cpython-312-x86_64-linux-gnu.so", "broken", "", False),
        ("_ext.cpython-311-x86_64-linux-gnu.so", "broken", "", True),
        ("_ext.cpython-311-x86_64-linux-gnu.so", "sound", "from . import _gone", False),
    ],
)
def test_a_build_comes_before_the_source_beside_it(tmp_path, build, kind, source, works):
    files = package({"demo/__init__.py": IMPORT, "demo/_ext.py": source, f"demo/{build}": binaries()[kind]})
    assert_import(files, tmp_path, works)


@pytest.mark.parametrize(
    ("code", "works"),
    [
        ("ctypes.CDLL(os.path.join(LIB, 'liba.so.1'))", True),
        ("ctypes.CDLL(os.path.join(LIB, 'libgone.so.1'))", False),
        ("try:\n    ctypes.CDLL(LIB + '/libgone.so.1')\nexcept OSError:\n    pass", True),
        ("if os.path.exists(LIB + '/libgone.so.1'):\n    ctypes.CDLL(LIB + '/libgone.so.1')", True),
        ("os.symlink('liba.so.1', LIB + '/libnew.so')\nctypes.CDLL(LIB + '/libnew.so')", True),
        (ADD, False),
        (f"if not hasattr(os, 'add_dll_directory'):\n    os.add_dll_directory = id\n{ADD}", True),
        (f"if hasattr(os, 'add_dll_directory'):\n    {ADD}", True),
        (f"if sys.platform == 'win32':\n    {ADD}", True),
        (f"try:\n    {ADD}except AttributeError:\n    pass", True),
        (f"try:\n    {ADD}except OSError:\n    pass", False),
    ],
)
def test_what_is_asked_for_must_be_there(tmp_path, code, works):
    files = package({"demo/__init__.py": PRELUDE + code}, {"_ext": "sound"}, ["liba.so.1"])
    assert assert_import(files, tmp_path, works).warnings == set()


@pytest.mark.parametrize(("name", "works"), [("wrap.so", False), ("libwrap.so", True)])
def test_a_plain_library_hides_the_source_of_its_name(tmp_path, name, works):
    opening = f"{PRELUDE}ctypes.CDLL(os.path.dirname(__file__) + '/{name}')"
    sources = {"demo/__init__.py": "from . import wrap", "demo/wrap.py": opening}
    assert_import(package(sources | {f"demo/{name}": binaries()["liba.so.1"]}), tmp_path, works)


@pytest.mark.parametrize(("asked", "errors"), [("_ext", set()), ("unknown", {"python-abi-mismatch"})])
def test_a_module_may_be_imported_by_its_path_under_another_name(tmp_path, asked, errors):
    path = "os.path.dirname(__file__) + '/new.cpython-312-x86_64-linux-gnu.so'"
    code = "import os\nfrom importlib.util import *\n"
    code += f"module_from_spec(spec_from_file_location('{asked}', {path}))"
    files = package(
        {"demo/__init__.py": code, "demo/new.cpython-312-x86_64-linux-gnu.so": binaries()["sound"]}
    )
    assert imports_work([(install(files, tmp_path / "site"), "demo")]) == [not errors]
    assert check(write_wheel(tmp_path, files)).rules("error", "warning") == errors


@pytest.mark.parametrize(
    ("code", "works"),
    [("ctypes.CDLL(LIB + '/liba.so.1')", True), ("ctypes.CDLL(LIB + '/libbad.so.1')", False), ("", True)],
)
def test_the_library_of_a_pure_wheel_is_judged_on_a_target(tmp_path, code, works):
    files = package({"demo/__init__.py": PRELUDE + code}, {}, ["liba.so.1", "libbad.so.1"])
    audit = assert_import(files, tmp_path, works, PURE)
    assert ("library-missing" in audit.rules()) == (not works)


@pytest.mark.parametrize("is_guarded", [False, True])
def test_a_pure_wheel_opens_a_library_for_another_cpu(tmp_path, is_guarded):
    opening = "ctypes.CDLL(LIB + '/libarm.so')"
    code = f"with contextlib.suppress(OSError):\n    {opening}" if is_guarded else opening
    for_arm = leaf(tmp_path / "libarm.so", system="aarch64").read_bytes()
    files = package({"demo/__init__.py": PRELUDE + code, "demo/lib/libarm.so": for_arm})
    assert imports_work([(install(files, tmp_path / "site"), "demo")]) == [is_guarded]
    audit = check(write_wheel(tmp_path, files, PURE), *HERE)
    assert audit.errors == (set() if is_guarded else {"binary-in-pure-wheel"})


@pytest.mark.parametrize(
    ("before", "requirement", "severity"),
    [
        ("import fetcher\nfetcher.download(LIB)", "fetcher", "warning"),
        ("import fetcher\nfetcher.greet()", "fetcher", "error"),
        ("# Download it first.\nimport subprocess\ndef download(): pass", "fetcher", "error"),
        ("", "demo-libs", "warning"),
        ("", "other-libs", "error"),
    ],
)
def test_something_else_may_put_the_library_there(tmp_path, before, requirement, severity):
    code = f"{PRELUDE}{before}\nctypes.CDLL(LIB + '/libgone.so.1')"
    files = package({"demo/__init__.py": code}, {"_ext": "sound"}, ["liba.so.1"])
    audit = check(write_wheel(tmp_path, files, metadata=f"Requires-Dist: {requirement}\n"))
    assert audit.finding("library-missing")["severity"] == severity
