#include "systems/linux/rules/context.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Count, Subject, Text> several_runtimes{
    "copies", "{} {} runtimes would share one process: {}", "link everything against one of them"};

using RuntimeCopies = std::map<std::string, const File*>;  // by SONAME, since one name loads once

void report_copies(std::string_view runtime, const RuntimeCopies& copies, Findings& out) {
  Strings names;
  const File* own = nullptr;
  for (const auto& [soname, file] : copies) {
    names.push_back(file->origin == File::Origin::promise ? "the system's " + soname : where_is(*file));
    if (own == nullptr && file->origin == File::Origin::input) own = file;
  }
  if (copies.size() < 2) return;
  // Most wheels that use OpenMP bundle GCC's, whose copies only run more threads than they need.
  const bool is_all_gomp =
      std::ranges::all_of(copies, [](const auto& copy) { return library_stem(copy.first) == "libgomp"; });
  out.push_back({.cause = several_runtimes(copies.size(), runtime, listed(names)),
                 .member = own != nullptr ? own->member : "",
                 .severity = Severity::warning,
                 .details = {{"runtime", std::string(runtime)}, {"copies", names}},
                 .is_for_builder = is_all_gomp});
}

void check_runtimes(const LinuxContext& context, Findings& out) {
  static const std::vector<Row> runtimes = read_table("runtimes.tsv");
  for (const Row& runtime : runtimes) {
    const Strings patterns = split_any(runtime[1]);
    std::unordered_map<const File*, bool> is_runtime;
    RuntimeCopies in_python;
    std::set<std::string_view> imported;  // a process has one build of each module
    for (const LinuxLoad& load : context.graph.linux_loads) {
      if (load.role == analysis::Role::copy) continue;
      if (load.role == analysis::Role::extension &&
          !imported.insert(python::without_suffixes(load.entry().path)).second)
        continue;
      RuntimeCopies alone;
      for (const analysis::LoadedObject& object : load.objects) {
        const File& file = *object.file;
        const auto [known, added] = is_runtime.try_emplace(&file);
        if (added)
          known->second = formats::is_native_elf(file) && glob_match_any(patterns, std::string(file.name()));
        if (known->second)
          (load.role == analysis::Role::extension ? in_python : alone)
              .emplace(formats::elf_of(file)->soname.empty() ? file.name() : formats::elf_of(file)->soname,
                       &file);
      }
      report_copies(runtime[0], alone, out);
    }
    report_copies(runtime[0], in_python, out);
  }
}

}  // namespace

extern const rules::Rule runtime_duplicated{
    .id = "runtime-duplicated",
    .summary = "two OpenMP, MPI, C++ or CUDA runtimes would share one process",
    .severity = "warning; note for copies of GCC's OpenMP, if you only install them",
    .explanation =
        "Each copy keeps its own threads, locks and state. Two OpenMP runtimes oversubscribe the CPUs or "
        "abort, and objects that pass between two C++ runtimes can crash.",
    .example = {"One project bundles Intel's `libiomp5.so`, and another LLVM's `libomp.so`.",
                "Use them in separate processes, or take both from one source, such as conda-forge."},
    .remedy =
        "use those projects in separate processes, or take them all from one source, such as conda-forge",
    .impact = Impact::use,
    .check_platform = on_linux<check_runtimes>};

}  // namespace wheelaudit::systems
