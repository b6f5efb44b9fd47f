// Each system has its own check: see SystemRules.
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

extern const Rule symbol_undefined{
    .id = "symbol-undefined",
    .summary = "nothing that will be loaded defines a needed symbol",
    .severity = "error; warning if another member, or a library whose exports are unknown, may supply it",
    .explanation =
        "Python imports with RTLD_NOW, so every symbol that a relocation uses must be defined by the "
        "interpreter or by a library in the same load. An unversioned reference to a new libc function fails "
        "on old systems, though no version need shows it. glibc is several libraries, and a symbol counts "
        "only in the one that has it in that release: `shm_open` needs librt before 2.34. A library that "
        "Python opened earlier with RTLD_GLOBAL counts. Python's own symbols are looked up in an "
        "environment's interpreter, and else judged by `python-abi-mismatch`. On macOS, iOS and Windows, an "
        "import names its library, and is looked up if that is bundled. On Android, a module must link "
        "libpython.",
    .example =
        {"torchaudio 2.5.1 is installed with torch 2.6.0, which no longer has a function that it calls.",
         "Install the torch that it requires, `torch==2.5.1`."},
    .remedy = use_another_build};

}  // namespace wheelaudit::rules
