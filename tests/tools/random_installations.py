"""Judge random installations, and really import them.

usage: scripts/tool random_installations COUNT [FIRST_SEED]
"""

import sys
import tempfile
from pathlib import Path

from support.random_installations import compare

count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
with tempfile.TemporaryDirectory() as folder:
    tally = compare(range(first, first + count), Path(folder).resolve())
print(*tally.disagreements, dict(tally.counts), sep="\n")
print(f"{count} installations, {len(tally.disagreements)} disagreements")
sys.exit(bool(tally.disagreements))
