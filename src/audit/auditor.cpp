#include "wheelaudit/audit/auditor.hpp"

#include <set>
#include <tuple>

#include "wheelaudit/audit/in_order.hpp"
#include "wheelaudit/audit/verdict.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/report/redact.hpp"
#include "wheelaudit/scan/arguments.hpp"
#include "wheelaudit/scan/disk.hpp"
#include "wheelaudit/systems/registry.hpp"
#include "wheelaudit/wheel/name.hpp"

namespace wheelaudit {

namespace {

// Only the audit can tell for an input whose name has no tags.
bool may_apply(const Plat& plat, const Input& input) {
  const WheelName name = parse_wheel_name(base_name(input.path));
  return input.kind != InputKind::wheel || !name.fault.empty() ||
         std::ranges::any_of(plat.system().tags_to_judge(name),
                             [&](const PlatformTag& own) { return plat.in_place_of(own).has_value(); });
}

std::vector<Input> unjudged_wheels(const Strings& with) {
  std::vector<Input> wheels;
  for (const Input& input : collect_inputs(with, [](const std::string&) {})) {
    if (is_absent(input.path)) throw Failure(fmt::format("--with {}: no such file", input.path));
    if (!input.error.empty()) throw Failure("--with " + input.error);
    if (input.kind != InputKind::wheel || type_of(input.path) != FileType::regular)
      throw Failure(fmt::format("--with {}: not a wheel or a folder of wheels", input.path));
    wheels.push_back(input);
  }
  return wheels;
}

// A file that is named twice must be what both say.
void merge_by_path(std::vector<Input>& inputs) {
  std::map<std::string, size_t> places;
  std::vector<Input> distinct;
  for (Input& input : inputs) {
    const auto [place, is_new] = places.emplace(input.path, distinct.size());
    if (is_new)
      distinct.push_back(std::move(input));
    else
      distinct[place->second].expect_as_much_as(input);
  }
  inputs = std::move(distinct);
}

}  // namespace

Auditor::Auditor(AuditOptions options, std::vector<Input> inputs, ScanContext& context)
    : options_(std::move(options)),
      inputs_(std::move(inputs)),
      context_(context),
      baseline_(std::exchange(options_.baseline, {})) {
  const RunSettings& settings = options_.settings;
  rule_settings_ = {.upload = settings.upload,
                    .upload_size_limit = options_.upload_size_limit,
                    .exclude = settings.exclude,
                    .gpu_driver = Version::parse(settings.driver),
                    .renderer = &renderer_};
  if (!settings.driver.empty() && rule_settings_.gpu_driver[0] < 100)
    throw Failure(fmt::format("--driver takes an NVIDIA driver's version, such as 535.104.05, not '{}'",
                              settings.driver));
  for (const std::string& card : settings.gpu) rule_settings_.gpus.push_back(parse_gpu_card(card));
  for (const std::string& cpu : settings.cpu) cpus_.push_back(parse_cpu(cpu));
  rule_settings_.blames_all = settings.blame;
  rule_settings_.shows_notes = options_.shows_notes;
  for (const std::string& text : settings.ignore) ignores_.emplace_back(text);
  for (const std::string& text : settings.plat) {
    const Plat& plat = *plats_.emplace_back(parse_plat(text)).plat;
    if (options_.pins.empty() &&
        std::ranges::none_of(inputs_, [&](const Input& input) { return may_apply(plat, input); }))
      throw plat.unused();
  }
  if (!settings.fail_on.empty()) parse_fail_on(settings.fail_on);
  python_ = parse_python_version(settings.python_version);
  if (settings.targets.empty() && settings.plat.empty()) rule_settings_.python = python_;

  std::vector<Input> wheels;
  for (const Input& input : inputs_)
    if (input.kind == InputKind::wheel) wheels.push_back(input);
  open_targets(!wheels.empty() || !options_.pins.empty() || options_.expects_wheels,
               !std::ranges::all_of(inputs_, is_distribution, &Input::kind));
  if (options_.cache) cache_.emplace(*options_.cache, settings, criteria_for(InputKind::wheel), disk_);
  const Lister lister = cache_ ? cache_->lister() : [](const Input& wheel) { return list_wheel(wheel); };
  const std::vector<Input> spare = unjudged_wheels(options_.with);
  siblings_.emplace(std::move(wheels), spare, context_, lister, cache_.has_value());
  if (settings.stack || !options_.pins.empty()) pick_stacks(spare, lister);
  collect_gaps();
}

void Auditor::collect_gaps() {
  if (pinned_)
    for (const PinnedStacks::Planned& pinned : pinned_->planned())
      for (const WheelGap& gap : pinned.selection.gaps) gaps_.add(gap, pinned.target);
  if (stacks_)
    for (const Stacks::Planned& planned : stacks_->planned())
      for (const Input* sdist : planned.sdists)
        gaps_.add_sdist(*sdist, planned.stack.destination.title(), planned.target);
  if (options_.settings.upload) return;
  for (const Input& input : inputs_) {
    if (input.kind != InputKind::sdist || !input.error.empty() || gaps_.find(input.path) != nullptr) continue;
    gaps_.add_sdist(input, "", nullptr);
    for (const auto& target : targets_) gaps_.add_sdist(input, "", target.get());
  }
}

void Auditor::trim_cache() {
  if (options_.cache) options_.cache->trim();
}

void Auditor::open_targets(bool has_wheels, bool has_others) {
  Strings given;
  for (const std::string& text : options_.settings.targets) add_unique(given, text);
  for (const std::string& text : given) {
    std::unique_ptr<const Target> target =
        open_target(text, {options_.library_path, python_, has_wheels, cpus_});
    if (contains(target_names(), target->name()))
      throw Failure(fmt::format(
          "two targets are named {}; give one another name with `wheelaudit host --name`", target->name()));
    targets_.push_back(std::move(target));
  }
  if (targets_.empty() && plats_.empty() && has_others)
    default_host_ = open_target("host", {options_.library_path, python_, false, cpus_});
}

void Auditor::pick_stacks(const std::vector<Input>& spare, const Lister& lister) {
  const Criteria criteria = criteria_for(InputKind::wheel);
  std::set<std::string> pinned;
  merge_by_path(inputs_);
  const size_t given = inputs_.size();
  if (!options_.pins.empty()) {
    pinned_.emplace(std::move(options_.pins), options_.settings.stack, criteria.targets,
                    criteria.tag_options);
    for (const Input& input : pinned_->inputs()) pinned.insert(inputs_.emplace_back(input).path);
    merge_by_path(inputs_);
  }
  Stacks::Candidates candidates{.spare = spare};
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const bool is_sdist = inputs_[i].kind == InputKind::sdist;
    if (options_.settings.stack && i < given && !(is_sdist && options_.settings.upload))
      candidates.given.push_back(inputs_[i]);
    if (pinned.contains(inputs_[i].path) && !is_sdist) candidates.pinned.push_back(inputs_[i]);
  }
  const Stacks& stacks = stacks_.emplace(candidates, pinned_ ? &*pinned_ : nullptr, criteria.targets,
                                         criteria.tag_options, context_, lister);
  for (const Input& input : inputs_)
    if (stacks.is_passed_over(input)) not_picked_.push_back(input.path);
  std::erase_if(inputs_, [&](const Input& input) { return stacks.is_passed_over(input); });
  if (inputs_.empty() && pinned_) throw Failure("nothing to audit: the pins install no wheel there");
  if (inputs_.empty() && !not_picked_.empty())
    throw Failure("nothing to audit: all the wheels are for other machines");
}

std::vector<TargetReport> Auditor::describe_targets() const {
  std::vector<TargetReport> reports;
  for (const auto& target : targets_) {
    reports.push_back(target->describe(disk_));
    if (stacks_) reports.back().stacks = stacks_->titles_on(target.get());
  }
  if (default_host_ && std::ranges::count(inputs_, InputKind::environment, &Input::kind) > 0)
    reports.push_back(default_host_->describe(disk_));
  return reports;
}

Leftovers Auditor::leftovers() const {
  Leftovers leftovers{not_picked_, stacks_ ? stacks_->titles_on(nullptr) : Strings(),
                      baseline_.stale_entries()};
  for (const Ignore& ignore : ignores_)
    if (!used_ignores_.contains(ignore.text())) add_unique(leftovers.unused_ignores, ignore.text());
  return leftovers;
}

Strings Auditor::target_names() const {
  Strings names;
  names.reserve(targets_.size());
  for (const auto& target : targets_) names.push_back(target->name());
  return names;
}

// A maintainer asks whether the tag is true, and an administrator whether it works here.
FailOn Auditor::fail_on(InputKind kind) const {
  const RunSettings& settings = options_.settings;
  if (!settings.fail_on.empty()) return parse_fail_on(settings.fail_on);
  const bool is_about_tag =
      settings.upload || !plats_.empty() || (targets_.empty() && kind == InputKind::wheel);
  return is_about_tag ? FailOn::promise : FailOn::breakage;
}

Criteria Auditor::criteria_for(InputKind kind) const {
  Criteria criteria{.rules = rule_settings_,
                    .tag_options = {.disk = disk_, .python = python_, .cpus = cpus_},
                    .tag_binds = fail_on(kind) == FailOn::promise,
                    .for_installer = !targets_.empty() || kind == InputKind::environment,
                    .describe = options_.describe};
  if (default_host_ && kind != InputKind::wheel) criteria.targets = {default_host_.get()};
  for (const auto& target : targets_) criteria.targets.push_back(target.get());
  for (const GivenPlat& given : plats_) criteria.plats.push_back(given.plat.get());
  criteria.rules.has_targets = !criteria.targets.empty();
  // With a target, --library-path speaks of that.
  if (criteria.targets.empty()) criteria.tag_options.library_path = options_.library_path.value_or(Strings());
  return criteria;
}

Result Auditor::audit(const Tree& tree, const std::string& path) {
  return conclude(judge_alone(tree, siblings_->siblings_of(tree), criteria_for(tree.kind)), path);
}

Result Auditor::audit_on(const Input& wheel, const std::vector<const Target*>& targets) {
  Criteria criteria = criteria_for(wheel.kind);
  criteria.targets = targets;
  return audit_input(wheel, criteria);
}

Judged Auditor::judge_alone(const Tree& tree, const Siblings& siblings, const Criteria& criteria) {
  const std::unique_ptr<const Surroundings> surroundings = siblings.around(tree, disk_);
  const bool is_environment = tree.kind == InputKind::environment;
  const Stack stack = is_environment ? stack_of_environment(tree) : Stack();
  std::vector<Company> companies(std::max<size_t>(criteria.targets.size(), 1));
  for (Company& company : companies) {
    company.surroundings = surroundings.get();
    if (is_environment) company.stacks.push_back(&stack);
  }
  return judge(companies, criteria, context_.pool);
}

// It is judged only on the targets that pick it, and there once for each lock file that does.
Judged Auditor::judge_in_stacks(const Tree& tree, const Input& input, Criteria criteria) {
  criteria.targets.clear();
  std::vector<Company> companies;
  std::vector<std::unique_ptr<const Surroundings>> surroundings;
  for (const Stacks::Planned* planned : stacks_->stacks_with(input)) {
    if (companies.empty() ||
        (planned->target != nullptr && (pinned_ || planned->target != criteria.targets.back()))) {
      surroundings.push_back(planned->siblings->siblings_of(tree).around(tree, disk_));
      companies.push_back({surroundings.back().get()});
      if (planned->target != nullptr) criteria.targets.push_back(planned->target);
    }
    companies.back().stacks.push_back(&planned->stack);
  }
  return judge(companies, criteria, context_.pool);
}

Judged Auditor::recall_or_judge(const Input& input, const Criteria& criteria) {
  if (input.kind != InputKind::wheel) {
    const std::unique_ptr<Tree> tree = scan_disk(input.path, input.kind, context_);
    return judge_alone(*tree, siblings_->siblings_of(*tree), criteria);
  }
  const AuditCache::Case audit = case_of(input, criteria);
  if (std::optional<Judged> recalled = cache_ ? cache_->find(audit) : std::nullopt)
    return std::move(*recalled);
  const Tree* in_stacks = stacks_ ? stacks_->tree_of(input) : nullptr;
  const std::unique_ptr<Tree> alone = in_stacks == nullptr ? scan_wheel(input, context_) : nullptr;
  const Siblings siblings = alone ? siblings_->siblings_of(*alone) : Siblings();
  Judged judged =
      alone ? judge_alone(*alone, siblings, criteria) : judge_in_stacks(*in_stacks, input, criteria);
  redact(judged.result);
  if (cache_) cache_->keep(audit, alone ? *alone : *in_stacks, siblings, judged);
  return judged;
}

AuditCache::Case Auditor::case_of(const Input& wheel, const Criteria& criteria) {
  return {wheel, criteria.targets,
          stacks_ ? stacks_->stacks_with(wheel) : std::span<const Stacks::Planned* const>(), *siblings_};
}

Result Auditor::conclude(Judged judged, const std::string& path) {
  for (GivenPlat& given : plats_)
    if (contains(judged.plats_applied, given.plat.get())) given.applied = true;
  return settle(std::move(judged.result), path);
}

Result Auditor::settle(Result result, const std::string& path) {
  result.path = path;
  if (releases_) append(result.findings, releases_->findings_on(path));
  if (std::ranges::any_of(result.findings, &Finding::is_unchecked))
    result.unaudited.emplace_back("its description was not checked");
  for (const Ignore& ignore : ignores_) {
    if (std::ranges::none_of(result.findings,
                             [&](const Finding& each) { return ignore.matches(each, path); }))
      continue;
    const std::scoped_lock lock(mutex_);
    used_ignores_.insert(ignore.text());
  }
  settle_verdict(result, ignores_, options_.settings.strict, fail_on(result.kind), &baseline_);
  return result;
}

Result Auditor::audit_input(const Input& input, const Criteria& criteria) {
  Result result{.path = input.path, .kind = input.kind, .verdict = Verdict::error, .error = input.error};
  try {
    if (const Result* gap = input.error.empty() ? gaps_.find(input.path) : nullptr)
      result = settle(*gap, input.path);
    else if (input.kind == InputKind::sdist && releases_)
      result = settle(releases_->judge_sdist(input), input.path);
    else if (input.error.empty())
      result = conclude(recall_or_judge(input, criteria), input.path);
  } catch (const Failure& error) {
    result.error = error.what();
  } catch (const std::bad_alloc&) {
    result.error = input.path + ": " + out_of_memory();
  } catch (const std::exception& error) {
    result.error = fmt::format("{}: the audit broke off: {}", input.path, error.what());
  }
  if (result.targets.empty() && input.kind != InputKind::sdist)
    for (const std::string& target : target_names()) result.targets.emplace_back(target, Verdict::error);
  return result;
}

void Auditor::read_stacks(Stacks& stacks, size_t first, size_t step) {
  const Criteria criteria = criteria_for(InputKind::wheel);
  std::vector<AuditCache::Case> cases;
  for (size_t i = first; i < inputs_.size(); i += step)
    if (!stacks.stacks_with(inputs_[i]).empty()) cases.push_back(case_of(inputs_[i], criteria));
  if (cache_ && cache_->recall_stacks(stacks, cases, context_.pool)) return;
  stacks.read(options_.settings.exclude);
  if (cache_) cache_->confirm_stacks(stacks);
}

void Auditor::run(const std::function<void(Result)>& sink, size_t first, size_t step) {
  if (stacks_) read_stacks(*stacks_, first, step);
  Pool& pool = context_.pool;
  if (options_.settings.upload) releases_.emplace(inputs_, rule_settings_, pool);
  const size_t count = first < inputs_.size() ? (inputs_.size() - first + step - 1) / step : 0;
  const auto size_of = [&](size_t turn) { return size_of_file(inputs_[first + turn * step].path); };
  const auto audit_one = [&](size_t turn) {
    const size_t index = first + turn * step;
    Result result = audit_input(inputs_[index], criteria_for(inputs_[index].kind));
    result.index = index;
    redact(result);
    return result;
  };
  bool any_unread = false;
  run_in_order({count, size_of, audit_one}, pool, [&](Result result) {
    any_unread = any_unread || result.verdict == Verdict::error;
    sink(std::move(result));
  });
  trim_cache();
  for (const GivenPlat& given : plats_)
    if (!given.applied && step == 1 && !any_unread) throw given.plat->unused();
}

}  // namespace wheelaudit
