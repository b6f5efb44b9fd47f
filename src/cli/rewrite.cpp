// `retag` and `repair`.

#include "wheelaudit/repair/rewrite.hpp"

#include <CLI/CLI.hpp>

#include "cli/auditwheel.hpp"
#include "cli/check_arguments.hpp"
#include "cli/console.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/report/escape.hpp"
#include "wheelaudit/report/telling.hpp"
#include "wheelaudit/scan/arguments.hpp"

namespace wheelaudit::cli {

namespace {

struct RewriteArguments : CheckArguments {
  Strings wheels;
  repair::RewriteOptions options;
  repair::BundleOptions bundle;
  Strings search_folders;
  std::string compression_level;
  std::string patcher;
  bool keep_tags = false;
  bool ignore_isa_level = false;
  int verbose = 0;  // taken for auditwheel's sake
};

std::string or_variable(const std::string& given, const char* variable) {
  return given.empty() ? environment_variable(variable) : given;
}

void apply_repair_arguments(RewriteArguments& arguments) {
  repair::RewriteOptions& options = arguments.options;
  repair::BundleOptions& bundle =
      options.bundle.emplace(search_options(arguments.search_folders, arguments.bundle));
  append(bundle.extra_folders, parse_folders(arguments.audit.library_path).value_or(Strings()));
  options.plat = or_variable(options.plat, "AUDITWHEEL_PLAT");
  options.update_tags = !arguments.keep_tags;
  if (arguments.ignore_isa_level) append(options.ignore, {"isa-level", "cpu-instructions"});
  if (const std::string level = or_variable(arguments.compression_level, "AUDITWHEEL_ZIP_COMPRESSION_LEVEL");
      !level.empty()) {
    if (level.size() != 1 || !is_digit(level[0]))
      throw Failure(fmt::format("the compression level goes from 0 to 9, not '{}'", level));
    options.compression_level = level[0] - '0';
  }
  if (const std::string patcher = or_variable(arguments.patcher, "AUDITWHEEL_PATCHER"); !patcher.empty())
    bundle.patcher = patcher;
  if (!contains(std::array{"patchelf", "lief-patchelf", "none"}, bundle.patcher))
    throw Failure("--patcher takes patchelf, lief-patchelf or none");
  bundle.exclude = options.exclude;
}

void tell_refusal(const std::string& path, const repair::Refused& refusal) {
  complain(fmt::format("{} was not rewritten: {}", path, refusal.what()));
  for (const report::FindingGroup& group : report::group_findings(refusal.result)) {
    if (group.first().severity != Severity::error) continue;
    Strings lines{fmt::format("error[{}]: {}", group.first().rule, group.headline())};
    append(lines, report::tell(group, report::Length::usual).under_headline());
    for (const std::string& line : lines) std::fputs((report::log_safe(line) + "\n").c_str(), stderr);
  }
}

int run_rewrite(RewriteArguments& arguments, const CLI::App& command, bool repair) {
  arguments.configure(command);
  std::erase(arguments.applied.keys, "plat");  // there it names more tags to check, and here the tag to give
  arguments.name_configuration();
  arguments.options.exclude = arguments.audit.run.exclude;
  arguments.options.ignore = arguments.audit.run.ignore;
  arguments.options.cpu = arguments.audit.run.cpu;
  if (repair) apply_repair_arguments(arguments);
  Pool pool(parse_jobs(arguments.audit.jobs));
  scan::ScanContext context{pool};
  const std::vector<scan::Input> inputs = scan::collect_inputs(arguments.wheels, complain);
  if (inputs.empty()) throw Failure("there is no wheel to rewrite");
  int status = 0;
  std::set<std::string> done;
  for (const scan::Input& input : inputs) {
    if (!done.insert(absolute_path(input.path)).second) continue;
    try {
      if (!input.error.empty() || input.kind != InputKind::wheel)
        throw Failure(input.error.empty() ? input.path + ": not a wheel" : input.error);
      const std::string written = repair::rewrite_wheel(input.path, arguments.options, context, complain);
      // auditwheel logs to stderr and prints nothing.
      if (repair)
        complain("wrote " + written);
      else
        print(report::log_safe(written) + "\n");
    } catch (const repair::Refused& refusal) {
      tell_refusal(input.path, refusal);
      status = std::max(status, repair && refusal.stage != repair::Refused::Stage::input ? 2 : 1);
    } catch (const Failure& error) {
      complain(error.what());
      status = 2;
    }
  }
  return status;
}

std::vector<Setting> repair_settings(RewriteArguments& arguments) {
  return {
      {"lib-sdir", "-L", "SUFFIX", "Bundled libraries go in NAME plus this (default: .libs)",
       &arguments.bundle.folder_suffix},
      {"zip-compression-level", "-z", "N", "For changed members, from 0 to 9 (default: 5)",
       &arguments.compression_level},
      {"no-update-tags", "", "", "Keep the wheel's tags", &arguments.keep_tags},
      {"only-plat", "", "", "Do not add the oldest tag that the wheel meets", &arguments.options.only_plat},
      {"strip", "", "", "Strip symbols before patching", &arguments.bundle.strip},
      {"clear-execstack", "", "", "Clear requests for an executable stack",
       &arguments.bundle.clear_executable_stack},
      {"disable-isa-ext-check", "", "", "Ignore isa-level and cpu-instructions", &arguments.ignore_isa_level},
      {"allow-pure-python-wheel", "", "", "Copy a wheel that has no Linux binaries",
       &arguments.options.allow_pure},
      {"ldpaths", "", "DIRS", "Search these folders in place of this machine's", &arguments.search_folders},
      {"patcher", "", "NAME", "patchelf (default), lief-patchelf or none", &arguments.patcher},
      {"verbose", "-v", "", "Accepted, as by auditwheel", &arguments.verbose}};
}

void add_rewrite_command(CLI::App& program, Invocation& invocation, bool repair) {
  const auto arguments = std::make_shared<RewriteArguments>();
  arguments->options.folder = "wheelhouse";
  CLI::App& command = *program.add_subcommand(
      repair ? "repair" : "retag", repair ? "Bundle this machine's libraries and retag, as auditwheel does"
                                          : "Write a wheel again under a tag that it meets");
  command.add_option("wheels", arguments->wheels, "The wheels, which are never changed")
      ->required()
      ->option_text("WHEEL...");
  add_settings(command,
               {{"wheel-dir", "-w", "DIR", "Where the new wheels go (default: wheelhouse)",
                 &arguments->options.folder},
                {"plat", "", "TAG", "The tag to give (default: the oldest that the wheel meets)",
                 &arguments->options.plat},
                {"ignore", "", "RULE[:MEMBER]", "Write the wheel in spite of these findings. Repeats",
                 &arguments->audit.run.ignore}});
  add_settings(command,
               arguments->some_settings(repair ? "cpu exclude jobs library-path" : "cpu exclude jobs"));
  if (repair) add_settings(command, repair_settings(*arguments));
  command.footer(repair ? "Examples:\n  wheelaudit repair dist/*.whl -w wheelhouse\n  wheelaudit repair "
                          "--plat manylinux_2_28_x86_64 --exclude 'libmpi.so.*' dist/*.whl"
                        : "Examples:\n  wheelaudit retag demo-1.0-cp312-cp312-linux_x86_64.whl -w fixed");
  command.callback([arguments, &command, &invocation, repair] {
    invocation.exit_status = run_rewrite(*arguments, command, repair);
  });
}

}  // namespace

void add_rewrite_commands(CLI::App& program, Invocation& invocation) {
  add_rewrite_command(program, invocation, false);
  add_rewrite_command(program, invocation, true);
}

}  // namespace wheelaudit::cli
