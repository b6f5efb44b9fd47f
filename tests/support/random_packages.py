"""Seeded packages with guards, preloads and alternatives in any order, audited and really imported."""

import random
import textwrap

from .packages import PRELUDE, Tally, imports_work, install, package, said_to_break
from .program import check
from .wheels import write_wheel

EXTENSIONS = [f"e{number}" for number in range(4)]
KINDS = ["sound", "sound", "broken", "needs a", "finds a", "finds b alone", "finds b and a", "uses a"]
LIBRARIES = ["liba.so.1", "libb.so.1", "libbad.so.1", "libuser.so.1"]
HELPERS = ["h0", "h1", "h2"]
CAUGHT = ["", " ImportError", " OSError", " (ImportError, OSError)", " Exception", " ModuleNotFoundError"]
CONDITIONS = [
    'sys.platform == "linux"',
    'sys.platform.startswith("win")',
    'os.name != "nt"',
    "sys.version_info >= (3, 9)",
    "TYPE_CHECKING",
    '__name__ == "__main__"',
]


class Writer:
    """Writes one module, which may import the helpers that come after it."""

    def __init__(self, choose, helpers):
        self.choose, self.helpers, self.names = choose, helpers, 0

    def name(self):
        self.names += 1
        return f"name{self.names}"

    def import_(self):
        name = self.choose([*EXTENSIONS * 4, *self.helpers * 4, "forgotten"])
        forms = [
            "from . import {}",
            "import demo.{}",
            "from .{} import *",
            'importlib.import_module("demo.{}")',
        ]
        return self.choose(forms).format(name)

    def open_(self):
        name = self.choose([LIBRARIES[0], *LIBRARIES])
        path = self.choose(
            [f'os.path.join(LIB, "{name}")', f'LIB + "/{name}"', f'f"{{LIB}}/{name}"', f'"{name}"']
        )
        return f"ctypes.CDLL({path}{self.choose(['', ', ctypes.RTLD_GLOBAL', ', mode=os.RTLD_GLOBAL'])})"

    def simple(self):
        kind = self.choose(["import"] * 6 + ["open"] * 4 + ["comment", "string", "flags"])
        if kind == "flags":
            return "sys.setdlopenflags(os.RTLD_NOW | os.RTLD_GLOBAL)"
        if kind == "comment":
            return f"pass  # {self.open_()}"
        if kind == "string":
            return f"'''\n{self.import_()}\n{self.open_()}\n'''"
        return self.import_() if kind == "import" else self.open_()

    def block(self, depth):
        return textwrap.indent(self.statements(depth - 1, self.choose([1, 1, 2])), "    ")

    def attempt(self, depth):
        """The body of a `try`, which is there because something in it can fail."""
        lines = [f"    {self.choose([self.import_, self.open_])()}", self.block(depth)]
        return "\n".join(self.choose([lines[:1], lines, lines[::-1]]))

    def try_(self, depth):
        handler = self.choose(
            ["    pass", "    pass", "    raise", '    raise ImportError("no")', self.block(depth)]
        )
        more = self.choose(["", "", f"\nelse:\n{self.block(depth)}", f"\nfinally:\n{self.block(depth)}"])
        return f"try:\n{self.attempt(depth)}\nexcept{self.choose(CAUGHT)}:\n{handler}{more}"

    def suppress(self, depth):
        return f"with contextlib.suppress({self.choose(CAUGHT[1:3])}):\n{self.block(depth)}"

    def flag(self, depth):
        flag = self.name()
        handler = f"except (ImportError, OSError):\n    {flag} = False"
        attempt = f"try:\n{self.attempt(depth)}\n    {flag} = True\n{handler}"
        return f"{attempt}\nif {self.choose(['', 'not '])}{flag}:\n{self.block(depth)}"

    def alternatives(self, _depth):
        names = [self.choose(EXTENSIONS) for _ in range(2)]
        attempt = (
            'try:\n        importlib.import_module("demo." + each)\n        break\n    except ImportError:'
        )
        loop = f"for each in {names}:\n    {attempt}\n        continue"
        give_up, name = 'raise ImportError("none")', self.name()
        body = textwrap.indent(f"{loop.replace('break', 'return')}\n{give_up}", "    ")
        return self.choose([loop, f"{loop}\nelse:\n    {give_up}", f"def {name}():\n{body}\n{name}()"])

    def condition(self, depth):
        return f"if {self.choose(CONDITIONS)}:\n{self.block(depth)}" + self.choose(
            ["", f"\nelse:\n{self.block(depth)}"]
        )

    def function(self, depth):
        name = self.name()
        # A function may not import `*`.
        body = self.block(depth).replace("import *", "import __doc__")
        return f"def {name}():\n{body}" + self.choose(["", f"\n{name}()", f"\n{name}()"])

    def statements(self, depth, count):
        compound = [
            self.try_,
            self.try_,
            self.suppress,
            self.flag,
            self.alternatives,
            self.condition,
            self.function,
        ]
        return "\n".join(
            self.choose(compound)(depth) if depth > 0 and self.choose([True, False]) else self.simple()
            for _ in range(count)
        )


def random_sources(seed):
    choose = random.Random(seed).choice
    return {
        f"demo/{name}.py": f"{PRELUDE}{Writer(choose, HELPERS[place:]).statements(2, choose([1, 2, 3]))}\n"
        for place, name in enumerate(["__init__", *HELPERS])
    }


def random_package(seed):
    choose = random.Random(f"binaries {seed}").choice
    return package(random_sources(seed), {name: choose(KINDS) for name in EXTENSIONS}, LIBRARIES)


def compare(seeds, folder):
    """`import demo` fails just when it is said to, and works without any one optional binary."""
    packages = {seed: random_package(seed) for seed in seeds}
    wheels = [write_wheel(folder / "wheels" / str(seed), files) for seed, files in packages.items()]
    results = check(*wheels, "--target=host", "--python-version=3.12").results
    claims = []
    for (seed, files), result in zip(packages.items(), results, strict=True):
        site, broken = install(files, folder / str(seed)), said_to_break(result)
        claims.append((seed, "import", site, "demo", "demo" not in broken))
        if "demo" in broken:
            continue
        claims += [(seed, "other module", site, name, False) for name in sorted(broken)]
        optional = [each["member"] for each in result["binaries"] if each["reach"] in {"guarded", "plugin"}]
        if optional:
            lost = optional[seed % len(optional)]
            claims.append(
                (seed, f"without {lost}", install(files | {lost: b""}, site / "less"), "demo", True)
            )
    tally = Tally()
    outcomes = imports_work((site, name) for _, _, site, name, _ in claims)
    for (seed, claim, _, name, said), works in zip(claims, outcomes, strict=True):
        tally.counts[claim.split()[0], works] += 1
        if said != works:
            tally.disagreements.append(f"seed {seed}, {claim}: {name} {'works' if works else 'fails'}")
    return tally
