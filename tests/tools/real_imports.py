"""Compare verdicts with real imports in a minimal root. usage: scripts/tool real_imports WHEEL..."""

import sys
from pathlib import Path

from support.real_imports import compare_with_real_imports

for wheel in (Path(argument).resolve() for argument in sys.argv[1:]):
    print(wheel.name, compare_with_real_imports(wheel), flush=True)
