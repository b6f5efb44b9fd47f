#include <elf.h>

#include "systems/linux/rules/refusals.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/binary_kind.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text, Text, Text, Text> elf_damaged{"damaged", "the ELF file is damaged: {}", "{1}",
                                                        "{2}", "{3}"};
constexpr CauseType<Text> elf_sample_damaged{
    "damaged-data", "it starts as an ELF file and is damaged, but nothing seems to load it: {}",
    "if it is test data, ignore this rule for that member"};
constexpr CauseType<> empty_library{"empty", "the file is empty"};
constexpr CauseType<Text> no_elf_module{"no-module", "it is named as an extension module, but {}"};

std::set<std::string> linked_file_names(const Tree& tree) {
  std::set<std::string> names;
  for (const File* file : tree.binaries)
    if (const formats::ElfFacts* elf = formats::partial_elf_of(*file->binary))
      for (const std::string& name : elf->linked_names()) names.emplace(base_name(name));
  return names;
}

// Tests keep the head of an ELF file as a sample. A program shows two of three signs.
bool is_plain_data(const Tree& tree, const File& file, const std::set<std::string>& linked,
                   python::Evidence& code) {
  const formats::ElfFacts& elf = *formats::partial_elf_of(*file.binary);
  const std::array signs{elf.header.type == ET_EXEC || elf.names_interpreter, file.is_executable,
                         file_extension(file.path).empty()};
  const bool is_program =
      std::ranges::count(signs, true) >= 2 || parent_of(file.path) == join_path(tree.root, "bin");
  const bool is_library = file_extension(file.path) == "so" || mentions(file.name(), ".so.");
  return tree.kind != InputKind::elf && !is_program && !is_library &&
         !linked.contains(std::string(file.name())) && !code.opening_of(file) &&
         (!code.naming_of(file) || !code.unknown_opening(file.package));
}

void check_damaged_files(const Tree& tree, Findings& out) {
  if (std::ranges::all_of(tree.binaries, [](const File* file) { return file->binary->fault.empty(); }))
    return;
  const std::set<std::string> linked = linked_file_names(tree);
  python::Code code(tree, analysis::markers_for(tree, nullptr));
  python::Evidence evidence(code);
  const std::set<std::string_view> unread = rules::members_past_limit(tree);
  for (const File* file : tree.binaries) {
    const std::string& fault = file->binary->fault;
    const formats::ElfFacts* elf = formats::partial_elf_of(*file->binary);
    if (elf == nullptr || fault.empty() || unread.contains(file->member)) continue;
    const Text remedy = tree.is_on_disk() ? "install or copy it again" : "";
    if (is_plain_data(tree, *file, linked, evidence))
      out.push_back({elf_sample_damaged(fault), file->member, Severity::warning, Impact::optional});
    else
      out.push_back(
          {elf_damaged(fault,
                       tree.is_on_disk() ? remedy
                                         : "build the wheel again; the file was damaged before it was packed",
                       elf->is_cut_in_segment ? "loading it ends the process with SIGBUS" : "", remedy),
           file->member, Severity::error,
           python::is_extension_module(*file) ? Impact::import : Impact::install});
  }
}

// What a file that no loader would even try to map is instead. Empty for one that the loader model checks.
std::string kind_of_unmappable(const File& file) {
  if (!file.binary) return file.size == 0 ? "is empty" : "is not a binary";
  if (file.binary->format == Binary::Format::static_archive) return "is a static archive";
  const formats::ElfFacts* elf = formats::elf_of(file);
  if (elf == nullptr || elf->architecture == nullptr || elf->is_native()) return "";
  // No import reaches a folder such as `.debug`.
  if (elf->is_debug_file) return mentions(parent_of(file.member), ".") ? "" : "holds only debug information";
  return "is an object file";
}

void check_false_modules(const Tree& tree, Findings& out) {
  for (const File& file : tree.files) {
    if (file.damaged || !file.path.ends_with(".so") || rules::is_for_no_elf_system(file)) continue;
    const bool module = python::ModuleName(file.path).is_tagged();
    const std::string kind = module || file.size == 0 ? kind_of_unmappable(file) : "";
    if (kind.empty()) continue;
    Finding finding{file.size == 0 ? empty_library() : no_elf_module(kind), file.member,
                    module ? Severity::error : Severity::warning};
    if (!module) finding.impact = Impact::optional;
    if (formats::elf_of(file) == nullptr)
      finding.loader_says = {
          fmt::format("{}: {}", file.name(), file.size < 64 ? "file too short" : "invalid ELF header")};
    out.push_back(std::move(finding));
  }
}

void check_elf_files(const rules::InputContext& input, Findings& out) {
  check_damaged_files(input.tree, out);
  check_false_modules(input.tree, out);
}

}  // namespace

extern const rules::Rule elf_corrupt{
    .id = "elf-corrupt",
    .summary = "a file that would be loaded is cut short or malformed",
    .severity = "error; warning for data, or an empty `.so`, that nothing loads",
    .explanation =
        "A segment or a table that the loader reads lies outside the file, or what the search finds is not "
        "an ELF file. Installers turn a symbolic link into a small text file, which ends the search too. Old "
        "releases of patchelf leave an initialiser pointing outside the code, or the dynamic section on a "
        "read-only page, and loading then crashes. For damaged test data, ignore this rule by member.",
    .example = {"`libdemo.so` was a symbolic link, and the wheel has it as a text file of 14 bytes.",
                "Pack the library itself, under the name that is needed."},
    .remedy = rules::use_another_build,
    .ignoring = rules::Rule::Ignoring::by_member,
    .check_input = check_elf_files,
    .check_platform = on_linux<check_refusals<RefusalRule::corrupt>>};

}  // namespace wheelaudit::systems
