"""What distributions do to one another in one process, confirmed by imports in each order."""

import itertools
import re
import sys

import pytest

from support.compilers import leaf, library
from support.elf import set_dynamic_entry
from support.installations import assert_imports
from support.program import check, run
from support.stacks import bundling, findings, import_error, native_project, stack
from support.tools import run_tool, succeeds
from support.wheels import unpack

DT_SYMTAB = 6
SITE = "lib/python3.12/site-packages"


def installed(house, venv):
    for wheel in house.iterdir():
        unpack(wheel, venv / SITE)
    return venv / SITE


def versioned(version):
    return lambda package: [
        "int leaf(); int use(void) { return leaf(); }",
        leaf(package / "libshared.so.1", version=version),
    ]


def split_in_two(package):
    part = library(package / "libpart.so.1", "int new(void) { return 2; }")
    return bundling("old", "old", part, "-Wl,-rpath,$ORIGIN")(package)


def module_with_the_soname(source):
    return lambda _: [source, "-Wl,-soname,libshared.so.1"]


@pytest.mark.parametrize(
    ("one", "two", "failing"),
    [
        (bundling("old", "old"), bundling("old new", "new"), {("one", "two")}),
        (bundling("old", "old"), bundling("new", "new"), {("one", "two"), ("two", "one")}),
        (versioned("V1"), versioned("V2"), {("one", "two"), ("two", "one")}),
        (bundling("old", "old"), bundling("old", "old"), set()),
        (bundling("old", "old"), bundling("old new", "old"), set()),
        (bundling("old", "old"), bundling("new", "new", name="libshared.so.2"), set()),
        (split_in_two, bundling("old new", "new"), set()),
        (module_with_the_soname("int a;"), bundling("new", "new"), {("one", "two")}),
        (module_with_the_soname("int a;"), module_with_the_soname("int b;"), set()),
    ],
    ids=[
        "one way",
        "both ways",
        "versions",
        "identical",
        "compatible",
        "other name",
        "moved to a dependency",
        "a module's SONAME",
        "a SONAME that nothing needs",
    ],
)
def test_a_clash_is_told_for_the_orders_that_fail(tmp_path, venv, one, two, failing):
    house = tmp_path / "house"
    native_project(house, "one", one)
    native_project(house, "two", two)
    site = installed(house, venv)
    errors = {order: import_error(site, *order) for order in itertools.permutations(["one", "two"])}
    assert {order for order, error in errors.items() if error} == failing
    for audit in [stack(house), stack(house, "--target=rhel-9"), check(venv)]:
        clashes = {(each["details"]["other"], name): each for name, each in findings(audit, "library-clash")}
        assert (audit.status, set(clashes)) == (0, failing)
        for (first, second), clash in clashes.items():
            assert f"{second} fails after `import {first}`" in clash["message"]
            assert clash["details"]["loader_says"].split(": ", 1)[1].split(" (")[0] in errors[first, second]
    assert findings(check(house), "library-clash") == []


@pytest.mark.parametrize(
    ("code", "severities"),
    [
        ("import one\nfrom . import _ext", ["error"]),
        ("from . import _ext\nimport one", []),
        ("from . import _ext", ["warning"]),
    ],
    ids=["certain", "ruled out", "left to the user"],
)
def test_an_import_settles_the_order_of_a_clash(house, code, severities):
    native_project(house, "one", bundling("old", "old"))
    native_project(house, "two", bundling("old new", "new"), code=code)
    for audit in assert_imports(house, {"two"} if severities == ["error"] else set()):
        assert [each["severity"] for _, each in findings(audit, "library-clash")] == severities


OVERRIDES = "int _ZNSt13random_device7_M_initERKSs(void) { return 0; }"
DRAWS = """int _ZNSt13random_device7_M_initERKSs(), _ZNSt13random_device9_M_getvalEv();
int draw(void) { return _ZNSt13random_device7_M_initERKSs() + _ZNSt13random_device9_M_getvalEv(); }"""


@pytest.mark.parametrize(
    ("mode", "source", "code", "severities"),
    [
        ("RTLD_GLOBAL", OVERRIDES, "import one\nfrom . import _ext", ["error"]),
        ("RTLD_GLOBAL", OVERRIDES, "from . import _ext", ["warning"]),
        ("RTLD_GLOBAL", OVERRIDES, "from . import _ext\nimport one", []),
        ("RTLD_LOCAL", OVERRIDES, "import one\nfrom . import _ext", []),
        ("RTLD_GLOBAL", "int work;", "import one\nfrom . import _ext", []),
    ],
    ids=["certain", "left to the user", "ruled out", "local", "hidden"],
)
def test_a_global_library_overrides_part_of_libstdcxx(house, venv, mode, source, code, severities):
    def overriding(package):
        library(package / "libwork.so", source, "-lstdc++")
        return [""]

    opening = f"import ctypes\nctypes.CDLL(__path__[0] + '/libwork.so', ctypes.{mode})"
    native_project(house, "one", overriding, code=opening)
    native_project(house, "two", lambda _: [DRAWS, "-lstdc++"], code=code)
    site = installed(house, venv)
    bindings = run_tool(
        sys.executable, "-BS", "-c", "import two", cwd=site, env={"LD_DEBUG": "bindings"}
    ).stderr
    assert bool(re.search(r"two/_ext.so.* to .*libwork.so.*_M_init", bindings)) == (severities == ["error"])
    for audit in [stack(house), check(venv)]:
        assert [each["severity"] for _, each in findings(audit, "library-clash")] == severities


def test_a_damaged_rival_is_no_clash_but_still_fails(tmp_path):
    def damaged(package):
        source, shared = bundling("old", "old")(package)
        set_dynamic_entry(shared, DT_SYMTAB, 1 << 40)
        return source, shared

    house = tmp_path / "house"
    native_project(house, "one", damaged)
    native_project(house, "two", bundling("old new", "new"))
    audit = stack(house)
    assert findings(audit, "library-clash") == []
    assert [name for name, _ in findings(audit, "elf-corrupt")] == ["one"]
    assert audit.status == 1


def test_the_systems_copy_can_be_the_rival(tmp_path, venv):
    house, system = tmp_path / "house", tmp_path / "system"
    source, copy = bundling("old", "old")(system)
    native_project(house, "one", lambda _: [source, copy, f"-Wl,-rpath,{system}"])
    native_project(house, "two", bundling("old new", "new"))
    site = installed(house, venv)
    assert (import_error(site, "two", "one"), "new" in import_error(site, "one", "two")) == (None, True)
    [(name, clash)] = findings(stack(house, "--target=host"), "library-clash")
    assert (name, clash["details"]["symbols"]) == ("two", ["new"])
    assert "the system's libshared.so.1" in clash["message"]


@pytest.mark.parametrize(
    ("bundled", "needed", "target", "failing"),
    [
        ("GLIBCXX_3.4.19", "GLIBCXX_3.4.21", "rhel-8", {"two"}),
        ("GLIBCXX_3.4.21", "GLIBCXX_3.4.21", "rhel-8", set()),
        ("GLIBCXX_3.4.29", "GLIBCXX_3.4.21", "rhel-8", {"one", "two"}),
        ("GLIBCXX_3.4.29", "GLIBCXX_3.4.21", "rhel-9", {"two"}),
    ],
)
def test_the_runtime_of_a_named_target_can_be_the_rival(tmp_path, bundled, needed, target, failing):
    def using(folder, version):
        source = "int leaf(), rand(); int use(void) { return leaf() + rand(); }"
        return [source, leaf(folder / "libstdc++.so.6", version=version)]

    house = tmp_path / "house"
    native_project(house, "one", lambda package: using(package, bundled))
    native_project(house, "two", lambda _: using(tmp_path, needed))
    assert {name for name, _ in findings(stack(house, f"--target={target}"), "library-clash")} == failing


@pytest.mark.parametrize(
    ("versions", "in_doubt"), [((None, None), ["two"]), (("V1", "OTHER"), ["two"]), (("V1", "V1"), [])]
)
def test_a_system_copy_whose_symbols_are_not_listed_is_unknown(tmp_path, versions, in_doubt):
    def copy_with(version):
        script = tmp_path / f"{version}.map"
        script.write_text(f"{version} {{ global: later; }};")
        return bundling("old later", "old", *([f"-Wl,--version-script={script}"] if version else []))

    house, system, profile = tmp_path / "house", tmp_path / "system", tmp_path / "profile.json"
    native_project(house, "one", lambda _: copy_with(versions[0])(system))
    native_project(house, "two", copy_with(versions[1]))
    run("host", "--library-path", system, "--python", sys.executable, "-o", profile)
    audit = stack(house, "--target", profile)
    assert [name for name, _ in findings(audit, "library-clash")] == in_doubt
    assert (audit.status, audit.document["summary"]["unknown"]) == (0, len(in_doubt))
    assert findings(stack(house, "--target=host", "--library-path", system), "library-clash") == []


def taking(size):
    model = '__attribute__((tls_model("initial-exec")))'
    return f"__thread char room[{size}] {model}; char f(void) {{ return *room; }}"


@pytest.mark.parametrize(("size", "fits"), [(400, True), (704, False)])
def test_static_tls_is_added_up_over_a_stack(tmp_path, venv, size, fits):
    house, names = tmp_path / "house", ["one", "two", "three"]
    for name in names:
        native_project(house, name, lambda _: [taking(size)])
    site = installed(house, venv)
    assert (import_error(site, *names[:2]), import_error(site, *names) is None) == (None, fits)
    for audit in [stack(house), check(venv)]:
        sums = {
            name: (each["severity"], each["details"]["total"]) for name, each in findings(audit, "static-tls")
        }
        assert sums == ({} if fits else dict.fromkeys(names, ("warning", 3 * size)))


@pytest.mark.parametrize(("imports", "failing"), [("one", set()), ("one, two", {"three"})])
def test_static_tls_is_an_error_where_one_import_takes_too_much(house, imports, failing):
    for name, code in [("one", ""), ("two", ""), ("three", f"import {imports}\n")]:
        native_project(house, name, lambda _: [taking(704)], code=f"{code}from . import _ext")
    for audit in assert_imports(house, failing):
        errors = [each for _, each in findings(audit, "static-tls") if each["severity"] == "error"]
        assert {name for each in errors for name in each["breaks"]} == failing


def needing_a_taker(name, soname, size=1000):
    def build(package):
        library(package / name, taking(size), f"-Wl,-soname,{soname}")
        # Linking with the library itself would make the module need its SONAME.
        stand_in = library(package.parent.with_name("stand-in") / name, "")
        return ["", "-Wl,--no-as-needed", stand_in]

    return build


@pytest.mark.parametrize(
    ("one", "two", "total"),
    [
        (("libx.so", "liba.so"), ("libx.so", "libb.so"), None),
        (("liba.so", "libx.so"), ("libb.so", "libx.so"), 2000),
    ],
    ids=["needed under one name", "only the SONAME is the same"],
)
def test_static_tls_is_taken_once_for_each_needed_name(tmp_path, venv, one, two, total):
    house = tmp_path / "house"
    native_project(house, "one", needing_a_taker(*one))
    native_project(house, "two", needing_a_taker(*two))
    assert (import_error(installed(house, venv), "one", "two") is None) == (total is None)
    for audit in [stack(house), check(venv)]:
        assert [each["details"].get("total") for _, each in findings(audit, "static-tls")] == [total] * 2


@pytest.mark.parametrize("sizes", [(100, 1200), (1200, 100)])
def test_the_largest_copy_of_a_name_counts_for_static_tls(tmp_path, venv, sizes):
    house = tmp_path / "house"
    for size, name in zip(sizes, "ab", strict=True):
        native_project(house, name, needing_a_taker("libx.so", "libx.so", size))
    native_project(house, "c", lambda _: [taking(800)])
    assert "static TLS" in import_error(installed(house, venv), "ab"[sizes.index(1200)], "c")
    assert {each["details"].get("total") for _, each in findings(stack(house), "static-tls")} == {2000}


@pytest.mark.parametrize(("opens", "fits"), [("a b", True), ("a b c", False)])
def test_static_tls_is_added_up_over_one_import(tmp_path, venv, opens, fits):
    def build(package):
        for name in "abc":
            library(package / f"lib{name}.so", taking(704).replace("room", f"room_{name}"))
        return [""]

    code = "import ctypes\n" + "".join(
        f"ctypes.CDLL(__path__[0] + '/lib{name}.so')\n" for name in opens.split()
    )
    wheel = native_project(tmp_path / "house", "demo", build, code=code)
    assert (import_error(installed(wheel.parent, venv), "demo") is None) == fits
    assert check(wheel).errors == (set() if fits else {"static-tls"})


def test_only_a_preload_helps_static_tls_that_is_aligned_too_far(tmp_path, venv):
    source = taking(8).replace("tls_model", "aligned(128), tls_model")
    wheel = native_project(tmp_path / "house", "demo", lambda _: [source])
    site = installed(wheel.parent, venv)
    settings = {
        "LD_PRELOAD": str(site / "demo/_ext.so"),
        "GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=99999",
    }
    advice = check(wheel, "--target=rhel-9").finding("static-tls")["help"]
    for name, value in settings.items():
        assert succeeds(venv / "bin/python", "-c", "import demo", env={name: value}) == (name in advice)
