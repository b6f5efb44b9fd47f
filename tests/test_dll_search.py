"""Where Windows looks for a DLL. `scripts/tool dll_graphs` holds the same model to LoadLibrary under Wine."""

import pytest

from support.systems import pe, pyd, write_init
from support.windows import HERE, LEAF, audit, weights

IMPORT = "from . import _ext\n"
ADD = "os.add_dll_directory(os.path.join(here, 'bin'))\n"
UNREACHABLE = {"library-unreachable"}
FOR_A_WHILE = (
    f"import contextlib\n@contextlib.contextmanager\ndef added():\n  with {ADD.strip()}:\n    yield\n"
)
OPEN_FIRST = "ctypes.CDLL(os.path.join(here, 'first.dll'){})\n"


@pytest.mark.parametrize(
    ("place", "errors"),
    [
        ("demo/leaf.dll", set()),
        ("demo/LEAF.DLL", set()),
        ("demo/bin/leaf.dll", UNREACHABLE),
        ("leaf.dll", UNREACHABLE),
        ("demo/other.dll", {"library-missing"}),
    ],
)
def test_the_modules_own_folder_is_searched(site, place, errors):
    pe(site / place)
    pyd(site, links={"Leaf.dll": ["leaf"]})
    assert audit(site).rules() == errors


def test_a_dll_is_not_searched_beside_the_one_that_needs_it(site):
    pe(site / "demo/bin/middle.dll", defines=["middle"], links=LEAF)
    pe(site / "demo/leaf.dll")
    pyd(site, links={"middle.dll": ["middle"]})
    write_init(site, HERE + ADD + IMPORT)
    assert audit(site).clean
    write_init(site, HERE + "ctypes.WinDLL(os.path.join(here, 'bin', 'middle.dll'))\n" + IMPORT)
    assert audit(site).errors == UNREACHABLE


@pytest.mark.parametrize(
    ("source", "severity"),
    [
        (ADD + IMPORT, None),
        (IMPORT + ADD, "error"),
        (ADD.replace("bin", ".") + IMPORT, "error"),
        ("if hasattr(os, 'add_dll_directory'):\n    " + ADD + IMPORT, None),
        ("if sys.platform == 'darwin':\n    " + ADD + IMPORT, "error"),
        (f"def prepare():\n    {ADD}prepare()\n{IMPORT}", None),
        (f"def prepare():\n    {ADD}{IMPORT}", "error"),
        (f"try:\n    {IMPORT}except ImportError:\n    {ADD}    {IMPORT}", None),
        ("os.add_dll_directory(here + '\\\\bin')\n" + IMPORT, None),
        ("os.add_dll_directory(here + r'\\BIN')\n" + IMPORT, None),
        ("ctypes.windll.kernel32.SetDllDirectoryW(here + '/bin')\n" + IMPORT, None),
        (ADD.replace("os.add_dll_directory", "getattr(os, 'add_dll_directory', print)") + IMPORT, None),
        ("if os.environ.get('OS') == 'Windows_NT':\n    " + ADD + IMPORT, None),
        ("if 'ProgramFiles(x86)' in os.environ:\n    " + ADD + IMPORT, None),
        ("if os.environ.get('DEMO_HOME'):\n    " + ADD + IMPORT, "error"),
        ("import ctypes.util\nctypes.CDLL(ctypes.util.find_library('leaf'))\n" + IMPORT, "warning"),
        ("ctypes.WinDLL(os.path.join(here, 'bin', 'leaf.dll'))\n" + IMPORT, None),
        ("ctypes.CDLL(os.path.join(here, 'bin', 'Leaf'))\n" + IMPORT, None),
        ("import json\nos.add_dll_directory(json.loads(os.getcwd()))\n" + IMPORT, "warning"),
        ("os.environ['PATH'] += ';' + here + '/bin'\n" + IMPORT, "error"),
    ],
)
def test_python_leads_to_another_folder(site, source, severity):
    pe(site / "demo/bin/leaf.dll")
    pyd(site, links=LEAF)
    write_init(site, HERE + source)
    assert weights(audit(site)) == ({(severity, "library-unreachable")} if severity else set())


def test_a_preload_must_load_where_it_stands(site):
    pe(site / "demo/bin/leaf.dll")
    pe(site / "demo/first.dll", defines=["first"], links=LEAF)
    pyd(site, links=LEAF)
    preload = "ctypes.WinDLL(os.path.join(here, 'first.dll'))\n"
    write_init(site, HERE + ADD + preload + IMPORT)
    assert audit(site).clean
    write_init(site, HERE + preload + ADD + IMPORT)
    assert audit(site).finding("library-unreachable")["breaks"] == ["demo"]


def test_path_was_searched_before_python_3_8(site):
    pe(site / "demo/bin/leaf.dll")
    pyd(site, links=LEAF)
    write_init(site, HERE + "os.environ['PATH'] += ';' + here + '/bin'\n" + IMPORT)
    assert weights(audit(site, "cp37-cp37m-win_amd64")) == {("warning", "library-unreachable")}


@pytest.mark.parametrize(
    ("sets_path", "mode", "status"), [(True, ", winmode=0", 0), (True, "", 1), (False, ", winmode=0", 1)]
)
def test_ctypes_can_be_told_to_search_path(site, sets_path, mode, status):
    pe(site / "demo/bin/leaf.dll")
    pe(site / "demo/first.dll", defines=["first"], links=LEAF)
    setting = "os.environ['PATH'] += ';' + here + '/bin'\n" * sets_path
    write_init(site, f"{HERE}{setting}ctypes.CDLL(here + '/first.dll'{mode})\n")
    assert (audit(site).status, audit(site).rules()) == (status, UNREACHABLE)


def test_a_folder_serves_the_package_that_adds_it_and_no_other(site):
    pe(site / "demo/bin/leaf.dll")
    pyd(site, name="inner/_ext.pyd", links=LEAF)
    write_init(site, HERE + ADD)
    assert audit(site).clean
    pe(site / "other/_ext.pyd", defines=["PyInit__ext"], links=LEAF)
    (site / "other/__init__.py").write_text(IMPORT)
    assert [each["breaks"] for each in audit(site)["findings"]] == [["other"]]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_pth_file_adds_a_folder(site, line_end):
    pe(site / "dlls/leaf.dll")
    pyd(site, links=LEAF)
    (site / "demo/lib").mkdir()
    (site / "demo/lib/boot.py").write_text(
        "import os, dlls\nfor path in dlls.__path__:\n    os.add_dll_directory(path)\n"
    )
    assert audit(site).errors == UNREACHABLE
    (site / "demo.pth").write_bytes(f"demo\\lib{line_end}import boot{line_end}".encode())
    assert audit(site).clean


def test_a_dll_that_is_opened_by_name_in_an_added_folder(site):
    pe(site / "demo/bin/leaf.dll", links={"gone.dll": ["gone"]})
    write_init(site, HERE + ADD + "ctypes.CDLL('leaf.dll')\n")
    assert audit(site).finding("library-missing")["breaks"] == ["demo"]


@pytest.mark.parametrize(
    ("dll", "status"), [("leaf.dll", 0), ("libgcc_s_seh-1.dll", 1), (f"leaf-{'a1' * 16}.dll", 1)]
)
def test_an_unknown_folder_may_hold_only_what_users_can_have(site, dll, status):
    pyd(site, links={dll: ["leaf"]})
    write_init(site, "import os, other\nos.add_dll_directory(other.folder())\n" + IMPORT)
    assert (audit(site).status, audit(site).clean) == (status, False)


@pytest.mark.parametrize(
    ("winmode", "folder", "errors"),
    [
        ("", "demo", set()),
        ("", "demo/bin", set()),
        (", winmode=0", "demo", UNREACHABLE),
        (", winmode=0", "demo/bin", UNREACHABLE),
        (", winmode=8", "demo", set()),
        (", winmode=8", "demo/bin", UNREACHABLE),
        (", winmode=0x1000", "demo", UNREACHABLE),
        (", winmode=0x1000", "demo/bin", set()),
        (", winmode=None", "demo", set()),
    ],
)
def test_winmode_narrows_the_search(site, winmode, folder, errors):
    pe(site / "demo/first.dll", defines=["first"], links=LEAF)
    pe(site / "demo/bin/spare.dll", defines=["spare"])
    pe(site / folder / "leaf.dll")
    write_init(site, HERE + ADD + OPEN_FIRST.format(winmode))
    assert audit(site).errors == errors


@pytest.mark.parametrize(
    "before",
    [
        "ctypes.CDLL(os.path.join(here, 'leaf.dll'))\n",
        "os.environ['PATH'] = here + ';' + os.environ['PATH']\n",
    ],
)
def test_winmode_0_finds_what_is_loaded_or_on_the_path(site, before):
    pe(site / "demo/first.dll", defines=["first"], links=LEAF)
    pe(site / "demo/leaf.dll")
    write_init(site, HERE + before + OPEN_FIRST.format(", winmode=0"))
    assert audit(site).errors == set()


@pytest.mark.parametrize(
    ("source", "errors"),
    [
        (f"with {ADD.strip()}:\n    {IMPORT}", set()),
        (f"with {ADD.strip()}:\n    pass\n{IMPORT}", UNREACHABLE),
        (f"{ADD}with {ADD.strip()}:\n    pass\n{IMPORT}", set()),
        (ADD + ADD.replace("bin", "gone") + IMPORT, {"library-missing"}),
        (ADD + "os.makedirs(here + '/gone')\n" + ADD.replace("bin", "gone") + IMPORT, set()),
        (
            f"{ADD}try:\n    os.add_dll_directory(here + '/gone')\nexcept WindowsError:\n    pass\n{IMPORT}",
            set(),
        ),
        (f"{FOR_A_WHILE}with added():\n    {IMPORT}", set()),
        (
            f"{ADD}if os.path.isdir(here + '/gone'):\n    os.add_dll_directory(here + '/gone')\n{IMPORT}",
            set(),
        ),
        (f"{ADD}try:\n    os.add_dll_directory(here + '/gone')\nexcept OSError:\n    pass\n{IMPORT}", set()),
        (
            f"try:\n    from ctypes import WinDLL\nexcept ImportError:\n    pass\nelse:\n    {ADD}{IMPORT}",
            set(),
        ),
    ],
)
def test_an_added_folder_must_exist_and_stay(site, source, errors):
    pe(site / "demo/bin/leaf.dll")
    pyd(site, links=LEAF)
    write_init(site, HERE + source)
    assert (audit(site).errors, audit(site).warnings) == (errors, set())
