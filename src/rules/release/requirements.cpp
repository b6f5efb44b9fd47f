// PyPI shows the metadata of the file that comes first, and uv and Poetry lock every platform from one file's
// requirements. So the files of a release should say the same, with markers for what differs.

#include "wheelaudit/packaging/marker.hpp"
#include "wheelaudit/rules/release.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Text, Text> other_requirements{
    "requirements", "unlike {}, it {}",
    "build all files from one commit, and write what differs as markers: uv and Poetry read one file's "
    "requirements for all platforms",
    "compare with {2}"};
constexpr CauseType<Text, Text, Text> other_requires_python{
    "requires-python", "its Requires-Python is {}, where other files of the release have {}",
    "build all files from one commit: PyPI keeps one Requires-Python for a release", "compare with {2}"};

using Files = std::vector<const ReleaseFile*>;

std::string sorted_words(std::string_view text, std::string_view separators) {
  Strings words = split_any(text, separators);
  sort_unique(words);
  return join(words, " ");
}

// Build back ends differ in blanks, quotes, brackets and order.
std::string plain_specifier(std::string_view specifier) {
  return sorted_words(join(split_any(specifier), ""), ",");
}

std::string plain_requirement(const Requirement& requirement) {
  const std::string marker =
      replace_all(join(split_any(lower(requirement.marker), " \t'\"()"), ""), "_", "-");
  return join({requirement.project, sorted_words(join(requirement.extras, " "), " "),
               plain_specifier(requirement.specifier), marker},
              ";");
}

struct Requirements {
  Requirements(const ReleaseFile& of, const std::vector<Requirement>& requirements) : file(&of) {
    for (const Requirement& each : requirements) by_plain_form.emplace(plain_requirement(each), &each);
    for (const auto& [plain, requirement] : by_plain_form) key += plain + "\n";
  }

  const ReleaseFile* file;
  std::map<std::string, const Requirement*> by_plain_form;
  std::string key;  // equal for files that require the same
};

// The first of those that say what most say.
template <class Item, class Key>
const Item* most_usual(const std::vector<const Item*>& items, Key key) {
  std::map<std::string, size_t> counts;
  for (const Item* item : items) ++counts[std::invoke(key, *item)];
  return std::ranges::max(items, {}, [&](const Item* item) { return counts[std::invoke(key, *item)]; });
}

// Those of `own` that `other` lacks, though they could apply where it is installed.
std::vector<const Requirement*> only_in(const Requirements& own, const Requirements& other) {
  const packaging::MarkerValues markers =
      other.file->is_wheel() ? packaging::markers_of(other.file->name) : packaging::MarkerValues();
  std::vector<const Requirement*> found;
  for (const auto& [plain, requirement] : own.by_plain_form)
    if (!other.by_plain_form.contains(plain) && packaging::may_apply(*requirement, markers))
      found.push_back(requirement);
  return found;
}

std::string list_requirements(const std::vector<const Requirement*>& requirements) {
  Strings texts;
  for (const Requirement* each : requirements)
    texts.push_back(fmt::format("'{}{}{}'", each->text, each->marker.empty() ? "" : "; ", each->marker));
  return listed(texts);
}

// Those that the message names, without the bounds, which move from release to release.
std::string projects_of(const std::vector<const Requirement*>& requirements) {
  return join(
      transformed(requirements | std::views::take(4), [](const Requirement* each) { return each->project; }),
      ",");
}

// Another platform explains that a project is required or not. It does not explain other bounds.
void compare_with(const Requirements& own, const Requirements& model, bool is_for_other_platform,
                  ReleaseFindings& out) {
  const auto added = only_in(own, model);
  const auto lacking = only_in(model, own);
  if (added.empty() && lacking.empty()) return;
  std::set<std::string_view> projects;
  for (const Requirement* each : added) projects.insert(each->project);
  const bool has_other_bounds =
      std::ranges::any_of(lacking, [&](const Requirement* each) { return projects.contains(each->project); });
  Strings parts;
  if (!added.empty()) parts.push_back("requires " + list_requirements(added));
  if (!lacking.empty()) parts.push_back("does not require " + list_requirements(lacking));
  Cause cause = other_requirements(own.file->is_wheel() ? "other wheels of the release" : "the wheels",
                                   join(parts, ", and "), model.file->file_name);
  if (added.empty()) cause.name = "fewer-requirements";
  cause.subjects = {projects_of(added), projects_of(lacking)};
  out[own.file].push_back(
      {cause, "", is_for_other_platform && !has_other_bounds ? Severity::note : Severity::warning});
}

std::string platform_of(const ReleaseFile& wheel) {
  return wheel.systems + wheel.name.python_tags().front().implementation;
}

void compare_requires_dist(const Files& files, ReleaseFindings& out) {
  std::deque<Requirements> all;
  std::vector<const Requirements*> wheels;
  std::map<std::string, std::vector<const Requirements*>> by_platform;
  for (const ReleaseFile* file : files) {
    if (!file->requirements) continue;
    const Requirements& own = all.emplace_back(*file, *file->requirements);
    if (file->is_wheel()) by_platform[platform_of(*file)].push_back(wheels.emplace_back(&own));
  }
  if (wheels.empty()) return;
  const Requirements* usual = most_usual(wheels, &Requirements::key);
  for (const auto& [platform, peers] : by_platform) {
    const auto found = std::ranges::find(peers, usual->key, &Requirements::key);
    const Requirements* model = found != peers.end() ? *found : most_usual(peers, &Requirements::key);
    for (const Requirements* wheel : peers) {
      const bool is_like_its_peers = wheel->key == model->key;
      compare_with(*wheel, is_like_its_peers ? *usual : *model, is_like_its_peers, out);
    }
  }
  for (const Requirements& own : all)
    if (!own.file->is_wheel()) compare_with(own, *usual, false, out);
}

void compare_requires_python(Files files, ReleaseFindings& out) {
  std::erase_if(files, [](const ReleaseFile* file) { return !file->requires_python; });
  std::ranges::stable_partition(files, &ReleaseFile::is_wheel);
  if (files.empty()) return;
  const auto key = [](const ReleaseFile& file) { return plain_specifier(file.requires_python.value_or("")); };
  const auto shown = [&](const ReleaseFile& file) {
    return key(file).empty() ? "none" : fmt::format("'{}'", file.requires_python.value_or(""));
  };
  const ReleaseFile& usual = *most_usual(files, key);
  for (const ReleaseFile* file : files)
    if (key(*file) != key(usual))
      out[file].push_back(
          {other_requires_python(shown(*file), shown(usual), usual.file_name), "", Severity::warning});
}

}  // namespace

void compare_requirements(const std::vector<const ReleaseFile*>& files, ReleaseFindings& out) {
  compare_requires_dist(files, out);
  compare_requires_python(files, out);
}

}  // namespace wheelaudit::rules
