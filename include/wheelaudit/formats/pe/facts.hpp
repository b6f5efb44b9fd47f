// What the Windows loader reads from a PE file. Windows ignores case, so the names of DLLs are in lower case
// here. A symbol that has only a number is `#7`.
#pragma once

#include "wheelaudit/formats/pe/exports.hpp"
#include "wheelaudit/model/binary.hpp"

namespace wheelaudit::formats {

struct PeFacts final : Slice {
  enum class Type : std::uint8_t { other, program, library };

  struct Imports {
    std::string dll;
    Strings symbols;
    bool is_delayed = false;  // the DLL is loaded at the first call of one of them
    std::uint32_t slots = 0;  // where the loader writes their addresses
  };

  std::string architecture_name() const override { return cpu; }
  bool is_native() const override { return type != Type::other; }
  bool is_program() const override { return type == Type::program; }
  bool is_linkable() const override { return type == Type::library; }
  bool can_share_process(const Slice& other) const override;
  bool imports_modules() const override;
  std::vector<std::string_view> python_imports() const override;
  bool defines(std::string_view name) const override { return exports.find(name).has_value(); }

  std::string cpu;
  Type type = Type::other;
  Version linker;  // Microsoft's has the version of its compiler's tools
  std::vector<Imports> imports;
  PeExports exports;
};

// `312` for python312.dll, `313t_d` for python313t_d.dll and `3` for python3.dll. Empty for any other DLL.
std::string_view python_dll_version(std::string_view dll);

}  // namespace wheelaudit::formats
