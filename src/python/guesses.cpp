
#include "wheelaudit/python/guesses.hpp"

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

namespace {

const File* script_mentioning(const Tree& tree, std::string_view word, const Package* package) {
  for (const LoadingScript& script : tree.loading_scripts)
    if (script.file->package == package && mentions(script.text, word)) return script.file;
  return nullptr;
}

}  // namespace

bool may_load_libraries(std::string_view source) {
  constexpr std::array<std::string_view, 5> words{"CDLL", "LoadLibrary", "dlopen", "load_library",
                                                  "LD_LIBRARY_PATH"};
  return std::ranges::any_of(words, [&](std::string_view word) { return long_text_mentions(source, word); });
}

const File* script_opening(const Tree& tree, const File& library) {
  const std::string_view stem = before(library_stem(library.name()), ".");
  const std::string_view bare = stem.starts_with("lib") ? stem.substr(3) : stem;
  // Code names a library in full, in quotes without its prefix and suffix, or by a pattern.
  const bool named_as_project =
      library.package != nullptr &&
      normal_project_name(bare) == normal_project_name(library.package->name.project);
  for (const LoadingScript& script : tree.loading_scripts) {
    if (script.file->package != library.package || !script.file->member.ends_with(".py") ||
        (!mentions(script.text, "CDLL") && !mentions(script.text, "LoadLibrary") &&
         !mentions(script.text, "load_library") && !mentions(script.text, "dlopen(")))
      continue;
    const auto has = [&](std::string_view word) { return mentions(script.text, word); };
    const bool quoted =
        !named_as_project && (has(fmt::format("\"{}\"", bare)) || has(fmt::format("'{}'", bare)));
    const bool listed_folder = (has("glob(") || has("listdir(") || has("iterdir(")) && has(".so");
    if (has(stem) || quoted || listed_folder) return script.file;
  }
  return nullptr;
}

const File* script_naming(const Tree& tree, const File& file) {
  return script_mentioning(tree, file.name(), file.package);
}

const File* script_using_ctypes(const Tree& tree, const Package* package) {
  return script_mentioning(tree, "CDLL", package);
}

const File* script_loading_globally(const Tree& tree, const Package* package) {
  return script_mentioning(tree, "RTLD_GLOBAL", package);
}

const File* script_setting_library_path(const Tree& tree, const Package* package) {
  return script_mentioning(tree, "LD_LIBRARY_PATH", package);
}

bool are_builds_of_one_module(const File& a, const File& b) {
  return parent_of(a.path) == parent_of(b.path) && before(a.name(), ".") == before(b.name(), ".");
}

}  // namespace wheelaudit
