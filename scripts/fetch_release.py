#!/usr/bin/env python3
"""Download every file of a release from the index that pip is set up for, and check each one's hash.

usage: fetch_release.py PROJECT VERSION DIR

`pip download` takes one file a run, and builds an sdist to learn its metadata. So this calls the parts of
pip that list and download, which tests/environment.yml pins.
"""

import sys
import tempfile
from pathlib import Path

from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version
from pip._internal.commands.download import DownloadCommand
from pip._internal.index.collector import LinkCollector, parse_links
from pip._internal.models.link import Link
from pip._internal.network.download import Downloader


def version_of(file: str) -> Version | None:
    try:
        return (parse_wheel_filename if file.endswith(".whl") else parse_sdist_filename)(file)[1]
    except ValueError:
        return None


def main(project: str, version: str, folder: Path) -> None:
    command = DownloadCommand("download", "")
    options, _ = command.parse_args([])
    folder.parent.mkdir(parents=True, exist_ok=True)
    with command.main_context(), tempfile.TemporaryDirectory(dir=folder.parent) as work:
        session = command.get_default_session(options)
        collector = LinkCollector.create(session, options)
        page = collector.fetch_response(Link(collector.search_scope.get_index_urls_locations(project)[0]))
        if page is None:
            sys.exit(f"the index has no page for {project}")
        staged = Path(work, "files")
        staged.mkdir()
        for link in parse_links(page):
            if version_of(link.filename) == Version(version):
                path, _ = Downloader(session, "off")(link, str(staged))
                link.as_hashes().check_against_path(path)
        staged.rename(folder)


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
