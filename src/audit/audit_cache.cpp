#include "wheelaudit/audit/audit_cache.hpp"

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/report/result_bytes.hpp"

namespace wheelaudit {

namespace {

std::vector<const FileSystem*> disks_of(const Criteria& criteria, const FileSystem& disk) {
  std::vector<const FileSystem*> disks{&disk};
  for (const Target* target : criteria.targets)
    if (const FileSystem* files = target->live_files()) disks.push_back(files);
  return disks;
}

}  // namespace

AuditCache::AuditCache(Store& store, const Strings& options, const Criteria& criteria, const FileSystem& disk)
    : store_(store), wheels_(store), sightings_(store, disks_of(criteria, disk)), plats_(criteria.plats) {
  Strings parts{wheels_.program(), packed(options)};
  for (const Target* target : criteria.targets) {
    parts.push_back(target->fingerprint());
    target_names_.push_back(target->name());
  }
  of_run_ = key_from(parts);
}

void AuditCache::learn(const Stacks& stacks, Pool& pool) {
  const std::vector<const WheelListing*> picked = stacks.picked();
  pool.for_each(picked.size(), [&](size_t i) { wheels_.content_of(picked[i]->input); });
  for (const Stacks::Planned& stack : stacks.planned()) stack_keys_[&stack] = key_of(stack);
}

bool AuditCache::are_as_learnt(const Stacks& stacks) {
  return std::ranges::all_of(stacks.picked(), [&](const WheelListing* wheel) {
    return stacks.has_read(wheel->input) && wheels_.is_unchanged(wheel->input);
  });
}

std::string AuditCache::key_of(const Stacks::Planned& stack) {
  const Destination& destination = stack.stack.destination;
  Strings parts{stack.target != nullptr ? stack.target->name() : "", destination.title(),
                packed(destination.platform_tags)};
  for (const auto& [name, value] : destination.markers) parts.push_back(packed({name, value}));
  for (const auto& [name, project] : stack.stack.projects)
    parts.push_back(packed({name, project.version, packed(project.extras),
                            project.is_installable ? "" : "refused", packed(project.refused_versions)}));
  for (const auto& [project, pick] : stack.picks) {
    const std::string content = wheels_.content_of(pick.wheel->input);
    if (content.empty()) return "";
    parts.push_back(packed({std::string(base_name(pick.wheel->input.path)), content}));
  }
  return key_from(parts);
}

std::string AuditCache::key_of(const Input& wheel, std::span<const Target* const> targets,
                               std::span<const Stacks::Planned* const> stacks) {
  Strings parts{of_run_, std::string(base_name(wheel.path)), wheel.remote ? "remote" : "local",
                wheels_.content_of(wheel)};
  for (const ExpectedHash& hash : wheel.hashes) parts.push_back(packed({hash.source, packed(hash.any_of)}));
  for (const Target* target : targets) parts.push_back("target " + target->name());
  for (const Stacks::Planned* stack : stacks) parts.push_back(stack_keys_.at(stack));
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

std::optional<Judged> AuditCache::find(const std::string& key, SiblingIndex& siblings) {
  const std::optional<Strings> entry = key.empty() ? std::nullopt : store_.find(key);
  if (!entry || !sightings_.still_hold(entry->at(0)) ||
      answers_to(unpacked(entry->at(1)), siblings) != entry->at(2))
    return std::nullopt;
  Judged judged{result_from_bytes(entry->at(4), target_names_)};
  for (size_t i = 0; i < plats_.size(); ++i)
    if (entry->at(3).at(i) == '1') judged.plats_applied.push_back(plats_[i]);
  return judged;
}

void AuditCache::keep(const std::string& key, const Input& wheel, const Judged& judged,
                      SiblingIndex& siblings, const Strings& questions) {
  if (key.empty() || !wheels_.is_unchanged(wheel)) return;
  const std::optional<std::string> link = sightings_.record();
  const std::optional<std::string> answers = answers_to(questions, siblings);
  std::string applied;
  for (const Plat* plat : plats_) applied += contains(judged.plats_applied, plat) ? '1' : '0';
  if (link && answers)
    store_.keep(key, {*link, packed(questions), *answers, applied, result_to_bytes(judged.result)});
}

}  // namespace wheelaudit
