// The checks that only Windows has.
#include "systems/common/checks.hpp"

#include "systems/windows/system.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/formats/pe/facts.hpp"
#include "wheelaudit/python/releases.hpp"

namespace wheelaudit::systems {

namespace {

constexpr auto bundle_current_runtime =
    "bundle a current one, under a name of the wheel's own as `delvewheel repair` gives it";
constexpr CauseType<Text> old_runtime_shared{
    "old-runtime-shared",
    "it is the C++ runtime {} under its plain name, so wheels that are imported later get it too",
    bundle_current_runtime, "code from Visual C++ 14.40 or later then crashes when it locks a std::mutex"};
constexpr CauseType<Text, Text, Text> old_runtime_used{
    "old-runtime-used", "it is from Visual C++ {}, but {} is the runtime of {}", bundle_current_runtime,
    "it crashes when it locks a std::mutex"};
constexpr CauseType<Subject> delay_loaded{"delay-loaded",
                                          "loads {} at the first call into it, and that is not bundled"};

// From these tools on, the constructor of std::mutex leaves all the work to a runtime that is as new
// (the changelog of Microsoft's STL, for Visual Studio 2022 17.10).
constexpr Version first_with_constexpr_mutex{14, 40};

// python3.dll only forwards the stable ABI to the Python that has the GIL.
Answer is_dll_of_python(std::string_view dll, const python::PythonInstallation& python) {
  const std::string_view version = formats::python_dll_version(dll);
  if (version.empty()) return Answer::unknown;
  const bool suits = version == replace_all(python::series_of(python), ".", "") ||
                     (version == "3" && !python.free_threaded) ||
                     (version == "3t" && python.version >= Version{3, 15});
  return suits ? Answer::yes : Answer::no;
}

// Other linkers write 2.x or 14.0, which date nothing.
bool is_old_cpp_runtime(const formats::PeFacts& facts) {
  return facts.linker[0] == 14 && facts.linker < first_with_constexpr_mutex && facts.defines("_Mtx_lock");
}

bool locks_new_mutex(const formats::PeFacts& user, const formats::PeFacts::Imports& imports) {
  return user.linker >= first_with_constexpr_mutex && contains(imports.symbols, "_Mtx_lock") &&
         !contains(imports.symbols, "_Mtx_init_in_situ");
}

}  // namespace

void check_python_dll(const rules::PlatformContext& context, Findings& out) {
  check_python_library(context, is_dll_of_python, out);
}

void check_delayed_dlls(const rules::PlatformContext& context, Findings& out) {
  for_each_slice<formats::PeFacts>(context, [&](const File& file, const formats::PeFacts& facts) {
    for (const std::string& dll : facts.optional)
      if (!is_windows_dll(dll) && !is_interpreter_dll(dll) && analysis::find_left_to_site(dll) == nullptr &&
          context.installation.named(dll).empty())
        out.push_back({.cause = delay_loaded(dll),
                       .member = file.member,
                       .severity = Severity::note,
                       .details = {{"library", dll}}});
  });
}

void check_cpp_runtime(const rules::PlatformContext& context, Findings& out) {
  analysis::for_each_own_binary(context.graph, [&](const analysis::Load& load,
                                                   const analysis::LoadedObject& object) {
    const auto& facts = static_cast<const formats::PeFacts&>(*object.file->native());
    if (facts.soname == "msvcp140.dll" && load.role != analysis::Role::program && is_old_cpp_runtime(facts))
      out.push_back({.cause = old_runtime_shared(facts.linker.text()),
                     .member = object.file->member,
                     .severity = Severity::warning,
                     .impact = Impact::use,
                     .details = {{"library", facts.soname}, {"version", facts.linker.text()}}});
    for (const formats::PeFacts::Imports& imports : facts.imports) {
      const analysis::LoadedObject* dll = as_plain(load).library_of(object, imports.dll);
      if (dll == nullptr || !dll->comes_with_input || !locks_new_mutex(facts, imports)) continue;
      if (const auto& runtime = static_cast<const formats::PeFacts&>(*dll->file->native());
          is_old_cpp_runtime(runtime))
        out.push_back(
            {.cause = old_runtime_used(facts.linker.text(), where_is(*dll->file), runtime.linker.text()),
             .member = object.file->member,
             .severity = Severity::warning,
             .impact = Impact::use,
             .details = {{"library", imports.dll}, {"version", runtime.linker.text()}}});
    }
  });
}

}  // namespace wheelaudit::systems
