"""Confirm each CPU warning and error, by default of all the tests' published wheels.

usage: scripts/tool confirm_cpu [WHEEL...]
"""

import sys
from collections import Counter
from pathlib import Path

from support.confirm_cpu import confirmations
from support.tools import published, published_rows

unconfirmed = []
for wheel in [Path(path).absolute() for path in sys.argv[1:]] or map(published, published_rows()):
    if found := confirmations(wheel):
        print(wheel.name, dict(Counter(found.values())), flush=True)
        unconfirmed += [f"{wheel.name}: {member}" for member, how in found.items() if not how]
sys.exit("\n".join(unconfirmed) or 0)
