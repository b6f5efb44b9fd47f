"""The imports that are read from Python source, beside those that CPython's `ast` finds."""

import ast
import subprocess
import sysconfig
import warnings
import zipfile
from pathlib import Path

import pytest

from support.program import PROGRAM, environment
from support.tools import published, table

STATEMENTS = ["body", "handlers", "orelse", "finalbody", "cases"]


def imports_under(node):
    if isinstance(node, ast.Import | ast.ImportFrom):
        module = "." * getattr(node, "level", 0) + (getattr(node, "module", None) or "")
        yield from (f"{node.lineno}:{module}:{each.name}:{each.asname or ''}" for each in node.names)
    for field in STATEMENTS:
        for child in getattr(node, field, []):
            yield from imports_under(child)


def imports_by_cpython(source):
    """None if it refuses the source."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return " ".join(imports_under(ast.parse(source)))
        except (SyntaxError, ValueError):
            return None


def our_imports(sources):
    done = subprocess.run(
        [PROGRAM.parent / "tests/python_imports"],
        input=b"".join(b"%d\n%s" % (len(source), source) for source in sources),
        capture_output=True,
        env=environment(),
        check=True,
    )
    return done.stdout.decode(errors="replace").split("\n")[:-1]


def differences(sources):
    found = zip(sources.items(), our_imports(sources.values()), strict=True)
    return [
        (name, ours, theirs)
        for (name, source), ours in found
        # No file can import without that word, and `ast` takes most of the time.
        if (theirs := imports_by_cpython(source) if ours or b"import" in source else "") not in {None, ours}
    ]


TRICKY = [
    "import a.b as c, d; from . import (e,\n f as g,)\nfrom ...h . i import *",
    "x = '''\nimport no\n''' # import no\nimport yes",
    "x = 'a\\\nimport no'\nimport \\\n  yes",
    "x = r'\\''; import yes",
    'x = f"{y["import"]!r:{z}} {{ { # import no\n 1}"\nimport yes',
    "x = f'\\N{EN DASH} {f'{'}'}'}'; import yes",
    "if x: import a; import b\nelif y: import c\nelse: import d",
    "class A:\n\tdef f(self, x: int = lambda: 0) -> {1: 2}:\n\t\timport a\n\n  # c\n\timport b",
    "async def f():\n async with a as b:\n  async for c in d: import e",
    "try: import a\nexcept* E as e: import b\nfinally: import c",
    "match x:\n case {'a': b} if c: import d\nmatch = 1; import e\nmatch: int = 2",
    "for a in b[1:2]: import c\nwhile (d := 1): import e\nelse: import f",
    "\ufeffimport a\r\nimport b\rimport c\n\x0cimport é",
    "def f():\n yield from a\n raise b from c\n import d",
]


@pytest.mark.parametrize("source", TRICKY)
def test_tricky_source(source):
    assert our_imports([source.encode()]) == [imports_by_cpython(source.encode())]


@pytest.mark.parametrize(
    "source", ["x = '''", "x = (", "x = 'a\nimport b'", "if x:\n    a\n  b", "x = 1\0", "import\xa0a"]
)
def test_what_cannot_be_tokenized_is_unknown(source):
    assert imports_by_cpython(source) is None
    assert our_imports([source.encode()])[0].startswith("unknown")


@pytest.mark.parametrize("source", ["import .a", "import a b", "import a.", "from a import 2", "import as b"])
def test_an_import_of_what_is_no_name_is_unknown(source):
    assert imports_by_cpython(source) is None
    assert our_imports([source.encode()])[0].startswith("unknown")


@pytest.mark.slow
def test_the_standard_library():
    folder = Path(sysconfig.get_path("stdlib"))
    paths = [path for path in folder.rglob("*.py") if path.relative_to(folder).parts[0] != "site-packages"]
    assert len(paths) > 500
    assert differences({path: path.read_bytes() for path in paths}) == []


@pytest.mark.slow
@pytest.mark.release_only
@pytest.mark.parametrize("file", {row["file"].split("-")[0]: row["file"] for row in table("corpus")}.values())
def test_the_corpus(file):
    with zipfile.ZipFile(published(file)) as archive:
        sources = {name: archive.read(name) for name in archive.namelist() if name.endswith(".py")}
    assert differences(sources) == []
