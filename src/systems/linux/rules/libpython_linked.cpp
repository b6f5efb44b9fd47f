#include "systems/linux/rules/context.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/rules/shared.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Subject> bundles_libpython{
    "bundled", "it links a bundled {}, a second copy of the interpreter", rules::do_not_link_libpython};

void check_libpython(const rules::InputContext& input, const LinuxNeeds& needs, Findings& out) {
  if (input.tree.kind != InputKind::wheel) return;
  for_each_loaded(needs.linux_graph(), [&](const LinuxLoad& load, const analysis::LoadedObject& object) {
    for (const analysis::Dependency& dependency : object.dependencies) {
      const std::string name(base_name(dependency.name));
      const bool bundled = dependency.object >= 0;
      if (!python::is_libpython(name) || (bundled && load.role != analysis::Role::extension) ||
          glob_match_any(input.settings.exclude, name))
        continue;
      out.push_back(
          {.cause =
               bundled ? bundles_libpython(name) : rules::links_libpython(name, rules::do_not_link_libpython),
           .member = object.file->member,
           .severity = bundled ? Severity::warning : Severity::error,
           .details = {{"library", name}},
           .loader_says = {
               bundled ? "" : name + ": cannot open shared object file: No such file or directory", false}});
    }
  });
}

bool has_libpython(const rules::PlatformContext& context, const Finding& finding) {
  return context.platform.kind == analysis::Platform::Kind::machine && finding.severity == Severity::error &&
         std::ranges::none_of(context.graph.loads, [&](const analysis::Load& load) {
           return std::ranges::any_of(load.missing_libraries, [&](const analysis::MissingLibrary& library) {
             return base_name(library.name) == std::get<std::string>(finding.details.at("library"));
           });
         });
}

}  // namespace

extern const rules::Rule libpython_linked{
    .id = "libpython-linked",
    .summary = "a binary links libpython",
    .severity = "error; warning if the wheel bundles it",
    .explanation =
        "An extension gets Python's symbols from the process that imports it. Many interpreters are linked "
        "statically and have no libpython, so PEP 513 forbids needing one.",
    .example = {"A CMake build links its module to `Python::Python`.", "Link it to `Python::Module`."},
    .remedy = "use a Python that has this shared library, or another build of the project",
    .help_for_copy = "this library was copied in, so bundle a build of it that does not link Python",
    .spares = has_libpython,
    .check_needs = on_linux<check_libpython>};

}  // namespace wheelaudit::systems
