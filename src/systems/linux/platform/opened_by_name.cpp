#include "systems/linux/platform/opened_by_name.hpp"

#include "wheelaudit/analysis/platform/gpus.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/model/library_name.hpp"

namespace wheelaudit::systems {

namespace {

constexpr unsigned first_tabled_cuda = 11;

std::optional<analysis::OpenedLibrary> cuda_library(const Row& row, unsigned major, const File& file,
                                                    std::string evidence) {
  if (major < first_tabled_cuda || major - first_tabled_cuda + 3 >= row.size()) return std::nullopt;
  const std::string_view suffix = row[major - first_tabled_cuda + 3];
  if (suffix.empty()) return std::nullopt;
  const auto named = [&](std::string_view version) { return fmt::format("lib{}.so.{}", row[0], version); };
  const bool keeps_major = major < 13 || row[0] == "cudnn" || row[0] == "nccl";
  analysis::OpenedLibrary library{
      {named(suffix)},
      std::move(evidence),
      fmt::format("nvidia-{}{}", row[2], keeps_major ? fmt::format("-cu{}", major) : "")};
  if (suffix != "*") return library;
  library.names =
      major == first_tabled_cuda ? Strings{named("8"), named("9")} : Strings{named("9"), named("8")};
  if (const Requirement* requirement = analysis::requirement_for(library.names[0], file.package))
    for (const std::string& clause : split_any(requirement->specifier, ","))
      if (clause.starts_with(">=") || clause.starts_with("==") || clause.starts_with("~="))
        library.names = {named(before(clause.substr(2), "."))};
  return library;
}

void add_cuda_libraries(const File& file, const Tree& tree, std::vector<analysis::OpenedLibrary>& opened) {
  static const std::vector<Row> table = read_table("cuda-libraries.tsv");
  const Strings& stubs = file.binary->stubs;
  const std::string search_path = formats::elf_of(file)->search_path().value_or("");
  // A file that links any of them has its search path for that reason.
  const bool links_cuda = std::ranges::any_of(formats::elf_of(file)->needed, [](const std::string& name) {
    return analysis::find_site_library(name) != nullptr;
  });
  if (stubs.empty() && (links_cuda || !mentions(search_path, "/nvidia/") || file.binary->gpu.groups.empty()))
    return;
  const unsigned major = analysis::cuda_major_of(tree, file.package);
  if (contains(stubs, "cuda")) opened.push_back({{"libcuda.so.1"}, "a generated stub"});
  for (const Row& row : table) {
    const bool has_stub = contains(stubs, row[0]);
    if (!has_stub && (!stubs.empty() || !mentions(search_path, fmt::format("/nvidia/{}/lib", row[1]))))
      continue;
    if (auto library = cuda_library(row, major, file, has_stub ? "a generated stub" : "its search path"))
      opened.push_back(std::move(*library));
  }
}

}  // namespace

std::vector<analysis::OpenedLibrary> libraries_opened_by(const File& file, const Tree& tree) {
  std::vector<analysis::OpenedLibrary> opened;
  if (!formats::is_native_elf(file) || !formats::elf_of(file)->opens_libraries()) return opened;
  add_cuda_libraries(file, tree, opened);
  const size_t from_table = opened.size();
  for (const std::string& name : file.binary->library_names) {
    const analysis::SiteLibrary* known = analysis::find_left_to_site(name);
    if (known == nullptr || has_repair_hash(name)) continue;
    const auto same = std::ranges::find(opened, library_stem(name), [](const analysis::OpenedLibrary& each) {
      return library_stem(each.names[0]);
    });
    if (same == opened.end())
      opened.push_back({{name}, "a string"});
    else if (std::cmp_greater_equal(same - opened.begin(), from_table))
      same->names.insert(same->names.begin(), name);
  }
  Strings linked = formats::elf_of(file)->needed;
  append(linked, {formats::elf_of(file)->soname, std::string(file.name())});
  std::erase_if(opened, [&](const analysis::OpenedLibrary& library) {
    return contains(linked, library_stem(library.names[0]), library_stem);
  });
  return opened;
}

}  // namespace wheelaudit::systems
