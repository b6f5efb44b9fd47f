#include "wheelaudit/driver/cache/audit_cache.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/report/result_json.hpp"

namespace wheelaudit::driver {

namespace {

enum EntryPart : std::uint8_t { link_part, questions_part, answers_part, plats_part, result_part };

// Unlike JSON, CBOR keeps a name that is no UTF-8.
std::string cbor_of(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

std::vector<const analysis::FileSystem*> disks_of(const Setup& setup) {
  std::vector<const analysis::FileSystem*> disks{&setup.disk};
  for (const auto& target : setup.targets)
    if (const analysis::FileSystem* files = target->live_files()) disks.push_back(files);
  return disks;
}

// All settings count but those that only the verdict reads, so that a new one is safe by default.
Strings describe_options(const Setup& setup) {
  const Criteria& criteria = setup.criteria_for(InputKind::wheel);
  RunSettings settings = setup.options.settings;
  settings.strict = false;
  settings.ignore = settings.targets = {};  // a target has a fingerprint, wherever its file is
  settings.baseline = settings.config = "";
  Strings options{cbor_of(report::run_to_json(settings, std::nullopt)),
                  packed(criteria.platform.library_path),
                  fmt::format("{} {} {} {}", criteria.rules.upload_size_limit, criteria.rules.shows_notes,
                              setup.options.describe, setup.options.checks_tags)};
  // A script may import the modules beside it.
  for (const File& script : setup.asked.scripts) {
    Strings beside = transformed(try_list_folder(std::string(parent_of(script.path))), &FolderEntry::name);
    std::erase_if(beside, [](const std::string& name) {
      return mentions(name, ".") && !contains(std::array{"py", "pyc", "so"}, file_extension(name));
    });
    append(options, {try_read_file(script.path), packed(beside)});
  }
  // `--cpu host` is another on each machine.
  for (const Cpu& cpu : criteria.platform.cpus)
    options.push_back(fmt::format("{} {} {}", cpu.name, cpu.is_intel, packed(cpu.has.names())));
  for (const systems::Target* target : criteria.targets) options.push_back(target->fingerprint());
  return options;
}

// The answer of whichever Python is there is in no key.
bool has_description_to_render(const Tree& wheel) {
  const pypi::Description description{packaging::Message(wheel.wheel()->metadata_text)};
  return !description.text.empty() && description.is_restructured_text();
}

}  // namespace

AuditCache::AuditCache(const Setup& setup, const Plan& plan, std::span<const Job* const> jobs)
    : setup_(setup),
      store_(*setup.options.cache),
      wheels_(*setup.known_wheels),
      siblings_(*plan.siblings),
      sightings_(store_, disks_of(setup)),
      of_run_(key_from({wheels_.program(), packed(describe_options(setup))})) {
  if (!plan.stacks) return;
  const std::vector<const scan::WheelListing*> picked = plan.stacks->picked();
  setup.context.pool.for_each(picked.size(), [&](size_t i) { wheels_.content_of(picked[i]->input); });
  for (const Stacks::Planned& stack : plan.stacks->planned()) stack_keys_[&stack] = key_of(stack);
  for (const Job* job : jobs) {
    if (job->stacks.empty()) continue;
    if (std::optional<Analysis> kept = look_up(*job))
      recalled_.emplace(job->input.path, std::move(*kept));
    else
      has_all_of_stacks_ = false;
  }
}

bool AuditCache::are_unchanged(const Stacks& stacks, const CheckedStacks& scanned) {
  return std::ranges::all_of(stacks.picked(), [&](const scan::WheelListing* wheel) {
    const std::shared_ptr<const Tree> tree = scanned.tree_of(wheel->input);
    return tree != nullptr && !tree->is_damaged_on_server && wheels_.is_unchanged(wheel->input);
  });
}

std::string AuditCache::key_of(const Stacks::Planned& stack) {
  const install::TargetEnvironment& environment = stack.stack.environment;
  Strings parts{stack.target != nullptr ? stack.target->name() : "", environment.title(),
                packed(environment.platform_tags)};
  for (const auto& [name, value] : environment.markers) parts.push_back(packed({name, value}));
  for (const auto& [name, project] : stack.stack.projects)
    parts.push_back(
        packed({name, project.version, packed(project.extras), project.is_installable ? "" : "refused",
                packed(project.refused_versions), project.overrides_requirements ? "overrides" : ""}));
  const install::Unlisted& unlisted = stack.stack.unlisted;
  for (const auto& [name, version] : unlisted.versions)
    parts.push_back(packed({"constraint", name, version}));
  if (unlisted.needs_hash) parts.emplace_back("needs a hash");
  for (const std::string& name : unlisted.with_hash) parts.push_back(packed({"has a hash", name}));
  for (const auto& [project, pick] : stack.picks) {
    const std::string content = wheels_.content_of(pick.wheel->input);
    if (content.empty()) return "";
    parts.push_back(packed({std::string(base_name(pick.wheel->input.path)), content}));
  }
  return key_from(parts);
}

std::string AuditCache::key_of(const Job& job) {
  const scan::Input& wheel = job.input;
  Strings parts{of_run_, std::string(base_name(wheel.path)), wheel.remote ? "remote" : "local",
                wheels_.content_of(wheel)};
  for (const scan::ExpectedHash& hash : wheel.hashes) parts.push_back(packed(hash.any_of));
  for (const scan::ExpectedSize& size : wheel.sizes) parts.push_back(std::to_string(size.bytes));
  for (const systems::Target* target : job.targets) parts.push_back("target " + target->name());
  for (const Stacks::Planned* stack : job.stacks) parts.push_back(stack_keys_.at(stack));
  return contains(parts, "") ? "" : key_from(parts);
}

std::optional<std::string> AuditCache::answer_to(const std::string& question) {
  std::unique_lock lock(mutex_);
  if (const auto known = answers_.find(question); known != answers_.end()) return known->second;
  lock.unlock();
  const SiblingIndex::Reply reply = siblings_.reply_to(question);
  Strings parts{reply.text};
  for (const scan::WheelListing* wheel : reply.wheels) {
    append(parts, {std::string(base_name(wheel->input.path)), packed(wheel->requires_dist), wheel->fault,
                   siblings_.is_spare(*wheel) ? "with" : ""});
    if (!reply.is_about_content) continue;
    parts.push_back(wheels_.content_of(wheel->input));
    if (parts.back().empty() || !wheels_.is_unchanged(wheel->input)) return std::nullopt;
  }
  if (reply.is_about_content) return key_from(parts);  // it may yet change
  lock.lock();
  return answers_[question] = key_from(parts);
}

std::optional<std::string> AuditCache::answers_to(const Strings& questions) {
  Strings answers;
  for (const std::string& question : questions) {
    std::optional<std::string> answer = answer_to(question);
    if (!answer) return std::nullopt;
    answers.push_back(std::move(*answer));
  }
  return key_from(answers);
}

std::optional<Analysis> AuditCache::look_up(const Job& job) {
  const std::string key = key_of(job);
  const std::optional<Strings> entry = key.empty() ? std::nullopt : store_.find(key);
  if (!entry || !sightings_.still_hold(entry->at(link_part)) ||
      answers_to(unpacked(entry->at(questions_part))) != entry->at(answers_part))
    return std::nullopt;
  Analysis analysis{
      report::result_from_json(nlohmann::json::from_cbor(entry->at(result_part)), setup_.target_names())};
  for (size_t i = 0; i < setup_.plats.size(); ++i)
    if (entry->at(plats_part).at(i) == '1') analysis.plats_applied.push_back(setup_.plats[i].get());
  return analysis;
}

std::optional<Analysis> AuditCache::find(const Job& job) {
  const auto recalled = recalled_.find(job.input.path);
  std::optional<Analysis> analysis;
  if (job.stacks.empty())
    analysis = look_up(job);
  else if (recalled != recalled_.end())
    analysis = std::move(recalled->second);
  if (analysis) ++found_;
  return analysis;
}

void AuditCache::keep(const Job& job, const Analysis& analysis) {
  const Tree& tree = *analysis.tree;
  // A server may mend a damaged file, and keep its date. A wrong hash is told with a line number, which may
  // move.
  if (tree.is_damaged_on_server || contains(tree.problems, Problem::Kind::wrong_hash, &Problem::kind) ||
      std::ranges::any_of(analysis.siblings.trees, &Tree::is_damaged_on_server) ||
      (job.criteria.rules.upload && has_description_to_render(tree)))
    return;
  const std::string key = key_of(job);
  const std::optional<std::string> link = sightings_.record();
  const std::optional<std::string> answers = answers_to(analysis.siblings.questions);
  if (key.empty() || !link || !answers || !wheels_.is_unchanged(job.input)) return;
  std::string plats;
  for (const auto& plat : setup_.plats) plats += contains(analysis.plats_applied, plat.get()) ? '1' : '0';
  store_.keep(key, {*link, packed(analysis.siblings.questions), *answers, plats,
                    cbor_of(report::result_to_json(analysis.result))});
}

}  // namespace wheelaudit::driver
