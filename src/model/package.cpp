#include "wheelaudit/model/package.hpp"

namespace wheelaudit::inline model {

std::string normal_project_name(std::string_view name) { return join(split_any(lower(name), "-_."), "-"); }

std::string project_in_file_names(std::string_view name) {
  return replace_all(normal_project_name(name), "-", "_");
}

Strings WheelName::tags() const {
  Strings result;
  for (const std::string& python : pythons)
    for (const std::string& abi : abis)
      for (const std::string& platform : platforms)
        result.push_back(fmt::format("{}-{}-{}", python, abi, platform));
  return result;
}

std::vector<PlatformTag> WheelName::platform_tags() const {
  return transformed(platforms, PlatformTag::parse);
}

std::vector<PythonTag> WheelName::python_tags() const {
  std::vector<PythonTag> result;
  for (const std::string& python : pythons)
    for (const std::string& abi : abis) result.emplace_back(python, abi);
  return result;
}

std::string WheelName::file_name() const {
  return fmt::format("{}-{}-{}{}-{}-{}.whl", project, version, build.empty() ? "" : build + "-",
                     join(pythons, "."), join(abis, "."), join(platforms, "."));
}

std::unordered_map<std::string_view, std::string_view> Record::unusual_algorithms() const {
  std::unordered_map<std::string_view, std::string_view> algorithms;
  for (const RecordRow& row : rows)
    if (!row.hash.empty() && !row.hash.starts_with("sha256=")) algorithms[row.member] = before(row.hash, "=");
  return algorithms;
}

std::string Headers::get(std::string_view key) const {
  const Strings values = all(key);
  return values.empty() ? "" : values[0];
}

Strings Headers::all(std::string_view key) const { return values_under(fields, key); }

}  // namespace wheelaudit::inline model
