#include "python/binary_strings.hpp"

#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

constexpr size_t longest_name = 256;

// Gives `visit` each chunk of a file, and each seam between two, so that no name is missed by being cut.
bool read_with_seams(const Tree& tree, const File& file, const FileReader::Visit& visit) {
  std::string seam;
  return tree.read(file, [&](std::string_view chunk) {
    if (!seam.empty()) visit(seam.append(chunk.substr(0, longest_name)));
    visit(chunk);
    seam = chunk.substr(chunk.size() - std::min(chunk.size(), longest_name));
  });
}

}  // namespace

std::vector<const Module*> modules_named_in(ModuleIndex& modules, const File& extension,
                                            const Module& module) {
  std::vector<const Module*> named;
  if (module.parent == nullptr || !extension.is_native() || !extension.native()->imports_modules())
    return named;
  const std::string prefix = fmt::format("{}.", before(module.name, "."));
  std::unordered_set<const Module*> seen{&module};
  read_with_seams(modules.tree(), extension, [&](std::string_view bytes) {
    for (size_t at = find_in_long_text(bytes, prefix); at != std::string_view::npos;
         at = find_in_long_text(bytes, prefix, at + prefix.size())) {
      const size_t size = bytes.substr(at, longest_name).find('\0');
      if (size == std::string_view::npos || (at > 0 && is_name_character(bytes[at - 1]))) continue;
      const std::string_view name = bytes.substr(at, size);
      const auto [found, absent] = modules.look_up(name, &module);
      if (found != nullptr && found->name == name && seen.insert(found).second) named.push_back(found);
    }
  });
  return named;
}

bool may_mention(const Tree& tree, const File& file, std::initializer_list<std::string_view> words) {
  bool found = contains(words, "");
  return !read_with_seams(tree, file, [&](std::string_view bytes) {
    found = found || std::ranges::any_of(words, [&](std::string_view word) { return has_word(bytes, word); });
  }) || found;
}

}  // namespace wheelaudit::python
