"""Seeded installations with guards, preloads, clashes, static TLS and dropped names."""

import random
import textwrap
from concurrent.futures import ThreadPoolExecutor

from .installations import HERE, outcomes
from .packages import PRELUDE, Tally, binaries, imports_work
from .program import check
from .wheels import unpack, write_wheel

MODULES = ["e0", "e1", "e2"]
KINDS = ["broken", "needs a", "uses a", "finds a", *["sound", "old user", "new user", "takes TLS"] * 3]
NAMES = ["n0", "n1", "n2"]
# The ways in which a module comes by a name. Some may be dropped from it.
BINDINGS = [
    "{0} = 1",
    "def {0}(): pass",
    "from json import loads as {0}",
    "globals()['{0}'] = 1",
    "SERVED = [*SERVED, '{0}']",
]
SERVES = "def __getattr__(name):\n    if name in SERVED: return 1\n    raise AttributeError(name)"
CAUGHT = ["ImportError", "ImportError", "AttributeError", "OSError", "(ImportError, OSError)", "Exception"]


class Writer:
    """Writes one module. It may import any distribution, also in a ring, and call its loader."""

    def __init__(self, generator, names, own):
        self.generator, self.choose, self.names, self.own, self.flags = (
            generator,
            generator.choice,
            names,
            own,
            0,
        )

    def other(self):
        earlier = self.names[: self.names.index(self.own)]
        return self.choose(earlier * 6 + self.names)

    def simple(self):
        other, module = self.other(), self.choose(MODULES)
        self.flags += 1
        name, alias = self.choose(NAMES), f"names{self.flags}"
        opened = self.choose(["liba.so.1"] * 4 + ["libbad.so.1"])
        mode = self.choose(["", ", ctypes.RTLD_GLOBAL"])
        return self.choose(
            [
                *[f"from . import {module}"] * 3,
                *[f"import {other}"] * 3,
                f"import {other}.{module}",
                f"import {self.choose([self.own, other])}.helper",
                f"from {other}.names import {name}",
                f"import {other}.names as {alias}\n{alias}.{name}",
                f"import {self.choose([f'{other}.part'] * 6 + ['imp', 'undeclared'])}",
                f'ctypes.CDLL(os.path.join(LIB, "{opened}"){mode})',
                f'from {other}.loading import load\nload(os.path.join(LIB, "{opened}"))',
            ]
        )

    def block(self, depth):
        return textwrap.indent(self.statements(depth - 1, self.choose([1, 1, 2])), "    ")

    def try_(self, depth):
        handler = self.choose(["    pass", "    pass", "    pass", "    raise", self.block(depth)])
        return f"try:\n{self.block(depth)}\nexcept {self.choose(CAUGHT)}:\n{handler}"

    def flag(self, depth):
        self.flags += 1
        flag = f"flag{self.flags}"
        attempt = f"try:\n{self.block(depth)}\n    {flag} = True\n"
        attempt += f"except (ImportError, OSError):\n    {flag} = False"
        return f"{attempt}\nif {self.choose(['', 'not '])}{flag}:\n{self.block(depth)}"

    def statements(self, depth, count):
        return "\n".join(
            self.choose([self.try_, self.try_, self.flag])(depth)
            if depth > 0 and self.generator.random() < 0.45
            else self.simple()
            for _ in range(count)
        )


def random_distributions(seed):
    """The files of each, by name."""
    generator = random.Random(f"installation {seed}")
    names = [f"d{number}" for number in range(generator.randint(3, 6))]
    distributions = {}
    for name in names:
        files = {"loading.py": b"import ctypes\ndef load(path):\n    ctypes.CDLL(path)\n"}
        for module in ["__init__", "helper"]:
            code = Writer(generator, names, name).statements(2, generator.choice([1, 1, 2, 3]))
            files[f"{module}.py"] = f"{PRELUDE}{code}\n".encode()
        bindings = [generator.choice(BINDINGS).format(each) for each in NAMES if generator.random() < 0.8]
        code = "\n".join(["SERVED = ['other']", *bindings])
        if "*SERVED" in code:
            files["names.py"] = f"{code}\n{SERVES}".encode()
        else:
            files |= {"names.py": b"from ._names import *", "_names.py": code.encode()}
        if generator.random() < 0.8:
            files["part.py"] = b""
        kinds = [generator.choice(KINDS) for _ in MODULES]
        files |= {f"{module}.so": binaries()[kind] for module, kind in zip(MODULES, kinds, strict=True)}
        files |= {f"lib/{each}": binaries()[each] for each in ["liba.so.1", "libbad.so.1"]}
        files["lib/libshared.so.1"] = binaries()["new" if "new user" in kinds else "old"]
        distributions[name] = {f"{name}/{member}": data for member, data in files.items()}
    return distributions


def install_both_ways(seed, folder):
    """As a folder of wheels and as the site-packages that they make."""
    earlier = ""
    for name, files in random_distributions(seed).items():
        unpack(write_wheel(folder / "wheels", files, name=name, metadata=earlier), folder / "site")
        earlier += f"Requires-Dist: {name}\n"
    return check("--stack", folder / "wheels", *HERE, "-j1"), check(folder / "site", *HERE, "-j1")


def compare(seeds, folder):
    """Each import that is judged ends as a real one does, as a stack and as an environment."""
    binaries()
    with ThreadPoolExecutor(2) as pool:
        audits = list(pool.map(lambda seed: install_both_ways(seed, folder / str(seed)), seeds))
    tally, claims = Tally(), []
    for seed, (stack, site) in zip(seeds, audits, strict=True):
        if (stack.status, outcomes(stack)) != (site.status, outcomes(site)):
            tally.disagreements.append(f"seed {seed}: the stack and the environment differ")
        if outcomes(stack)[max(outcomes(stack))] == "fails" and stack.status != 1:
            tally.disagreements.append(f"seed {seed}: the main import fails, and the stack passes")
        tally.counts.update(each["rule"] for each in site["findings"] if each["severity"] == "error")
        claims += [(seed, name, outcomes(stack).get(name)) for name in random_distributions(seed)]
    real = imports_work((folder / str(seed) / "site", name) for seed, name, _ in claims)
    for (seed, name, said), works in zip(claims, real, strict=True):
        tally.counts["works" if works else "fails"] += 1
        if said == "unknown":
            tally.counts["unknown"] += 1
        elif said != ("works" if works else "fails"):
            tally.disagreements.append(f"seed {seed}: {name} {'works' if works else 'fails'}, not {said}")
    return tally
