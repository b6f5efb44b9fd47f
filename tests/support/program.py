"""Runs the real program."""

import json
import os
import subprocess
from pathlib import Path

from .servers import without_network_settings
from .tools import ROOT, debian, output, run_tool

PROGRAM = Path(os.environ.get("WHEELAUDIT", ROOT / "build/release/wheelaudit")).absolute()
SANITIZED = PROGRAM.parent.name in {"sanitize", "tsan"}


def environment(**changes):
    """A sanitizer's report must not look like a finding, and the caller's settings must not leak in."""
    kept = {
        key: value
        for key, value in without_network_settings().items()
        if not key.startswith(("LD_", "AUDITWHEEL_", "HSA_"))
    }
    sanitizers = dict.fromkeys(
        ["ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"], "exitcode=99:halt_on_error=1:handle_sigill=1"
    )
    return kept | sanitizers | {key: str(value) for key, value in changes.items()}


def run(*arguments, env=None, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "cwd": "/", "timeout": 300} | options
    done = subprocess.run([PROGRAM, *map(str, arguments)], text=True, env=environment(**env or {}), **options)
    assert done.returncode in {0, 1, 2}, done.stderr
    return done


def system_calls(which, *arguments, **changes):
    """What strace prints of a run."""
    root = debian("strace", "strace", "libunwind8")
    env = environment(LD_LIBRARY_PATH=root / "usr/lib/x86_64-linux-gnu", **changes)
    done = run_tool(root / "usr/bin/strace", "-f", "-e", f"trace={which}", PROGRAM, *arguments, env=env)
    assert done.returncode in {0, 1}, done.stderr
    return done.stderr


def peak_megabytes_of(*arguments):
    return (
        int(output(PROGRAM.parent / "tests/measure", PROGRAM, *arguments, env=environment()).split()[2])
        / 1024
    )


def usage_error(*arguments, **options):
    done = run(*arguments, **options)
    assert done.returncode == 2, done.stdout + done.stderr
    return done.stderr


class Audit:
    """The JSON of `check`. The shortcuts speak of the first result."""

    def __init__(self, done):
        assert done.stdout, done.stderr
        self.status, self.stderr = done.returncode, done.stderr
        self.document = json.loads(done.stdout)
        self.results = self.document["results"]

    def __getitem__(self, key):
        return self.results[0][key]

    def __repr__(self):
        return "\n".join(
            f"{each['severity']}[{each['rule']}] {each['member']}: {each['message']}"
            for each in self["findings"]
        )

    def rules(self, *severities):
        return {each["rule"] for each in self["findings"] if not severities or each["severity"] in severities}

    @property
    def errors(self):
        return self.rules("error")

    @property
    def warnings(self):
        return self.rules("warning")

    @property
    def clean(self):
        return self.status == 0 and not self.warnings

    def findings(self, rule):
        return [each for each in self["findings"] if each["rule"] == rule]

    def finding(self, rule):
        return self.findings(rule)[0]

    def binary(self, ending):
        [found] = [each for each in self["binaries"] if each["member"].endswith(ending)]
        return found


def check(*arguments, **options):
    return Audit(run("check", "--format=json", *arguments, **options))
