"""The lists against which PyPI validates metadata."""

from __future__ import annotations

import datetime
from collections.abc import Iterator
from importlib import metadata


def classifiers() -> Iterator[list[str]]:
    import trove_classifiers  # noqa: PLC0415  (only this table needs it)

    version = metadata.version("trove-classifiers")
    year, month, day = map(int, version.split(".")[:3])
    yield ["# The classifiers that PyPI knows. The last column's name is the date of the list."]
    yield [f"# Source: trove-classifiers {version}."]
    yield ["classifier", "state", "successors", datetime.date(year, month, day).isoformat()]
    for classifier in sorted(trove_classifiers.all_classifiers):
        successors = trove_classifiers.deprecated_classifiers.get(classifier)
        state = "current" if successors is None else "deprecated"
        yield [classifier, state, " or ".join(successors or []) or "-"]


def licences() -> Iterator[list[str]]:
    from packaging.licenses import _spdx  # noqa: PLC0415  (only this table needs it)

    yield ["# SPDX's identifiers, in lower case. The last column's name is the version of the list."]
    yield [f"# Source: packaging {metadata.version('packaging')}."]
    yield ["identifier", "kind", _spdx.VERSION]
    kinds = dict.fromkeys(_spdx.LICENSES, "licence") | dict.fromkeys(_spdx.EXCEPTIONS, "exception")
    yield from map(list, sorted(kinds.items()))
