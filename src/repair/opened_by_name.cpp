#include "repair/opened_by_name.hpp"

#include "wheelaudit/analysis/imports/replay.hpp"
#include "wheelaudit/analysis/imports/roots.hpp"

namespace wheelaudit::repair {

namespace {

std::string_view stem_of(std::string_view library) {
  const std::string_view name = base_name(library);
  return name.substr(0, name.find(".so"));
}

// The step has no name if it came from ctypes.util.find_library("one"), or from cffi's search like it.
bool opens(const python::Step& step, std::string_view library, const Tree& tree) {
  if (!step.name.empty()) return stem_of(step.name) == stem_of(library);
  const std::string source = tree.read_source(*step.at.file).value_or("");
  const std::string_view bare = stem_of(library).substr(library.starts_with("lib") ? 3 : 0);
  return std::ranges::any_of(std::array{bare, library}, [&](std::string_view name) {
    return mentions(source, fmt::format("'{}'", name)) || mentions(source, fmt::format("\"{}\"", name));
  });
}

class FirstFailure : public analysis::ReplayObserver {
 public:
  void saw_guarded(const analysis::Request& /*request*/) override {}
  void saw_needed(const analysis::Request& request, const analysis::Breakage& /*stake*/) override {
    if (step == nullptr && request.step != nullptr && request.step->kind == python::Step::Kind::open_outside)
      step = request.step;
  }

  const python::Step* step = nullptr;
};

}  // namespace

Strings check_opened_by_name(python::Code& code, const Strings& names) {
  const auto name_opened_by = [&](const python::Step& step) -> std::string {
    for (const std::string& name : names)
      if (step.kind == python::Step::Kind::open_outside && opens(step, name, code.tree())) return name;
    return "";
  };
  Strings remarks;
  std::vector<analysis::Root> roots;
  for (const File& file : code.tree().files) {
    if (!file.may_open_libraries || names.empty()) continue;
    const size_t earlier = remarks.size();
    python::for_each_step(code.steps_of(file), [&](const python::Step& step, bool /*is_guarded*/) {
      if (const std::string name = name_opened_by(step); !name.empty())
        add_unique(remarks,
                   fmt::format("{} opens {} by name, and will not find the bundled copy, which is renamed",
                               step.at.text(), name));
    });
    if (const python::Module* module = remarks.size() > earlier ? code.modules().module_of(file) : nullptr)
      roots.push_back({analysis::Root::Kind::module, module});
  }
  if (remarks.empty()) return remarks;

  // Only a replay tells whether a `try` around the call saves the import.
  append(roots, analysis::find_top_roots(code).packages);
  FirstFailure failure;
  size_t steps_left = limits::replay_steps;
  analysis::ImportMemo memo;
  analysis::Replay::Setting setting{code, nullptr, failure, memo, steps_left};
  setting.loses_outside = [&](const python::Step& step) { return !name_opened_by(step).empty(); };
  for (const analysis::Root& root : roots) analysis::Replay(setting).run(root);
  if (failure.step == nullptr) return remarks;
  throw Failure(
      fmt::format("cannot repair: {0} opens {1} by name, and would not find the bundled copy, which is "
                  "renamed; put the library into the package and open it by its path, or pass --exclude {1}",
                  failure.step->at.text(), name_opened_by(*failure.step)));
}

}  // namespace wheelaudit::repair
