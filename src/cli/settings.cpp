#include "cli/settings.hpp"

#include <CLI/CLI.hpp>

#include <charconv>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/pool.hpp"
#include "wheelaudit/driver/setup.hpp"
#include "wheelaudit/formats/gpu/cards.hpp"
#include "wheelaudit/systems/linux/platform/machine.hpp"

namespace wheelaudit::cli {

namespace {

void validate_color(const std::string& when) {
  if (when != "auto" && when != "always" && when != "never")
    throw Failure(fmt::format("color takes auto, always or never, not '{}'", when));
}

}  // namespace

void add_settings(CLI::App& command, const std::vector<Setting>& settings) {
  for (const Setting& setting : settings) {
    std::string names =
        fmt::format("{}{}--{}", setting.short_name, setting.short_name.empty() ? "" : ",", setting.key);
    if (setting.key == "requirements") names += ",--requirement";  // as pip spells it
    if (setting.key == "strict") names += ",!--no-strict";
    const std::string help(setting.help);
    const std::string value_name(setting.value_name);
    if (const auto* flag = std::get_if<bool*>(&setting.value))
      command.add_flag(names, **flag, help)
          ->option_text(" ")
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    if (const auto* count = std::get_if<int*>(&setting.value))
      command.add_flag(names, **count, help)->option_text(" ");
    if (const auto* text = std::get_if<std::string*>(&setting.value))
      command.add_option(names, **text, help)
          ->option_text(value_name)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
    if (const auto* list = std::get_if<Strings*>(&setting.value))
      command
          .add_option_function<std::string>(
              names, [into = *list](const std::string& item) { into->push_back(item); }, help)
          ->option_text(value_name)
          ->trigger_on_parse();
  }
}

std::vector<Setting> OutputArguments::settings() {
  return {
      {"format", "", "FORMAT", "text (default), json, jsonl, sarif, junit, github, gitlab, markdown or html",
       &format, Setting::Paths::none, [](const std::string& name) { report::find_format(name); }},
      {"output", "-o", "FILE", "Write the report there, whole or not at all", &output},
      {"color", "", "WHEN", "auto (default), always or never", &color, Setting::Paths::none, validate_color},
      {"quiet", "-q", "", "Print only what fails", &quiet},
      {"verbose", "-v", "", "Print notes too, and every member", &verbose},
  };
}

report::ReportOptions OutputArguments::report_options(const Output& destination) const {
  validate_color(color);
  const bool suits_terminal = destination.is_terminal() && environment_variable("NO_COLOR").empty() &&
                              environment_variable("TERM") != "dumb";
  return {.verbosity = quiet ? -1 : verbose,
          .color = color == "always" || (color == "auto" && suits_terminal)};
}

std::vector<Setting> AuditArguments::settings() {
  using enum Setting::Paths;
  return {
      {"plat", "", "TAG", "Also judge against this platform tag. Repeats", &run.plat},
      {"target", "", "TARGET",
       "Judge against host, a profile, or a name such as rhel-8, in place of the tag. Repeats", &run.targets,
       file_if_present},
      {"stack", "", "",
       "The wheels are installed together: judge those that pip would pick, and how they get on", &run.stack},
      {"import", "", "NAME",
       "A module or a script that must import. Then only what stops it is an error. Repeats", &run.imports,
       script},
      {"python-path", "", "DIRS",
       "Folders of installed projects that come before an environment's own, as in PYTHONPATH",
       &run.python_path, folder_list},
      {"python-version", "", "X.Y", "The target's Python", &run.python_version},
      {"library-path", "", "DIRS", "The LD_LIBRARY_PATH to assume", &library_path, folder_list},
      {"cpu", "", "CPU",
       "The oldest CPU to serve, such as x86-64-v3, zen2, armv8.2 or host. Repeats, once for each "
       "architecture",
       &run.cpu, none, [](const std::string& cpu) { parse_cpu(cpu); }},
      {"gpu", "", "GPU", "Require code for this card, such as A100, sm_80 or gfx90a:xnack-. Repeats",
       &run.gpu, none, [](const std::string& card) { formats::parse_gpu_card(card); }},
      {"driver", "", "VERSION", "The NVIDIA driver's version", &run.driver},
      {"with", "", "PATH", "Wheels that may supply libraries, but are not judged. Repeats", &with, file},
      {"exclude", "", "GLOB", "A library that the site supplies. Repeats", &run.exclude},
      {"ignore", "", "RULE[:MEMBER][@WHEEL]", "Drop these findings. Repeats", &run.ignore, none,
       [](const std::string& text) { std::ignore = driver::Ignore(text); }},
      {"baseline", "", "FILE", "Findings that are in these saved results are counted, but do not fail",
       &run.baseline, file},
      {"fail-on", "", "WHAT",
       "promise: a false tag fails too; breakage (default with --target): only what will not work",
       &run.fail_on, none, [](const std::string& text) { driver::parse_fail_on(text); }},
      {"strict", "", "", "Warnings fail too", &run.strict},
      {"blame", "", "", "Name the callers of too-new symbols in binaries of any size", &run.blame},
      {"upload", "", "",
       "Gate a release: add what PyPI refuses, the sdist, stray files, and whether the files agree",
       &run.upload},
      {"max-size", "", "SIZE", "The project's file size limit on PyPI, such as 400MiB (default: 100MiB)",
       &max_size, none, [](const std::string& text) { parse_size(text, "max-size"); }},
      {"jobs", "-j", "N", "Threads (default: the CPUs that this process may use)", &jobs, none,
       [](const std::string& text) { parse_jobs(text); }},
      {"files-from", "", "FILE", "Read more paths from this file, one a line; - is standard input",
       &files_from, file},
  };
}

std::uint64_t parse_size(const std::string& text, std::string_view option) {
  const std::string lowered = lower(text);
  const std::string_view digits = before(lowered, " bkmg");
  const std::string_view unit = trim(std::string_view(lowered).substr(digits.size()));
  const std::map<std::string_view, std::uint64_t> units{{"", limits::mib},    {"b", 1},
                                                        {"k", limits::kib},   {"kb", limits::kib},
                                                        {"kib", limits::kib}, {"m", limits::mib},
                                                        {"mb", limits::mib},  {"mib", limits::mib},
                                                        {"g", limits::gib},   {"gb", limits::gib},
                                                        {"gib", limits::gib}};
  double number = 0;
  const bool whole = std::from_chars(digits.data(), digits.data() + digits.size(), number).ptr ==
                     digits.data() + digits.size();
  const bool in_range = number > 0 && number < 1e9;
  if (!whole || !in_range || !units.contains(unit))
    throw Failure(fmt::format("{} takes a size such as 400MiB, not '{}'", option, text));
  return static_cast<std::uint64_t>(number * static_cast<double>(units.at(unit)));
}

unsigned parse_jobs(const std::string& text) {
  if (text.empty()) return threads_that_fit(usable_cpus());
  const std::uint64_t jobs = parse_number(text).value_or(0);
  if (jobs == 0 || jobs > 4096)
    throw Failure(fmt::format("jobs takes a number from 1 to 4096, not '{}'", text));
  return threads_that_fit(static_cast<unsigned>(jobs));
}

std::optional<Strings> parse_folders(const Strings& lists) {
  if (lists.empty()) return std::nullopt;
  Strings folders;
  for (const std::string& folder : split_any(join(lists, ":"), ":"))
    add_unique(folders, systems::library_path_entry(folder));
  return folders;
}

}  // namespace wheelaudit::cli
