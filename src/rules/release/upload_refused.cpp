// What PyPI alone refuses, from warehouse's forklift/legacy.py. pypi/metadata.cpp has its rules for fields.

#include "rules/archive/problems.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/packaging/entry_points.hpp"
#include "wheelaudit/packaging/layout.hpp"
#include "wheelaudit/pypi/metadata.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text> local_version{"local-version", "PyPI refuses the local version {}",
                                        "drop the part from the + on"};
constexpr CauseType<Subject, Text> refused_tag{"tag", "PyPI refuses the platform tag {}", "{1}"};
constexpr CauseType<Text, Text> unnormalised_name{
    "file-name", "PyPI wants the file name to start with {}, not {}", "update the build backend"};
constexpr CauseType<Text> misspelt_dist_info{"folder-name", "PyPI wants the folder spelled exactly as {}"};
constexpr CauseType<Text, Text> too_large{"size", "the file is {}, and PyPI's size limit is {}",
                                          "if the project's limit was raised, pass it as --max-size"};
constexpr CauseType<Text> too_compressed{
    "ratio", "it unpacks to {}, over 50 times its size, a ratio that PyPI refuses"};
constexpr CauseType<Text, Text> invalid_description{
    "description", "PyPI refuses the description, which is not valid reStructuredText: {}", "{1}"};
constexpr CauseType<Text> unchecked_description{
    "description-unchecked", "the description is reStructuredText, and was not checked: {}",
    "run `pip install readme_renderer`, or install wheelaudit with its `upload` extra"};
constexpr CauseType<Text> fields_end_early{
    "fields-end-early",
    "the fields end early, at the line '{}', and all that follows is taken as the description",
    "look for a line break in a field, such as the summary"};
constexpr CauseType<Subject, Text> no_licence_file{"licence-file",
                                                   "License-File names {}, which is not under {}"};
constexpr CauseType<Subject> refused_script_name{"script-name", "PyPI refuses the script name '{}'"};
constexpr CauseType<> marked_record{
    "byte-order-mark",
    "RECORD starts with a byte order mark, which PyPI accepts for now with a warning by e-mail"};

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

void check_public_version(const std::string& version, Findings& out) {
  if (mentions(version, "+")) out.push_back({local_version(version)});
}

void check_upload_name(const Package& wheel, Findings& out) {
  const WheelName& name = wheel.name;
  if (!name.fault.empty()) return;
  for (const PlatformTag& tag : name.platform_tags())
    if (!pypi_accepts(tag))
      out.push_back(
          {refused_tag(tag.text, tag.is_linux() && tag.libc == Libc::none
                                     ? "give it a manylinux or musllinux tag with `wheelaudit repair`"
                                     : "")});
  check_public_version(name.version, out);
  const std::string normal = project_in_file_names(name.project);
  const std::string dist_info = fmt::format("{}-{}.dist-info", name.project, name.version);
  if (normal != name.project)
    out.push_back({unnormalised_name(normal, name.project)});
  else if (!wheel.dist_info.empty() && wheel.dist_info != dist_info)
    out.push_back({misspelt_dist_info(dist_info), wheel.dist_info});
}

void check_file_size(std::uint64_t size, const RuleSettings& settings, Findings& out) {
  if (size > settings.upload_size_limit)
    out.push_back({too_large(human_size(size), human_size(settings.upload_size_limit))});
}

void check_upload_size(const InputContext& input, const Package& wheel, Findings& out) {
  check_file_size(wheel.archive_size, input.settings, out);
  std::uint64_t unpacked = 0;
  for (const File& file : input.tree.files) unpacked += file.size;
  if (unpacked > 64 * limits::mib && unpacked > 50 * wheel.archive_size)
    out.push_back({too_compressed(human_size(unpacked))});
}

// METADATA or PKG-INFO, and where its licence files must be.
struct MetadataFile {
  std::string member;
  std::string_view text;
  std::string licence_folder;
  std::function<bool(std::string_view)> has_licence;
  bool is_of_wheel;
};

void check_rendering(const pypi::Description& description, const std::string& member,
                     pypi::DescriptionRenderer& renderer, Findings& out) {
  if (description.text.empty() || !description.is_restructured_text()) return;
  const pypi::Rendering rendering = renderer.render(description.text);
  if (rendering.outcome == pypi::Rendering::Outcome::refused)
    out.push_back({invalid_description(rendering.reason,
                                       description.type.empty()
                                           ? "if it is Markdown, give it the content type text/markdown"
                                           : "correct that line of the README; `python -m readme_renderer "
                                             "README.rst` checks it again"),
                   member});
  if (rendering.outcome == pypi::Rendering::Outcome::not_checked)
    out.push_back({.cause = unchecked_description(rendering.reason),
                   .member = member,
                   .severity = Severity::note,
                   .flags = {.unchecked = true}});
}

void check_upload_metadata(const MetadataFile& file, const RuleSettings& settings, Findings& out) {
  if (file.text.starts_with(byte_order_mark)) return;  // another rule tells that it hides the fields
  const packaging::Message metadata(file.text);
  if (metadata.ends_at_stray_line)
    out.push_back(
        {fields_end_early(pypi::shortened(before(metadata.body, "\r\n"))), file.member, Severity::warning});
  for (pypi::MetadataFault& fault : pypi::validate_metadata(metadata))
    if (!file.is_of_wheel || !fault.stops_installers)
      out.push_back(
          {.cause = std::move(fault.cause), .member = file.member, .details = {{"field", fault.field}}});
  for (const std::string_view licence : pypi::licence_files_of(metadata))
    if (!file.has_licence(licence))
      out.push_back({no_licence_file(licence, file.licence_folder), file.member});
  if (settings.renderer != nullptr)
    check_rendering(pypi::Description(metadata), file.member, *settings.renderer, out);
}

MetadataFile metadata_file_of(const Tree& tree, const Package& wheel) {
  const std::string folder = join_path(wheel.dist_info, "licenses");
  return {join_path(wheel.dist_info, "METADATA"), wheel.metadata_text, folder,
          [&tree, folder](std::string_view name) {
            return tree.find(packaging::installed_path(join_path(folder, name), tree.site_packages)) !=
                   nullptr;
          },
          true};
}

void check_upload_entry_points(const Package& wheel, const std::string& text, Findings& out) {
  for (const packaging::EntryPoint& entry : packaging::parse_entry_points(text))
    if (entry.is_script() && entry.target && !packaging::pypi_accepts_script_name(entry.name))
      out.push_back({refused_script_name(entry.name), join_path(wheel.dist_info, "entry_points.txt")});
}

void check_upload(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (!input.settings.upload || wheel == nullptr) return;
  report_problems(input.tree, Problem::Kind::refused_by_pypi, out);
  check_upload_name(*wheel, out);
  check_upload_size(input, *wheel, out);
  if (wheel->metadata) check_upload_metadata(metadata_file_of(input.tree, *wheel), input.settings, out);
  if (wheel->entry_points) check_upload_entry_points(*wheel, *wheel->entry_points, out);
  if (wheel->record && wheel->record->has_byte_order_mark)
    out.push_back({marked_record(), join_path(wheel->dist_info, "RECORD"), Severity::note});
}

void check_sdist_upload(const scan::Sdist& sdist, const RuleSettings& settings, Findings& out) {
  check_public_version(sdist.version, out);
  check_file_size(sdist.size, settings, out);
  if (sdist.pkg_info)
    check_upload_metadata({join_path(sdist.folder, "PKG-INFO"), *sdist.pkg_info, sdist.folder,
                           [&](std::string_view name) { return sdist.find(name) != nullptr; }, false},
                          settings, out);
}

}  // namespace

extern const Rule upload_refused{
    .id = "upload-refused",
    .summary = "PyPI would refuse the file (with --upload)",
    .severity =
        "error; warning if the fields end early; note for a description that was not checked, which is a "
        "warning with --strict",
    .explanation =
        "PyPI refuses some wheels that install well: a `linux_*` tag, a local version, a name that is not "
        "normalised, a file over 100 MiB (see --max-size), a compression ratio over 50, data descriptors, a "
        "missing licence file, and a description that does not render. It also validates each field of the "
        "metadata, such as classifiers, the licence expression, URLs, addresses and lengths, and takes no "
        "dependency on a URL.",
    .example = {"The version is `1.0+g1a2b3c4`, and PyPI takes no local version.",
                "Build from a tagged commit, so that the version is `1.0`."},
    .impact = Impact::promise,
    .check_input = check_upload,
    .check_sdist = check_sdist_upload};

}  // namespace wheelaudit::rules
