// `show --json` and `lddtree`.
#include "cli/auditwheel.hpp"

#include <CLI/CLI.hpp>

#include "cli/console.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/repair/auditwheel/answers.hpp"
#include "wheelaudit/repair/forecast.hpp"
#include "wheelaudit/scan/disk.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::cli {

namespace {

constexpr int auditwheel_indent = 4;

bool is_unrepaired(const scan::Input& input) {
  const std::vector<PlatformTag> tags = packaging::parse_wheel_name(base_name(input.path)).platform_tags();
  return input.kind == InputKind::wheel && input.error.empty() && !tags.empty() &&
         std::ranges::all_of(tags,
                             [](const PlatformTag& tag) { return tag.is_linux() && tag.libc == Libc::none; });
}

}  // namespace

repair::BundleOptions search_options(const Strings& ldpaths, repair::BundleOptions options) {
  options.search_folders = parse_folders(ldpaths);
  options.extra_folders =
      parse_folders({environment_variable("AUDITWHEEL_LD_LIBRARY_PATH")}).value_or(Strings());
  return options;
}

std::vector<Setting> AuditwheelArguments::settings() {
  return {
      {"json", "", "", "Print what `auditwheel show --json` does, for one wheel", &json},
      {"disable-isa-ext-check", "", "", "With --json, pass over a declared CPU level", &ignore_isa_level},
      {"allow-pure-python-wheel", "", "", "With --json, a pure wheel is no error", &allow_pure},
      {"ldpaths", "", "DIRS",
       "For --json and the forecast of `repair`, search these folders in place of this machine's", &ldpaths}};
}

int AuditwheelArguments::print_json(const std::vector<scan::Input>& inputs, const std::string& output,
                                    scan::ScanContext& context) const {
  if (!inputs[0].error.empty()) throw Failure(inputs[0].error);
  if (inputs.size() > 1 || inputs[0].kind != InputKind::wheel)
    throw Failure("--json takes one wheel, as auditwheel does; for other inputs, use --format json");
  const Json answer = repair::show_as_auditwheel(*scan::scan_wheel(inputs[0], context),
                                                 {search_options(ldpaths), !ignore_isa_level, allow_pure});
  print(dump_json(answer, auditwheel_indent) + "\n", output);
  return answer.contains("error") ? 1 : 0;
}

std::map<std::string, RepairForecast> AuditwheelArguments::forecast(const std::vector<scan::Input>& inputs,
                                                                    const AuditArguments& audit,
                                                                    scan::ScanContext& context) const {
  repair::BundleOptions options = search_options(ldpaths, {.exclude = audit.run.exclude});
  append(options.extra_folders, parse_folders(audit.library_path).value_or(Strings()));
  const std::string plat =
      audit.run.plat.empty() ? environment_variable("AUDITWHEEL_PLAT") : audit.run.plat.back();
  std::map<std::string, RepairForecast> forecasts;
  for (const scan::Input& input : inputs) {
    try {
      if (auto one =
              is_unrepaired(input) ? repair::forecast_repair(input, plat, options, context) : std::nullopt)
        forecasts.emplace(input.path, std::move(*one));
    } catch (const Failure&) {
      continue;  // its audit will tell
    }
  }
  return forecasts;
}

void add_lddtree_command(CLI::App& program) {
  const auto arguments = std::make_shared<std::pair<std::string, Strings>>();
  CLI::App& command = *program.add_subcommand(
      "lddtree", "Print an ELF file's libraries on this machine, as auditwheel's JSON");
  command.add_option("file", arguments->first, "A program or library")->required()->option_text("FILE");
  add_settings(command, {{"ldpaths", "", "DIRS", "Search these folders in place of this machine's",
                          &arguments->second}});
  command.footer("Examples:\n  wheelaudit lddtree build/demo/_ext.so");
  command.callback([arguments] {
    const auto& [path, ldpaths] = *arguments;
    std::ignore = InputFile(path);  // it names the cause if the file cannot be read
    Pool pool(1);
    scan::ScanContext context{pool};
    const Json answer = repair::lddtree_as_auditwheel(*scan::scan_disk(path, InputKind::elf, context), path,
                                                      search_options(ldpaths));
    print(dump_json(answer, auditwheel_indent) + "\n");
  });
}

}  // namespace wheelaudit::cli
