// A WebAssembly module is a list of sections, each with a kind and a size (WebAssembly Core Specification,
// "Binary Format"). One that can be loaded into a running program is a side module. Its first section is a
// custom one, `dylink.0`, which names its libraries and run paths (WebAssembly's tool conventions, "Dynamic
// Linking"). The frame of the module is checked here, and its code is not.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/binary.hpp"
#include "wheelaudit/model/symbol_name.hpp"

namespace wheelaudit::formats {

constexpr std::string_view wasm_magic("\0asm\1\0\0\0", 8);  // with the version

struct WasmFacts final : Slice {
  std::string architecture_name() const override { return "wasm32"; }
  bool is_native() const override { return true; }
  bool is_linkable() const override { return true; }
  bool can_share_process(const Slice& other) const override;
  bool imports_modules() const override { return std::ranges::any_of(imports, may_import_modules); }
  std::vector<std::string_view> python_imports() const override;
  bool defines(std::string_view name) const override { return std::ranges::binary_search(exports, name); }
  void describe(BinaryReport& report) const override;

  Strings runpaths;
  Strings imports;  // that must be defined; sorted, as the exports are
  Strings exports;
  bool shares_memory = false;  // it was built for threads
};

// Throws Malformed or LimitExceeded.
std::shared_ptr<const WasmFacts> read_side_module(Source& file);

}  // namespace wheelaudit::formats
