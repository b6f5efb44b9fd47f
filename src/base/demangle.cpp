// A mangled name may refer back to its own parts, so each few bytes can double the length of its meaning.
// A name that would grow past a few kilobytes stays mangled.

#include <csetjmp>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

// The demangler of GCC's runtime, in the form that streams its output and allocates nothing.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" int __gcclibcxx_demangle_callback(const char* name, void (*write)(const char*, size_t, void*),
                                             void* state);

namespace {

struct DemangledName {
  std::array<char, 8192> text;
  size_t size = 0;
  std::jmp_buf too_long;
};

void write_demangled(const char* part, size_t size, void* state) {
  auto& name = *static_cast<DemangledName*>(state);
  if (size > name.text.size() - name.size) std::longjmp(name.too_long, 1);
  std::copy_n(part, size, name.text.data() + name.size);
  name.size += size;
}

bool demangle_into(const std::string& symbol, DemangledName& name) {
  if (setjmp(name.too_long) != 0) return false;
  return __gcclibcxx_demangle_callback(symbol.c_str(), write_demangled, &name) == 0;
}

// To expand a parameter pack, the demangler first walks the whole name without writing anything.
bool may_walk_for_long(std::string_view symbol) {
  constexpr size_t most_references = 12;
  size_t references = 0;
  for (size_t i = 0; i + 1 < symbol.size(); ++i)
    if (symbol[i] == 'S' && mentions(symbol.substr(i + 1, 3), "_")) ++references;
  return references > most_references &&
         std::ranges::any_of(std::array{"Dp", "sp", "sZ", "sP"},
                             [&](const char* code) { return mentions(symbol, code); });
}

}  // namespace

std::string demangle(const std::string& symbol) {
  constexpr size_t longest_symbol = 1024;  // the demangler works on the stack
  if (!symbol.starts_with("_Z") || symbol.size() > longest_symbol || may_walk_for_long(symbol)) return symbol;
  DemangledName demangled;
  if (!demangle_into(symbol, demangled)) return symbol;
  std::string name = replace_all({demangled.text.data(), demangled.size}, "__cxx11::", "");
  name = replace_all(name, "[abi:cxx11]", "");
  for (const std::string kind : {"string", "stringstream", "istringstream", "ostringstream"})
    name = replace_all(
        name, fmt::format("basic_{}<char, std::char_traits<char>, std::allocator<char> >", kind), kind);
  for (const std::string kind : {"istream", "ostream"})
    name = replace_all(name, fmt::format("basic_{}<char, std::char_traits<char> >", kind), kind);
  return name;
}

}  // namespace wheelaudit::inline base
