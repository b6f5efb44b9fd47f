#include "rules/crashes/loaded_code.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text> flushes_on_load{
    "on-load", "loading it turns on flush-to-zero for the whole process", "{}",
    "after the import, the smallest floats count as zero in every module"};

void check_float_mode(const PlatformContext& context, Findings& out) {
  for_each_loaded_code(context, [&](const analysis::Load&, const File& file, const Slice& slice) {
    const std::optional<CodePlace>& place = slice.code.flushes_to_zero;
    if (!place) return;
    // The function of crtfastmath.o does nothing else, so it is known even without its name.
    const bool is_from_compiler = place->function.empty() ? place->address - place->function_address <= 20
                                                          : place->function == "set_fast_math";
    out.push_back(
        {flushes_on_load(is_from_compiler
                             ? "link without -ffast-math, -Ofast and -funsafe-math-optimizations, or with "
                               "GCC 13 or later, which no longer adds this code to a library"
                             : "set the mode only around the code that wants it, and put it back after"),
         file.member, Severity::warning});
    cite_code(out.back(), slice, *place, "which runs as it loads");
  });
}

}  // namespace

extern const Rule flush_to_zero{
    .id = "flush-to-zero",
    .summary = "loading a library changes the floating-point mode of the process",
    .severity = "warning",
    .explanation =
        "Linking with `-ffast-math` adds an initialiser that makes the CPU treat subnormal floats as zero. "
        "The mode belongs to the thread, and threads that start later inherit it, so NumPy and all other "
        "code then compute differently. Code that sets the mode for one call, or puts it back, does not "
        "count, and neither does a program.",
    .example = {"A module was linked with `-ffast-math` by GCC 12.",
                "Link it without that option, or with GCC 13 or later."},
    .remedy = "use another release, or keep it out of processes whose results depend on very small numbers",
    .help_for_copy =
        "this library was copied in, so bundle a build of it that was linked without -ffast-math",
    .impact = Impact::use,
    .check_platform = check_float_mode};

}  // namespace wheelaudit::rules
