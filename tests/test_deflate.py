"""A member is whole only if zlib, which pip uses, inflates it."""

import random
import struct
import zipfile
import zlib

import pytest

from support.program import check
from support.wheels import pure_wheel

MEMBER = "demo/data"


def field(value, size):
    return format(value, f"0{size}b")[::-1]


def dynamic_block(literals, distances, end_length):
    """A last block that holds a line feed. An `end_length` of 2 leaves its code incomplete."""
    bits = "1" + field(2, 2) + field(literals - 257, 5) + field(distances - 1, 5) + field(15, 4)
    bits += "".join(field({3: 1, 15: 2, 17: 2}.get(place, 0), 3) for place in range(19))
    lengths = {10: "10", 256: ["10", "11"][end_length - 1]}
    bits += "".join(lengths.get(symbol, "0") for symbol in range(literals + distances))
    return bits + "0" + ["1", "10"][end_length - 1], b"\n"


def fixed_block(length_symbol):
    """A line feed, and 258 more. Only 285 may say so, though 286 has a code too."""
    copy = format(0b11000000 + length_symbol - 280, "08b") + "00000"
    return "1" + field(1, 2) + format(0b00110000 + 10, "08b") + copy + "0000000", b"\n" * 259


def wheel_with(folder, stream, content):
    """The stream is packed as a stored member, which is then marked as deflated."""
    wheel = pure_wheel(folder, {MEMBER: content})
    with zipfile.ZipFile(wheel) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | {MEMBER: stream}
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    data = bytearray(wheel.read_bytes())
    for method in [8, archive.start_dir + 10]:
        struct.pack_into("<H", data, method, zipfile.ZIP_DEFLATED)
        struct.pack_into("<III", data, method + 6, zlib.crc32(content), len(stream), len(content))
    wheel.write_bytes(data)
    return wheel


@pytest.mark.parametrize("size_before", [0, 5_000_000])
@pytest.mark.parametrize(
    ("block", "is_sound"),
    [
        (dynamic_block(257, 1, 1), True),
        (dynamic_block(286, 30, 1), True),
        (dynamic_block(287, 1, 1), False),
        (dynamic_block(257, 31, 1), False),
        (dynamic_block(257, 1, 2), False),
        (fixed_block(285), True),
        (fixed_block(286), False),
    ],
    ids=range(7),
)
def test_a_block_that_zlib_refuses(tmp_path, block, is_sound, size_before):
    bits, end = block
    start = random.Random(0).randbytes(1000) * (size_before // 1000)
    packer = zlib.compressobj(1, wbits=-15)
    stream = packer.compress(start) + packer.flush(zlib.Z_SYNC_FLUSH) if start else b""
    wheel = wheel_with(
        tmp_path, stream + int(bits[::-1], 2).to_bytes((len(bits) + 7) // 8, "little"), start + end
    )
    with zipfile.ZipFile(wheel) as archive:
        if is_sound:
            assert archive.read(MEMBER) == start + end
        else:
            with pytest.raises(zlib.error):
                archive.read(MEMBER)
    assert check(wheel).errors == (set() if is_sound else {"archive-corrupt"})
