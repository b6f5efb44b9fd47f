"""Random graphs of libraries, linked for real, and judged by both the model and real loaders."""

import functools
import random
import shutil
from collections import Counter
from dataclasses import dataclass, field

from .compilers import abi_note, program, rpath, runpath
from .loaders import dlopen, root_of
from .program import check
from .wheels import pack

SYSTEMS = ["2.17", "2.28", "2.39", "musl"]
FOLDERS = ["demo", "demo.libs", "demo/sub"]
ON_LIBRARY_PATH = "../host"
SUBFOLDERS = ["glibc-hwcaps/x86-64-v2", "glibc-hwcaps/x86-64-v3", "glibc-hwcaps/x86-64-v4", "tls", "x86_64"]
IFUNC = """static int plain(void) {{ return 0; }} static void *choose(void) {{ return plain; }}
int {}(void) __attribute__((ifunc("choose")));\n"""


@dataclass
class Tally:
    loads: int = 0
    failed: int = 0
    features: Counter = field(default_factory=Counter)
    disagreements: list[str] = field(default_factory=list)


@dataclass
class Graph:
    library_path: list[str]
    preloads: list[str]
    features: set[str]


def link(path, soname, defines, version, uses=(), flags=(), source=""):
    """Without libc, one build serves every loader. `uses` holds (symbol, weak, as data)."""
    source += "".join(f"int {symbol}(void) {{ return 0; }}\n" for symbol in defines)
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
        "$ORIGIN/${PLATFORM}",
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
    features = set()

    def has(feature, odds):
        if chance.random() >= odds:
            return False
        features.add(feature)
        return True

    # Filters that lead back to themselves hang glibc, so they point forward, and no SONAME turns them round.
    with_filters = chance.random() < 0.35

    def add(path, folder, name, later):
        others = [other for other in names if other != name]
        needs = [other for other in others if chance.random() < (0.6 if other in later else 0.1)] or later[:1]
        chance.shuffle(needs)
        symbols = [*needs, *(other for other in others if other not in needs and chance.random() < 0.08)]
        symbols += [
            symbol
            for symbol in ["nowhere", "getrandom", "strlen", "stat", "gettid", "shm_open", "__exp_finite"]
            if chance.random() < 0.015
        ]
        uses = [(symbol, chance.random() < 0.25, chance.random() < 0.3) for symbol in symbols]
        flags = [stub(stubs, other, versions[other]) for other in needs]
        flags += search_path(chance, folder) if not name or chance.random() < 0.7 else []
        flags.append(f"-Wl,--hash-style={chance.choice(['gnu', 'sysv', 'both'])}")
        if not name:
            link(path, None, ["PyInit__ext"], "", uses, flags)
            return
        if with_filters and later and has("filter", 0.5):
            kind = chance.choice(["filter", "auxiliary", "auxiliary"])
            flags.append(f"-Wl,--{kind},lib{chance.choice([*later, *later, 'absent'])}.so")
        odd_name = path.name if with_filters else f"lib{chance.choice(names)}.so"
        soname = chance.choices([path.name, None, odd_name], [12, 2, 1])[0]
        version = versions[name] if chance.random() < 0.88 else chance.choice(["", "V1", "V2"])
        defines, source = [name] if chance.random() < 0.95 else ["other"], ""
        if has("ifunc", 0.04):
            source = IFUNC.format(defines.pop())
        if has("abi note", 0.06):
            source += abi_note(*chance.choice([(0, 99, 0, 0), (0, 2, 6, 32), (1, 0, 0, 0)]))
        link(path, soname, defines, version, uses, flags, source)

    add(site / "demo/_ext.so", "demo", None, names)
    for index, name in enumerate(names):
        for folder in chance.sample([*FOLDERS, ON_LIBRARY_PATH], chance.choices([0, 1, 2], [1, 20, 7])[0]):
            folders = [folder]
            if has("subfolder", 0.12):
                folders = [
                    *folders[: chance.randrange(3)],
                    f"{folder}/{chance.choice([*SUBFOLDERS, 'lib64'])}",
                ]
            for each in folders:
                add(site / each / f"lib{name}.so", each, name, names[index + 1 :])

    host = site.with_name("host")
    host.mkdir(exist_ok=True)
    library_path, preloads = [str(host)], []
    if has("token in the library path", 0.2):
        library_path.insert(chance.randrange(2), f"{host}/{chance.choice(['$LIB', '${PLATFORM}'])}")
    if has("preload", 0.2):
        name = chance.choice(names)
        link(host / "libhook.so", chance.choice([f"lib{name}.so", None]), [name, "nowhere"], versions[name])
        preloads = ["libabsent.so", chance.choice(["libhook.so", str(host / "libhook.so")])]
    return Graph(library_path, preloads, features)


def root_with_preloads(system, preloads, folder):
    """The real loader takes them from LD_PRELOAD, and the model from a root's /etc/ld.so.preload."""
    if not preloads:
        return root_of(system)
    root = folder / f"root-{system}"
    if not root.exists():
        (root / "etc").mkdir(parents=True)
        (root / "lib64").mkdir()
        for name in [
            "ld-linux-x86-64.so.2",
            "libc.so.6",
            "libm.so.6",
            "libdl.so.2",
            "libpthread.so.0",
            "libutil.so.1",
        ]:
            shutil.copy(root_of(system) / "lib64" / name, root / "lib64")
    (root / "etc/ld.so.preload").write_text("\n".join(preloads))
    return root


def compare(seeds, folder):
    tally = Tally()
    for seed in seeds:
        site = folder / f"{seed}/site"
        graph = build(seed, site, folder / "stubs")
        tally.features.update(graph.features)
        wheel = pack(site, "py3-none-linux_x86_64")
        for system in SYSTEMS:
            preloads = [] if system == "musl" else graph.preloads
            real = dlopen(
                site / "demo/_ext.so", system, graph.library_path, {"LD_PRELOAD": " ".join(preloads)}
            )
            root = root_with_preloads(system, preloads, folder)
            model = check(
                wheel, "--target", root, "--cpu=host", "--library-path", ":".join(graph.library_path)
            ).binary("_ext.so")
            ours = [site / name for name in ["demo/_ext.so", *model["load_order"]]] if model["loads"] else []
            theirs = [
                path for path in real.files if path.is_relative_to(site.parent) and path.name != "libhook.so"
            ]
            tally.loads += 1
            tally.failed += not real.loads
            if (model["loads"], ours) != (real.loads, theirs):
                tally.disagreements.append(
                    f"seed {seed} on {system}: model {model['loads']} {ours}; real {real.message}"
                )
        shutil.rmtree(site.parent)
    return tally
