"""The build refuses an include that breaks the order of the layers."""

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
            "src/audit/a.cpp": '"wheelaudit/audit/a.hpp"',
            "src/report/formats/a.cpp": '"wheelaudit/model/result.hpp"',
            "src/systems/linux/rules/a.cpp": '"wheelaudit/elf/facts.hpp"',
            "src/systems/registry.cpp": '"wheelaudit/systems/linux/system.hpp"',
        },
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "header", "complaint"),
    [
        ("src/model/a.cpp", '"wheelaudit/bytes/source.hpp"', "bytes comes after model"),
        ("include/wheelaudit/model/a.hpp", "<wheelaudit/bytes/source.hpp>", "bytes comes after model"),
        ("src/systems/linux/loader/a.cpp", '"wheelaudit/systems/linux/rules/trial.hpp"', "comes after"),
        ("src/audit/a.cpp", '"wheelaudit/elf/facts.hpp"', "keeps elf from audit"),
        ("src/diff/a.cpp", '"wheelaudit/systems/linux/platform/policy.hpp"', "keeps systems/linux from diff"),
        ("src/audit/a.cpp", '"../../include/wheelaudit/elf/facts.hpp"', "by its path from include/"),
        ("src/systems/haiku/a.cpp", '"wheelaudit/model/tree.hpp"', "is in no layer"),
    ],
)
def test_any_other_include_is_refused(tmp_path, name, header, complaint):
    done = check_layers(tmp_path, {name: header})
    assert done.returncode == 1
    assert name in done.stderr
    assert complaint in done.stderr
