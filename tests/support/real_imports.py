"""Compares the verdict on a wheel with real imports in the minimal root."""

import re
import zipfile
from dataclasses import dataclass

from .minimal_root import check_for_minimal_root, installed, really_import


@dataclass
class Comparison:
    status: int
    imported: int  # how many modules were tried
    false_failures: list  # modules that are said to break, and import
    misses: list  # modules that fail, and are not said to
    not_optional: list  # modules that fail without the binaries that are called optional


def module_name(member):
    """None for a file that cannot be imported from site-packages."""
    path = re.sub(r"^[^/]+\.data/(platlib|purelib)/", "", member)
    name = re.sub(r"(/__init__)?\.[^/]*$", "", path).replace("/", ".")
    return (
        name
        if all(part.isidentifier() for part in name.split(".")) and "." not in path.rpartition("/")[0]
        else None
    )


def top_level_names(wheel):
    """The outermost modules and packages. A namespace, such as `google`, is only a folder."""
    with zipfile.ZipFile(wheel) as archive:
        sources = {member: module_name(member) for member in archive.namelist() if member.endswith(".py")}
    names = {name for member, name in sources.items() if name and ("." not in name or "/__init__." in member)}
    return {name for name in names if not any(name.startswith(f"{outer}.") for outer in names)}


def compare_with_real_imports(wheel):
    audit = check_for_minimal_root(wheel)
    optional = [each["member"] for each in audit["binaries"] if each["reach"] in {"guarded", "plugin"}]
    extensions = {each["member"] for each in audit["binaries"] if each["role"] == "extension"} - set(optional)
    broken = {
        name
        for finding in audit["findings"]
        if finding["severity"] == "error" and finding["impact"] == "import"
        for name in finding["breaks"]
    }
    tops = top_level_names(wheel)
    modules = sorted((tops | broken | set(map(module_name, extensions))) - {None})
    with installed(wheel) as site:
        outcomes = really_import(site, modules)
        for member in optional:
            (site / member).unlink(missing_ok=True)
        without_optional = really_import(site, modules) if optional else outcomes

    def is_said_to_break(name):
        return any(f"{name}.".startswith(f"{each}.") for each in broken)

    loaded = {
        file for name, (error, files) in outcomes.items() if name in tops and not error for file in files
    }
    # A package may load its extension under another name, which is then not to be imported a second time.
    at_work = {module_name(file) for file in loaded if file.endswith(".so")}
    errors = {name: error for name, (error, _) in outcomes.items() if error and name not in at_work}
    return Comparison(
        status=audit.status,
        imported=len(outcomes),
        false_failures=[name for name in outcomes if is_said_to_break(name) and name not in errors],
        misses=[(name, error) for name, error in errors.items() if not is_said_to_break(name)],
        not_optional=[
            (name, error) for name, (error, _) in without_optional.items() if error and not outcomes[name][0]
        ],
    )
