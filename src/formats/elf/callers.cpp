#include "wheelaudit/formats/elf/callers.hpp"

#include "formats/elf/tables.hpp"
#include "wheelaudit/formats/elf/code.hpp"
#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit::formats {

namespace {

// The addresses by which code gets at the imports.
using Targets = std::map<std::uint64_t, std::string_view>;

std::vector<std::uint64_t> addresses_of(const Targets& targets) {
  const auto keys = std::views::keys(targets);
  return {keys.begin(), keys.end()};
}

bool holds_stubs(const Section& section) { return section.is_code && section.name.starts_with(".plt"); }

void add_stubs(InstructionSet set, Source& source, const std::vector<Section>& sections, Targets& targets) {
  const std::vector<std::uint64_t> pointers = addresses_of(targets);
  for (const Section& table : sections) {
    for (const Reference& use :
         sweep_for_references(set, source, {table.offset, table.address, table.size}, pointers, 2)) {
      const std::string_view name = targets.at(use.to);
      if (set == InstructionSet::aarch64) {
        targets.emplace(use.from, name);
        targets.emplace(use.from - 4, name);  // where it starts with BTI
      } else {
        targets.emplace(use.from - (use.from - table.address) % (table.entry_size == 8 ? 8 : 16), name);
      }
    }
  }
}

}  // namespace

std::map<std::string, std::vector<Caller>> find_callers(Source& source, const Strings& imports) try {
  ElfFacts facts;
  CodeLinks links;
  read_elf(source, facts, ElfDepth::full, &links);
  const std::optional<InstructionSet> set = instruction_set_of(facts.architecture_name());
  if (!set || links.symbols == nullptr) return {};
  ElfImage image(source);
  image.read_program_headers();

  const std::set<std::string_view> wanted(imports.begin(), imports.end());
  Targets targets;
  for (const CodeLinks::Pointer& pointer : links.pointers)
    if (const std::string_view name = links.symbols->name(pointer.symbol); wanted.contains(name))
      targets.emplace(pointer.place, name);
  std::vector<Section> stubs = read_sections(source);
  std::erase_if(stubs, std::not_fn(holds_stubs));
  stubs.resize(std::min<size_t>(stubs.size(), limits::code_segments));
  add_stubs(*set, source, stubs, targets);

  std::map<std::string, std::vector<Caller>> callers;
  for (const CodeSegment& segment : executable_among(code_segments_of(image, source.size()))) {
    for (const Reference& use :
         sweep_for_references(*set, source, segment, addresses_of(targets), limits::calls_of_a_symbol))
      if (std::ranges::none_of(stubs,
                               [&](const Section& table) { return use.from - table.address < table.size; }))
        callers[std::string(targets.at(use.to))].push_back({{.address = use.from}});
  }
  std::vector<Caller*> all;
  std::vector<CodePlace*> places;
  for (Caller& caller : callers | std::views::values | std::views::join) {
    all.push_back(&caller);
    places.push_back(&caller.place);
  }
  name_elf_functions(image, links, places, limits::elf_table);
  find_source_lines(source, std::move(all));
  return callers;
} catch (const Malformed&) {
  return {};
} catch (const LimitExceeded&) {
  return {};
}

}  // namespace wheelaudit::formats
