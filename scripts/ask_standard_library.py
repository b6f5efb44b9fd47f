"""Print as JSON what the Python that runs this has in its standard library. It runs on 3.8 and later.

usage: ask_standard_library.py [LEFT_OUT]

The answer has the names of each module, or null for one that cannot be imported here. With an argument, it is
the list of those that cannot be imported once that extension module is left out.
"""

from __future__ import annotations

import ast
import importlib
import json
import pkgutil
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

UNLISTED = re.compile(r"test$|_sysconfig(data|_vars)|.*\.(__main__|tests?)$")
# They do something as they are imported, or serve CPython's own tests. All within them is left open.
UNIMPORTED = re.compile(r"(antigravity|this|idlelib|turtledemo|encodings)\b|_*(test|xx|p?hello|ctypes_test)")


def modules_in(folders: list[str], prefix: str = "") -> Iterator[str]:
    for found in pkgutil.iter_modules(folders):
        name = prefix + found.name
        if UNLISTED.match(name) or not found.name.isidentifier():
            continue
        yield name
        if found.ispkg and not UNIMPORTED.match(name):
            yield from modules_in([f"{folder}/{found.name}" for folder in folders], f"{name}.")


def imported(name: str) -> ModuleType | None:
    try:
        return None if UNIMPORTED.match(name) else importlib.import_module(name)
    except (ImportError, AttributeError, AssertionError, LookupError, OSError, ValueError):
        return None


def names_under_conditions(node: ast.AST, is_certain: bool = True) -> Iterator[str]:
    """Another system, or a call of one of its functions, may give a module more names."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield from (
                name for each in ast.walk(child) if isinstance(each, ast.Global) for name in each.names
            )
            yield from [child.name] * (not is_certain)
            continue
        if not is_certain and isinstance(child, ast.alias) and child.name != "*":
            yield child.asname or child.name.partition(".")[0]
        if not is_certain and isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        yield from names_under_conditions(child, is_certain and not isinstance(child, (ast.If, ast.Try)))


def names_of(module: ModuleType, every_name: set[str]) -> list[str]:
    names = set(dir(module))
    if hasattr(module, "__getattr__"):
        names.update(name for name in every_name if hasattr(module, name))
    if str(getattr(module, "__file__", "")).endswith(".py"):
        tree = ast.parse(Path(str(module.__file__)).read_bytes())
        names.update(names_under_conditions(tree))
        texts = (each.value for each in ast.walk(tree) if isinstance(each, ast.Constant))
        names.update(text for text in texts if isinstance(text, str) and hasattr(module, text))
    return sorted(name for name in names if not re.fullmatch(r"__\w+__", name))


def answer(left_out: list[str]) -> object:
    warnings.simplefilter("ignore")
    sys.modules.update(dict.fromkeys(left_out))  # type: ignore[arg-type]
    folder = sysconfig.get_path("stdlib")
    names = [*modules_in([folder, f"{folder}/lib-dynload"]), *sys.builtin_module_names]
    modules = {name: imported(name) for name in names if not UNLISTED.match(name)}
    if left_out:
        return sorted(name for name, module in modules.items() if module is None)
    # Some, such as os.path, are put there by another.
    modules.update(
        {name: each for name, each in sys.modules.items() if "." in name and not UNIMPORTED.match(name)}
    )
    modules.update(dict.fromkeys(set(getattr(sys, "stdlib_module_names", ())) - set(modules)))
    every_name = {name for module in modules.values() for name in dir(module)}
    return {name: module and names_of(module, every_name) for name, module in modules.items()}


if __name__ == "__main__":
    json.dump(answer(sys.argv[1:]), sys.stdout)
