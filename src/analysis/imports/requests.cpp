#include "wheelaudit/analysis/imports/requests.hpp"

namespace wheelaudit::analysis {

Requests::Asked& Requests::add(const Request& request) {
  Asked*& known = by_load_[{request.file, request.load}];
  if (known != nullptr) {
    known->is_global = known->is_global || request.is_global;
    return *known;
  }
  known = &asked.emplace_back(Asked{
      .file = request.file, .load = request.load, .works = request.works, .is_global = request.is_global});
  entries_.insert(request.file);
  if (request.load == nullptr) by_file_[request.file].push_back(known);
  if (request.load != nullptr)
    for (const LoadedObject& object : request.load->opened()) by_file_[object.file].push_back(known);
  return *known;
}

void Requests::saw_guarded(const Request& request) {
  if (request.file != nullptr) add(request).is_guarded = true;
}

void Requests::saw_needed(const Request& request, const Breakage& breakage) {
  if (request.file != nullptr) return merge_into(add(request).breakage, breakage);
  const auto [place, is_new] =
      absent_by_place_.try_emplace({request.step->at, request.step->name}, absent.size());
  if (is_new) absent.push_back({request.step, breakage, true});
  Absent& known = absent[place->second];
  known.breakage.merge(breakage);
  known.may_be_made = known.may_be_made && (request.works || request.may_be_made);
}

Requests::Absent* Requests::find_absent(const Request& request) {
  const python::Step* step = request.step;
  const size_t* place =
      step != nullptr ? find_in(absent_by_place_, std::pair(step->at, step->name)) : nullptr;
  return place != nullptr ? &absent[*place] : nullptr;
}

void Requests::saw_alternatives(std::span<const Unmet> failures, bool is_reworded) {
  constexpr size_t most_alternatives = 16;
  for (const Unmet& failure : failures) {
    Absent* known = find_absent(failure.request);
    if (known == nullptr) continue;
    known->may_be_hidden = known->may_be_hidden || is_reworded;
    for (const Unmet& other : failures.first(std::min(failures.size(), most_alternatives)))
      if (other.request.step != nullptr && other.request.step != known->step &&
          known->alternatives.size() < most_alternatives)
        add_unique(known->alternatives, other.request.step);
  }
}

void Requests::saw_trouble(const Root& root, std::span<const Unmet> unmet) {
  bool has_failed = false;
  for (const Unmet& each : root.kind != Root::Kind::incidental ? unmet : std::span<const Unmet>()) {
    if (Absent* known = has_failed ? find_absent(each.request) : nullptr) known->may_be_hidden = true;
    has_failed = has_failed || !each.request.works;
  }
  if (root.name.empty()) return;
  std::vector<const Load*>& loads = troubled[&root];
  for (const Unmet& each : root.kind == Root::Kind::incidental ? unmet : std::span<const Unmet>())
    if (each.request.load != nullptr && !each.in_doubt) loads.push_back(each.request.load);
}

void Requests::saw_certain(const Request& request, const Breakage& breakage, const ProcessState& /*state*/) {
  merge_into(add(request).if_fatal, breakage);
}

void Requests::saw_choice(const Request& request, const File& chooser) {
  add_unique(add(request).choosers, &chooser);
}

std::span<const Requests::Asked* const> Requests::involving(const File& file) const {
  const auto found = by_file_.find(&file);
  return found == by_file_.end() ? std::span<const Asked* const>() : found->second;
}

bool Requests::is_tried_again(const Asked& attempt) const {
  if (attempt.works || attempt.breakage) return false;
  const std::span<const Asked* const> all = involving(*attempt.file);
  return std::ranges::any_of(std::ranges::find(all, &attempt), all.end(), &Asked::works);
}

bool Requests::has_failure(const File& entry, Reach reach) const {
  return std::ranges::any_of(involving(entry), [&](const Asked* each) {
    return each->file == &entry && !each->works && each->breakage && each->breakage->reach <= reach;
  });
}

const Requests::Asked* Requests::of(const Load& load) const {
  return value_or(by_load_, {&load.entry(), &load}, nullptr);
}

}  // namespace wheelaudit::analysis
