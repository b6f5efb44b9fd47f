"""Judge random packages, and really import them. usage: scripts/tool random_packages COUNT [FIRST_SEED]"""

import sys
import tempfile
from pathlib import Path

from support.random_packages import compare

count, first = int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 0
with tempfile.TemporaryDirectory() as folder:
    tally = compare(range(first, first + count), Path(folder).resolve())
print(*tally.disagreements, sep="\n")
print("imports of each kind, and whether they worked:", dict(tally.counts))
print(f"{count} packages, {len(tally.disagreements)} disagreements")
sys.exit(bool(tally.disagreements))
