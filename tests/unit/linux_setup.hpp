// A wheel and a Linux machine, both in memory.
#pragma once

#include <elf.h>

#include "memory_files.hpp"
#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/systems/linux/platform/machine.hpp"

namespace wheelaudit {

class NamedExports final : public formats::Exports {
 public:
  NamedExports(Strings symbols, Strings versions)
      : formats::Exports(std::move(versions)), symbols_(std::move(symbols)) {}

  Answer defines(const formats::SymbolRequest& request) const override {
    return contains(symbols_, request.name) ? Answer::yes : Answer::no;
  }

 private:
  Strings symbols_;
};

// What a linker would be told.
struct Linked {
  std::string soname;
  Strings needed;
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  Strings calls;
  Strings defines;
  std::vector<formats::VersionNeed> version_needs;
  Strings versions;
  void (*change)(formats::ElfFacts&) = nullptr;
};

inline std::shared_ptr<const Binary> elf(const Linked& linked = {}) {
  formats::ElfFacts facts;
  facts.header = {.type = ET_DYN, .machine = EM_X86_64};
  facts.architecture = find_architecture("x86_64");
  facts.has_dynamic_section = true;
  facts.soname = linked.soname;
  facts.needed = linked.needed;
  facts.rpath = linked.rpath;
  facts.runpath = linked.runpath;
  facts.version_needs = linked.version_needs;
  facts.version_definitions = linked.versions;
  for (const std::string& name : linked.calls) facts.imports.push_back({.name = name, .relocated = true});
  for (const std::string& name : linked.defines)
    if (name.starts_with("PyInit_")) facts.module_entry_points.push_back(name);
  facts.exports = std::make_shared<NamedExports>(linked.defines, linked.versions);
  if (linked.change != nullptr) linked.change(facts);
  return formats::make_elf_binary(std::move(facts));
}

struct LinuxSetup {
  static constexpr auto module = "demo/ext.so";

  explicit LinuxSetup(Libc libc = Libc::glibc, const Version& release = {2, 28})
      : wheel(fmt::format("demo-1.0-cp312-cp312-{}_x86_64.whl",
                          libc == Libc::glibc ? "manylinux_2_28" : "musllinux_1_2")) {
    machine.name = "machine";
    machine.traits = systems::LoaderTraits::of_release(libc, release, *find_architecture("x86_64"), false);
    machine.files = disk;
    machine.default_folders = {"/usr/lib"};
    machine.python.executable = "/usr/bin/python3";
    disk->add(machine.traits.interpreter, elf());
    formats::ElfFacts python = *formats::partial_elf_of(*elf());
    python.interpreter = machine.traits.interpreter;
    disk->add(machine.python.executable, formats::make_elf_binary(std::move(python)));
  }

  void add_module(Linked linked) {
    linked.defines.emplace_back("PyInit_ext");
    wheel.add(module, elf(linked));
  }

  analysis::Installation installation() const {
    const auto unowned = [](const Tree* tree) {
      return std::shared_ptr<const Tree>(std::shared_ptr<void>(), tree);
    };
    return {wheel.tree(), *disk, {transformed(siblings, unowned)}};
  }

  MemoryWheel wheel;
  std::vector<const Tree*> siblings;
  std::shared_ptr<MemoryFiles> disk = std::make_shared<MemoryFiles>();
  systems::Machine machine;
};

}  // namespace wheelaudit
