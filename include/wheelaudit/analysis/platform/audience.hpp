// Where a wheel installs, by its tags and its Requires-Python.
#pragma once

#include "wheelaudit/model/result.hpp"

namespace wheelaudit::analysis {

// One series of one kind of Python.
struct Interpreter {
  // It stands for all that are still to come.
  static constexpr Version far_future{3, 40};

  auto operator<=>(const Interpreter&) const = default;
  // "3.12", "3.13t" or "PyPy 3.11".
  std::string name() const;

  std::string implementation;  // as in tags: cp, pp
  std::string build;           // t for free-threaded, d for debug, u for wide Unicode
  Version version;
};

// "3.8 to 3.10, 3.13t and 3.14 or later".
std::string describe_interpreters(const std::set<Interpreter>& interpreters);

struct Audience {
  static constexpr auto any_system = "any";

  Audience(const Strings& tags, std::string requires_python);
  explicit Audience(const Result& wheel) : Audience(wheel.tags, wheel.requires_python.value_or("")) {}

  // The tag by which it installs there. Null if it does not.
  const PythonTag* tag_for(const Interpreter& interpreter) const;
  // The first of the series that Requires-Python admits, such as 3.9.2.
  Version first_release_of(const Interpreter& interpreter) const;

  // By system, such as "macOS on arm64", the oldest tag for it.
  std::map<std::string, PlatformTag> systems;
  std::vector<PythonTag> pythons;
  // For a tag such as py3, only the plain CPythons are listed.
  std::set<Interpreter> interpreters;

 private:
  std::string requires_python_;
};

}  // namespace wheelaudit::analysis
