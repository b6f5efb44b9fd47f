#include "wheelaudit/base/io/programs.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>

#include "wheelaudit/base/io/files.hpp"

namespace wheelaudit::inline base {

namespace {

std::mutex audited_mutex;
Strings audited_so_far;

bool is_audited(const std::string& path) {
  const std::string real = real_path(path);
  return std::ranges::any_of(audited_paths(), [&](const std::string& each) { return is_within(real, each); });
}

// Build jobs often put their checkout on PYTHONPATH. A venv there is on PATH because the user activated it.
bool may_load_from(const std::string& entry, std::string_view variable) {
  const std::string working_folder = real_path(".");
  if (!entry.starts_with('/') || is_audited(entry)) return false;
  return variable != "PYTHONPATH" || working_folder == "/" || !is_within(real_path(entry), working_folder);
}

}  // namespace

void forbid_running(const std::string& audited) {
  const std::scoped_lock lock(audited_mutex);
  if (std::string real = real_path(audited); !real.empty()) audited_so_far.push_back(std::move(real));
}

Strings audited_paths() {
  const std::scoped_lock lock(audited_mutex);
  return audited_so_far;
}

Strings programs_named(const std::string& name) {
  Strings paths;
  if (mentions(name, "/"))
    paths.push_back(name);
  else
    for (const std::string& folder : split_any(environment_variable("PATH"), ":"))
      if (folder.starts_with('/')) paths.push_back(join_path(folder, name));
  std::erase_if(paths, [](const std::string& path) {
    return type_of(path) != FileType::regular || access(path.c_str(), X_OK) != 0;
  });
  return paths;
}

std::string runnable(const std::string& program) {
  if (is_audited(program)) return "";
  return is_audited(std::string(parent_of(program))) ? real_path(program) : program;
}

std::string find_program(const std::string& name) {
  for (const std::string& program : programs_named(name))
    if (std::string path = runnable(program); !path.empty()) return path;
  return "";
}

Strings environment_for_helpers() {
  constexpr std::array search_paths{"PATH",       "LD_LIBRARY_PATH", "PYTHONPATH",
                                    "PYTHONHOME", "PYTHONUSERBASE",  "PYTHONPYCACHEPREFIX"};
  Strings variables;
  for (char* const* variable = environ; *variable != nullptr; ++variable) {
    const std::string name(before(*variable, "="));
    if (!contains(search_paths, name)) {
      variables.emplace_back(*variable);
      continue;
    }
    Strings entries = split_any(environment_variable(name.c_str()), ":");
    std::erase_if(entries, [&](const std::string& entry) { return !may_load_from(entry, name); });
    if (!entries.empty()) variables.push_back(name + "=" + join(entries, ":"));
  }
  return variables;
}

std::string own_program() {
  const bool kernel_started_a_loader = getauxval(AT_BASE) == 0;
  return kernel_started_a_loader ? program_invocation_name : "/proc/self/exe";
}

Strings places_of_helper(const std::string& name) {
  const std::string launcher = environment_variable("WHEELAUDIT_LAUNCHER");
  return {join_path(parent_of(launcher.empty() ? real_path(own_program()) : launcher), name), name};
}

}  // namespace wheelaudit::inline base
