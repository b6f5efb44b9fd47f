// The parts of Python's standard library with which code tells its platform and finds its own files. None of
// them has an effect. Anything that is not modelled is unknown.
#pragma once

#include "python/evaluation/value.hpp"
#include "wheelaudit/packaging/marker.hpp"

namespace wheelaudit::python {

// From <dlfcn.h> on Linux. Only whether two flags are the same matters.
constexpr std::int64_t rtld_lazy = 0x1;
constexpr std::int64_t rtld_now = 0x2;
constexpr std::int64_t rtld_global = 0x100;

Answer has_flag(const Value& flags, std::int64_t flag);

class StandardLibrary {
 public:
  StandardLibrary(ModuleIndex& modules, const packaging::MarkerValues& markers)
      : modules_(modules), markers_(markers) {}

  // Whether every Python has the module, as far as is known here.
  static bool has_module(std::string_view name);
  bool has_told_version() const { return has_told_version_; }

  // Whether `sys.platform` is known to be that.
  bool is_on(std::string_view platform) const { return marker("sys_platform").text == platform; }
  bool is_off_windows() const { return marker("sys_platform").is_exact_text() && !is_on("win32"); }
  std::string_view library_suffix() const {
    return is_on("win32") ? ".dll" : is_on("darwin") ? ".dylib" : ".so";
  }

  // What a dotted name stands for: a constant, or else the name itself.
  Value value_of(std::string name) const;
  Value attribute_of(const Value& receiver, std::string_view name) const;
  // These take single values.
  Value call(std::string_view name, const Values& arguments);
  Value call_method(const Value& receiver, std::string_view name, const Values& arguments);

  // Whether nothing has that path, where no distribution that is still to come could put it.
  bool surely_lacks(const std::string& path) const;
  // How many paths have been gone through in folders, since the last call.
  size_t take_work() { return std::exchange(work_, 0); }

 private:
  Value marker(std::string_view name) const;
  Value version_info() const;
  Value call_builtin(std::string_view name, const Values& arguments) const;
  Value call_on_path(std::string_view name, const Value& path, std::span<const Value> others);
  Value folder_of_package(const Value& package);
  Value find_spec(const Value& name);
  Value exists(const Value& path, bool as_file, bool as_folder) const;
  Value walk(const Value& top);
  Value glob(const std::string& pattern);

  ModuleIndex& modules_;
  const packaging::MarkerValues& markers_;
  size_t work_ = 0;
  size_t paths_listed_ = 0;
  mutable bool has_told_version_ = false;
};

// A method of `str`, which takes single values.
Value call_string_method(const std::string& text, std::string_view name, const Values& arguments);

}  // namespace wheelaudit::python
