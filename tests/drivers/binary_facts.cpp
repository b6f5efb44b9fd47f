// Prints what the readers make of a Mach-O or PE file, a fact a line, for comparison with LLVM's tools.
#include "wheelaudit/base/path.hpp"
#include "wheelaudit/formats/macho/reader.hpp"
#include "wheelaudit/formats/pe/reader.hpp"

namespace wheelaudit {
namespace {

void print_mach_o(const formats::MachOFacts& facts) {
  const auto print = [&](const std::string& fact) { fmt::print("{} {}\n", facts.cpu, fact); };
  if (!facts.soname.empty()) print("id " + facts.soname);
  for (const auto& dylib : facts.dylibs)
    print(fmt::format("{} {}",
                      dylib.is_weak         ? "weak"
                      : dylib.is_reexported ? "reexport"
                                            : "library",
                      dylib.name));
  for (const std::string& rpath : facts.rpaths) print("rpath " + rpath);
  for (const auto& [system, minimum, sdk] : facts.builds)
    if (!minimum.empty())
      print(fmt::format("build {} {} {}", static_cast<int>(system), minimum.text(), sdk.text()));
  for (const auto& [library, name, is_weak] : facts.imports)
    print(fmt::format("import {} {}{}", library < 0 ? "-" : base_name(facts.dylibs[library - 1].name), name,
                      is_weak ? " weak" : ""));
  for (const std::string& name : facts.exports ? facts.exports->starting_with("") : Strings())
    if (facts.exports->has(name)) print("export " + name);
}

void print_pe(const formats::PeFacts& facts) {
  fmt::print("cpu {}\nlinker {}\n", facts.cpu, facts.linker.text());
  for (const auto& [dll, symbols, is_delayed, slots] : facts.imports)
    for (const std::string& symbol : symbols)
      fmt::print("{} {} {}\n", is_delayed ? "delay" : "import", dll, symbol);
  Strings symbols = facts.exports.names_starting_with("");
  for (int ordinal = 0; ordinal <= UINT16_MAX; ++ordinal) symbols.push_back(fmt::format("#{}", ordinal));
  for (const std::string& symbol : symbols)
    if (const auto forwarder = facts.exports.find(symbol))
      fmt::print("export {}{}{}\n", symbol, forwarder->empty() ? "" : " ", *forwarder);
}

}  // namespace
}  // namespace wheelaudit

int main(int /*count*/, char** arguments) try {
  using namespace wheelaudit;
  InputFile file(arguments[1]);
  for (const auto& slice : formats::MachOReader(file.size()).finish(file))
    print_mach_o(static_cast<const formats::MachOFacts&>(*slice));
  if (as_text(file.read(0, 2, "magic").bytes()) == "MZ") print_pe(*formats::read_pe(file, ""));
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
