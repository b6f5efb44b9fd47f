// Which code uses the symbols that a finding is about, and whose code that is.
#pragma once

#include "wheelaudit/formats/elf/callers.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::systems {

class Blame {
 public:
  // Reads the smallest files first, within limits::blamed_bytes unless the user asks for all.
  Blame(const rules::InputContext& input, const std::map<const File*, Strings>& symbols);

  // Adds the callers of some symbols to the finding's evidence and details.
  void add_to(Finding& finding, const File& file, const Strings& symbols) const;
  // The compiler's runtime that is linked into the file, if that alone calls the symbol. Else empty.
  std::string_view runtime_calling(const File& file, const std::string& symbol) const;
  bool has_passed_over(const File& file) const { return too_large_.contains(&file); }

 private:
  struct OfFile {
    std::map<std::string, std::vector<formats::Caller>> callers;
    std::string_view static_runtime;
  };

  std::span<const formats::Caller> callers_of(const File& file, const std::string& symbol) const;
  // Whether a function of the file's own is seen to call it.
  bool has_own_caller(const File& file, const std::string& symbol) const;

  std::map<const File*, OfFile> files_;
  std::set<const File*> too_large_;
};

}  // namespace wheelaudit::systems
