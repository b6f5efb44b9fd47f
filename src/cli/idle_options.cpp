// An option that has no effect is told, since whoever gave it believes that something was checked.
#include <CLI/CLI.hpp>

#include "cli/check_arguments.hpp"
#include "cli/console.hpp"
#include "wheelaudit/scan/folders.hpp"

namespace wheelaudit::cli {

void tell_idle_options(const CLI::App& command, const CheckArguments& arguments,
                       const install::NamedInputs& named) {
  const auto is_given = [&](const std::string& name) {
    const CLI::Option* option = command.get_option_no_throw("--" + name);
    return option != nullptr && option->count() > 0;
  };
  const auto tell = [&](bool are_idle, std::string_view names, std::string_view reason) {
    for (const std::string& name : are_idle ? split_any(names) : Strings())
      if (is_given(name)) complain(fmt::format("--{} has no effect {}", name, reason));
  };
  const auto any_input = [&](auto is) { return std::ranges::any_of(named.inputs, is); };
  tell(!arguments.audit.run.upload, "max-size", "without --upload");
  tell(arguments.cache.empty(), "cache-size", "without --cache");
  tell(!is_given("json"), "allow-pure-python-wheel disable-isa-ext-check", "without --json");
  tell(!is_given("json") && !contains(arguments.audit.run.targets, "host"), "ldpaths",
       "without --json or --target host");
  tell(is_given("json"),
       "baseline cache cpu driver exclude fail-on format gpu ignore import library-path plat python-path "
       "python-version stack "
       "strict target upload with",
       "with --json, which answers as auditwheel does");
  if (any_input([](const scan::Input& input) { return !input.error.empty(); }))
    return;  // it may have been anything

  const bool has_wheels =
      !named.lists.empty() || any_input([](const scan::Input& input) { return is_distribution(input.kind); });
  const bool has_lock = std::ranges::any_of(named.lists, &install::PinList::is_lock_file);
  const bool has_requirements = !std::ranges::all_of(named.lists, &install::PinList::is_lock_file);
  const bool may_fetch =
      !named.lists.empty() || any_input([](const scan::Input& input) { return input.remote != nullptr; });
  const bool has_open_python = any_input([](const scan::Input& input) {
    return input.kind == InputKind::environment && !scan::is_prefix(input.path);
  });
  const bool has_environment = contains(named.inputs, InputKind::environment, &scan::Input::kind);
  tell(!has_environment, "python-path", "without an environment");
  tell(!has_environment && named.lists.empty() && !arguments.audit.run.stack, "import",
       "without --stack, pins or an environment");
  tell(!has_lock, "extra group no-default-groups", "without a lock file");
  tell(!has_requirements, "find-links", "without a requirements file");
  tell(!may_fetch, "cert extra-index-url index-url no-index retries timeout", "on local files");
  tell(!has_wheels, "upload cache", "without a wheel");
  tell(!has_wheels && !has_open_python, "python-version", "without a wheel");
}

}  // namespace wheelaudit::cli
