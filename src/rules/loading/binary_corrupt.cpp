
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/binary_kind.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Text> binary_damaged{
    "damaged", "the {} file cannot be loaded: {}",
    "build the wheel again; the file was like this before it was packed"};
constexpr CauseType<Text, Text> binary_sample_damaged{
    "damaged-data", "it starts as a {} file and is damaged, but nothing seems to load it: {}",
    "if it is test data, ignore this rule for that member"};
constexpr CauseType<Text> no_foreign_module{"no-module", "it is named as an extension module, but {}"};

std::set<std::string_view> names_needed_in(const Tree& tree) {
  std::set<std::string_view> names;
  for (const File* file : tree.binaries)
    for (const auto& slice : file->binary->slices)
      for (const std::string& name : slice->needed) names.insert(base_name(name));
  return names;
}

// The programs and frameworks of macOS have no suffix.
bool is_named_as_code(const File& file) {
  return is_library_name(file.name()) ||
         contains(std::array{"", "exe", "pyd"}, lower(file_extension(file.path)));
}

void check_damaged_binaries(const Tree& tree, Findings& out) {
  std::optional<std::set<std::string_view>> needed;
  const std::set<std::string_view> unread = members_past_limit(tree);
  for (const File* file : tree.binaries) {
    const std::string& fault = file->binary->fault;
    if (!file->binary->is_foreign() || fault.empty() || unread.contains(file->member)) continue;
    if (!needed) needed = names_needed_in(tree);
    const std::string_view format = file->binary->format == Binary::Format::pe       ? "PE"
                                    : file->binary->format == Binary::Format::mach_o ? "Mach-O"
                                                                                     : "WebAssembly";
    if (is_named_as_code(*file) || needed->contains(file->name()) || needed->contains(lower(file->name())))
      out.push_back({binary_damaged(format, fault), file->member, Severity::error,
                     python::is_extension_module(*file) ? Impact::import : Impact::install});
    else
      out.push_back(
          {binary_sample_damaged(format, fault), file->member, Severity::warning, Impact::optional});
  }
}

// What a file is in place of a module. Empty if it is one, or another rule tells of it.
std::string_view kind_of_false_module(const File& file) {
  if (!file.binary) return file.size == 0 ? "is empty" : "is not a binary";
  if (file.binary->format == Binary::Format::static_archive) return "is a static archive";
  // No import reaches a folder such as `.dSYM`.
  const bool holds_no_code = file.binary->format == Binary::Format::mach_o && file.binary->fault.empty() &&
                             is_tagged_for(file, Binary::Format::mach_o) && !file.is_native() &&
                             !mentions(parent_of(file.member), ".") &&
                             !file.binary->cpus()[0].starts_with("ppc");
  return holds_no_code ? "is an object file, an archive or debug information" : "";
}

void check_foreign_modules(const Tree& tree, Findings& out) {
  for (const File& file : tree.files) {
    const bool is_pyd = python::has_pyd_suffix(file.path);
    if (file.damaged || (!is_pyd && !file.path.ends_with(".so"))) continue;
    const bool is_module = is_pyd ? is_tagged_for(file, Binary::Format::pe)
                                  : python::ModuleName(file.path).is_tagged() && is_for_no_elf_system(file);
    if (const std::string_view kind = is_module ? kind_of_false_module(file) : ""; !kind.empty())
      out.push_back({no_foreign_module(kind), file.member});
  }
}

}  // namespace

extern const Rule binary_corrupt{
    .id = "binary-corrupt",
    .summary = "a Mach-O, PE or WebAssembly file that would be loaded is cut short or malformed",
    .severity = "error; warning for data that nothing loads, or a repeated run path from an older SDK",
    .explanation =
        "A part that the loader reads lies outside the file or makes no sense, or what an import or a search "
        "finds is no such file at all. For Pyodide, a module must be a side module. dyld also refuses some "
        "load commands, such as a run path or a library that is named twice, or the lack of a UUID. Only the "
        "formats of the wheel's own tags are judged. For damaged test data, ignore this rule by member.",
    .example = {"A macOS module has the run path `@loader_path` twice, which dyld refuses.",
                "Pass each `-rpath` to the linker once."},
    .remedy = use_another_build,
    .ignoring = Rule::Ignoring::by_member,
    .check_input = [](const InputContext& input, Findings& out) {
      check_damaged_binaries(input.tree, out);
      check_foreign_modules(input.tree, out);
    }};

}  // namespace wheelaudit::rules
