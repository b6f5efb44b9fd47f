#include "wheelaudit/analysis/platform/audience.hpp"

#include "wheelaudit/packaging/requires_python.hpp"

namespace wheelaudit::analysis {

namespace {

constexpr Version last_python_2{2, 7};
constexpr Version first_free_threaded{3, 13};

std::string build_of(const PythonTag& tag) {
  if (tag.is_stable_abi()) return tag.abi == "abi3t" ? "t" : "";
  if (!tag.abi.starts_with("cp")) return "";
  return replace_all(tag.abi.substr(tag.abi.find_last_of("p0123456789") + 1), "m", "");
}

bool is_open_ended(const PythonTag& tag) {
  return tag.implementation == "py" || tag.is_stable_abi() || tag.version.size() == 1;
}

bool installs_on(const PythonTag& tag, const Interpreter& python) {
  const bool suits_version = is_open_ended(tag)
                                 ? tag.version[0] == python.version[0] && tag.version <= python.version
                                 : tag.version == python.version;
  return suits_version && (tag.implementation == "py" || tag.implementation == python.implementation) &&
         (tag.abi == "none" || build_of(tag) == python.build);
}

std::vector<Interpreter> named_by(const PythonTag& tag) {
  Interpreter python{tag.implementation == "py" ? "cp" : tag.implementation, build_of(tag), tag.version};
  if (!is_open_ended(tag) || tag.version > Interpreter::far_future) return {python};
  if (tag.version[0] != 3) return {{python.implementation, python.build, last_python_2}};
  std::vector<Interpreter> all;
  const std::uint32_t oldest = std::max(tag.version[1], python.build == "t" ? first_free_threaded[1] : 0);
  for (std::uint32_t minor = oldest; minor <= Interpreter::far_future[1]; ++minor)
    all.push_back({python.implementation, python.build, {3, minor}});
  return all;
}

}  // namespace

std::string Interpreter::name() const {
  const std::string kind = implementation == "cp"   ? ""
                           : implementation == "pp" ? "PyPy "
                                                    : implementation + " ";
  return kind + version.text() + build;
}

std::string describe_interpreters(const std::set<Interpreter>& interpreters) {
  Strings runs;
  for (auto first = interpreters.begin(); first != interpreters.end();) {
    Interpreter last = *first;
    auto next = std::next(first);
    while (next != interpreters.end() &&
           *next == Interpreter{last.implementation, last.build, {last.version[0], last.version[1] + 1}})
      last = *next++;
    runs.push_back(first->name() + (last.version == Interpreter::far_future ? " or later"
                                    : last == *first                        ? ""
                                                                            : " to " + last.name()));
    first = next;
  }
  return listed(runs, runs.size());
}

Audience::Audience(const Strings& tags, std::string requires_python)
    : requires_python_(std::move(requires_python)) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const std::string& text : tags) {
    const Strings parts = split_any(text, "-");
    if (parts.size() != 3) continue;
    if (seen.emplace(parts[0], parts[1]).second) pythons.emplace_back(parts[0], parts[1]);
    for (const PlatformTag& tag : PlatformTag::parse(parts[2]).by_cpu()) {
      const auto [known, added] = systems.try_emplace(
          tag.family().empty() ? tag.text : fmt::format("{} on {}", tag.family(), tag.architecture), tag);
      if (tag.floor() < known->second.floor()) known->second = tag;
    }
  }
  for (const PythonTag& tag : pythons)
    for (const Interpreter& python : named_by(tag)) interpreters.insert(python);
  std::erase_if(interpreters, [&](const Interpreter& python) {
    return !packaging::admits_python(requires_python_, python.version);
  });
}

Version Audience::first_release_of(const Interpreter& interpreter) const {
  return packaging::first_admitted_release(requires_python_, interpreter.version);
}

const PythonTag* Audience::tag_for(const Interpreter& interpreter) const {
  const auto found =
      std::ranges::find_if(pythons, [&](const PythonTag& tag) { return installs_on(tag, interpreter); });
  const bool installs =
      found != pythons.end() &&
      (interpreters.contains(interpreter) || packaging::admits_python(requires_python_, interpreter.version));
  return installs ? &*found : nullptr;
}

}  // namespace wheelaudit::analysis
