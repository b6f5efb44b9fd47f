// The loader model on files in memory. tests/test_loader.py holds the same behaviour to real loaders.
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "linux_setup.hpp"
#include "wheelaudit/analysis/imports/entry_points.hpp"
#include "wheelaudit/systems/linux/loader/resolve.hpp"

namespace wheelaudit {
namespace {

systems::LinuxLoad import_module(const LinuxSetup& setup) {
  const Tree& tree = setup.wheel.tree();
  const File* module = tree.find(join_path(tree.site_packages, LinuxSetup::module));
  // A load points into its graph.
  static std::unique_ptr<analysis::LoadGraph> latest;
  const analysis::Installation installation = setup.installation();
  const auto loader = systems::make_linux_loader(installation, setup.machine);
  latest = loader->graph_of(analysis::load_each({{module, analysis::Role::extension}}, *loader));
  return static_cast<const systems::LinuxLoad&>(latest->loads.at(0).get());
}

// The members that an import maps after the module itself.
Strings mapped_by(const systems::LinuxLoad& load) {
  Strings members;
  for (const analysis::LoadedObject& object : load.added().subspan(1)) members.push_back(object.file->member);
  return members;
}

std::vector<systems::Refusal::Cause> refusals_of_module(const LinuxSetup& setup) {
  const systems::LinuxLoad load = import_module(setup);
  std::vector<systems::Refusal::Cause> causes;
  for (const systems::Refusal& refusal : load.refusals_of(load.added()[0])) causes.push_back(refusal.cause);
  return causes;
}

}  // namespace

TEST_CASE("glibc tries the library path after DT_RPATH and before DT_RUNPATH, and musl before both") {
  const auto winner = [](LinuxSetup setup, const Linked& module) {
    setup.machine.library_path = {"/site"};
    setup.disk->add("/site/liba.so", elf());
    setup.wheel.add("demo/liba.so", elf());
    setup.add_module(module);
    return mapped_by(import_module(setup)).at(0);
  };
  const Linked with_rpath{.needed = {"liba.so"}, .rpath = "$ORIGIN"};
  CHECK(winner(LinuxSetup(), with_rpath) == "demo/liba.so");
  CHECK(winner(LinuxSetup(), {.needed = {"liba.so"}, .runpath = "$ORIGIN"}) == "/site/liba.so");
  CHECK(winner(LinuxSetup(Libc::musl, {1, 2, 5}), with_rpath) == "/site/liba.so");
}

TEST_CASE("a library inherits DT_RPATH, and DT_RUNPATH only on musl") {
  const auto loads = [](LinuxSetup setup, const Linked& module) {
    setup.wheel.add("demo/lib/liba.so", elf({.needed = {"libb.so"}}));
    setup.wheel.add("demo/lib/libb.so", elf());
    setup.add_module(module);
    return import_module(setup).missing_libraries.empty();
  };
  const Linked with_runpath{.needed = {"liba.so"}, .runpath = "$ORIGIN/lib"};
  CHECK(loads(LinuxSetup(), {.needed = {"liba.so"}, .rpath = "$ORIGIN/lib"}));
  CHECK_FALSE(loads(LinuxSetup(), with_runpath));
  CHECK(loads(LinuxSetup(Libc::musl, {1, 2, 5}), with_runpath));
}

TEST_CASE("libraries are mapped breadth first and once each, even in a cycle") {
  LinuxSetup setup;
  setup.disk->add("/usr/lib/liba.so", elf({.needed = {"libdeep.so", "libb.so"}}));
  setup.disk->add("/usr/lib/libb.so", elf());
  setup.disk->add("/usr/lib/libdeep.so", elf({.needed = {"liba.so"}}));
  setup.add_module({.needed = {"liba.so", "libb.so"}});
  const systems::LinuxLoad load = import_module(setup);
  CHECK(mapped_by(load) == Strings{"/usr/lib/liba.so", "/usr/lib/libb.so", "/usr/lib/libdeep.so"});
  CHECK(load.succeeds == true);
}

TEST_CASE("the cache comes before the system's folders, unless its entry is stale") {
  LinuxSetup setup;
  setup.machine.cache = {{"liba.so", {"/opt/liba.so"}}, {"libb.so", {"/gone/libb.so"}}};
  for (const char* path : {"/opt/liba.so", "/usr/lib/liba.so", "/usr/lib/libb.so"})
    setup.disk->add(path, elf());
  setup.add_module({.needed = {"liba.so", "libb.so"}});
  CHECK(mapped_by(import_module(setup)) == Strings{"/opt/liba.so", "/usr/lib/libb.so"});
}

TEST_CASE("a failed search keeps each place that it tried, and why that gave nothing") {
  LinuxSetup setup;
  setup.disk->add("/32/liba.so",
                  elf({.change = [](formats::ElfFacts& facts) { facts.header.is_64_bit = false; }}));
  setup.add_module({.needed = {"liba.so"}, .runpath = "build:/32"});
  const systems::LinuxLoad load = import_module(setup);
  CHECK(load.succeeds == false);
  std::vector<std::pair<std::string, analysis::Attempt::Outcome>> trail;
  for (const analysis::Attempt& attempt : load.missing_libraries.at(0).trail)
    trail.emplace_back(attempt.place, attempt.outcome);
  using enum analysis::Attempt::Outcome;
  CHECK(trail ==
        decltype(trail){{"build", needs_working_directory}, {"/32", passed_over}, {"/usr/lib", absent}});
}

TEST_CASE("a file that is no library ends the search, though a good one comes later") {
  LinuxSetup setup;
  setup.disk->add("/text/liba.so", nullptr);
  setup.disk->add("/usr/lib/liba.so", elf());
  setup.add_module({.needed = {"liba.so"}, .runpath = "/text"});
  const systems::LinuxLoad load = import_module(setup);
  CHECK(mapped_by(load) == Strings{"/text/liba.so"});
  CHECK(load.refusals_of(load.objects.back()).at(0).cause == systems::Refusal::Cause::not_elf);
  CHECK(load.succeeds == false);
}

TEST_CASE("a symbol may come from any library in scope, and Python's own are left to it") {
  LinuxSetup setup;
  setup.disk->add("/usr/lib/liba.so", elf({.needed = {"libb.so"}}));
  setup.disk->add("/usr/lib/libb.so", elf({.defines = {"indirect"}}));
  setup.disk->add("/usr/lib/libunlinked.so", elf({.defines = {"unlinked"}}));
  setup.add_module({.needed = {"liba.so"}, .calls = {"indirect", "unlinked", "PyLong_FromLong"}});
  const systems::LinuxLoad load = import_module(setup);
  REQUIRE(load.missing_symbols.size() == 1);
  CHECK(load.missing_symbols[0].import->name == "unlinked");
}

TEST_CASE("glibc checks versions, and musl does not") {
  const auto missing = [](LinuxSetup setup, const std::string& version) {
    setup.disk->add("/usr/lib/liba.so", elf({.versions = {"A_1"}}));
    setup.add_module({.needed = {"liba.so"}, .version_needs = {{"liba.so", version}}});
    return import_module(setup).missing_versions.size();
  };
  CHECK(missing(LinuxSetup(), "A_1") == 0);
  CHECK(missing(LinuxSetup(), "A_2") == 1);
  CHECK(missing(LinuxSetup(Libc::musl, {1, 2, 5}), "A_2") == 0);
}

TEST_CASE("a refusal starts or ends with its release of glibc") {
  struct Case {
    void (*change)(formats::ElfFacts&);
    systems::Refusal::Cause cause;
    Version refusing;
    Version accepting;
  };
  using enum systems::Refusal::Cause;
  const Case each =
      GENERATE(Case{[](formats::ElfFacts& facts) { facts.is_pie = true; },
                    position_independent_program,
                    {2, 30},
                    {2, 29}},
               Case{[](formats::ElfFacts& facts) { facts.has_relr = true; }, relr_ignored, {2, 35}, {2, 36}},
               Case{[](formats::ElfFacts& facts) { facts.stack = formats::ElfFacts::Stack::executable; },
                    executable_stack,
                    {2, 41},
                    {2, 40}});
  const auto refusals_on = [&](const Version& release) {
    LinuxSetup setup(Libc::glibc, release);
    setup.add_module({.change = each.change});
    return refusals_of_module(setup);
  };
  CHECK(refusals_on(each.refusing) == std::vector{each.cause});
  CHECK(refusals_on(each.accepting).empty());
}

TEST_CASE("each file is loaded in its role, and a library that an import maps gets no load of its own") {
  LinuxSetup setup;
  setup.wheel.add("demo/liba.so.1", elf({.soname = "liba.so.1"}));
  setup.wheel.add("demo/liba.so.1.2", elf({.soname = "liba.so.1"}));
  setup.wheel.add("demo/libplugin.so.1", elf());
  setup.wheel.add("demo/tool",
                  elf({.change = [](formats::ElfFacts& facts) { facts.header.type = ET_EXEC; }}));
  setup.add_module({.needed = {"liba.so.1"}, .runpath = "$ORIGIN"});
  const auto graph = systems::resolve(setup.installation(), setup.machine,
                                      analysis::find_entry_points(setup.wheel.tree(), setup.machine));
  std::vector<std::pair<std::string, analysis::Role>> loads;
  for (const analysis::Load& load : graph->loads) loads.emplace_back(load.entry().member, load.role);
  CHECK(loads == decltype(loads){{"demo/ext.so", analysis::Role::extension},
                                 {"demo/tool", analysis::Role::program},
                                 {"demo/libplugin.so.1", analysis::Role::library},
                                 {"demo/liba.so.1.2", analysis::Role::copy}});
}

}  // namespace wheelaudit
