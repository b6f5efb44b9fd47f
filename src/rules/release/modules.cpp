// A build that fails in part often still gives a wheel, with fewer modules than its peers. But wheels also
// differ for good reasons: a module for one system, or no C code for PyPy. So a wheel is compared with the
// peers from which its tags give it no reason to differ.

#include "wheelaudit/rules/release.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<Text, Text, Text> lacks_modules{
    "lacks-modules", "it lacks the {} {}, which other wheels of the release have",
    "look in its build log for a step that failed or was skipped", "compare with {2}"};
constexpr CauseType<Text, Text> spare_modules{
    "spare-modules", "it has the {} {}, which most wheels of the release lack",
    "remove the build folder, which may keep deleted files, and build again"};

using Wheels = std::vector<const ReleaseFile*>;
using Modules = std::set<std::string> ReleaseFile::*;

// As in `_win32`, `linux_x86_64` or `compat_py311`. A short mark counts only with digits after it.
bool names_a_platform(std::string_view module) {
  constexpr std::array marks{"win",   "windows", "darwin", "mac",   "macos", "osx",  "linux",
                             "posix", "unix",    "musl",   "glibc", "x",     "amd",  "i",
                             "avx",   "sse",     "arm",    "armv",  "aarch", "neon", "ppc",
                             "s",     "riscv",   "cuda",   "pypy",  "cp",    "py",   "python"};
  for (const std::string& word : split_any(lower(module.substr(before(module, ".").size())), "._")) {
    const std::string_view letters = before(word, "0123456789");
    if (contains(marks, letters) && (letters.size() > 2 || letters != word)) return true;
  }
  return false;
}

// Empty for a wheel whose tags ask for no ABI, and so promise no extension.
std::string kind_of_python(const ReleaseFile& wheel) {
  const PythonTag tag = wheel.name.python_tags().front();
  if (tag.abi == "none") return "";
  return tag.implementation + (tag.abi.ends_with('t') ? "t" : "");
}

std::string operating_system_of(const ReleaseFile& wheel) {
  const PlatformTag tag = wheel.name.platform_tags().front();
  return tag.system == PlatformTag::System::other ? std::string(before(tag.text, "_"))
                                                  : std::to_string(static_cast<int>(tag.system));
}

std::map<std::string, Wheels> grouped(const Wheels& wheels,
                                      const std::function<std::string(const ReleaseFile&)>& key) {
  std::map<std::string, Wheels> groups;
  for (const ReleaseFile* wheel : wheels) groups[key(*wheel)].push_back(wheel);
  return groups;
}

struct Holders {
  const ReleaseFile* first;
  size_t count = 0;
};

using HoldersByModule = std::map<std::string_view, Holders>;

HoldersByModule holders_among(const Wheels& wheels, Modules kind) {
  HoldersByModule holders;
  for (const ReleaseFile* wheel : wheels)
    for (const std::string& module : wheel->*kind) ++holders.try_emplace(module, wheel).first->second.count;
  return holders;
}

std::string noun_for(const Strings& modules, std::string_view noun) {
  return fmt::format("{}{}", noun, modules.size() > 1 ? "s" : "");
}

Finding difference(Cause cause, Strings modules) {
  modules.resize(std::min<size_t>(modules.size(), limits::broken_names));

  return {.cause = std::move(cause), .severity = Severity::warning, .details = {{"modules", modules}}};
}

Finding lacking(const Strings& modules, std::string_view noun, const ReleaseFile& peer) {
  return difference(lacks_modules(noun_for(modules, noun), listed(modules), peer.file_name), modules);
}

class ModuleComparison {
 public:
  ModuleComparison(Wheels wheels, ReleaseFindings& out) : wheels_(std::move(wheels)), out_(out) {}

  void run() {
    find_without_any(wheels_, &ReleaseFile::sources, "module",
                     [](const ReleaseFile& wheel) { return wheel.extensions.empty(); });
    for (const auto& [python, wheels] : grouped(wheels_, kind_of_python)) {
      // cffi and ctypes load plain libraries.
      if (!python.empty())
        find_without_any(wheels, &ReleaseFile::extensions, "extension module",
                         [](const ReleaseFile& wheel) { return !wheel.has_libraries; });
      for (const auto& [systems, peers] : grouped(wheels, &ReleaseFile::systems)) compare_extensions(peers);
    }
    const HoldersByModule sources = holders_among(wheels_, &ReleaseFile::sources);
    for (const auto& [system, peers] : grouped(wheels_, operating_system_of)) compare_sources(peers, sources);
  }

 private:
  // No platform explains that there is none at all.
  void find_without_any(const Wheels& wheels, Modules kind, std::string_view noun,
                        const std::function<bool(const ReleaseFile&)>& has_no_substitute) {
    const ReleaseFile& fullest = **std::ranges::max_element(
        wheels, {}, [&](const ReleaseFile* wheel) { return (wheel->*kind).size(); });
    const Strings modules((fullest.*kind).begin(), (fullest.*kind).end());
    for (const ReleaseFile* wheel : wheels)
      if ((wheel->*kind).empty() && !modules.empty() && has_no_substitute(*wheel))
        tell(*wheel, kind, lacking(modules, noun, fullest));
  }

  // An extension may have its Python's version or a hash in its name, so one that takes its place will do.
  void compare_extensions(const Wheels& peers) {
    const HoldersByModule all = holders_among(peers, &ReleaseFile::extensions);
    for (const ReleaseFile* wheel : peers) {
      Strings absent;
      for (const auto& [module, holders] : all)
        if (2 * holders.count >= peers.size() - 1 &&
            holders.first->extensions.size() > wheel->extensions.size() &&
            !wheel->extensions.contains(std::string(module)))
          absent.emplace_back(module);
      if (!absent.empty())
        tell(*wheel, &ReleaseFile::extensions, lacking(absent, "extension module", *all.at(absent[0]).first));
    }
  }

  // A module that only some have is missing from the others, or left over in those. The majority tells which.
  void compare_sources(const Wheels& peers, const HoldersByModule& in_release) {
    HoldersByModule of_some = holders_among(peers, &ReleaseFile::sources);
    std::erase_if(of_some, [&](const auto& each) {
      return each.second.count == peers.size() || names_a_platform(each.first);
    });
    for (const ReleaseFile* wheel : peers) {
      Strings absent;
      Strings spare;
      for (const auto& [module, holders] : of_some) {
        const bool is_usual =
            2 * holders.count > peers.size() || 2 * in_release.at(module).count >= wheels_.size();
        const std::string name(module);
        if (is_usual && !wheel->sources.contains(name) && !wheel->extensions.contains(name))
          absent.push_back(name);
        if (!is_usual && wheel->sources.contains(name)) spare.push_back(name);
      }
      if (!absent.empty())
        tell(*wheel, &ReleaseFile::sources, lacking(absent, "module", *of_some.at(absent[0]).first));
      if (!spare.empty())
        out_[wheel].push_back(difference(spare_modules(noun_for(spare, "module"), listed(spare)), spare));
    }
  }

  // Once for each kind of module.
  void tell(const ReleaseFile& wheel, Modules kind, Finding finding) {
    if (told_.insert(&(wheel.*kind)).second) out_[&wheel].push_back(std::move(finding));
  }

  Wheels wheels_;
  ReleaseFindings& out_;
  std::set<const std::set<std::string>*> told_;
};

}  // namespace

void compare_modules(const std::vector<const ReleaseFile*>& files, ReleaseFindings& out) {
  Wheels wheels = files;
  std::erase_if(wheels, [](const ReleaseFile* file) { return !file->is_listed; });
  if (wheels.size() > 1) ModuleComparison(std::move(wheels), out).run();
}

}  // namespace wheelaudit::rules
