#include "wheelaudit/formats/wasm/reader.hpp"

#include "wheelaudit/base/io/byte_cursor.hpp"
#include "wheelaudit/base/io/name_budget.hpp"
#include "wheelaudit/model/result.hpp"

namespace wheelaudit::formats {

namespace {

enum class SectionKind : std::uint8_t {
  custom = 0,
  imports = 2,
  functions = 3,
  exports = 7,
  code = 10,
  last = 13
};

class SideModuleReader {
 public:
  SideModuleReader(Source& file, WasmFacts& facts) : file_(file), facts_(facts) {}

  void read() {
    std::uint64_t at = wasm_magic.size();
    for (std::uint64_t index = 0; at < file_.size() || index == 0; ++index) {
      if (index == limits::wasm_sections)
        throw LimitExceeded(fmt::format("it has more than {} sections", limits::wasm_sections));
      at = read_section(at, index == 0);
    }
    if (functions_ != bodies_)
      throw Malformed(fmt::format("it declares {} functions, but has the code of {}", functions_, bodies_));
    sort_unique(facts_.exports);
    sort_unique(facts_.imports);
    sort_unique(weak_imports_);
    // A module also imports what it defines, so that an earlier definition can win.
    std::erase_if(facts_.imports, [&](const std::string& name) {
      return facts_.defines(name) || std::ranges::binary_search(weak_imports_, name);
    });
    std::ranges::copy_if(facts_.exports, std::back_inserter(facts_.module_entry_points),
                         is_module_entry_point);
  }

 private:
  // Returns where the next one starts.
  std::uint64_t read_section(std::uint64_t at, bool is_first) {
    constexpr std::uint64_t longest_start = 11;  // the kind, the size and a count
    const Buffer start = file_.read(at, std::min(longest_start, file_.size() - at), "section");
    ByteCursor header({start.bytes(), "section"});
    if (is_first && (header.is_at_end() || start.bytes()[0] != 0)) throw not_a_side_module();
    const auto kind = static_cast<SectionKind>(header.byte());
    const std::uint64_t size = header.number();
    const std::uint64_t body = at + header.position();
    if (kind > SectionKind::last) throw Malformed("it has a section of an unknown kind");
    require_uncut(body, size, file_.size(), "a section");
    if (kind == SectionKind::functions) functions_ = header.number();
    if (kind == SectionKind::code) bodies_ = header.number();
    if (!is_first && kind != SectionKind::imports && kind != SectionKind::exports) return body + size;

    if (size > limits::link_table)
      throw LimitExceeded(fmt::format("a section has more than {}", human_size(limits::link_table)));
    const Buffer bytes = file_.read(body, size, "section");
    ByteCursor cursor({bytes.bytes(), "section"});
    if (is_first)
      read_dylink(cursor);
    else
      for (std::uint64_t left = cursor.number(); left > 0; --left)
        kind == SectionKind::imports ? read_import(cursor) : read_export(cursor);
    return body + size;
  }

  static Malformed not_a_side_module() {
    return Malformed{"it does not start with a dylink.0 section, so it is no side module"};
  }

  std::string read_name(ByteCursor& cursor) {
    return budget_.take(std::string(as_text(cursor.take(cursor.number()).bytes())));
  }

  Strings read_libraries(ByteCursor& cursor) {
    const std::uint64_t count = cursor.number();
    if (count > limits::link_libraries)
      throw LimitExceeded(
          fmt::format("it names more than {} libraries or run paths", limits::link_libraries));
    Strings names(count);
    for (std::string& name : names) name = read_name(cursor);
    return names;
  }

  void read_dylink(ByteCursor& cursor) {
    enum Part : std::uint8_t { needed = 2, import_flags = 4, runpaths = 5 };
    constexpr std::uint64_t binding_mask = 3;
    constexpr std::uint64_t weak_binding = 1;
    const std::string name = read_name(cursor);
    if (name == "dylink") {  // the form before Emscripten 3: four sizes, and the libraries
      for (int sizes = 4; sizes > 0; --sizes) cursor.number();
      facts_.needed = read_libraries(cursor);
      return;
    }
    if (name != "dylink.0") throw not_a_side_module();
    while (!cursor.is_at_end()) {
      const std::uint8_t kind = cursor.byte();
      ByteCursor part(cursor.take(cursor.number()));
      if (kind == needed) facts_.needed = read_libraries(part);
      if (kind == runpaths) facts_.runpaths = read_libraries(part);
      for (std::uint64_t left = kind == import_flags ? part.number() : 0; left > 0; --left) {
        read_name(part);
        std::string symbol = read_name(part);
        if ((part.number() & binding_mask) == weak_binding) weak_imports_.push_back(std::move(symbol));
      }
    }
  }

  // Returns the flags.
  static std::uint8_t skip_limits(ByteCursor& cursor) {
    const std::uint8_t flags = cursor.byte();
    cursor.number();
    if ((flags & 1) != 0) cursor.number();
    return flags;
  }

  void read_import(ByteCursor& cursor) {
    enum Kind : std::uint8_t { function, table, memory, global, tag };
    read_name(cursor);  // `env` for a call, and `GOT.func` or `GOT.mem` for an address
    facts_.imports.push_back(read_name(cursor));
    switch (cursor.byte()) {
      case tag:
        cursor.byte();
        [[fallthrough]];
      case function:
        cursor.number();
        break;
      case table:
        cursor.byte();
        skip_limits(cursor);
        break;
      case memory:
        facts_.shares_memory = (skip_limits(cursor) & 2) != 0;
        break;
      case global:
        cursor.take(2);
        break;
      default:
        throw Malformed("it has an import of an unknown kind");
    }
  }

  void read_export(ByteCursor& cursor) {
    facts_.exports.push_back(read_name(cursor));
    cursor.byte();
    cursor.number();
  }

  Source& file_;
  WasmFacts& facts_;
  NameBudget budget_;
  Strings weak_imports_;
  std::uint64_t functions_ = 0;
  std::uint64_t bodies_ = 0;
};

}  // namespace

bool WasmFacts::can_share_process(const Slice& other) const {
  return dynamic_cast<const WasmFacts*>(&other) != nullptr;
}

std::vector<std::string_view> WasmFacts::python_imports() const {
  std::vector<std::string_view> names;
  std::ranges::copy_if(imports, std::back_inserter(names), is_python_symbol);
  return names;
}

void WasmFacts::describe(BinaryReport& report) const {
  if (!runpaths.empty()) report.runpath = join(runpaths, ":");
}

std::shared_ptr<const WasmFacts> read_side_module(Source& file) {
  if (as_text(file.read(0, wasm_magic.size(), "header").bytes()) != wasm_magic)
    throw Malformed("it does not start as a WebAssembly module");
  const auto facts = std::make_shared<WasmFacts>();
  SideModuleReader(file, *facts).read();
  return facts;
}

}  // namespace wheelaudit::formats
