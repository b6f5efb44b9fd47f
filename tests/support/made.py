"""Many tests compile the same fixture, and each preset's run does so again. build/fixtures keeps them."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from .tools import DEPS, ROOT, output

KEPT = ROOT / "build/fixtures"
# An absolute path that is an argument, or a part of one, as in -L/a or -Wl,-rpath,/a:/b.
PATH = re.compile(r"(?:^|(?<=[,=:@])|(?<=^-[A-Z]))/[^,:]+")


def identity(file):
    if file.is_relative_to(DEPS) and file.stat().st_size > 100_000:
        return f"{file} {file.stat().st_size} {file.stat().st_mtime}"
    return f"{file.name} {hashlib.sha256(file.read_bytes()).hexdigest()}"


def make(path, *command, source=""):
    """Run a compiler or linker that writes `path` and no other file, or copy what it wrote before."""
    named = {Path(each) for part in command for each in PATH.findall(str(part))}
    files = {each for each in named if each.is_file()} - {path}
    folders = {each for each in named if each.is_dir() and not each.is_relative_to(DEPS)}
    # Then the tool may read files that the command does not name.
    if folders or ".incbin" in source or '#include "' in source:
        output(*command, input=source)
        return path

    names = {file: identity(file) for file in files} | {path: path.name}
    words = [PATH.sub(lambda found: names.get(Path(found[0]), found[0]), str(part)) for part in command]
    kept = KEPT / hashlib.sha256(ascii([words, source]).encode()).hexdigest()
    if kept.exists():
        path.unlink(missing_ok=True)
        return shutil.copy(kept, path)

    output(*command, input=source)
    content = path.read_bytes()
    # A file that tells where it or its inputs lay serves no other test.
    if not any(bytes(file.parent) in content for file in names if not file.is_relative_to(DEPS)):
        KEPT.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, kept.with_suffix(f".{os.getpid()}")).replace(kept)
    return path
