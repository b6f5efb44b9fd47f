"""The build refuses an include that breaks the order of the layers."""

import re
import subprocess

import pytest

from support.tools import DEPS, ROOT


def check_layers(root, files):
    for name, header in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"#include <vector>\n#include {header}\n")
    command = [DEPS / "build/bin/cmake", f"-DROOT={root}", "-P", ROOT / "cmake/layers.cmake"]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_file_may_include_its_own_layer_and_earlier_ones(tmp_path):
    done = check_layers(
        tmp_path,
        {
            "src/driver/a.cpp": '"driver/a.hpp"',
            "src/report/formats/a.cpp": '"wheelaudit/model/result.hpp"',
            "src/systems/linux/rules/a.cpp": '"wheelaudit/formats/elf/facts.hpp"',
            "src/systems/registry.cpp": '"wheelaudit/systems/linux/system.hpp"',
        },
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "header", "complaint"),
    [
        ("src/base/a.cpp", '"wheelaudit/model/tree.hpp"', "model comes after base"),
        ("include/wheelaudit/base/a.hpp", "<wheelaudit/model/tree.hpp>", "model comes after base"),
        ("src/systems/linux/loader/a.cpp", '"systems/linux/rules/context.hpp"', "comes after"),
        ("src/driver/a.cpp", '"wheelaudit/formats/elf/facts.hpp"', "keeps formats/elf from driver"),
        ("src/report/a.cpp", '"wheelaudit/systems/linux/plat.hpp"', "keeps systems/linux from report"),
        ("src/driver/a.cpp", '"../../include/wheelaudit/formats/elf/facts.hpp"', "by its path from include/"),
        ("src/driver/a.cpp", '"scan/members.hpp"', "or one of src/driver"),
        ("include/wheelaudit/scan/a.hpp", '"scan/members.hpp"', "by its path from include/"),
        ("src/systems/haiku/a.cpp", '"wheelaudit/model/tree.hpp"', "is in no layer"),
    ],
)
def test_any_other_include_is_refused(tmp_path, name, header, complaint):
    done = check_layers(tmp_path, {name: header})
    assert done.returncode == 1
    assert name in done.stderr
    assert complaint in done.stderr


def test_each_folder_has_its_namespace_and_its_sentence():
    folders = {path.name for path in (ROOT / "src").iterdir()}
    page = (ROOT / "docs/architecture.md").read_text()
    assert set(re.findall(r"^\| `(\w+)` \| [A-Z]", page, re.MULTILINE)) == folders
    for top in [ROOT / "src", ROOT / "include/wheelaudit"]:
        for path in top.rglob("*.[ch]pp"):
            opened = re.findall(
                r"^namespace wheelaudit(?:::(?:inline )?(\w+))?", path.read_text(), re.MULTILINE
            )
            assert set(opened) <= {path.relative_to(top).parts[0]}, path
