"""Whole published releases, and one of them spoiled in many ways under the eyes of the real twine."""

import re
import tarfile
import zipfile

import pytest

from support.releases import gate, write_tar
from support.tools import published_release, run_tool
from support.wheels import pure_wheel

pytestmark = [pytest.mark.slow, pytest.mark.release_only]


@pytest.mark.parametrize(
    ("project", "version", "files"),
    [("packaging", "26.4", 2), ("markupsafe", "3.0.4", 151), ("rpds-py", "2026.12.2", 104)],
)
def test_a_published_release_passes(project, version, files):
    audit = gate("--strict", published_release(project, version))
    assert [each["path"] for each in audit.results if each["verdict"] != "pass"] == []
    assert len(audit.results) >= files
    assert [each["kind"] for each in audit.results].count("sdist") == 1


def with_field(line):
    key = line.partition(":")[0]
    return lambda text: re.sub(rf"(?m)^{key}:.*\n", "", text).replace("\nVersion:", f"\n{line}\nVersion:", 1)


def with_body(body):
    return lambda text: text.partition("\n\n")[0] + "\n" + body


# twine refuses the first group, and only PyPI the second.
FOR_TWINE = [
    *map(
        with_field,
        [
            "Summary: two\n lines",
            "License-Expression: BSD",
            "Requires-Python: 3.8",
            "Dynamic: version",
            "Description-Content-Type: markdown",
            "Provides-Extra: a b",
            "Import-Name: a-b",
            "Colour: red",
            "Requires-Dist: a b",
            "License-File: ../LICENSE",
            "Description: twice",
            "Name: a b",
        ],
    ),
    lambda text: text.replace("\nVersion:", "\nVersion: 2.0\nVersion:", 1),
    lambda text: re.sub(r"Metadata-Version: .*", "Metadata-Version: 2.1", text, count=1),
    lambda text: re.sub(r"Metadata-Version: .*", "Metadata-Version: 3.0", text, count=1),
    lambda text: re.sub(r"(?m)^Name: .*\n", "", text, count=1),
    lambda text: re.sub(r"Description-Content-Type: .*\n", "", text, count=1),
    lambda text: "\ufeff" + text,
    lambda _: "",
    with_body(""),
    with_body("\nUNKNOWN\n"),
    with_body("\nA `broken <link\n"),
    with_body("\n# Markdown\n\n```python\nif x:\n    y\n```\n"),
    with_body("\n.. raw:: html\n\n   <b>x</b>\n"),
]
FOR_PYPI = [
    *map(
        with_field,
        [
            "Classifier: Private :: Do Not Upload",
            "Summary: " + "x" * 513,
            "License: MIT",
            "Project-URL: Home, example.org",
            "Author-email: nobody",
            "License-File: ABSENT",
            "Requires-Dist: a @ https://example.org/a.whl",
        ],
    ),
]


@pytest.fixture(scope="module")
def members():
    folder = published_release("packaging", "26.4")
    with (
        zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel,
        tarfile.open(next(folder.glob("*.gz"))) as sdist,
    ):
        kept = [each for each in sdist if each.isfile() and each.name.count("/") == 1]
        return (
            {name: wheel.read(name) for name in wheel.namelist() if not name.endswith("/RECORD")},
            {each.name: sdist.extractfile(each).read() for each in kept},
        )


def spoiled(folder, members, spoil):
    """The wheel and the sdist, each with its metadata changed."""
    in_wheel, in_sdist = members
    text = spoil(in_sdist["packaging-26.4/PKG-INFO"].decode()).encode()
    wheel = pure_wheel(
        folder, in_wheel | {"packaging-26.4.dist-info/METADATA": text}, name="packaging", version="26.4"
    )
    return [wheel, write_tar(folder / "packaging-26.4.tar.gz", in_sdist | {"packaging-26.4/PKG-INFO": text})]


def twine_refuses(file):
    return run_tool("twine", "check", "--strict", file).returncode != 0


def test_the_unspoiled_release_passes_both(tmp_path, members):
    for file in spoiled(tmp_path, members, str):
        assert (twine_refuses(file), gate("--strict", file).status) == (False, 0)


@pytest.mark.parametrize("spoil", FOR_TWINE + FOR_PYPI)
def test_spoiled_metadata(tmp_path, members, spoil):
    wheel, sdist = spoiled(tmp_path, members, spoil)
    assert twine_refuses(wheel) == (spoil in FOR_TWINE)
    assert [each["verdict"] for each in gate("--strict", wheel, sdist).results] == ["fail", "fail"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path, _: path.write_bytes(b""),
        lambda path, _: path.write_bytes(path.read_bytes()[:-2000]),
        lambda path, members: write_tar(path, members | {"packaging-26.4/PKG-INFO": None}),
        lambda path, members: write_tar(path, members | {"README": b""}),
        lambda path, members: write_tar(path, {f"./{name}": each for name, each in members.items()}),
    ],
)
def test_a_spoiled_sdist(tmp_path, members, spoil):
    _, sdist = spoiled(tmp_path, members, str)
    spoil(sdist, members[1])
    assert (twine_refuses(sdist), gate(tmp_path).status) == (True, 1)
