// The values are those of the table in the "Dependency specifiers" specification.
#include "wheelaudit/packaging/marker.hpp"

namespace wheelaudit::packaging {

namespace {

MarkerValues markers_of(const PythonTag& tag) {
  MarkerValues values;
  if (tag.implementation == "cp")
    values = {{"implementation_name", "cpython"}, {"platform_python_implementation", "CPython"}};
  if (tag.implementation == "pp")
    values = {{"implementation_name", "pypy"}, {"platform_python_implementation", "PyPy"}};
  if (!values.empty() && tag.version.size() > 1 && !tag.is_stable_abi())
    values["python_version"] = tag.version.text();
  return values;
}

}  // namespace

MarkerValues markers_of(const PlatformTag& tag) {
  using enum PlatformTag::System;
  if (tag.system == macos)
    return {{"os_name", "posix"}, {"sys_platform", "darwin"}, {"platform_system", "Darwin"}};
  if (tag.system == ios) return {{"os_name", "posix"}, {"sys_platform", "ios"}};
  if (tag.system == android)
    return {{"os_name", "posix"}, {"sys_platform", "android"}, {"platform_system", "Android"}};
  if (tag.system == pyodide)
    return {{"os_name", "posix"}, {"sys_platform", "emscripten"}, {"platform_system", "Emscripten"}};
  if (tag.system == windows)
    return {{"os_name", "nt"}, {"sys_platform", "win32"}, {"platform_system", "Windows"}};
  if (tag.system != linux_kernel) return {};
  return {{"os_name", "posix"},
          {"sys_platform", "linux"},
          {"platform_system", "Linux"},
          {"platform_machine", tag.architecture}};
}

MarkerValues markers_of(const WheelName& wheel) {
  const auto common_markers = [](const auto& tags) {
    MarkerValues common = tags.empty() ? MarkerValues() : markers_of(tags[0]);
    for (const auto& tag : tags) {
      const MarkerValues own = markers_of(tag);
      std::erase_if(common, [&](const auto& value) { return !contains(own, value); });
    }
    return common;
  };
  MarkerValues values = common_markers(wheel.platform_tags());
  values.merge(common_markers(wheel.python_tags()));
  return values;
}

Answer marker_holds(std::string_view marker, MarkerValues values, const MarkerSets& sets) {
  if (marker.empty()) return Answer::yes;
  if (values.contains("python_full_version") || !values.contains("python_version"))
    return evaluate_marker(marker, values, sets);
  const auto on_release = [&](std::string_view patch) {
    values["python_full_version"] = fmt::format("{}.{}", values["python_version"], patch);
    return evaluate_marker(marker, values, sets);
  };
  const Answer first = on_release("0");
  return first == on_release("99") ? first : Answer::unknown;
}

Answer applies(const Requirement& requirement, MarkerValues values, const Strings& extras) {
  if (!requirement.fault.empty()) return Answer::no;
  if (requirement.marker.empty()) return Answer::yes;
  values["extra"] = "";
  Answer best = marker_holds(requirement.marker, values);
  if (!mentions(requirement.marker, "extra")) return best;
  if (extras.size() > limits::extras)
    throw LimitExceeded(
        fmt::format("more than {} extras are asked of one project, which is the limit", limits::extras));
  for (size_t i = 0; i < extras.size() && best != Answer::yes; ++i) {
    values["extra"] = extras[i];
    if (const Answer answer = marker_holds(requirement.marker, values); answer != Answer::no) best = answer;
  }
  return best;
}

bool may_apply(const Requirement& requirement, const MarkerValues& values) {
  return requirement.marker.empty() || !requirement.fault.empty() ||
         evaluate_marker(requirement.marker, values) != Answer::no;
}

}  // namespace wheelaudit::packaging
