"""What the program says of an input, kept in tests/snapshots so that any change to it is seen.

A snapshot has the text report, and the findings as JSON. Long runs of one rule, and the facts that `show`
adds, are kept as a hash. `UPDATE_SNAPSHOTS=1 scripts/test -k snapshot` writes them again.
"""

import hashlib
import itertools
import json
import os
import re

from .program import run
from .tools import ROOT

FOLDER = ROOT / "tests/snapshots"
SHOWN_OF_A_RULE = 2
PARAGRAPH = re.compile(r"(?m)^(?:(?:breaks|may break) .*\n(?:  .*\n)?)?(?:error|warning)\[.*\n(?:  .*\n)*")


def digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def finding_lines(findings):
    for (severity, rule), group in itertools.groupby(findings, lambda each: (each["severity"], each["rule"])):
        alike = list(group)
        for finding in alike[:SHOWN_OF_A_RULE]:
            yield json.dumps({key: value for key, value in finding.items() if value})
        if rest := alike[SHOWN_OF_A_RULE:]:
            unkeyed = [{name: value for name, value in each.items() if name != "key"} for each in rest]
            yield f"and {len(rest)} more of {severity}[{rule}]: {digest(unkeyed)}"


def describe(wheel, *options, with_facts=True, mask=str):
    """`mask` takes out what differs between machines."""

    def output(*arguments):
        done = run(*arguments, "--no-config", *options, wheel.name, cwd=wheel.parent)
        return done.returncode, mask(done.stdout + done.stderr)

    status, text = output("check")
    [result] = json.loads(output("check", "--format=json")[1])["results"]
    lines = [" ".join(["$ check", *options, wheel.name]), f"{text}exit {status}"]
    lines += finding_lines(result.pop("findings"))
    if with_facts:
        # The text comes from the same facts, and a large wheel takes seconds each time.
        shown = output("show", "--verbose")[1] if wheel.stat().st_size < 10_000_000 else None
        lines.append(f"facts: json {digest(result)}" + (f", text {digest(shown)}" if shown else ""))
    return "\n".join(lines) + "\n"


def describe_folder(folder, *options):
    def output(*arguments):
        return run("check", "--no-config", *options, *arguments, folder.name, cwd=folder.parent).stdout

    lines = [" ".join(["$ check", *options, folder.name]), output()]
    for result in json.loads(output("--format=json"))["results"]:
        lines += finding_lines(result["findings"])
    return "\n".join(lines) + "\n"


def assert_unchanged(name, descriptions):
    path, text = FOLDER / f"{name}.txt", "\n".join(descriptions)
    assert [each for each in PARAGRAPH.findall(text) if each.count("\n") > 6] == []
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text)
    assert text.splitlines() == path.read_text().splitlines()
