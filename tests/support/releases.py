"""Writes sdists, and gates releases."""

import io
import tarfile

from .program import check
from .wheels import core_metadata

# What a project's page needs, for metadata 2.4.
PAGE = """Summary: A demonstration
Author-email: Ada <ada@example.org>
License-Expression: MIT OR (Apache-2.0 WITH LLVM-exception)
Project-URL: Home, https://example.org/demo
Classifier: Topic :: Utilities
Description-Content-Type: text/markdown; charset=UTF-8

# Demo
"""


def link(target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo()
    member.type, member.linkname = kind, target
    return member


def write_tar(path, members, form=tarfile.PAX_FORMAT):
    """A member is its bytes, a `link`, or None to leave it out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz", format=form) as archive:
        for name, content in members.items():
            if isinstance(content, bytes):
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
            elif content is not None:
                archive.addfile(content.replace(name=name))
    return path


def write_sdist(folder, more=None, *, stem="demo-1.0", metadata="", metadata_version="2.4", **options):
    info = core_metadata(*stem.split("-"), metadata, metadata_version)
    members = {f"{stem}/PKG-INFO": info, f"{stem}/pyproject.toml": b""} | (more or {})
    return write_tar(folder / f"{stem}.tar.gz", members, **options)


def gate(*arguments, **options):
    return check("--upload", *arguments, **options)


def told(audit, rule, *severities):
    """The messages of a rule, by the name of the file that has them."""
    messages = {}
    for result in audit.results:
        for finding in result["findings"]:
            if finding["rule"] == rule and finding["severity"] in (severities or {"error", "warning"}):
                messages.setdefault(result["path"].rpartition("/")[2], []).append(finding["message"])
    return messages
