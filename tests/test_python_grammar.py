"""The Pythons that are said to refuse a source, beside the real CPythons that do."""

import random
import re
import subprocess

import pytest

from support.program import PROGRAM, environment
from support.tools import ROOT, cpython

MINORS = range(8, 16)

ORACLE = """
import sys
for size in sys.stdin.buffer:
    try:
        compile(sys.stdin.buffer.read(int(size)), "source", "exec", dont_inherit=True)
        print("compiled")
    except Exception:
        print("refused")
"""


def decode(snippet):
    source = snippet.replace("¶", "\n").replace("→", "\t").encode()
    return re.sub("«(..)»".encode(), lambda match: bytes.fromhex(match[1].decode()), source)


SNIPPETS = [
    decode(snippet)
    for line in (ROOT / "tests/samples/python_snippets.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("##")
    for snippet in line.split(" ◦ ")
]


def answers(command, sources):
    framed = b"".join(b"%d\n%s" % (len(source), source) for source in sources)
    done = subprocess.run(command, input=framed, capture_output=True, env=environment(), check=True)
    return done.stdout.decode().split("\n")[:-1]


def our_faults(sources):
    """For each source, the line and the reason by minor version."""
    for answer in answers([PROGRAM.parent / "tests/python_grammar"], sources):
        faults = [fault.split(" ", 2) for fault in answer.split("\t")[:-1]]
        pairs = [
            (n, (int(line), reason)) for bits, line, reason in faults for n in MINORS if int(bits) >> n & 1
        ]
        assert len(dict(pairs)) == len(pairs)
        yield dict(pairs)


def real_refusals(sources):
    columns = [answers([cpython(minor), "-I", "-W", "ignore", "-c", ORACLE], sources) for minor in MINORS]
    for row in zip(*columns, strict=True):
        yield {minor for minor, answer in zip(MINORS, row, strict=True) if answer == "refused"}


def compare(sources):
    """The Pythons that are wrongly named for each source, and those that are missed."""
    rows = list(zip(sources, map(set, our_faults(sources)), real_refusals(sources), strict=True))
    wrong = {source: ours - real for source, ours, real in rows if ours - real}
    return wrong, {source: real - ours for source, ours, real in rows if real - ours}


def mutations(seed, count):
    """Snippets with a few pieces dropped or replaced, or with a piece or a whole other snippet put in."""
    chance = random.Random(seed)
    snippets = [re.findall(rb"\w+|\n *|[*:=<>!/-]+|.", snippet, re.DOTALL) for snippet in SNIPPETS]
    # Most faults would hide a second one.
    sound = [pieces for pieces, faults in zip(snippets, our_faults(SNIPPETS), strict=True) if len(faults) < 8]
    for _ in range(count):
        pieces = list(chance.choice(chance.choice([sound, sound, snippets])))
        for _ in range(chance.choice([1, 1, 1, 2, 3])):
            other = chance.choice(chance.choice([sound, snippets]))
            piece = chance.choice(other)
            new = chance.choice([[], [piece], [b" ", piece, b" "], other, [b"(", *other, b")"]])
            names = [at for at, each in enumerate(pieces) if each.isalpha() and len(each) == 1]
            if names and chance.random() < 0.4:
                at = chance.choice(names)
                pieces[at : at + 1] = new
            else:
                at = chance.randint(0, len(pieces))
                pieces[at : at + chance.randint(0, 1)] = new
        yield b"".join(pieces)


def test_the_snippets():
    assert compare(SNIPPETS) == ({}, {})


def test_no_python_is_wrongly_named_in_doubt():
    sources = [
        b"(*a)",
        b"f'{a:{b}{{}'",
        b"f'{a:\n#{\n}'",
        b"def f():\n  [a async for a in b]\n  c: await d",
        b"x = 1 \\\r\n",
        b"if a:\n  \\\n b\n  c",
        b"from __future__ import barry_as_FLUFL\na <> b",
        b"from __future__ import annotations\na: f(b=1, b=2)",
        b"a\nfrom .__future__ import b",
        b"# coding: utf-7\nx = +ACg-)",
        "a\u200d = 1".encode(),
        b"(" * 150 + b")" * 150,
    ]
    assert compare(sources)[0] == {}


def test_mutated_snippets():
    sources = sorted(set(mutations(seed=1, count=30_000)))
    wrong, missed = compare(sources)
    assert wrong == {}
    assert len(missed) < len(sources) / 50


@pytest.mark.parametrize(
    ("source", "line", "reason"),
    [
        ("a¶b«00»", 2, "it has a null byte"),
        ("a¶'«e9»'", 2, "it is not valid UTF-8, and names no other encoding"),
        ("a¶b = f(1,¶c = 2¶def g(): pass", 2, "a bracket is never closed"),
        ("a¶'''b¶c", 2, "a string is never closed"),
        ("a = [¶  1,¶<<<<<<< HEAD¶  2,¶]", 3, "it has the marker of a merge conflict"),
        ("try:¶  a¶<<<<<<< HEAD¶  b", 3, "it has the marker of a merge conflict"),
        ("a¶print 'b'", 2, "`print` without brackets is Python 2"),
        ("if a = b: c", 1, "the syntax is invalid at `=`"),
        ("a " + "b" * 100, 1, "the syntax is invalid"),
        ("a = f'''¶{b}¶{c d}'''", 3, "the syntax is invalid at `d`"),
        ("def f():¶  await a¶  break", 2, "`await` is outside an async function"),
    ],
)
def test_the_line_and_the_reason(source, line, reason):
    assert list(our_faults([decode(source)])) == [dict.fromkeys(MINORS, (line, reason))]


def test_each_python_has_its_first_fault():
    [faults] = our_faults([b"with (a as b): c\ntype A = int\ntype B = int\nreturn"])
    assert faults[8] == (1, "`with` with its items in brackets needs Python 3.9")
    assert faults[9] == faults[11] == (2, "a `type` statement needs Python 3.12")
    assert faults[12] == faults[15] == (4, "`return` is outside a function")


def test_a_long_line_is_read_to_its_end():
    table = b"x = [" + b"1, " * 100_000
    assert [len(faults) for faults in our_faults([table + b"]", table + b",]"])] == [0, 8]


@pytest.mark.parametrize(
    "start", ["(", "[", "{", "f(", "a[", "-", "not ", "lambda: ", "a if b else ", "f'{", "f'{a:"]
)
def test_deep_nesting_does_not_use_up_the_stack(start):
    assert len(list(our_faults([start.encode() * 200_000]))) == 1
