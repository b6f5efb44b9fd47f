#include "cli/check_arguments.hpp"

#include "cli/console.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/report/saved.hpp"

namespace wheelaudit::cli {

std::vector<Setting> IndexArguments::settings() {
  using enum Setting::Paths;
  return {
      {"index-url", "-i", "URL", "The package index (default: pip's)", &index_url, file},
      {"extra-index-url", "", "URL", "Another index. Repeats", &extra_index_urls, file},
      {"find-links", "-f", "URL", "A page or a folder with more files. Repeats", &find_links, file},
      {"no-index", "", "", "Look only at --find-links", &no_index},
      {"cert", "", "FILE", "The certificates to trust, in place of the system's", &certificates, file},
      {"timeout", "", "SECONDS", "How long a server may be silent (default: pip's, or 15)", &timeout, none,
       [](const std::string& text) { install::PipSettings().set("timeout", text); }},
      {"retries", "", "N", "How often a request is tried again (default: pip's, or 5)", &retries, none,
       [](const std::string& text) { install::PipSettings().set("retries", text); }},
  };
}

install::PipOptions IndexArguments::pip_options() const {
  install::PipOptions options{{"index-url", index_url},
                              {"no-index", no_index ? "yes" : ""},
                              {"cert", certificates},
                              {"timeout", timeout},
                              {"retries", retries}};
  for (const std::string& url : extra_index_urls) options.emplace_back("extra-index-url", url);
  for (const std::string& url : find_links) options.emplace_back("find-links", url);
  std::erase_if(options, [](const auto& option) { return option.second.empty(); });
  for (const auto& [option, value] : options)
    install::PipSettings().set(option, value);  // a bad value is told at once
  return options;
}

std::vector<Setting> CheckArguments::settings() {
  using enum Setting::Paths;
  std::vector<Setting> all = audit.settings();
  append(all,
         {{"requirements", "-r", "FILE", "Audit these pinned requirements as a stack. Repeats", &requirements,
           file},
          {"extra", "", "NAME", "Install this extra of a lock file too. Repeats", &lock.extras},
          {"group", "", "NAME", "Install this dependency group of a lock file too. Repeats", &lock.groups},
          {"no-default-groups", "", "", "Leave out a lock file's default groups, such as dev",
           &lock.no_default_groups}});
  append(all, index.settings());
  append(all, {{"cache", "", "DIR", "Keep results there, and use them again", &cache, file},
               {"cache-size", "", "SIZE", "The most that the cache may take (default: 1GiB)", &cache_size,
                none, [](const std::string& text) { parse_size(text, "cache-size"); }}});
  append(all, output.settings());
  all.push_back({"timings", "", "", "Print how long each pass takes, on stderr", &timings});
  return all;
}

std::vector<Setting> CheckArguments::some_settings(std::string_view keys) {
  std::vector<Setting> some = settings();
  std::erase_if(some, [&](const Setting& setting) { return !contains(split(keys, ' '), setting.key); });
  append(some, configuration_settings());
  return some;
}

std::vector<Setting> CheckArguments::configuration_settings() {
  return {{"config", "", "FILE", "Read this in place of wheelaudit.toml or pyproject.toml", &config},
          {"no-config", "", "", "Read no configuration", &no_config}};
}

void CheckArguments::configure(const CLI::App& command) {
  if (const auto configuration = no_config ? std::nullopt : load_configuration(config)) {
    applied = apply_configuration(*configuration, settings(), command);
    audit.run.config = configuration->file;
  }
}

// netrc may have a default login, which would go to any server.
install::Fetcher CheckArguments::make_fetcher() const {
  return install::Fetcher(index.pip_options(),
                          !is_from_found_configuration("index-url") || !net::is_web_address(index.index_url));
}

void CheckArguments::name_configuration(const Summary* summary) const {
  const auto may_have_mattered = [&](const std::string& key) {
    if (summary != nullptr && key == "ignore") return summary->ignored > 0;
    if (summary != nullptr && key == "baseline") return summary->baselined > 0;
    if (summary != nullptr && key == "strict") return summary->exit_status() != 0;
    return !contains(std::array{"blame", "cache-size", "color", "format", "jobs", "quiet", "retries",
                                "timeout", "timings", "verbose"},
                     key);
  };
  if (std::ranges::any_of(applied.keys, may_have_mattered)) complain("configuration: " + audit.run.config);
}

driver::AuditOptions CheckArguments::audit_options() const {
  driver::AuditOptions options{audit.run, parse_folders(audit.library_path), audit.with};
  options.settings.python_path = split_any(join(audit.run.python_path, ":"), ":");
  std::erase_if(options.settings.python_path, [](const std::string& folder) {
    if (is_absent(folder))
      complain(fmt::format("--python-path {}: no such folder, so it is passed over", folder));
    return is_absent(folder);
  });
  if (!audit.max_size.empty()) options.upload_size_limit = parse_size(audit.max_size, "max-size");
  if (const std::string& file = audit.run.baseline; !file.empty())
    options.baseline = std::make_shared<driver::Baseline>(
        report::parse_saved_run(read_file(file, limits::results_document), file).results);
  if (timings) options.timings = std::make_shared<driver::Timings>();
  if (!cache.empty())
    options.cache = std::make_shared<driver::Store>(
        cache, cache_size.empty() ? limits::cache_size : parse_size(cache_size, "cache-size"), complain);
  return options;
}

std::vector<Setting> SearchArguments::search_settings(std::string_view left_out) {
  Strings keys = split_any("blame color files-from format max-size output plat quiet timings upload");
  append(keys, split_any(left_out));
  std::vector<Setting> all = settings();
  std::erase_if(all, [&](const Setting& setting) { return contains(keys, setting.key); });
  append(all, {{"pre", "", "", "Take pre-releases too", &takes_prereleases},
               {"output", "-o", "FILE", "Write the constraints there", &output.output}});
  append(all, configuration_settings());
  return all;
}

}  // namespace wheelaudit::cli
