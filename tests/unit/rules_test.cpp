// The rules of loading, on files in memory. Each fault stands beside a twin without it.
#include <catch2/catch_test_macros.hpp>

#include "driver/run_rules.hpp"
#include "linux_setup.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"
#include "wheelaudit/packaging/requirement.hpp"
#include "wheelaudit/systems/linux/system.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit {
namespace {

// What a reader of another format would give.
struct OtherSlice final : Slice {
  std::string architecture_name() const override { return "arm64"; }
  bool is_native() const override { return true; }
  bool is_linkable() const override { return true; }
};

enum class On : std::uint8_t { machine, own_tag };

// "SEVERITY RULE MEMBER" for each finding.
Strings findings_of(const LinuxSetup& setup, On on, const rules::RuleSettings& settings = {}) {
  const systems::System& system = systems::linux_system();
  const analysis::Installation installation = setup.installation();
  const Tree& tree = installation.tree();
  const auto needs = system.find_needs(installation, settings.exclude);
  const auto tag = system.platform_of(system.tags_to_check(tree.wheel()->name).at(0), *needs, {*setup.disk});
  const analysis::Platform& platform =
      on == On::machine ? static_cast<const analysis::Platform&>(setup.machine) : *tag;
  const auto loader = system.loader(installation, platform);
  const analysis::Reachability reach(installation, platform, *loader,
                                     analysis::find_entry_points(tree, platform),
                                     {platform.kind, needs->conventions, settings.exclude});
  const std::vector<analysis::DlopenCandidate> openings;
  const rules::PlatformContext context{
      {tree, installation, settings},
      *needs,
      platform,
      reach.graph(),
      reach,
      openings,
      system.rules(),
      on == On::machine ? rules::PlatformContext::Against::target : rules::PlatformContext::Against::own_tag};
  Strings lines;
  const Findings found = driver::run_platform_rules(context);
  for (const rules::Rule* rule : systems::all_rules())
    for (const Finding& finding : found)
      if (finding.rule == rule->id)
        lines.push_back(fmt::format("{} {} {}", name_of(finding.severity), rule->id, finding.member));
  return lines;
}

}  // namespace

TEST_CASE("a library that one machine has is still missing for the tag") {
  LinuxSetup setup;
  setup.add_module({.needed = {"libsolver.so.1"}});
  const Strings missing{"error library-missing demo/ext.so"};
  CHECK(findings_of(setup, On::machine) == missing);
  setup.disk->add("/usr/lib/libsolver.so.1", elf());
  CHECK(findings_of(setup, On::machine).empty());
  CHECK(findings_of(setup, On::own_tag) == missing);
}

TEST_CASE("only the library that is excluded or required is left to someone else") {
  LinuxSetup setup;
  setup.add_module({.needed = {"libsolver.so.1"}});
  const Strings external{"note library-external demo/ext.so"};
  const Strings missing{"error library-missing demo/ext.so"};
  CHECK(findings_of(setup, On::own_tag, {.exclude = {"libsolver*"}}) == external);
  CHECK(findings_of(setup, On::own_tag, {.exclude = {"libother*"}}) == missing);
  setup.wheel.package().requirements = {packaging::parse_requirement("other")};
  CHECK(findings_of(setup, On::own_tag) == missing);
  setup.wheel.package().requirements = {packaging::parse_requirement("solver")};
  CHECK(findings_of(setup, On::own_tag) == Strings{"warning library-external demo/ext.so"});
}

TEST_CASE("a bundled library that no search path leads to is unreachable") {
  const auto with_runpath = [](const std::string& runpath) {
    LinuxSetup setup;
    setup.wheel.add("demo/lib/libsolver.so.1", elf());
    setup.add_module({.needed = {"libsolver.so.1"}, .runpath = runpath});
    return findings_of(setup, On::own_tag);
  };
  CHECK(with_runpath("$ORIGIN/lib").empty());
  CHECK(with_runpath("$ORIGIN") == Strings{"error library-unreachable demo/ext.so"});
}

TEST_CASE("Linux takes a library of another system for none of its own") {
  const auto other = std::make_shared<Binary>(
      Binary{.format = Binary::Format::mach_o, .slices = {std::make_shared<OtherSlice>()}});
  LinuxSetup setup;
  setup.wheel.add("demo/mac/libsolver.so.1", other);
  setup.add_module({.needed = {"libsolver.so.1"}, .runpath = "$ORIGIN"});
  CHECK(findings_of(setup, On::own_tag) == Strings{"error library-missing demo/ext.so"});
  setup.wheel.add("demo/libsolver.so.1", elf());
  CHECK(findings_of(setup, On::own_tag).empty());
}

TEST_CASE("a sibling's library is held to the symbols that are asked of it") {
  const auto with_sibling_defining = [](const std::string& symbol) {
    MemoryWheel sibling("core-1.0-py3-none-manylinux_2_28_x86_64.whl");
    sibling.add("core/libcore.so.1", elf({.defines = {symbol}}));
    LinuxSetup setup;
    setup.siblings = {&sibling.tree()};
    setup.add_module({.needed = {"libcore.so.1"}, .runpath = "$ORIGIN/../core", .calls = {"solve"}});
    return findings_of(setup, On::machine);
  };
  CHECK(with_sibling_defining("solve").empty());
  CHECK(with_sibling_defining("solve_v2") == Strings{"error symbol-undefined demo/ext.so"});
}

TEST_CASE("a tag allows its own release of glibc and no later one") {
  const auto needing = [](const std::string& version) {
    LinuxSetup setup;
    setup.add_module({.needed = {"libc.so.6"}, .version_needs = {{"libc.so.6", version}}});
    return findings_of(setup, On::own_tag);
  };
  CHECK(needing("GLIBC_2.28").empty());
  CHECK(needing("GLIBC_2.29") == Strings{"error symbol-version demo/ext.so"});
}

TEST_CASE("a tag also answers for the loaders that came after it") {
  LinuxSetup setup;
  setup.add_module(
      {.change = [](formats::ElfFacts& facts) { facts.stack = formats::ElfFacts::Stack::executable; }});
  CHECK(findings_of(setup, On::machine).empty());
  CHECK(findings_of(setup, On::own_tag) == Strings{"error executable-stack demo/ext.so"});
}

TEST_CASE("a site's copy that wins over the bundled one is an error only if it lacks something") {
  LinuxSetup setup;
  setup.wheel.add("demo/libsolver.so.1", elf({.defines = {"solve"}}));
  setup.add_module({.needed = {"libsolver.so.1"}, .runpath = "$ORIGIN", .calls = {"solve"}});
  setup.machine.library_path = {"/site"};
  CHECK(findings_of(setup, On::machine).empty());
  setup.disk->add("/site/libsolver.so.1", elf({.defines = {"solve"}}));
  CHECK(findings_of(setup, On::machine) == Strings{"warning library-shadowed demo/ext.so"});
  setup.disk->add("/site/libsolver.so.1", elf());
  CHECK(findings_of(setup, On::machine) ==
        Strings{"error symbol-undefined demo/ext.so", "error library-shadowed demo/ext.so"});
}

}  // namespace wheelaudit
