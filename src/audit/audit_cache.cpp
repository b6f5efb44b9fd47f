#include "wheelaudit/audit/audit_cache.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/report/result_bytes.hpp"

namespace wheelaudit {

namespace {

enum EntryPart : std::uint8_t { link_part, questions_part, answers_part, plats_part, result_part };

std::vector<const FileSystem*> disks_of(const Criteria& criteria, const FileSystem& disk) {
  std::vector<const FileSystem*> disks{&disk};
  for (const Target* target : criteria.targets)
    if (const FileSystem* files = target->live_files()) disks.push_back(files);
  return disks;
}

// All settings count but those that only the verdict reads, so that a new one is safe by default.
Strings describe_options(RunSettings settings, const Criteria& criteria) {
  settings.strict = false;
  settings.ignore = settings.targets = {};  // a target has a fingerprint, wherever its file is
  settings.baseline = settings.config = "";
  Strings options{settings_to_bytes(settings), packed(criteria.tag_options.library_path),
                  fmt::format("{} {} {}", criteria.rules.upload_size_limit, criteria.rules.shows_notes,
                              criteria.describe)};
  // `--cpu host` is another on each machine.
  for (const Cpu& cpu : criteria.tag_options.cpus)
    options.push_back(fmt::format("{} {} {}", cpu.name, cpu.is_intel, packed(cpu.has.names())));
  for (const Target* target : criteria.targets) options.push_back(target->fingerprint());
  return options;
}

// The answer of whichever Python is there is in no key.
bool has_description_to_render(const Tree& wheel) {
  const Description description{Message(wheel.wheel()->metadata_text)};
  return !description.text.empty() && description.is_restructured_text();
}

}  // namespace

AuditCache::AuditCache(Store& store, const RunSettings& settings, const Criteria& criteria,
                       const FileSystem& disk)
    : store_(store),
      wheels_(store),
      sightings_(store, disks_of(criteria, disk)),
      criteria_(criteria),
      of_run_(key_from({wheels_.program(), packed(describe_options(settings, criteria))})) {}

bool AuditCache::recall_stacks(const Stacks& stacks, std::span<const Case> cases, Pool& pool) {
  const std::vector<const WheelListing*> picked = stacks.picked();
  pool.for_each(picked.size(), [&](size_t i) { wheels_.content_of(picked[i]->input); });
  for (const Stacks::Planned& stack : stacks.planned()) stack_keys_[&stack] = key_of(stack);
  for (const Case& audit : cases)
    if (std::optional<Judged> judged = look_up(audit))
      recalled_.emplace(audit.wheel.path, std::move(*judged));
  return recalled_.size() == cases.size();
}

void AuditCache::confirm_stacks(const Stacks& stacks) {
  keeps_stacks_ = std::ranges::all_of(stacks.picked(), [&](const WheelListing* wheel) {
    const Tree* tree = stacks.read_tree(wheel->input);
    return tree != nullptr && !tree->is_damaged_on_server && wheels_.is_unchanged(wheel->input);
  });
}

std::string AuditCache::key_of(const Stacks::Planned& stack) {
  const Destination& destination = stack.stack.destination;
  Strings parts{stack.target != nullptr ? stack.target->name() : "", destination.title(),
                packed(destination.platform_tags)};
  for (const auto& [name, value] : destination.markers) parts.push_back(packed({name, value}));
  for (const auto& [name, project] : stack.stack.projects)
    parts.push_back(
        packed({name, project.version, packed(project.extras), project.is_installable ? "" : "refused",
                packed(project.refused_versions), project.overrides_requirements ? "overrides" : ""}));
  const Unlisted& unlisted = stack.stack.unlisted;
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

std::string AuditCache::key_of(const Case& audit) {
  const Input& wheel = audit.wheel;
  Strings parts{of_run_, std::string(base_name(wheel.path)), wheel.remote ? "remote" : "local",
                wheels_.content_of(wheel)};
  for (const ExpectedHash& hash : wheel.hashes) parts.push_back(packed(hash.any_of));
  for (const ExpectedSize& size : wheel.sizes) parts.push_back(std::to_string(size.bytes));
  for (const Target* target : audit.targets) parts.push_back("target " + target->name());
  for (const Stacks::Planned* stack : audit.stacks) parts.push_back(stack_keys_.at(stack));
  return contains(parts, "") ? "" : key_from(parts);
}

std::optional<std::string> AuditCache::answer_to(const std::string& question, SiblingIndex& siblings) {
  std::unique_lock lock(mutex_);
  if (const auto known = answers_.find(question); known != answers_.end()) return known->second;
  lock.unlock();
  const SiblingIndex::Reply reply = siblings.reply_to(question);
  Strings parts{reply.text};
  for (const WheelListing* wheel : reply.wheels) {
    append(parts, {std::string(base_name(wheel->input.path)), packed(wheel->requires_dist), wheel->fault,
                   siblings.is_unjudged(*wheel) ? "with" : ""});
    if (!reply.is_about_content) continue;
    parts.push_back(wheels_.content_of(wheel->input));
    if (parts.back().empty() || !wheels_.is_unchanged(wheel->input)) return std::nullopt;
  }
  if (reply.is_about_content) return key_from(parts);  // it may yet change
  lock.lock();
  return answers_[question] = key_from(parts);
}

std::optional<std::string> AuditCache::answers_to(const Strings& questions, SiblingIndex& siblings) {
  Strings answers;
  for (const std::string& question : questions) {
    std::optional<std::string> answer = answer_to(question, siblings);
    if (!answer) return std::nullopt;
    answers.push_back(std::move(*answer));
  }
  return key_from(answers);
}

std::optional<Judged> AuditCache::look_up(const Case& audit) {
  const std::string key = key_of(audit);
  const std::optional<Strings> entry = key.empty() ? std::nullopt : store_.find(key);
  if (!entry || !sightings_.still_hold(entry->at(link_part)) ||
      answers_to(unpacked(entry->at(questions_part)), audit.siblings) != entry->at(answers_part))
    return std::nullopt;
  Strings target_names;
  for (const Target* target : criteria_.targets) target_names.push_back(target->name());
  Judged judged{result_from_bytes(entry->at(result_part), target_names)};
  for (size_t i = 0; i < criteria_.plats.size(); ++i)
    if (entry->at(plats_part).at(i) == '1') judged.plats_applied.push_back(criteria_.plats[i]);
  return judged;
}

std::optional<Judged> AuditCache::find(const Case& audit) {
  const auto recalled = recalled_.find(audit.wheel.path);
  std::optional<Judged> judged;
  if (audit.stacks.empty())
    judged = look_up(audit);
  else if (recalled != recalled_.end())
    judged = std::move(recalled->second);
  if (judged) ++found_;
  return judged;
}

void AuditCache::keep(const Case& audit, const Tree& tree, const Siblings& siblings, const Judged& judged) {
  // A server may mend a damaged file, and keep its date. A wrong hash is told with a line number, which may
  // move.
  if (tree.is_damaged_on_server ||
      std::ranges::count(tree.problems, Problem::Kind::wrong_hash, &Problem::kind) > 0 ||
      std::ranges::any_of(siblings.trees, &Tree::is_damaged_on_server) ||
      (criteria_.rules.upload && has_description_to_render(tree)) ||
      (!audit.stacks.empty() && !keeps_stacks_))
    return;
  const std::string key = key_of(audit);
  const std::optional<std::string> link = sightings_.record();
  const std::optional<std::string> answers = answers_to(siblings.questions, audit.siblings);
  if (key.empty() || !link || !answers || !wheels_.is_unchanged(audit.wheel)) return;
  std::string plats;
  for (const Plat* plat : criteria_.plats) plats += contains(judged.plats_applied, plat) ? '1' : '0';
  store_.keep(key, {*link, packed(siblings.questions), *answers, plats, result_to_bytes(judged.result)});
}

}  // namespace wheelaudit
