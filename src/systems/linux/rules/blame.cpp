#include "systems/linux/rules/blame.hpp"

#include "wheelaudit/formats/elf/facts.hpp"

namespace wheelaudit::systems {

namespace {

constexpr std::string_view cxx_runtime = "the compiler's C++ runtime";
constexpr std::string_view rust_runtime = "Rust's standard library";

// libstdc++ calls these where the libc that it was built for has them, some from its headers (its
// acinclude.m4). Rust's standard library calls the others (library/std/src/sys).
bool is_habit_of(std::string_view runtime, std::string_view symbol) {
  const std::string_view habits =
      runtime == cxx_runtime
          ? "aligned_alloc arc4random clock_gettime copy_file_range getentropy pthread_cond_clockwait "
            "pthread_mutex_clocklock pthread_rwlock_clockrdlock pthread_rwlock_clockwrlock secure_getenv "
            "sem_clockwait timespec_get utimensat"
          : "accept4 clock_gettime copy_file_range futimens getauxval getrandom gettid pidfd_getpid "
            "pidfd_spawnp "
            "pipe2 posix_spawn_file_actions_addchdir_np preadv pthread_setname_np pwritev statx utimensat";
  return !runtime.empty() && contains(split(habits, ' '), symbol);
}

std::string_view runtime_of(const formats::Caller& caller, std::string_view symbol) {
  const std::string& source = caller.source_file;
  if (mentions(source, "/include/c++/") || mentions(source, "libstdc++-v3/")) return cxx_runtime;
  if (source.starts_with("/rustc/") || mentions(source, "library/std/src/")) return rust_runtime;
  const std::string& name = caller.place.function;
  const auto starts_with_any = [&](std::string_view starts) {
    return std::ranges::any_of(split(starts, ' '),
                               [&](std::string_view each) { return name.starts_with(each); });
  };
  const std::string_view runtime =
      starts_with_any("_ZNSt _ZNKSt _ZSt _ZN9__gnu_cxx _ZN10__cxxabiv1 __cxa_ _Unwind_ _Znw") ? cxx_runtime
      : starts_with_any("_ZN3std") || (name.starts_with("_R") && mentions(name, "_3std"))     ? rust_runtime
                                                                                              : "";
  // The project's own code is inlined into templates and closures that have such names.
  const bool is_plain = runtime == cxx_runtime ? !mentions(before(demangle(name), "("), "<")
                                               : mentions(name, "3sys") && !mentions(name, "backtrace");
  return source.empty() && (is_plain || is_habit_of(runtime, symbol)) ? runtime : "";
}

// A stripped file still has the strings of what was linked into it.
std::string_view static_runtime_in(Source& source, const formats::ElfFacts& elf) {
  if (!contains(elf.needed, "libstdc++.so.6") &&
      source_mentions(source, "__gnu_cxx::__concurrence_lock_error"))
    return cxx_runtime;
  return source_mentions(source, "library/std/src/") ? rust_runtime : "";
}

std::string describe_caller(const formats::Caller& caller) {
  const std::string function = caller.place.function.empty()
                                   ? fmt::format("the code at {:#x}", caller.place.address)
                                   : some_symbols({demangle(caller.place.function)});
  return caller.line == 0
             ? function
             : fmt::format("{} at {}:{}", function, normal_path(caller.source_file), caller.line);
}

}  // namespace

Blame::Blame(const rules::InputContext& input, const std::map<const File*, Strings>& symbols) {
  std::vector<const File*> files;
  for (const auto& [file, names] : symbols)
    if (file->origin == File::Origin::input && formats::elf_of(*file)->code.was_read && !names.empty())
      files.push_back(file);
  std::ranges::sort(files, {}, [](const File* file) { return std::tie(file->size, file->member); });
  std::uint64_t bytes = 0;
  for (const File* file : files) {
    if (bytes += file->size; bytes > limits::blamed_bytes && !input.settings.blames_all) {
      too_large_.insert(file);
      continue;
    }
    Strings names = symbols.at(file);
    names.resize(std::min<size_t>(names.size(), limits::blamed_symbols));
    const auto needs_runtime = [](const std::string& name) {
      return is_habit_of(cxx_runtime, name) || is_habit_of(rust_runtime, name);
    };
    input.tree.read_at_random(*file, [&](Source& source) {
      files_[file] = {formats::find_callers(source, names),
                      std::ranges::any_of(names, needs_runtime)
                          ? static_runtime_in(source, *formats::elf_of(*file))
                          : ""};
    });
  }
}

std::span<const formats::Caller> Blame::callers_of(const File& file, const std::string& symbol) const {
  const auto read = files_.find(&file);
  if (read == files_.end()) return {};
  const auto found = read->second.callers.find(symbol);
  return found == read->second.callers.end() ? std::span<const formats::Caller>() : found->second;
}

bool Blame::has_own_caller(const File& file, const std::string& symbol) const {
  return std::ranges::any_of(callers_of(file, symbol), [&](const formats::Caller& caller) {
    return (!caller.place.function.empty() || caller.line != 0) && runtime_of(caller, symbol).empty();
  });
}

std::string_view Blame::runtime_calling(const File& file, const std::string& symbol) const {
  if (!files_.contains(&file) || has_own_caller(file, symbol)) return "";
  for (const formats::Caller& caller : callers_of(file, symbol))
    if (const std::string_view runtime = runtime_of(caller, symbol); !runtime.empty()) return runtime;
  const std::string_view runtime = files_.at(&file).static_runtime;
  return is_habit_of(runtime, symbol) ? runtime : "";
}

void Blame::add_to(Finding& finding, const File& file, const Strings& symbols) const {
  constexpr size_t lines_shown = 2;
  constexpr size_t callers_kept = 8;
  Strings all;
  std::map<std::string, Strings> by_callers;
  for (const std::string& symbol : symbols) {
    Strings callers;
    for (const formats::Caller& caller : callers_of(file, symbol))
      if (!caller.place.function.empty() || caller.line != 0) add_unique(callers, describe_caller(caller));
    if (callers.empty()) continue;
    const std::string name = some_symbols({demangle(symbol)});
    by_callers[listed(callers, 1)].push_back(name);
    for (const std::string& caller : std::span(callers).first(std::min(callers.size(), callers_kept)))
      all.push_back(fmt::format("{}: {}", name, caller));
  }
  if (!all.empty()) finding.details["callers"] = all;
  for (const auto& [callers, names] : by_callers | std::views::take(lines_shown))
    finding.evidence.push_back(fmt::format(
        "  {}used by {}", names.size() == symbols.size() ? "" : some_symbols(names) + ": ", callers));
}

}  // namespace wheelaudit::systems
