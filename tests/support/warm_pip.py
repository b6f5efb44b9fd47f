"""The real pip. It takes longer to start than to work, so each run is a fork of one that has started."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from .servers import without_network_settings

PARENT = """import gc, json, os, sys
from pip._internal.cli.main import main
import pip._internal.commands.install, pip._internal.resolution.resolvelib.resolver
gc.freeze()
for line in sys.stdin:
    arguments, folder, variables, streams = json.loads(line)
    if os.fork() == 0:
        os.chdir(folder)
        os.environ.clear()
        os.environ.update(variables)
        for number, path in enumerate(streams):
            os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code or 0
        sys.stdout.flush()
        os._exit(status)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
"""


@functools.cache
def parent():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    return subprocess.Popen(
        [sys.executable, "-Pc", PARENT], text=True, env=without_network_settings(), **pipes
    )


def run_pip(*arguments, cwd=".", env=None):
    """`env` adds to an environment that names no index."""
    words = ["--disable-pip-version-check", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ["stdin", "stdout", "stderr"]]
        request = [words, os.path.abspath(cwd), without_network_settings() | (env or {}), streams]
        print(json.dumps(request, default=str), file=parent().stdin, flush=True)
        status = int(parent().stdout.readline())
        return subprocess.CompletedProcess(words, status, *(path.read_text() for path in streams[1:]))


def pip(*arguments, **options):
    """It must succeed. Gives what it printed."""
    done = run_pip("--no-cache-dir", *arguments, **options)
    assert done.returncode == 0, f"{done.args}\n{done.stdout}{done.stderr}"
    return done.stdout
