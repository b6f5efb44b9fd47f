#include "wheelaudit/audit/auditor.hpp"

#include <set>
#include <tuple>

#include "wheelaudit/audit/verdict.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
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

}  // namespace

Auditor::Auditor(AuditOptions options, std::vector<Input> inputs, ScanContext& context)
    : options_(std::move(options)), inputs_(std::move(inputs)), context_(context) {
  const RunSettings& settings = options_.settings;
  rule_settings_ = {.upload = settings.upload,
                    .upload_size_limit = options_.upload_size_limit,
                    .exclude = settings.exclude,
                    .gpu_driver = Version::parse(settings.driver)};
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
    if (std::ranges::none_of(inputs_, [&](const Input& input) { return may_apply(plat, input); }))
      throw plat.unused();
  }
  if (!settings.fail_on.empty()) parse_fail_on(settings.fail_on);
  python_ = parse_python_version(settings.python_version);

  std::vector<Input> wheels;
  for (const Input& input : inputs_)
    if (input.kind == InputKind::wheel) wheels.push_back(input);
  const TargetOptions target_options{options_.library_path, python_, !wheels.empty(), cpus_};
  Strings given;
  for (const std::string& text : settings.targets) add_unique(given, text);
  for (const std::string& text : given) {
    std::unique_ptr<const Target> target = open_target(text, target_options);
    if (contains(target_names(), target->name()))
      throw Failure(fmt::format(
          "two targets are named {}; give one another name with `wheelaudit host --name`", target->name()));
    targets_.push_back(std::move(target));
  }
  if (targets_.empty() && plats_.empty() && wheels.size() < inputs_.size())
    default_host_ = open_target("host", {options_.library_path, python_, false, cpus_});

  siblings_.emplace(std::move(wheels), unjudged_wheels(options_.with), context_);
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
  const Siblings siblings = siblings_->siblings_of(tree);
  std::vector<const Tree*> sibling_trees;
  sibling_trees.reserve(siblings.trees.size());
  for (const auto& sibling : siblings.trees) sibling_trees.push_back(sibling.get());
  const Surroundings surroundings(tree, std::move(sibling_trees), disk_, siblings.unsuitable_versions,
                                  siblings.numpy);

  Judged judged = judge(surroundings, criteria_for(tree.kind), context_.pool);
  for (GivenPlat& given : plats_)
    if (contains(judged.plats_applied, given.plat.get())) given.applied = true;
  judged.result.path = path;
  settle_verdict(judged.result, ignores_, options_.settings.strict, fail_on(tree.kind));
  return std::move(judged.result);
}

Result Auditor::audit_input(size_t index) {
  const Input& input = inputs_[index];
  Result result{.path = input.path, .kind = input.kind, .verdict = Verdict::error, .error = input.error};
  try {
    if (input.error.empty())
      result = audit(*(input.kind == InputKind::wheel ? scan_wheel(input, context_)
                                                      : scan_disk(input.path, input.kind, context_)),
                     input.path);
  } catch (const Failure& error) {
    result.error = error.what();
  } catch (const std::bad_alloc&) {
    result.error = input.path + ": out of memory";
  } catch (const std::exception& error) {
    result.error = fmt::format("{}: the audit broke off: {}", input.path, error.what());
  }
  if (result.targets.empty())
    for (const std::string& target : target_names()) result.targets.emplace_back(target, Verdict::error);
  result.index = index;
  return result;
}

void Auditor::run(const std::function<void(Result)>& sink, size_t first, size_t step) {
  Pool& pool = context_.pool;
  const size_t count = first < inputs_.size() ? (inputs_.size() - first + step - 1) / step : 0;
  // Results wait here for those before them. The window keeps one slow wheel from piling them up.
  const size_t window = size_t{16} * pool.threads();
  std::map<size_t, Result> waiting;
  std::mutex mutex;
  std::atomic<size_t> delivered = 0;
  std::atomic<bool> abandoned = false;
  bool any_unread = false;
  pool.for_each(
      count,
      [&](size_t turn) {
        pool.help_until([&] { return turn < delivered + window || abandoned; });
        try {
          if (abandoned) return;
          Result result = audit_input(first + turn * step);
          const std::scoped_lock lock(mutex);
          any_unread = any_unread || result.verdict == Verdict::error;
          waiting.emplace(turn, std::move(result));
          for (; !abandoned && !waiting.empty() && waiting.begin()->first == delivered; ++delivered)
            sink(std::move(waiting.extract(waiting.begin()).mapped()));
        } catch (...) {
          abandoned = true;
          pool.wake();
          throw;
        }
        pool.wake();
      },
      Pool::Level::outer);
  for (const GivenPlat& given : plats_)
    if (!given.applied && step == 1 && !any_unread) throw given.plat->unused();
}

}  // namespace wheelaudit
