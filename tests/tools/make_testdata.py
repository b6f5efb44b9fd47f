"""Write the two wheels of testdata/. Run it as `scripts/tool make_testdata`."""

import tempfile
from pathlib import Path

from support.compilers import extension, jaxlib_fault, leaf, rpath
from support.tools import ROOT
from support.wheels import files_in, write_wheel

with tempfile.TemporaryDirectory() as folder:
    sound, false = Path(folder, "sound"), Path(folder, "false")
    extension(
        sound, leaf(sound / "demo.libs/libleaf.so.1", "-s"), "-s", rpath("$ORIGIN/../demo.libs"), calls="leaf"
    )
    jaxlib_fault(false)
    for name, site in {"sound": sound, "false_tag": false}.items():
        print(write_wheel(ROOT / "testdata", files_in(site), name=name))
