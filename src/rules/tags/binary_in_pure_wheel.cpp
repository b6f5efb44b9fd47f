#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/rules/binary_kind.hpp"
#include "wheelaudit/rules/rule.hpp"

namespace wheelaudit::rules {

namespace {

constexpr CauseType<> module_in_pure_wheel{
    "module", "the wheel is tagged any, but holds an extension module",
    "give it a platform tag; with setuptools, declare the module in ext_modules"};
constexpr CauseType<Text, Text> opened_everywhere{
    "opened", "the wheel is tagged any, but {} opens this on every system, and it is {}",
    "give the wheel a platform tag"};
constexpr CauseType<Text, Text, Text, Text> opened_on_other_machine{
    "opened-on-target", "{} opens this, but it is {} and is not for {}, which has {}",
    "give the wheel a platform tag"};
constexpr CauseType<Text> code_in_pure_wheel{"code", "the wheel is tagged any, and holds native code{}"};

// Where the import of a package opens a library with no guard and no choice, though all the wheel's binaries
// are for one system.
std::map<const File*, python::SourceLine> libraries_opened_anywhere(const Tree& tree) {
  std::map<const File*, python::SourceLine> opened;
  const auto is_of_another_format = [&](const File* file) {
    return file->binary->format != tree.binaries[0]->binary->format;
  };
  if (tree.binaries.empty() || std::ranges::any_of(tree.binaries, is_of_another_format)) return opened;
  python::Code code(tree, analysis::markers_for(tree, nullptr));
  const std::function<void(const python::Steps&)> visit = [&](const python::Steps& steps) {
    for (const python::Step& step : steps) {
      if (step.kind == python::Step::Kind::block) visit(step.body);
      if (step.libraries.size() == 1) opened.emplace(step.libraries[0], step.at);
    }
  };
  for (const File& file : tree.files)
    if (file.may_open_libraries) visit(code.steps_of(file).steps);
  return opened;
}

void check_purity(const InputContext& input, Findings& out) {
  const Package* wheel = input.tree.wheel();
  if (wheel == nullptr || !wheel->is_pure()) return;
  const std::map<const File*, python::SourceLine> opened = libraries_opened_anywhere(input.tree);
  for (const File* file : input.tree.binaries) {
    if (!file->is_native() && !file->binary->is_foreign()) continue;
    if (python::is_extension_module(*file))
      out.push_back({module_in_pure_wheel(), file->member});
    else if (const auto opening = opened.find(file); opening != opened.end())
      out.push_back({opened_everywhere(opening->second.text(), describe_format(*file->binary)), file->member,
                     Severity::warning, Impact::promise});
    else
      out.push_back({code_in_pure_wheel(input.settings.has_targets ? "" : " that was not audited"),
                     file->member, Severity::note});
  }
}

// A library for the target is loaded like any other. This is about one for another machine.
void check_opened_misfits(const PlatformContext& context, Findings& out) {
  if (context.against != PlatformContext::Against::target) return;
  for (const File* file : context.tree.binaries) {
    if (file->package == nullptr || !file->package->is_pure()) continue;
    if ((!file->is_native() && !file->binary->is_foreign()) || context.platform.slice_of(*file) != nullptr)
      continue;
    if (const std::optional<python::SourceLine> opening = context.reach.opening_on_import(*file))
      out.push_back({opened_on_other_machine(opening->text(), describe_format(*file->binary),
                                             context.platform.name, context.platform.summary()),
                     file->member});
  }
}

// On a target that the module was built for, it is loaded like any other.
bool suits_the_target(const PlatformContext& context, const Finding& finding) {
  return context.against == PlatformContext::Against::target &&
         std::ranges::any_of(context.graph.loads, [&](const analysis::Load& load) {
           return load.entry().member == finding.member &&
                  python::imports_suffix(context.platform.python, load.entry()) != Answer::no;
         });
}

}  // namespace

extern const Rule binary_in_pure_wheel{
    .id = "binary-in-pure-wheel",
    .summary = "a wheel tagged `any` holds native code",
    .severity = "error for an extension module; warning for a library that an import opens; else note",
    .explanation =
        "pip installs such a wheel everywhere, and its extension modules import on one platform. Other "
        "binaries, such as Windows launchers, are often plain data. On a target, its modules and commands "
        "are loaded, and so are the libraries that its Python opens.",
    .example = {"A wheel is tagged `py3-none-any`, and holds `demo/_ext.so`.",
                "Declare the module to the build backend, so that the wheel gets a platform tag."},
    .remedy = use_another_build,
    .spares = suits_the_target,
    .check_input = check_purity,
    .check_platform = check_opened_misfits};

}  // namespace wheelaudit::rules
