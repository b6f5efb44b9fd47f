// Fuzzes all that reads Python: the skim, the tokenizer, the evaluator and the replay. The input is the
// modules of a wheel, with a form feed after each. Its binaries are those of
// tests/support/random_packages.py.
#include "../unit/linux_setup.hpp"
#include "targets.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"
#include "wheelaudit/analysis/imports/reachability.hpp"
#include "wheelaudit/base/io/byte_view.hpp"
#include "wheelaudit/python/import_lines.hpp"
#include "wheelaudit/systems/linux/system.hpp"

namespace wheelaudit {
namespace {

struct Sources final : FileReader {
  bool read(size_t index, const File& /*file*/, const Visit& visit) override {
    if (index < texts.size()) visit(texts[index]);
    return index < texts.size();
  }

  std::vector<std::string_view> texts;
};

void add_sources(std::string_view input, MemoryWheel& wheel) {
  const auto sources = std::make_shared<Sources>();
  const std::vector<std::string_view> texts = split(input, '\f');
  for (const char* member : {"demo/__init__.py", "demo/h0.py", "demo/h1.py", "demo/h2.py", "demo.pth"}) {
    if (sources->texts.size() == texts.size()) break;
    File file{.member = member, .size = sources->texts.emplace_back(texts[sources->texts.size()]).size()};
    python::skim_script(sources->texts.back(), file, true);
    wheel.add(std::move(file));
  }
  wheel.read_with(sources);
}

void audit_package(std::string_view input) {
  LinuxSetup setup;
  add_sources(input, setup.wheel);
  setup.wheel.add("demo/lib/liba.so.1", elf({.soname = "liba.so.1", .defines = {"a"}}));
  setup.wheel.add("demo/lib/libbad.so.1", elf({.soname = "libbad.so.1", .needed = {"libabsent.so.1"}}));
  setup.wheel.add("demo/e0.so", elf({.defines = {"PyInit_e0"}}));
  setup.wheel.add("demo/e1.so", elf({.needed = {"liba.so.1"}, .defines = {"PyInit_e1"}}));
  setup.wheel.add("demo/e2.so", elf({.calls = {"a"}, .defines = {"PyInit_e2"}}));

  const Tree& tree = setup.wheel.tree();
  const analysis::Installation installation = setup.installation();
  const packaging::MarkerValues markers = analysis::markers_for(tree, &setup.machine);
  const auto loader = systems::linux_system().loader(installation, setup.machine);
  const analysis::Reachability reach(installation, setup.machine, *loader,
                                     analysis::find_entry_points(tree, setup.machine),
                                     {setup.machine.kind, {.reuses_by_soname = true}, {}, markers});
  for (const File* binary : tree.binaries) reach.breakage_of(*binary);
  reach.import_faults();
}

}  // namespace
}  // namespace wheelaudit

// No source, however bad, may throw.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  wheelaudit::audit_package(wheelaudit::as_text({data, size}));
  return 0;
}
