#include "wheelaudit/driver/setup.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/python/evidence.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

systems::TargetOptions target_options(const AuditOptions& options, bool find_python) {
  return {options.library_path, python::parse_python_version(options.settings.python_version), find_python,
          transformed(options.settings.cpu, parse_cpu)};
}

std::vector<std::unique_ptr<const systems::Target>> open_targets(const Strings& texts,
                                                                 const systems::TargetOptions& options) {
  std::vector<std::unique_ptr<const systems::Target>> targets;
  std::set<std::string> given;
  std::set<std::string> names;
  for (const std::string& text : texts)
    if (given.insert(text).second &&
        !names.insert(targets.emplace_back(systems::open_target(text, options))->name()).second)
      throw Failure(
          fmt::format("two targets are named {}; give one another name with `wheelaudit host --name`",
                      targets.back()->name()));
  return targets;
}

rules::RuleSettings rule_settings(const AuditOptions& options, pypi::DescriptionRenderer& renderer) {
  const RunSettings& settings = options.settings;
  const Version driver = Version::parse(settings.driver);
  if (!settings.driver.empty() && driver[0] < 100)
    throw Failure(fmt::format("--driver takes an NVIDIA driver's version, such as 535.104.05, not '{}'",
                              settings.driver));
  return {.upload = settings.upload,
          .upload_size_limit = options.upload_size_limit,
          .exclude = settings.exclude,
          .gpus = transformed(settings.gpu, formats::parse_gpu_card),
          .gpu_driver = driver,
          .python = python::parse_python_version(
              settings.targets.empty() && settings.plat.empty() ? settings.python_version : ""),
          .blames_all = settings.blame,
          .shows_notes = options.shows_notes,
          .renderer = &renderer};
}

File asked_script(const std::string& name) {
  if (type_of(name) != FileType::regular) throw Failure(fmt::format("--import {}: no such script", name));
  const std::string source = read_file(name, limits::python_source);
  if (!name.ends_with(".py") && !python::names_python(source))
    throw Failure(fmt::format("--import {}: a script must end in .py, or name Python after its #!", name));
  return {.member = name, .path = real_path(name), .size = source.size(), .origin = File::Origin::machine};
}

analysis::AskedImports asked_imports(const Strings& names) {
  analysis::AskedImports asked;
  for (const std::string& name : names) {
    if (contains(asked.modules, name) || contains(asked.scripts, name, &File::member)) continue;
    if (names_a_script(name))
      asked.scripts.push_back(asked_script(name));
    else if (!name.empty() && std::ranges::all_of(split(name, '.'), python::is_identifier))
      asked.modules.insert(std::ranges::upper_bound(asked.modules, name), name);
    else
      throw Failure(
          fmt::format("--import takes a module as Python names it, such as sklearn.svm, or the path of a "
                      "script, not '{}'",
                      name));
  }
  return asked;
}

// A maintainer asks whether the tag is true, and an administrator whether it works here.
FailOn fail_on(const RunSettings& settings, InputKind kind) {
  if (!settings.fail_on.empty()) return parse_fail_on(settings.fail_on);
  const bool is_about_tag =
      settings.upload || !settings.plat.empty() || (settings.targets.empty() && kind == InputKind::wheel);
  return is_about_tag ? FailOn::promise : FailOn::breakage;
}

}  // namespace

// A module deep in a package may be called `py`, as in html5lib._trie.py.
bool names_a_script(std::string_view import, std::string_view folder) {
  const bool may_be_module = std::ranges::count(import, '.') > 1 && is_absent(join_path(folder, import));
  return mentions(import, "/") || import.ends_with(".ipynb") || (import.ends_with(".py") && !may_be_module);
}

FailOn parse_fail_on(const std::string& text) {
  if (text != "promise" && text != "breakage")
    throw Failure(fmt::format("fail-on takes promise or breakage, not '{}'", text));
  return text == "promise" ? FailOn::promise : FailOn::breakage;
}

Setup::Setup(AuditOptions given, Expected expected, scan::ScanContext& scan_context)
    : options(std::move(given)),
      context(scan_context),
      ignores(options.settings.ignore.begin(), options.settings.ignore.end()),
      asked(asked_imports(options.settings.imports)),
      plats(transformed(options.settings.plat, systems::parse_plat)),
      targets(open_targets(options.settings.targets, target_options(options, expected.wheels))),
      default_host(expected.others && targets.empty() && plats.empty()
                       ? systems::open_target("host", target_options(options, false))
                       : nullptr),
      known_wheels(options.cache ? std::make_unique<KnownWheels>(*options.cache) : nullptr) {
  using enum InputKind;
  for (const std::string& folder : options.settings.python_path)
    if (type_of(folder) != FileType::folder)
      throw Failure(fmt::format("--python-path {}: only folders are read", folder));
  const systems::TargetOptions machine = target_options(options, false);
  for (const InputKind kind : {wheel, environment, directory}) {
    Criteria criteria{.rules = rule_settings(options, renderer_),
                      .platform = {.disk = disk, .python = machine.python, .cpus = machine.cpus},
                      .fail_on = fail_on(options.settings, kind),
                      .for_installer = !targets.empty() || kind == environment};
    if (default_host && kind != wheel) criteria.targets = {default_host.get()};
    for (const auto& target : targets) criteria.targets.push_back(target.get());
    criteria.rules.has_targets = !criteria.targets.empty();
    // With a target, --library-path speaks of that.
    if (criteria.targets.empty()) criteria.platform.library_path = options.library_path.value_or(Strings());
    criteria_.emplace(kind, std::move(criteria));
  }
}

Strings Setup::target_names() const { return transformed(targets, &systems::Target::name); }

scan::Lister Setup::lister() const {
  return [this](const scan::Input& wheel) {
    return known_wheels ? known_wheels->listing_of(wheel) : scan::list_wheel(wheel);
  };
}

}  // namespace wheelaudit::driver
