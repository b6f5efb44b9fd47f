// A Mach-O file lists its imports in one of two ways. The older is a program of opcodes, which set a library
// and a name and then bind them (dyld_info_command in Apple's mach-o/loader.h). The newer is a plain table
// beside the chained fixups (mach-o/fixup-chains.h). Either names a library by its place among the commands.
#include "formats/macho/tables.hpp"
#include "wheelaudit/base/io/byte_cursor.hpp"
#include "wheelaudit/base/io/name_budget.hpp"

namespace wheelaudit::formats {

namespace {

// The high half of a byte. The low half is an operand.
enum class Opcode : std::uint8_t {
  done,
  set_library,
  set_far_library,
  set_special_library,
  set_symbol,
  set_type,
  set_addend,
  set_address,
  add_to_address,
  bind,
  bind_and_add,
  bind_and_add_scaled,
  bind_many,
  threaded,
};

// Library 0 is the file itself. -3 stands for any of the weak definitions that C++ leaves in many files.
void add_import(std::int64_t library, std::string_view name, bool is_weak, NameBudget& budget,
                MachOFacts& facts) {
  if (library > std::ssize(facts.dylibs) || library < -3)
    throw Malformed(fmt::format("an import names library {}, but it has {}", library, facts.dylibs.size()));
  std::string counted = budget.take(std::string(name));
  if (library != 0 && library != -3)
    facts.imports.push_back({static_cast<int>(library), std::move(counted), is_weak});
}

// The highest values of a field stand for the negative ones.
std::int64_t library_in(std::uint64_t field, std::uint64_t mask) {
  const auto value = static_cast<std::int64_t>(field & mask);
  return (field & mask) > mask - 15 ? value - static_cast<std::int64_t>(mask) - 1 : value;
}

}  // namespace

void read_binding_opcodes(Bytes opcodes, MachOFacts& facts) {
  NameBudget budget;
  std::int64_t library = 0;
  std::string_view name;
  bool is_weak = false;
  bool is_noted = false;
  const auto bind = [&] {
    if (!std::exchange(is_noted, true)) add_import(library, name, is_weak, budget, facts);
  };
  for (ByteCursor cursor({opcodes, "table of imports"}); !cursor.is_at_end();) {
    const std::uint8_t byte = cursor.byte();
    const int operand = byte & 0xF;
    const auto opcode = static_cast<Opcode>(byte >> 4);
    if (opcode <= Opcode::set_symbol) is_noted = false;
    switch (opcode) {
      case Opcode::done:  // in the lazy table, it only ends one entry
      case Opcode::set_type:
        break;
      case Opcode::set_library:
        library = operand;
        break;
      case Opcode::set_far_library:
        library = static_cast<std::int64_t>(cursor.number());
        break;
      case Opcode::set_special_library:
        library = operand == 0 ? 0 : operand - 16;
        break;
      case Opcode::set_symbol:
        name = cursor.c_string();
        is_weak = (operand & 1) != 0;
        break;
      case Opcode::set_addend:
      case Opcode::set_address:
      case Opcode::add_to_address:
        cursor.number();
        break;
      case Opcode::bind_many:
        cursor.number();
        [[fallthrough]];
      case Opcode::bind_and_add:
        cursor.number();
        [[fallthrough]];
      case Opcode::bind:
      case Opcode::bind_and_add_scaled:
        bind();
        break;
      case Opcode::threaded:
        if (operand == 0) cursor.number();
        break;
      default:
        throw Malformed(fmt::format("its table of imports has the unknown opcode {:#x}", byte));
    }
  }
}

void read_chained_imports(Bytes table, MachOFacts& facts) {
  const ByteView header(table, "table of imports");
  const std::uint32_t format = header.u32(20);
  if (header.u32(0) != 0 || format < 1 || format > 3 || header.u32(24) != 0)
    throw Malformed("its table of imports has an unknown format");
  // Format 2 adds an addend to each entry, and 3 is the same with fields twice as wide.
  const std::uint64_t entry_size = std::uint64_t{2} << format;
  const ByteView entries = header.slice(header.u32(8), entry_size * header.u32(16));
  const ByteView names = header.from(header.u32(12));
  NameBudget budget;
  for (std::uint64_t at = 0; at < entries.size(); at += entry_size) {
    const std::uint32_t bits = entries.u32(at);
    const bool is_wide = format == 3;
    add_import(library_in(bits, is_wide ? 0xFFFF : 0xFF),
               names.c_string(is_wide ? entries.u32(at + 4) : bits >> 9),
               (bits >> (is_wide ? 16 : 8) & 1) != 0, budget, facts);
  }
}

}  // namespace wheelaudit::formats
