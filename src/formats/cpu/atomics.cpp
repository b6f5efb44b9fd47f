// ARMv8.1's atomics in start code. They hide behind ordinary branches, such as "is the string shared?", which
// leave a way round them on paper only. But a compiler that chooses them at run time puts the old form in the
// same function. So one that stands alone counts wherever start code leads to it, until that code may have
// asked about the CPU.
#include "formats/cpu/analyses.hpp"

namespace wheelaudit::formats {

namespace {

// The language's runtime, which says nothing of the CPU. `__getauxval` serves libgcc's own atomics.
bool is_plain_import(std::string_view name) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"_ZNS",   "_ZNKS",   "_ZS",         "_Zn",         "_Zd", "__cxa_", "_Unwind_",
       "_ITM_",  "__gmon_", "__stack_chk", "__getauxval", "mem", "str",    "pthread_",
       "malloc", "calloc",  "free",        "abort",       "Py",  "_Py"});
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

class AtomicSearch {
 public:
  explicit AtomicSearch(MappedCode& code) : code_(code) {}

  // Goes through all that a start function can call, and that no earlier one could.
  std::optional<CodePlace> search(std::uint64_t start) {
    std::optional<CodePlace> found;
    for (callees_ = {start}; !callees_.empty() && !may_know_cpu();) {
      const std::uint64_t function = callees_.back();
      callees_.pop_back();
      if (const std::uint64_t atomic = search_function(function); atomic != 0 && !found)
        found = code_.place_of(atomic, function);
    }
    return may_know_cpu() ? std::nullopt : found;
  }

  // What is not read may have asked, too.
  bool may_know_cpu() const { return has_asked_ || steps_left_ == 0; }

 private:
  std::uint64_t search_function(std::uint64_t function) {
    std::uint64_t atomic = 0;
    bool has_old_form = false;
    std::vector<std::uint64_t> forks{function};
    while (!forks.empty()) {
      CodeCursor cursor(code_);
      std::uint64_t address = forks.back();
      forks.pop_back();
      for (; steps_left_ > 0 && visited_.insert(address).second; address += 4) {
        --steps_left_;
        const Instruction instruction = cursor.decode(address);
        if (instruction.form == Instruction::Form::modern && atomic == 0) atomic = address;
        has_old_form = has_old_form || instruction.form == Instruction::Form::old;
        has_asked_ = has_asked_ || instruction.action == Instruction::Action::test_cpu;
        if (instruction.target != 0)
          (instruction.flow == Instruction::Flow::call ? callees_ : forks).push_back(instruction.target);
        else if (instruction.flow == Instruction::Flow::call || instruction.flow == Instruction::Flow::jump)
          follow(instruction.address);
        if (!instruction.falls_through()) break;
      }
    }
    return has_old_form ? 0 : atomic;
  }

  void follow(std::uint64_t pointer) {
    const MappedCode::Callee callee = pointer != 0 ? code_.through(pointer) : MappedCode::Callee();
    if (callee.address != 0) callees_.push_back(callee.address);
    has_asked_ = has_asked_ || (!callee.import.empty() && !is_plain_import(callee.import));
  }

  MappedCode& code_;
  std::vector<std::uint64_t> callees_;
  std::unordered_set<std::uint64_t> visited_;
  std::uint64_t steps_left_ = limits::code_steps_at_start;
  bool has_asked_ = false;
};

}  // namespace

std::optional<CodePlace> find_lone_atomic(MappedCode& code, std::span<const std::uint64_t> functions) {
  AtomicSearch search(code);
  for (const std::uint64_t function : functions)
    if (std::optional<CodePlace> found = search.search(function); found || search.may_know_cpu())
      return found;
  return std::nullopt;
}

}  // namespace wheelaudit::formats
