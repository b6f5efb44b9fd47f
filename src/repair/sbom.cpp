#include "repair/sbom.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/process.hpp"
#include "wheelaudit/base/json.hpp"
#include "wheelaudit/formats/archive/digest.hpp"

namespace wheelaudit::repair {

namespace {

std::string first_line_from(const Strings& command) {
  const ProcessOutput output = run_program(command);
  return output.succeeded ? std::string(trim(before(output.text, "\n"))) : "";
}

std::string system_name() {
  for (const std::string& line : split_any(try_read_file("/etc/os-release"), "\n"))
    if (line.starts_with("ID=")) return replace_all(line.substr(3), "\"", "");
  return "unknown";
}

std::string url_encoded(const std::string& text) {
  return replace_all(replace_all(text, "+", "%2B"), ":", "%3A");
}

}  // namespace

std::optional<SystemPackage> owner_of(const std::string& path) {
  // dpkg knows a file by the name it had before /lib was merged into /usr.
  for (const std::string& known_as : {path, path.starts_with("/usr/lib") ? path.substr(4) : path}) {
    const std::string owner(before(first_line_from({"dpkg-query", "--search", known_as}), " ,"));
    if (owner.ends_with(':'))
      return SystemPackage{"deb", std::string(before(owner, ":")),
                           first_line_from({"dpkg-query", "--show", "--showformat=${Version}",
                                            owner.substr(0, owner.size() - 1)})};
  }
  if (const Strings words = split_any(first_line_from(
          {"rpm", "--query", "--file", "--queryformat=%{NAME} %{VERSION}-%{RELEASE}\n", path}));
      words.size() == 2)
    return SystemPackage{"rpm", words[0], words[1]};
  const Strings words = split_any(first_line_from({"apk", "info", "--who-owns", path}));
  const size_t release = words.empty() ? std::string::npos : words.back().rfind("-r");
  const size_t version = release == std::string::npos ? release : words.back().rfind('-', release - 1);
  if (version == std::string::npos) return std::nullopt;
  return SystemPackage{"apk", words.back().substr(0, version), words.back().substr(version + 1)};
}

std::string make_sbom(const WheelName& wheel, const std::vector<BundledFile>& bundled_files) {
  const std::string name = normal_project_name(wheel.project);
  const std::string wheel_url = fmt::format("pkg:pypi/{}@{}?file_name={}", name, url_encoded(wheel.version),
                                            url_encoded(wheel.file_name()));
  const Json itself{{"type", "library"},
                    {"bom-ref", wheel_url},
                    {"name", name},
                    {"version", wheel.version},
                    {"purl", wheel_url}};
  Json components = Json::array({itself});
  Strings references;
  for (const auto& [path, package] : bundled_files) {
    if (!package) continue;
    const std::string url = fmt::format("pkg:{}/{}/{}@{}", package->type, system_name(),
                                        url_encoded(package->name), url_encoded(package->version));
    references.push_back(fmt::format("{}#{}", url, formats::to_hex(formats::sha256(path))));
    components.push_back({{"type", "library"},
                          {"bom-ref", references.back()},
                          {"name", package->name},
                          {"version", package->version},
                          {"purl", url}});
  }
  if (references.empty()) return "";
  Json dependencies = Json::array({{{"ref", wheel_url}, {"dependsOn", references}}});
  for (const std::string& reference : references) dependencies.push_back({{"ref", reference}});
  return dump_json({{"bomFormat", "CycloneDX"},
                    {"specVersion", "1.4"},
                    {"version", 1},
                    {"metadata",
                     {{"component", itself},
                      {"tools", Json::array({{{"name", "wheelaudit"}, {"version", WHEELAUDIT_VERSION}}})}}},
                    {"components", components},
                    {"dependencies", dependencies}},
                   2) +
         "\n";
}

}  // namespace wheelaudit::repair
