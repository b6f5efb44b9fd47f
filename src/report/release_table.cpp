#include "report/release_table.hpp"

namespace wheelaudit::report {

namespace {

constexpr size_t most_releases = 10;

// `py3` with only an upper bound starts at 3.0.
void add_last_few(const std::set<analysis::Interpreter>& served, std::set<analysis::Interpreter>& columns) {
  constexpr std::ptrdiff_t most = 8;
  columns.insert(std::prev(served.end(), std::min(most, std::ssize(served))), served.end());
}

}  // namespace

void ReleaseTables::add(const Result& result) {
  if (!is_wanted_ || result.name.empty() || releases_.size() > most_releases) return;
  Release& release = releases_[fmt::format("{} {}", normal_project_name(result.name), result.version)];
  if (result.kind == InputKind::sdist) release.has_sdist = true;
  if (result.kind != InputKind::wheel) return;
  // One that installs nowhere shows where its tags put it.
  const analysis::Audience audience(result);
  release.wheels.push_back({audience.interpreters.empty() ? analysis::Audience(result.tags, "") : audience,
                            result.verdict != Verdict::pass});
}

// The oldest Python of each wheel, and the series between those, so that one with no wheel at all shows too.
std::set<analysis::Interpreter> ReleaseTables::columns_of(const Release& release) {
  std::set<analysis::Interpreter> columns;
  bool is_open_ended = false;
  for (const Wheel& wheel : release.wheels) {
    const std::set<analysis::Interpreter>& served = wheel.audience.interpreters;
    const bool suits_any_python = std::ranges::all_of(wheel.audience.pythons, [](const PythonTag& tag) {
      return tag.implementation == "py" && tag.version.size() == 1;
    });
    if (!served.empty() && !suits_any_python) columns.insert(*served.begin());
    is_open_ended = is_open_ended || served.contains({"cp", "", analysis::Interpreter::far_future});
  }
  std::vector<std::uint32_t> minors;
  for (const analysis::Interpreter& python : columns)
    if (python.implementation == "cp" && python.version[0] == 3 &&
        python.version < analysis::Interpreter::far_future)
      minors.push_back(python.version[1]);
  if (!minors.empty())
    for (std::uint32_t minor = std::ranges::min(minors); minor <= std::ranges::max(minors); ++minor)
      columns.insert({"cp", "", {3, minor}});
  if (is_open_ended) columns.insert({"cp", "", analysis::Interpreter::far_future});
  // Pure tags with an upper bound.
  if (columns.empty())
    for (const Wheel& wheel : release.wheels) add_last_few(wheel.audience.interpreters, columns);
  return columns;
}

std::string ReleaseTables::cell_of(const Release& release, const std::string& system,
                                   const analysis::Interpreter& python) {
  std::string cell = "-";
  for (const Wheel& wheel : release.wheels) {
    const PythonTag* tag = wheel.audience.systems.contains(system) ? wheel.audience.tag_for(python) : nullptr;
    if (tag == nullptr) continue;
    if (wheel.fails) return "FAIL";
    if (cell != "ok") cell = tag->is_stable_abi() ? tag->abi : "ok";
  }
  return cell;
}

std::vector<ReleaseTable> ReleaseTables::tables() const {
  std::vector<ReleaseTable> tables;
  for (const auto& [name, release] : releases_) {
    if (release.wheels.size() < 2 || releases_.size() > most_releases) continue;
    ReleaseTable& table =
        tables.emplace_back(fmt::format("{}: {} and {} sdist", name, counted(release.wheels.size(), "wheel"),
                                        release.has_sdist ? "an" : "no"));
    const std::set<analysis::Interpreter> columns = columns_of(release);
    Strings& head = table.rows.emplace_back(1);
    for (const analysis::Interpreter& python : columns)
      head.push_back(python.version == analysis::Interpreter::far_future
                         ? (columns.size() > 1 ? "later" : "Python 3")
                         : python.name());
    std::set<std::string> systems;
    for (const Wheel& wheel : release.wheels)
      for (const auto& [system, tag] : wheel.audience.systems) systems.insert(system);
    for (const std::string& system : systems) {
      Strings& row = table.rows.emplace_back(1, system);
      for (const analysis::Interpreter& python : columns) row.push_back(cell_of(release, system, python));
    }
  }
  return tables;
}

}  // namespace wheelaudit::report
