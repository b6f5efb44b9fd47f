// What runs for certain as a binary starts: its initialisers, a module's entry point, a program's `main`.
//
// A test of the CPU need not be recognised. It is a branch like any other, and leaves a way round the code
// that it guards. So the search is for any way from the function's start to its return that needs no
// extension. If there is none, every CPU without that extension dies there. Calls are followed within the
// file. What cannot be followed is taken to return.
#include "formats/cpu/analyses.hpp"

namespace wheelaudit::formats {

namespace {

using Flow = Instruction::Flow;
using Action = Instruction::Action;

// What a piece of code last did to the floating-point mode.
struct ModeChange {
  enum class Kind : std::uint8_t { none, restores, flushes };

  // To put back what it has itself changed is no change.
  ModeChange then(const ModeChange& next) const {
    if (next.kind == Kind::none) return *this;
    return kind == Kind::flushes && next.kind == Kind::restores ? ModeChange() : next;
  }

  Kind kind = Kind::none;
  std::uint64_t address = 0;
  std::uint64_t function = 0;
};

// How a call ends, on the best way through it.
struct Outcome {
  enum class Kind : std::uint8_t {
    stuck,  // it aborts, or needs an extension that is not allowed
    returns,
    returns_status,  // of an API for which a null or a negative result is an error
    exits,
  };

  Kind kind = Kind::returns;
  ModeChange mode;
};

Outcome outcome_of_import(std::string_view name) {
  using enum Outcome::Kind;
  constexpr auto fatal = std::to_array<std::string_view>(
      {"abort", "__stack_chk_fail", "__assert_fail", "__cxa_throw", "__cxa_rethrow", "_Unwind_Resume",
       "_ZSt9terminatev", "_CxxThrowException", "Py_FatalError", "_Py_FatalErrorFunc"});
  if (contains(fatal, name) || (name.starts_with("_ZSt") && mentions(name, "__throw_"))) return {stuck};
  if (name == "exit" || name == "_exit") return {exits};
  if (name == "fesetenv" || name == "feupdateenv") return {returns, {ModeChange::Kind::restores}};
  const bool is_api = name.starts_with("Py") || name.starts_with("_Py") || name.ends_with("alloc");
  return {is_api ? returns_status : returns};
}

// What the last few instructions of a straight run have set up.
class Recent {
 public:
  explicit Recent(InstructionSet set) : is_arm_(set == InstructionSet::aarch64) {}

  void after_call(bool has_status) {
    status_life_ = has_status ? 5 : 0;
    is_status_compared_ = false;
  }

  void see(const Instruction& instruction) {
    if (instruction.action == Action::compare) {
      is_status_compared_ = status_life_ > 0 && instruction.value == 0 && instruction.address == 0;
      is_pointer_ = instruction.is_wide;
    }
    // A global may hold the result of a test of the CPU.
    const bool reads_global = instruction.action == Action::load && instruction.address != 0;
    status_life_ = reads_global || instruction.action == Action::test_cpu ? 0 : status_life_ - 1;
    see_float_mode(instruction);
  }

  // Whether a branch is taken when the last call has worked. Empty if it asks something else.
  std::optional<bool> is_taken_on_success(const Instruction& branch) {
    using enum Instruction::Condition;
    const Instruction::Condition when = branch.condition;
    if (!std::exchange(is_status_compared_, false)) return std::nullopt;
    if (is_pointer_ && (when == equal || when == not_equal)) return when == not_equal;
    return when == negative || when == not_negative ? std::optional(when == not_negative) : std::nullopt;
  }

  ModeChange::Kind written_mode() const { return mode_; }

 private:
  // FTZ and DAZ in MXCSR, or FZ in FPCR.
  void see_float_mode(const Instruction& instruction) {
    using enum ModeChange::Kind;
    const std::int64_t flush = is_arm_ ? 1 << 24 : 0x8040;
    const std::int64_t value = instruction.value;
    const bool fits_mode = (value & ~std::int64_t{is_arm_ ? 0x7C00000 : 0xFFFF}) == 0;
    if (instruction.action == Action::read_float_mode) mode_ = none;
    if (instruction.action == Action::keep_bits && (~value & flush) != 0 && mode_ == none)
      mode_ = has_flush_constant_ ? flushes : restores;  // without optimisation, the constant comes first
    if (instruction.action == Action::set_bits && fits_mode && (value & flush) != 0) mode_ = flushes;
    // A whole MXCSR also masks exceptions, which tells it from other constants.
    if (instruction.action == Action::move && fits_mode && (value & flush) != 0 &&
        (is_arm_ || value >= 0x8000 || (value & 0x1F80) == 0x1F80)) {
      mode_ = flushes;
      has_flush_constant_ = true;
    }
    if (instruction.action == Action::write_float_mode) has_flush_constant_ = false;
    if (std::exchange(was_written_, instruction.action == Action::write_float_mode) &&
        instruction.action != Action::read_float_mode)
      mode_ = restores;
  }

  bool is_arm_;
  int status_life_ = 0;
  bool is_status_compared_ = false;
  bool is_pointer_ = false;
  bool was_written_ = false;
  bool has_flush_constant_ = false;
  ModeChange::Kind mode_ = ModeChange::Kind::restores;
};

// Searches for a way through functions on a CPU with some extensions.
class WayFinder {
 public:
  struct Obstacle {
    std::uint64_t address;
    std::uint64_t function;
  };

  WayFinder(MappedCode& code, Extensions allowed, std::uint64_t& steps_left)
      : code_(code), allowed_(allowed), steps_left_(steps_left) {}

  Outcome call(std::uint64_t function) {
    // A function that is being searched is taken to return.
    const auto [known, is_new] = outcomes_.try_emplace(function);
    if (!is_new || depth_ >= limits::code_call_depth) return known->second;
    ++depth_;
    const Outcome outcome = search(function);
    --depth_;
    return outcomes_[function] = outcome;
  }

  std::map<Extension, Obstacle> obstacles;  // the first for each extension

 private:
  struct Fork {
    std::uint64_t address;
    ModeChange mode;
  };
  struct Search {
    // False if a way has come here before, with the same mode.
    bool visit(const Fork& fork) {
      return visited.insert(fork.address * 2 + (fork.mode.kind == ModeChange::Kind::flushes ? 1 : 0)).second;
    }

    std::uint64_t function;
    std::vector<Fork> forks;
    std::unordered_set<std::uint64_t> visited;
  };

  // A way that leaves the floating-point mode alone is better than one that does not.
  Outcome search(std::uint64_t function) {
    Search search{function, {{function}}};
    Outcome best{Outcome::Kind::stuck};
    while (!search.forks.empty()) {
      const Fork fork = search.forks.back();
      search.forks.pop_back();
      const Outcome outcome = run(fork, search);
      if (outcome.kind == Outcome::Kind::stuck) continue;
      best = outcome;
      if (outcome.mode.kind != ModeChange::Kind::flushes) break;
    }
    return best;
  }

  // Goes one way as far as it leads, and leaves the others in `search`.
  Outcome run(Fork here, Search& search) {
    using enum Outcome::Kind;
    CodeCursor cursor(code_);
    Recent recent(code_.set);
    for (; steps_left_ > 0; --steps_left_) {
      const Instruction instruction = cursor.decode(here.address);
      if (const Extensions lacking = instruction.needs - allowed_; !lacking.empty()) {
        obstacles.try_emplace(lacking.newest(), here.address, search.function);
        return {stuck};
      }
      recent.see(instruction);
      if (instruction.action == Action::write_float_mode)
        here.mode = here.mode.then({recent.written_mode(), here.address, search.function});
      if (instruction.flow != Flow::next && !search.visit(here)) return {stuck};
      here.address += instruction.size;
      if (instruction.flow == Flow::next) continue;
      if (instruction.flow == Flow::back) return {returns, here.mode};
      if (instruction.flow == Flow::unknown) return {};
      if (instruction.flow == Flow::trap) return {stuck};
      if (instruction.flow == Flow::branch) {
        const std::optional<bool> is_taken = recent.is_taken_on_success(instruction);
        if (!is_taken) search.forks.push_back({instruction.target, here.mode});
        if (is_taken == true) here.address = instruction.target;
      } else if (instruction.flow == Flow::jump && instruction.target != 0) {
        here.address = instruction.target;
      } else {
        Outcome outcome = call_from(instruction);
        outcome.mode = here.mode.then(outcome.mode);
        if (instruction.flow == Flow::jump || outcome.kind == stuck || outcome.kind == exits) return outcome;
        here.mode = outcome.mode;
        recent.after_call(outcome.kind == returns_status);
        if (steps_left_ == 0) break;
      }
    }
    return {};
  }

  Outcome call_from(const Instruction& instruction) {
    if (instruction.target != 0) return call(instruction.target);
    const MappedCode::Callee callee =
        instruction.address != 0 ? code_.through(instruction.address) : MappedCode::Callee();
    return callee.address != 0 ? call(callee.address) : outcome_of_import(callee.import);
  }

  MappedCode& code_;
  Extensions allowed_;
  std::uint64_t& steps_left_;
  std::unordered_map<std::uint64_t, Outcome> outcomes_;
  int depth_ = 0;
};

// glibc's start code has `main` as the first argument of its first call. Other start code is followed itself.
std::uint64_t find_main(MappedCode& code, std::uint64_t entry_point) {
  const std::uint8_t first_argument = code.set == InstructionSet::aarch64 ? 0 : 7;
  CodeCursor cursor(code);
  std::uint64_t main = 0;
  std::uint64_t address = entry_point;
  for (int left = 24; left > 0; --left) {
    const Instruction instruction = cursor.decode(address);
    if (instruction.flow == Flow::call && main != 0 && !code.at(main).empty()) return main;
    if (instruction.flow != Flow::next) break;
    address += instruction.size;
    if (instruction.reg != first_argument) continue;
    if (instruction.action == Action::move) main = static_cast<std::uint64_t>(instruction.value);
    if (instruction.action == Action::take_address) main = instruction.address;
    if (instruction.action == Action::load) main = code.through(instruction.address).address;
  }
  return entry_point;
}

// Allows one extension after another, oldest first, until there is a way. Then it drops those that the way
// can do without.
std::map<Extension, WayFinder::Obstacle> find_needs(MappedCode& code, std::uint64_t function,
                                                    Extensions known, std::uint64_t& steps_left) {
  std::map<Extension, WayFinder::Obstacle> needs;
  Extensions allowed = known;
  while (true) {
    WayFinder finder(code, allowed, steps_left);
    if (finder.call(function).kind != Outcome::Kind::stuck) break;
    if (finder.obstacles.empty()) return {};
    allowed |= needs.insert(*finder.obstacles.begin()).first->first;
  }
  std::erase_if(needs, [&](const auto& need) {
    const bool is_spare =
        WayFinder(code, allowed - need.first, steps_left).call(function).kind != Outcome::Kind::stuck;
    if (is_spare) allowed = allowed - need.first;
    return is_spare;
  });
  return needs;
}

}  // namespace

void follow_start_code(MappedCode& code, std::span<const std::uint64_t> functions, std::uint64_t entry_point,
                       CodeFacts& facts) {
  std::uint64_t steps_left = limits::code_steps_at_start;
  std::uint64_t steps_to_explain = limits::code_steps_to_explain;
  Extensions allowed = code.baseline;
  std::optional<WayFinder> finder(std::in_place, code, allowed, steps_left);
  for (const std::uint64_t start : functions) {
    const std::uint64_t function = start == entry_point ? find_main(code, start) : start;
    Outcome outcome = finder->call(function);
    if (outcome.kind == Outcome::Kind::stuck && !finder->obstacles.empty()) {
      for (const auto& [extension, obstacle] : find_needs(code, function, allowed, steps_to_explain)) {
        facts.extensions.push_back({extension, ExtensionUse::Evidence::runs_at_start,
                                    code.place_of(obstacle.address, obstacle.function)});
        allowed |= extension;
      }
      outcome = finder.emplace(code, allowed, steps_left).call(function);
    }
    if (outcome.mode.kind == ModeChange::Kind::restores) facts.flushes_to_zero.reset();
    if (outcome.mode.kind == ModeChange::Kind::flushes && !facts.flushes_to_zero)
      facts.flushes_to_zero = code.place_of(outcome.mode.address, outcome.mode.function);
  }
}

}  // namespace wheelaudit::formats
