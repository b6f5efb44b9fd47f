"""What llvm-objdump and llvm-readobj say of a file, in the lines of tests/drivers/binary_facts.cpp."""

import re

from .compilers import llvm
from .program import PROGRAM
from .tools import output, run_tool

MACH_O_STARTS = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
DYLIB_COMMANDS = {
    "LC_ID_DYLIB": "id",
    "LC_LOAD_DYLIB": "library",
    "LC_LOAD_UPWARD_DYLIB": "library",
    "LC_LOAD_WEAK_DYLIB": "weak",
    "LC_REEXPORT_DYLIB": "reexport",
    "LC_RPATH": "rpath",
}
SYSTEMS = {"macos": 1, "ios": 2, "iossimulator": 7, "macCatalyst": 6}
PE_CPUS = {"I386": "win32", "AMD64": "amd64", "ARM64": "arm64"}


def printed(tool, *arguments):
    """They give up on an empty export trie, and on exports of which none has a name."""
    done = run_tool(llvm() / tool, *arguments)
    assert done.returncode == 0 or re.search("not an export node|export ordinal table", done.stderr), (
        done.stderr
    )
    return done.stdout


def short(library):
    """llvm-objdump names a library by a guess at its stem."""
    return re.split(r"[._]", library)[0]


def release(text):
    return "0.0" if text == "n/a" else ".".join(text.split(".")[:2])


def load_commands(text):
    for command in text.split("Load command ")[1:]:
        fields = dict(
            re.findall(
                r"^ *(cmd|name|path|platform|minos|version|sdk) (.+?)(?: \(offset \d+\))?$", command, re.M
            )
        )
        kind = fields["cmd"]
        if kind in DYLIB_COMMANDS:
            yield f"{DYLIB_COMMANDS[kind]} {fields.get('name') or fields['path']}"
        elif kind == "LC_BUILD_VERSION":
            yield f"build {SYSTEMS[fields['platform']]} {release(fields['minos'])} {release(fields['sdk'])}"
        elif kind == "LC_VERSION_MIN_MACOSX":
            yield f"build 1 {release(fields['version'])} {release(fields['sdk'])}"


def mach_o_imports(dump):
    """`?` marks an import of which it is not told whether it is weak, and `??` one that may be none."""
    bound = re.findall(
        r"^__\S+ +\S+ +0x\w+ +pointer +-?\d+ (\S+) +(\S+)( \(weak_import\))?", dump("--bind"), re.M
    )
    rows = [(library, name, " weak" * bool(weak)) for library, name, weak in bound]
    rows += [
        (*each, "?") for each in re.findall(r"^__\S+ +\S+ +0x\w+ +(\S+) +(\S+)$", dump("--lazy-bind"), re.M)
    ]
    fixups = dump("--chained-fixups")
    if "import addend64[" in fixups:
        # llvm-objdump 22 prints no names for this format, and llvm-nm also lists coalesced symbols.
        listed = re.findall(
            r"\(undefined\) (?:weak )?external (\S+) \(from (\S+)\)", dump("-m", "-u", tool="llvm-nm-22")
        )
        rows += [(library, name, "??") for name, library in listed]
    else:
        chained = r"lib_ordinal = -?\d+ \((.+)\)\n +weak_import = (\d)\n +name_offset = \d+ \((.+)\)"
        rows += [(library, name, " weak" * int(weak)) for library, weak, name in re.findall(chained, fixups)]
    for library, name, ending in rows:
        if library not in {"this-image", "weak"}:
            source = "-" if library in {"flat-namespace", "main-executable"} else short(library)
            yield f"import {source} {name}{ending}"


def mach_o_facts(path):
    for cpu in output(llvm() / "llvm-lipo-22", "-archs", path).split():

        def dump(*flags, tool="llvm-objdump-22", cpu=cpu):
            return printed(tool, *["--macho"] * ("objdump" in tool), f"--arch={cpu}", *flags, path)

        headers = dump("--private-headers")
        if not re.search(r" (EXECUTE|DYLIB|BUNDLE) ", headers):
            continue
        exports = re.findall(r"^(?:0x\w+ |\[re-export\]) (\S+)", dump("--exports-trie"), re.M)
        facts = [*load_commands(headers), *mach_o_imports(dump), *(f"export {name}" for name in exports)]
        yield from (f"{cpu} {fact}" for fact in facts)


def pe_facts(path):
    text = printed("llvm-readobj-22", "--file-headers", "--coff-imports", "--coff-exports", path)
    text = text.split("\nHybridObject {")[0]  # the amd64 view of an ARM64X file
    yield f"cpu {PE_CPUS[re.search(r'IMAGE_FILE_MACHINE_(I386|AMD64|ARM64)', text)[1]]}"
    yield "linker " + ".".join(re.findall(r"M..orLinkerVersion: (\d+)", text))
    for kind, body in re.findall(r"^(Import|DelayImport|Export) \{\n(.*?)^\}", text, re.M | re.S):
        name = re.search(r"Name: (.*)", body)[1]
        if kind != "Export":
            for symbol, number in re.findall(r"Symbol: (.*) \((\d+)\)", body):
                yield f"{'import' if kind == 'Import' else 'delay'} {name.lower()} {symbol or '#' + number}"
        elif "RVA: 0x0\n" not in body:
            forwarder = "".join(re.findall(r"ForwardedTo:( .*)", body))
            ordinal = "#" + re.search(r"Ordinal: (\d+)", body)[1]
            yield from (f"export {each}{forwarder}" for each in [ordinal, name] if each)


def theirs_and_ours(path):
    """Two sets of facts, or nothing for a file of another format."""
    with path.open("rb") as stream:
        start = stream.read(4)
    if start not in MACH_O_STARTS and not start.startswith(b"MZ"):
        return None
    ours = output(PROGRAM.parent / "tests/binary_facts", path)
    if start.startswith(b"MZ"):
        ours = set(ours.splitlines())
        names_none = not any(re.match("export [^#]", line) for line in ours)
        return set(pe_facts(path)), {line for line in ours if not (names_none and line.startswith("export"))}
    ours = re.sub(r"^(\S+ import) (\S+)", lambda found: f"{found[1]} {short(found[2])}", ours, flags=re.M)
    theirs = set(mach_o_facts(path))
    open_questions = {line.removesuffix("??") for line in theirs if line.endswith("??")}

    def comparable(lines):
        for line in lines:
            plain = line.removesuffix(" weak").rstrip("?")
            if plain not in open_questions:
                yield plain if f"{plain}?" in theirs else line

    return set(comparable(theirs)), set(comparable(ours.splitlines()))
