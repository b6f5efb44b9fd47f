"""Fixtures that load and then crash, and qemu as their judge."""

import functools
import os
import signal
import subprocess
import sysconfig

from .compilers import PYTHON_HEADERS, compiler, cross_root, library, program
from .loaders import loader
from .tools import DEPS, conda, qemu
from .wheels import pack

TAGS = {"x86_64": "cp312-cp312-manylinux2014_x86_64", "aarch64": "cp312-cp312-manylinux2014_aarch64"}

# It does what `import` does, and then calls `work` if the file has it. It needs no Python for the CPU.
RUNNER = """
void *dlopen(const char *, int), *dlsym(void *, const char *); char *dlerror(void); int puts(const char *);
void *PyModuleDef_Init(void *definition) { return definition; }
void *PyLong_FromLong(long number) { return &"object"; }
int main(int argc, char **argv) {
  void *file = dlopen(argv[1], 1);
  if (!file) return puts(dlerror()), 1;
  void (*start)(void) = dlsym(file, "PyInit__ext"), (*work)(void) = dlsym(file, "work");
  if (start) start();
  if (work) work();
  volatile float least = 1.17549435e-38f;
  return puts(least / 2 == 0 ? "flushed" : "exact") < 0;
}"""


def system_of(architecture):
    return "aarch64" if architecture == "aarch64" else "2.17"


def binutil(name, architecture):
    gcc = compiler(system_of(architecture))[0]
    return gcc.with_name(gcc.name.replace("gcc", name))


@functools.cache
def runner(architecture):
    built = DEPS / f"tools/runner-{architecture}-{os.getpid()}"
    program(built, RUNNER, "-rdynamic", "-ldl", "-lpthread", system=system_of(architecture))
    return built.replace(built.with_name(f"runner-{architecture}"))


def emulate(architecture, cpu, *command, library_folders=()):
    """With no `cpu`, an x86-64 command runs on this machine's own."""
    if architecture == "aarch64":
        root = cross_root(architecture)
        [runtime] = compiler(architecture)[0].parents[1].glob("lib/gcc/*/*/libgcc_s.so.1")
        libraries = "LD_LIBRARY_PATH=" + ":".join(map(str, [root / "lib", runtime.parent, *library_folders]))
        command = [qemu(architecture), "-cpu", cpu, "-L", root, "-E", libraries, *map(str, command)]
    elif cpu:
        command = [qemu(architecture), "-cpu", cpu, *command]
    return subprocess.run(command, capture_output=True, text=True, cwd="/", env={}, timeout=120)


def load_on(cpu, path, architecture="x86_64"):
    """Give "exact" or "flushed" by the floating-point mode afterwards, or "SIGILL"."""
    start = loader("2.17") if architecture == "x86_64" else []
    done = emulate(architecture, cpu, *start, runner(architecture), path)
    assert done.returncode in {0, -signal.SIGILL}, done.stdout + done.stderr
    return done.stdout.strip() if done.returncode == 0 else "SIGILL"


def module(site, source, *flags, architecture="x86_64", name="_ext", **options):
    """An extension. Unless the source has an entry point, it gets one that does nothing."""
    if "PyInit_" not in source:
        source += f"\nint PyInit_{name}(void) {{ return 0; }}"
    return library(site / f"demo/{name}.so", source, "-O2", *flags, system=system_of(architecture), **options)


def wheel_of(site, architecture="x86_64", **options):
    return pack(site, TAGS[architecture], **options)


def python_module(site, source, *flags, python_headers=PYTHON_HEADERS, name="_ext.so", **options):
    """A real extension. `source` defines `int start(void)`, which fails the import if it is negative."""
    whole = f"""#include <Python.h>
        {source}
        static PyModuleDef definition = {{PyModuleDef_HEAD_INIT, "_ext"}};
        PyMODINIT_FUNC PyInit__ext(void) {{ return start() < 0 ? NULL : PyModule_Create(&definition); }}"""
    return library(site / f"demo/{name}", whole, python_headers, *flags, **options)


def python_of(series):
    if series == sysconfig.get_python_version():
        return DEPS / "test/bin/python"
    specs = [f"python={series.rstrip('t')}", *["python-freethreading"] * series.endswith("t")]
    return conda(f"python-{series}", *specs) / "bin/python"


def import_with(python, *folders, code="import demo._ext", through=()):
    return subprocess.run(
        [*through, python, "-c", code],
        capture_output=True,
        text=True,
        env={"PYTHONPATH": ":".join(map(str, folders)), "OPENBLAS_NUM_THREADS": "1"},
    )
