"""The same distributions as a stack and as an environment, with CPython as the judge of both."""

from .packages import PRELUDE, binaries, imports_work
from .program import check
from .wheels import PURE, TAG, unpack, write_wheel

HERE = ["--target=host", "--python-version=3.12"]


def distribution(folder, name, files, *requires, version="1.0"):
    """A member that ends in .py is given as code, and one with .so as a kind of `packages.binaries`."""

    def content(member, value):
        if isinstance(value, bytes):
            return value
        return (
            binaries()[value] if ".so" in member else f"{PRELUDE * member.endswith('.py')}{value}\n".encode()
        )

    return write_wheel(
        folder,
        {member: content(member, value) for member, value in files.items()},
        TAG if any(".so" in member for member in files) else PURE,
        name=name,
        version=version,
        metadata="".join(f"Requires-Dist: {each}\n" for each in requires),
    )


def installed(house):
    site = house.with_name(f"{house.name}-site")
    for wheel in sorted(house.iterdir()):
        unpack(wheel, site)
    return site


def both_ways(house, *options):
    return check("--stack", house, *HERE, *options), check(installed(house), *HERE, *options)


def imports_of(audit):
    return {each["module"]: each for result in audit.results for each in result.get("imports", [])}


def outcomes(audit):
    return {name: each["outcome"] for name, each in imports_of(audit).items()}


def all_findings(audit, *severities):
    return [each for result in audit.results for each in result["findings"] if each["severity"] in severities]


def assert_imports(house, failing, *options):
    """Just these top-level modules fail, for CPython and for both audits. An error is the cause of each."""
    audits = both_ways(house, *options)
    names = sorted(outcomes(audits[0]))
    real = imports_work((installed(house), name) for name in names)
    assert {name for name, works in zip(names, real, strict=True) if not works} == set(failing)
    for audit in audits:
        assert outcomes(audit) == {name: "fails" if name in failing else "works" for name in names}
        assert audit.status == bool(failing)
        errors = {each["key"]: each for each in all_findings(audit, "error")}
        for name, each in imports_of(audit).items():
            assert bool(each["causes"]) == (name in failing)
            assert all(name in errors[key]["breaks"] for key in each["causes"])
    return audits
