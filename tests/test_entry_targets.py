"""What entry points and Import-Name name."""

import pytest

from support.program import check
from support.wheels import pure_wheel

CLI = b"def run(): pass\nclass Tool: pass\ndef late():\n    from .core import gone\n"


def audit_of(folder, group, target):
    files = {
        "demo/__init__.py": b"VERSION = 1",
        "demo/cli.py": CLI,
        "demo/core.py": b"",
        "demo/tests/__init__.py": b"",
        "demo/open.py": b"exec('main = 1')",
    }
    files["demo-1.0.dist-info/entry_points.txt"] = f"[{group}]\ntool = {target}\n".encode()
    return check(pure_wheel(folder, files))


@pytest.mark.parametrize(
    ("target", "rule"),
    [
        ("demo.cli:run", None),
        ("demo.cli:Tool.main [extra]", None),
        ("demo.open:main", None),
        ("demo:cli.run", None),
        ("demo.cli:main", "name-missing"),
        ("demo.cli:late", "name-missing"),
        ("demo.gone:main", "module-missing"),
        ("demo.tests.gone:main", "module-missing"),
    ],
)
def test_a_command_needs_its_function(tmp_path, target, rule):
    audit = audit_of(tmp_path, "console_scripts", target)
    assert audit.errors == {rule} - {None}
    assert [(each["impact"], each["breaks"]) for each in audit["findings"]] == [("program", ["tool"])] * bool(
        rule
    )


@pytest.mark.parametrize(
    ("target", "rule"),
    [
        ("demo.cli", None),
        ("other.plugin", None),
        ("demo.cli:late", None),
        ("demo.VERSION", None),
        ("demo.tests.broken_on_purpose", None),
        ("demo.plugin", "module-missing"),
        ("demo.cli:Plugin", "name-missing"),
    ],
)
def test_an_absent_plug_in_is_a_warning(tmp_path, target, rule):
    audit = audit_of(tmp_path, "pytest11", target)
    assert (audit.status, audit.warnings) == (0, {rule} - {None})


@pytest.mark.parametrize(
    ("field", "is_true"),
    [
        ("Import-Name: demo", True),
        ("Import-Name: demo ; private", True),
        ("Import-Name: space.part\nImport-Namespace: space", True),
        ("Import-Name: other", False),
        ("Import-Name: space.other", False),
        ("Import-Namespace: room", False),
    ],
)
def test_import_name_must_be_in_the_wheel(tmp_path, field, is_true):
    files = {"demo/__init__.py": b"", "space/part/__init__.py": b""}
    audit = check(pure_wheel(tmp_path, files, metadata=f"{field}\n", metadata_version="2.5"))
    assert audit.warnings == (set() if is_true else {"module-missing"})
