#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr auto name_the_readme =
    "name the file in pyproject.toml, as in readme = \"README.md\"; in setup.py, give long_description and "
    "long_description_content_type";
constexpr CauseType<> no_description{"no-text", "there is no description, so the page on PyPI will be blank",
                                     name_the_readme};
constexpr CauseType<> no_content_type{
    "no-type", "there is no Description-Content-Type, so PyPI will show the description as reStructuredText",
    name_the_readme};

// Metadata with next to nothing for a page was not written for one, as for a private index.
bool is_meant_for_a_page(const packaging::Message& metadata, const pypi::Description& description) {
  constexpr std::array page_fields{"Summary",      "Description-Content-Type",
                                   "Keywords",     "Author",
                                   "Author-email", "Maintainer",
                                   "Home-page",    "Project-URL",
                                   "Classifier",   "License-Expression",
                                   "License"};
  const auto given =
      std::ranges::count_if(page_fields, [&](const char* key) { return metadata.first(key).has_value(); });
  return given + (description.text.empty() ? 0 : 1) >= 2;
}

void check_description(std::string_view text, const std::string& member, Findings& out) {
  const packaging::Message metadata(text);
  const pypi::Description description(metadata);
  if (metadata.fields.empty() || (!description.text.empty() && !description.type.empty())) return;
  out.push_back({description.text.empty() ? no_description() : no_content_type(), member,
                 is_meant_for_a_page(metadata, description) ? Severity::warning : Severity::note});
}

}  // namespace

extern const Rule description_missing{
    .id = "description-missing",
    .summary = "the description or its content type is missing (with --upload)",
    .severity = "warning; note for bare metadata",
    .explanation =
        "PyPI takes such a file, and `twine check --strict` does not. A release's page cannot be changed "
        "later. Metadata is bare if it has at most one of the things that a page shows, such as a summary, "
        "an author, a licence or a URL.",
    .example = {"pyproject.toml names no readme, so the page on PyPI is blank.",
                "Add `readme = \"README.md\"` under `[project]`."},
    .impact = Impact::none,
    .check_input =
        [](const InputContext& input, Findings& out) {
          if (const Package* wheel = input.tree.wheel(); wheel != nullptr && input.settings.upload)
            check_description(wheel->metadata_text, join_path(wheel->dist_info, "METADATA"), out);
        },
    .check_sdist =
        [](const scan::Sdist& sdist, const RuleSettings& /*settings*/, Findings& out) {
          if (sdist.pkg_info) check_description(*sdist.pkg_info, join_path(sdist.folder, "PKG-INFO"), out);
        }};

}  // namespace wheelaudit::rules
