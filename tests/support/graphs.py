"""Random graphs of libraries, linked for real, and judged by both the model and real loaders."""

import functools
import random
from dataclasses import dataclass, field

from .compilers import program, rpath, runpath
from .loaders import dlopen, root_of
from .program import check
from .wheels import pack

SYSTEMS = ["2.17", "2.28", "2.39", "musl"]
FOLDERS = ["demo", "demo.libs", "demo/sub"]
ON_LIBRARY_PATH = "../host"


@dataclass
class Tally:
    loads: int = 0
    failed: int = 0
    disagreements: list[str] = field(default_factory=list)


def link(path, soname, defines, version, uses=(), flags=()):
    """Without libc, one build serves every loader. `uses` holds (symbol, weak, as data)."""
    source = "".join(f"int {symbol}(void) {{ return 0; }}\n" for symbol in defines)
    for symbol, weak, as_data in uses:
        source += f"int {symbol}() {'__attribute__((weak))' if weak else ''};\n"
        use = (
            f"void *volatile p_{symbol} = {symbol};"
            if as_data
            else f"int call_{symbol}(void) {{ return {symbol}(); }}"
        )
        source += f"__attribute__((used)) static {use}\n"
    script = path.with_name(f"{path.name}.map")
    path.parent.mkdir(parents=True, exist_ok=True)
    script.write_text(f"{version} {{ global: *; }};")
    named = [f"-Wl,-soname,{soname}"] * bool(soname) + [f"-Wl,--version-script={script}"] * bool(version)
    program(path, source, "-shared", "-nostdlib", "-fno-builtin", *named, *flags)
    script.unlink()
    return path


@functools.cache
def stub(folder, name, version):
    """What a library was when others were linked against it."""
    return link(folder / f"lib{name}{version}.so", f"lib{name}.so", [name], version)


def search_path(chance, folder):
    up = "/".join([".."] * (folder.count("/") + 1))
    good = [f"$ORIGIN/{up}/{each}" for each in FOLDERS]
    odd = [
        "$ORIGIN",
        "${ORIGIN}/sub",
        "$ORIGIN/..",
        "$ORIGIN/absent/..",
        "$ORIGIN.libs",
        "/absent",
        "",
        "relative",
        "$ORIGIN/$LIB",
    ]
    entries = [each for each in good if chance.random() < 0.85] + chance.sample(
        odd, chance.choice([0, 0, 1, 2])
    )
    chance.shuffle(entries)
    return [chance.choices([rpath, runpath], [3, 2])[0](":".join(entries))] if any(entries) else []


def build(seed, site, stubs):
    chance = random.Random(seed)
    names = [f"l{number}" for number in range(chance.randint(1, 5))]
    versions = {name: chance.choice(["", "", "V1"]) for name in names}

    def add(path, folder, name, later):
        others = [other for other in names if other != name]
        needs = [other for other in others if chance.random() < (0.6 if other in later else 0.1)] or later[:1]
        chance.shuffle(needs)
        symbols = [*needs, *(other for other in others if other not in needs and chance.random() < 0.08)]
        symbols += [
            symbol
            for symbol in ["nowhere", "getrandom", "strlen", "stat", "gettid"]
            if chance.random() < 0.03
        ]
        uses = [(symbol, chance.random() < 0.25, chance.random() < 0.3) for symbol in symbols]
        flags = [stub(stubs, other, versions[other]) for other in needs]
        flags += search_path(chance, folder) if not name or chance.random() < 0.7 else []
        flags.append(f"-Wl,--hash-style={chance.choice(['gnu', 'sysv', 'both'])}")
        if not name:
            link(path, None, ["PyInit__ext"], "", uses, flags)
            return
        soname = chance.choices([path.name, None, f"lib{chance.choice(names)}.so"], [12, 2, 1])[0]
        version = versions[name] if chance.random() < 0.88 else chance.choice(["", "V1", "V2"])
        link(path, soname, [name] if chance.random() < 0.95 else ["other"], version, uses, flags)

    add(site / "demo/_ext.so", "demo", None, names)
    for index, name in enumerate(names):
        for folder in chance.sample([*FOLDERS, ON_LIBRARY_PATH], chance.choices([0, 1, 2], [1, 20, 7])[0]):
            add(site / folder / f"lib{name}.so", folder, name, names[index + 1 :])


def compare(seeds, folder):
    tally = Tally()
    for seed in seeds:
        site = folder / f"{seed}/site"
        build(seed, site, folder / "stubs")
        wheel, host = pack(site, "py3-none-linux_x86_64"), site.with_name("host")
        host.mkdir(exist_ok=True)
        for system in SYSTEMS:
            real = dlopen(site / "demo/_ext.so", system, [host])
            model = check(wheel, "--target", root_of(system), "--library-path", host).binary("_ext.so")
            ours = [site / name for name in ["demo/_ext.so", *model["load_order"]]] if model["loads"] else []
            theirs = [path for path in real.files if path.is_relative_to(site.parent)]
            tally.loads += 1
            tally.failed += not real.loads
            if (model["loads"], ours) != (real.loads, theirs):
                tally.disagreements.append(
                    f"seed {seed} on {system}: model {model['loads']} {ours}; real {real.message}"
                )
    return tally
