// What PyPI alone refuses, from warehouse's forklift/legacy.py and forklift/metadata.py.

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/wheel/entry_points.hpp"
#include "wheelaudit/wheel/layout.hpp"
#include "wheelaudit/wheel/project_version.hpp"

namespace wheelaudit {

namespace {

bool is_one_of(std::string_view word, std::string_view choices) {
  return contains(split(choices, ' '), word);
}

bool pypi_accepts(const PlatformTag& tag) {
  if (is_one_of(tag.text, "any win32 win_amd64 win_arm64 win_ia64 linux_armv6l linux_armv7l")) return true;
  const Strings parts = split_any(tag.text, "_");
  if (tag.libc != Libc::none) {
    if (parts[0] != "manylinux" && parts[0] != "musllinux") return tag.legacy_alias() == tag.text;
    return is_one_of(tag.architecture, "x86_64 i686 aarch64 armv7l ppc64le s390x riscv64") ||
           (tag.architecture == "ppc64" && tag.libc == Libc::glibc);
  }
  if (tag.system == PlatformTag::System::macos)
    return (parts[1] == "10" || (is_one_of(parts[1], "11 12 13 14 15 26") && parts[2] == "0")) &&
           is_one_of(tag.architecture,
                     "ppc ppc64 i386 x86_64 arm64 intel fat fat3 fat64 universal universal2");
  const Strings others{"ios_[0-9]*_arm64_iphone*",  "ios_[0-9]*_x86_64_iphone*", "android_[0-9]*_armeabi_v7a",
                       "android_[0-9]*_arm64_v8a",  "android_[0-9]*_x86",        "android_[0-9]*_x86_64",
                       "pyemscripten_[0-9]*_wasm32"};
  return glob_match_any(others, tag.text);
}

void check_upload_name(const Package& wheel, Findings& out) {
  const WheelName& name = wheel.name;
  if (!name.fault.empty()) return;
  for (const PlatformTag& tag : name.platform_tags())
    if (!pypi_accepts(tag))
      out.push_back({.message = "PyPI refuses the platform tag " + tag.text,
                     .help = tag.is_linux() && tag.libc == Libc::none
                                 ? "give it a manylinux or musllinux tag with `wheelaudit repair`"
                                 : ""});
  if (mentions(name.version, "+"))
    out.push_back(
        {.message = "PyPI refuses the local version " + name.version, .help = "drop the part from the + on"});
  const std::string normal = replace_all(normal_project_name(name.project), "-", "_");
  const std::string dist_info = fmt::format("{}-{}.dist-info", name.project, name.version);
  if (normal != name.project)
    out.push_back(
        {.message = fmt::format("PyPI wants the file name to start with {}, not {}", normal, name.project),
         .help = "update the build backend"});
  else if (!wheel.dist_info.empty() && wheel.dist_info != dist_info)
    out.push_back(
        {.member = wheel.dist_info, .message = "PyPI wants the folder spelled exactly as " + dist_info});
}

void check_upload_size(const Subject& subject, const Package& wheel, Findings& out) {
  if (wheel.archive_size > subject.settings.upload_size_limit)
    out.push_back(
        {.message = fmt::format("the file is {}, and PyPI's size limit is {}", human_size(wheel.archive_size),
                                human_size(subject.settings.upload_size_limit)),
         .help = "if the project's limit was raised, pass it as --max-size"});
  std::uint64_t unpacked = 0;
  for (const File& file : subject.tree.files) unpacked += file.size;
  if (unpacked > 64 * limits::mib && unpacked > 50 * wheel.archive_size)
    out.push_back(
        {.message = fmt::format("it unpacks to {}, over 50 times its size, a ratio that PyPI refuses",
                                human_size(unpacked))});
}

void check_upload_metadata(const Tree& tree, const Package& wheel, const Headers& metadata, Findings& out) {
  const auto add = [&](std::string message) {
    out.push_back({.member = join_path(wheel.dist_info, "METADATA"), .message = std::move(message)});
  };
  const std::string version = metadata.get("Metadata-Version");
  if (!version.empty() && !is_one_of(version, "1.0 1.1 1.2 2.1 2.2 2.3 2.4 2.5"))
    add("PyPI refuses Metadata-Version " + version);
  for (const Requirement& requirement : wheel.requirements)
    if (requirement.has_url) add("PyPI refuses a dependency on a URL: " + requirement.text);
  if (const std::string pythons = metadata.get("Requires-Python"); !is_valid_specifier(pythons))
    add(fmt::format("PyPI refuses Requires-Python '{}'", pythons));
  if (Version::parse(version) < Version{2, 4}) return;
  for (const std::string& licence : metadata.all("License-File"))
    if (tree.find(installed_path(fmt::format("{}/licenses/{}", wheel.dist_info, licence),
                                 tree.site_packages)) == nullptr)
      add(fmt::format("License-File names {}, which is not under {}/licenses", licence, wheel.dist_info));
}

void check_upload_entry_points(const Package& wheel, const std::string& text, Findings& out) {
  for (const EntryPoint& entry : parse_entry_points(text))
    if (entry.is_script() && entry.target && !pypi_accepts_script_name(entry.name))
      out.push_back({.member = join_path(wheel.dist_info, "entry_points.txt"),
                     .message = fmt::format("PyPI refuses the script name '{}'", entry.name)});
}

void check_upload(const Subject& subject, Findings& out) {
  const Package* wheel = subject.tree.wheel();
  if (!subject.settings.upload || wheel == nullptr) return;
  for (const Problem& problem : subject.tree.problems)
    if (problem.kind == Problem::Kind::refused_by_pypi)
      out.push_back({.member = problem.member,
                     .message = fmt::format("{}, which PyPI refuses", problem.message),
                     .help = problem.help});
  check_upload_name(*wheel, out);
  check_upload_size(subject, *wheel, out);
  if (wheel->metadata) check_upload_metadata(subject.tree, *wheel, *wheel->metadata, out);
  if (wheel->entry_points) check_upload_entry_points(*wheel, *wheel->entry_points, out);
  if (wheel->record && wheel->record->has_byte_order_mark)
    out.push_back(
        {.severity = Severity::note,
         .member = join_path(wheel->dist_info, "RECORD"),
         .message =
             "RECORD starts with a byte order mark, which PyPI accepts for now with a warning by e-mail"});
}

}  // namespace

extern const Rule upload_refused{
    .id = "upload-refused",
    .summary = "PyPI would refuse the file (with --upload)",
    .severity = "error",
    .explanation =
        "PyPI refuses some wheels that install well: a `linux_*` tag, a local version, a name that is not "
        "normalised, a file over 100 MiB (see --max-size), a compression ratio over 50, data descriptors, a "
        "dependency on a URL, and a missing licence file.",
    .impact = Impact::promise,
    .check_input = check_upload};

}  // namespace wheelaudit
