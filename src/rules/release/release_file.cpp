#include "wheelaudit/analysis/platform/audience.hpp"
#include "wheelaudit/packaging/metadata.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/release.hpp"

namespace wheelaudit::rules {

ReleaseFile::ReleaseFile(const scan::WheelListing& wheel, const Strings& members)
    : file_name(base_name(wheel.input.path)), name(wheel.name), is_listed(wheel.fault.empty()) {
  if (!is_listed) return;
  for (const auto& [system, tag] : analysis::Audience(name.tags(), "").systems) systems += system + "\n";
  requirements = wheel.requirements;
  requires_python = wheel.requires_python;
  for (const std::string& member : members) {
    const bool is_extension = python::is_named_as_extension(member);
    has_libraries = has_libraries || is_shared_object_name(base_name(member)) || member.ends_with(".dll") ||
                    member.ends_with(".dylib");
    if (!is_extension && !member.ends_with(".py")) continue;
    if (std::string module = python::module_of_member(member); !module.empty())
      (is_extension ? extensions : sources).insert(std::move(module));
  }
}

// From metadata 2.2, a field that is not marked as dynamic must be the same in every wheel (PEP 643).
ReleaseFile::ReleaseFile(const scan::Sdist& sdist)
    : file_name(sdist.file_name), name{.project = sdist.project, .version = sdist.version} {
  const Headers metadata = packaging::parse_headers(sdist.pkg_info.value_or(""));
  if (Version::parse(metadata.get("Metadata-Version")) < Version{2, 2}) return;
  const Strings dynamic = split_any(lower(join(metadata.all("Dynamic"), " ")));
  if (!contains(dynamic, "requires-dist")) requirements = packaging::parse_requirements(metadata);
  if (!contains(dynamic, "requires-python")) requires_python = metadata.get("Requires-Python");
}

}  // namespace wheelaudit::rules
