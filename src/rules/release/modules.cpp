// A build that fails in part often still gives a wheel, with fewer modules than its peers. But wheels also
// differ for good reasons: a module for one system, or no C code for PyPy. So a wheel is compared with the
// peers from which its tags give it no reason to differ.
#include <functional>

#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/platform/audience.hpp"
#include "wheelaudit/rules/release.hpp"

namespace wheelaudit {

namespace {

using Wheels = std::vector<const ReleaseFile*>;
using Modules = std::set<std::string> ReleaseFile::*;

constexpr auto build_help = "look in its build log for a step that failed or was skipped";

// As in `_winapi`, `linux_x86_64` or `compat_py311`.
bool names_a_platform(const std::string& module) {
  constexpr std::array marks{"win",  "darwin", "mac",  "osx",  "linux", "posix", "unix",  "bsd",    "musl",
                             "x86",  "amd64",  "i686", "avx",  "sse",   "arm",   "aarch", "neon",   "ppc",
                             "s390", "riscv",  "cuda", "pypy", "cp3",   "py3",   "py2",   "python3"};
  for (const std::string& word : split_any(lower(module.substr(before(module, ".").size())), "._"))
    if (std::ranges::any_of(marks, [&](const char* mark) { return word.starts_with(mark); })) return true;
  return false;
}

// Empty for a wheel whose tags ask for no ABI, and so promise no extension.
std::string kind_of_python(const ReleaseFile& wheel) {
  const PythonTag tag = wheel.name.python_tags().front();
  if (tag.abi == "none") return "";
  return tag.implementation + (tag.abi.ends_with('t') ? "t" : "");
}

std::string machines_of(const ReleaseFile& wheel) {
  Strings systems;
  for (const auto& [system, tag] : Audience(wheel.name.tags(), "").systems) systems.push_back(system);
  return join(systems, " ");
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

// The modules that at least half of a wheel's peers have, each with the first that does.
std::map<std::string, const ReleaseFile*> usual_modules(const Wheels& group, Modules kind) {
  std::map<std::string_view, std::pair<const ReleaseFile*, size_t>> holders;
  for (const ReleaseFile* wheel : group)
    for (const std::string& module : wheel->*kind)
      ++holders.try_emplace(module, wheel, 0).first->second.second;
  std::map<std::string, const ReleaseFile*> usual;
  for (const auto& [module, held] : holders)
    if (2 * held.second >= group.size() - 1) usual.emplace(module, held.first);
  return usual;
}

Finding lacking(const Strings& modules, std::string_view noun, const ReleaseFile& peer) {
  return {.severity = Severity::warning,
          .message = fmt::format("it lacks the {}{} {}, which other wheels of the release have", noun,
                                 modules.size() > 1 ? "s" : "", listed(modules)),
          .help = build_help,
          .consequence = "compare with " + peer.file_name,
          .details = {{"modules", Strings(modules.begin(), modules.begin() + std::min<std::ptrdiff_t>(
                                                                                 std::ssize(modules),
                                                                                 limits::broken_names))}}};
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
      for (const auto& [machines, peers] : grouped(wheels, machines_of)) compare_extensions(peers);
    }
    for (const auto& [system, peers] : grouped(wheels_, operating_system_of)) compare_sources(peers);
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
    const auto usual = usual_modules(peers, &ReleaseFile::extensions);
    for (const ReleaseFile* wheel : peers) {
      Strings absent;
      for (const auto& [module, holder] : usual)
        if (!wheel->extensions.contains(module) && holder->extensions.size() > wheel->extensions.size())
          absent.push_back(module);
      if (!absent.empty())
        tell(*wheel, &ReleaseFile::extensions, lacking(absent, "extension module", *usual.at(absent[0])));
    }
  }

  void compare_sources(const Wheels& peers) {
    const auto usual = usual_modules(peers, &ReleaseFile::sources);
    for (const ReleaseFile* wheel : peers) {
      Strings absent;
      for (const auto& [module, holder] : usual)
        if (!wheel->sources.contains(module) && !wheel->extensions.contains(module) &&
            !(names_a_platform(module) && wheel->name.tags() != holder->name.tags()))
          absent.push_back(module);
      if (!absent.empty())
        tell(*wheel, &ReleaseFile::sources, lacking(absent, "module", *usual.at(absent[0])));
    }
  }

  void tell(const ReleaseFile& wheel, Modules kind, Finding finding) {
    if (told_.insert(&(wheel.*kind)).second) out_[&wheel].push_back(std::move(finding));
  }

  Wheels wheels_;
  ReleaseFindings& out_;
  std::set<const void*> told_;
};

}  // namespace

void compare_modules(const std::vector<const ReleaseFile*>& files, ReleaseFindings& out) {
  Wheels wheels = files;
  std::erase_if(wheels, [](const ReleaseFile* file) { return !file->is_listed; });
  if (wheels.size() > 1) ModuleComparison(std::move(wheels), out).run();
}

}  // namespace wheelaudit
