// `list` and `explain`.
#include <CLI/CLI.hpp>

#include "cli/console.hpp"
#include "cli/settings.hpp"
#include "wheelaudit/analysis/platform/file_system.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/report/columns.hpp"
#include "wheelaudit/report/escape.hpp"
#include "wheelaudit/systems/linux/platform/distribution.hpp"
#include "wheelaudit/systems/linux/target.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::cli {

namespace {

std::string as_table(const Strings& rows) { return join(report::align_columns(rows), "\n") + "\n"; }

std::string limit_cells(const systems::VersionLimits& limits) {
  Strings cells;
  for (const Version& version : limits.highest) cells.push_back(version.empty() ? "-" : version.text());
  return join(cells, "\t");
}

std::string list_policies(const Architecture& shown) {
  Strings rows{fmt::format("policy\talias\t{}\tarchitectures",
                           join({systems::version_families.begin(), systems::version_families.end()}, "\t"))};
  for (const Libc libc : {Libc::glibc, Libc::musl}) {
    std::map<std::string, Strings> known_on;
    for (const Architecture& architecture : architectures())
      for (const systems::Policy& policy : systems::Policy::tables(libc, architecture.name))
        known_on[policy.tag.policy_name()].emplace_back(architecture.name);
    for (const systems::Policy& policy : systems::Policy::tables(libc, shown.name)) {
      const std::string alias = PlatformTag::parse(policy.tag.legacy_alias()).policy_name();
      rows.push_back(fmt::format("{}\t{}\t{}\t{}", policy.tag.policy_name(), alias.empty() ? "-" : alias,
                                 limit_cells(policy.limits), join(known_on[policy.tag.policy_name()], " ")));
    }
  }
  return as_table(rows) +
         fmt::format("\nThe versions are those for {}; --arch shows another's.\n", shown.name);
}

std::string common_policy(const Strings& targets, const Architecture& architecture) {
  const analysis::FileSystem disk;
  std::vector<std::shared_ptr<const systems::LinuxPlatform>> platforms;
  Strings rows;
  for (const std::string& text : targets) {
    const auto& platform = platforms.emplace_back(
        systems::LinuxTarget(text, {.find_python = false}).platform(&architecture, disk));
    rows.push_back(fmt::format("{}\t{}", report::log_safe(platform->name), platform->summary()));
  }
  const std::optional<systems::Policy> common = systems::newest_common_policy(platforms);
  if (!common) throw Failure("no tag suits all of these: " + replace_all(join(rows, "; "), "\t", " has "));
  return fmt::format("{}\nThe newest tag that all of them accept: {}\n", as_table(rows), common->tag.text);
}

std::string list_targets() {
  Strings rows{"target\tglibc\tGLIBCXX\talso called\tarchitectures"};
  Strings names;
  for (const systems::Distribution& distribution : systems::distributions())
    add_unique(names, distribution.name);
  for (const std::string& name : names) {
    const systems::Distribution* shown = nullptr;
    Strings known_on;
    for (const Architecture& architecture : architectures()) {
      const systems::Distribution* build = systems::find_distribution(name, &architecture);
      if (build != nullptr) known_on.emplace_back(architecture.name);
      if (shown == nullptr) shown = build;
    }
    Strings aliases = systems::spellings_of(name);
    std::erase_if(aliases, [&](const std::string& alias) {
      return alias == name || systems::canonical_distribution(alias) != name;
    });
    rows.push_back(fmt::format("{}\t{}\t{}\t{}\t{}", name, shown->glibc().text(),
                               shown->limits.highest_in("GLIBCXX").text(), join(aliases, " "),
                               join(known_on, " ")));
  }
  return as_table(rows) +
         "\nA target can also be host, a profile from `wheelaudit host`, or a sysroot folder. Add an "
         "architecture as in rhel-9/aarch64.\n";
}

std::string list_cpus() {
  Strings rows{"cpu\talso called\tlevel\twhat it is"};
  for (const Row& row : read_table("cpus.tsv")) {
    const std::string name(before(row[1], " "));
    const bool has_level = row[0] == "x86_64" && !row[2].empty();
    const std::string level =
        has_level ? fmt::format("x86-64-v{}", x86_level_within(parse_cpu(name).has)) : "";
    rows.push_back(
        fmt::format("{}\t{}\t{}\t{} {}", name, trim(row[1].substr(name.size())), level, row[2], row[3]));
  }
  return as_table(rows) + "\n--cpu also takes host, for the CPU of this machine.\n";
}

std::string list_rules(bool as_markdown) {
  Strings rows;
  for (const rules::Rule* rule : systems::all_rules())
    rows.push_back(
        as_markdown
            ? fmt::format(
                  "## {}\n\nReported when {}. Severity: {}.\n\n- **Example:** {}\n- **Fix:** {}\n\n{}\n",
                  rule->id, rule->summary, rule->severity, rule->example.fault, rule->example.fix,
                  rule->explanation)
            : fmt::format("{}\t{}\t{}", rule->id, before(rule->severity, " ;,"), rule->summary));
  return as_markdown ? "# Rules\n\n`wheelaudit list rules --markdown` writes this page, and `wheelaudit "
                       "explain RULE` prints one part.\n\n" +
                           join(rows, "\n")
                     : as_table(rows);
}

std::string wrapped(std::string_view text) {
  constexpr size_t width = 88;
  Strings lines(1);
  for (const std::string& word : split_any(text)) {
    if (lines.back().size() + word.size() >= width) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + word;
  }
  return join(lines, "\n");
}

}  // namespace

void add_reference_commands(CLI::App& program) {
  struct Arguments {
    std::string subject;
    Strings targets;
    std::string architecture = "x86_64";
    bool markdown = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  CLI::App& list =
      *program.add_subcommand("list", "List the policies, the named targets, the CPUs or the rules");
  list.add_option("what", arguments->subject, "What to list")
      ->required()
      ->option_text("policies|targets|cpus|rules");
  add_settings(
      list,
      {{"target", "", "TARGET", "With policies: name the newest tag that all targets accept. Repeats",
        &arguments->targets},
       {"arch", "", "ARCH", "With policies: the architecture (default: x86_64)", &arguments->architecture},
       {"markdown", "", "", "With rules: print each explanation, as Markdown", &arguments->markdown}});
  list.footer(
      "Examples:\n  wheelaudit list targets\n  wheelaudit list policies --target rhel-8 --target "
      "cluster.json");
  list.callback([arguments] {
    const Architecture* architecture = find_architecture(arguments->architecture);
    if (architecture == nullptr)
      throw Failure(fmt::format("unknown architecture '{}'", arguments->architecture));
    const std::string& subject = arguments->subject;
    if (subject == "policies")
      print(arguments->targets.empty() ? list_policies(*architecture)
                                       : common_policy(arguments->targets, *architecture));
    else if (subject == "cpus")
      print(list_cpus());
    else if (subject == "targets" || subject == "rules")
      print(subject == "targets" ? list_targets() : list_rules(arguments->markdown));
    else
      throw Failure(fmt::format("list takes policies, targets, cpus or rules, not '{}'", subject));
  });

  CLI::App& explain = *program.add_subcommand("explain", "Say what a rule means");
  explain.add_option("rule", arguments->subject, "A rule's id")->required()->option_text("RULE");
  explain.footer("Examples:\n  wheelaudit explain symbol-version");
  explain.callback([arguments] {
    const rules::Rule& rule = systems::find_rule(arguments->subject);
    print(fmt::format("{}: {}\n\nSeverity: {}\n\n{}\n{}\n\n{}\n", rule.id, rule.summary, rule.severity,
                      wrapped(fmt::format("Example: {}", rule.example.fault)),
                      wrapped(fmt::format("Fix: {}", rule.example.fix)), wrapped(rule.explanation)));
  });
}

}  // namespace wheelaudit::cli
