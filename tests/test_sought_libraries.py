"""Libraries that Python finds by name, on a machine that has libz and no libabsent."""

import pytest

from support.installations import all_findings, assert_imports, distribution

FIND = "from ctypes.util import find_library\n"
SEARCHES = {
    "find_library": FIND + "path = find_library('NAME')\nif path is None: raise OSError\nctypes.CDLL(path)",
    "the first that is found": FIND
    + "for name in ['NAME', 'bin\\\\NAME.dll']:\n    path = find_library(name)\n    if path: break\n"
    "else:\n    raise OSError",
    "a function": FIND + "def find():\n    path = find_library('NAME')\n    if path:\n        return path\n"
    "    raise OSError\nfind()",
    "candidates": "def load(*names):\n    for name in names:\n        with contextlib.suppress(OSError):\n"
    "            return ctypes.CDLL(name)\n    return ctypes.CDLL(names[0])\n"
    "load('NAME-1.dll', 'libNAME.so.1')",
    "a generator": FIND + "def names():\n    yield find_library('NAME')\n    yield 'libNAME.so.1'\n"
    "def load():\n    for name in names():\n        if name is None: continue\n"
    "        try: return ctypes.CDLL(name)\n        except OSError: pass\n    raise ImportError\nload()",
}


@pytest.mark.parametrize("name", ["z", "absent"])
@pytest.mark.parametrize("code", SEARCHES.values(), ids=SEARCHES)
def test_a_search_that_finds_nothing_gives_one_finding(house, code, name):
    distribution(house, "app", {"app/__init__.py": code.replace("NAME", name)})
    library = "libabsent.so.1" if ".so.1" in code else "libabsent.so"
    for audit in assert_imports(house, [] if name == "z" else ["app"]):
        found = [
            (each["rule"], each["details"]["library"]) for each in all_findings(audit, "error", "warning")
        ]
        assert found == [("library-missing", library)] * (name != "z")


def test_code_may_do_without_the_library(house):
    code = FIND + "path = find_library('absent')\nlibrary = ctypes.CDLL(path) if path else None"
    distribution(house, "app", {"app/__init__.py": code})
    assert_imports(house, [])
