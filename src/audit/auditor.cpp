#include "wheelaudit/audit/auditor.hpp"

#include <set>
#include <tuple>

#include "wheelaudit/audit/describe.hpp"
#include "wheelaudit/audit/ledger.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/hwcaps.hpp"
#include "wheelaudit/scan/arguments.hpp"
#include "wheelaudit/scan/disk.hpp"
#include "wheelaudit/wheel/name.hpp"

namespace wheelaudit {

namespace {

// The oldest tag of each libc and architecture is the strictest.
std::vector<PlatformTag> strictest_tags(const WheelName& name) {
  std::vector<PlatformTag> strictest;
  for (const PlatformTag& tag : name.platform_tags()) {
    if (!tag.is_linux() || find_architecture(tag.architecture) == nullptr) continue;
    const auto same = std::ranges::find_if(strictest, [&](const PlatformTag& other) {
      return other.libc == tag.libc && other.architecture == tag.architecture;
    });
    if (same == strictest.end())
      strictest.push_back(tag);
    else if (tag.libc_version < same->libc_version)
      *same = tag;
  }
  return strictest;
}

bool is_covered_by(const PlatformTag& plat, const PlatformTag& tag) {
  return (plat.architecture.empty() ||
          find_architecture(plat.architecture) == find_architecture(tag.architecture)) &&
         (plat.libc == tag.libc || plat.libc == Libc::none || tag.libc == Libc::none);
}

// The systems that an input is for. Its content stands in for a tag that it lacks, or that names no libc.
std::vector<PlatformTag> systems_of(const Tree& tree, const Needs& needs) {
  std::vector<PlatformTag> systems;
  if (tree.wheel() != nullptr) systems = strictest_tags(tree.wheel()->name);
  if (tree.wheel() == nullptr && needs.architecture != nullptr)
    systems.push_back(PlatformTag::of(Libc::none, {}, needs.architecture->name));
  const bool names_libc = std::ranges::any_of(tree.binaries, [](const File* file) {
    return file->is_native() && elf_of(*file)->libc() != Libc::none;
  });
  for (PlatformTag& system : systems)
    if (system.libc == Libc::none && names_libc) system.libc = needs.libc;
  return systems;
}

Strings unaudited_parts(const Tree& tree) {
  Strings parts;
  if (tree.wheel() == nullptr || !tree.listed) return parts;
  for (const PlatformTag& tag : tree.wheel()->name.platform_tags()) {
    const bool known = tag.is_linux() && find_architecture(tag.architecture) != nullptr;
    if (known || tag.system == PlatformTag::System::any) continue;
    add_unique(parts, tag.system == PlatformTag::System::macos ? "its macOS libraries were not audited"
                      : tag.system == PlatformTag::System::windows
                          ? "its Windows libraries were not audited"
                          : fmt::format("its libraries for {} were not audited", tag.text));
  }
  return parts;
}

Result start_result(const Tree& tree, const std::string& path) {
  Result result{.path = path, .kind = tree.kind, .unaudited = unaudited_parts(tree)};
  if (const Package* wheel = tree.wheel()) {
    result.name = wheel->name.project;
    result.version = wheel->name.version;
    result.tags = wheel->name.tags();
  }
  result.gpu = gpu_targets_of(tree);
  Strings unreadable;
  for (const Problem& problem : tree.problems)
    if (problem.kind == Problem::Kind::unreadable) unreadable.push_back(problem.message);

  result.error = listed(unreadable, 2);
  if (!result.error.empty()) result.verdict = Verdict::error;
  return result;
}

void add_new_findings(Findings& findings, Findings more, const std::string& condition) {
  const auto key = [](const Finding& finding) {
    return std::tuple(finding.rule, finding.severity, finding.member, finding.message);
  };
  std::set<decltype(key({}))> known;
  for (const Finding& finding : findings) known.insert(key(finding));
  for (Finding& finding : more) {
    if (known.contains(key(finding))) continue;
    finding.evidence.push_back(condition);
    findings.push_back(std::move(finding));
  }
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

Failure no_input_for(const PlatformTag& plat) {
  return Failure{fmt::format(
      "--plat {} applies to no input: none is for Linux with that libc and architecture", plat.text)};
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
  for (const std::string& text : settings.ignore) ignores_.emplace_back(text);
  for (const std::string& text : settings.plat) add_plat(text);
  Machine unused;
  set_python_version(unused, settings.python_version);

  std::vector<Input> wheels;
  for (const Input& input : inputs_)
    if (input.kind == InputKind::wheel) wheels.push_back(input);
  const TargetOptions target_options{options_.library_path, settings.python_version, !wheels.empty()};
  Strings given;
  for (const std::string& text : settings.targets) add_unique(given, text);
  for (const std::string& text : given) {
    Target target(text, target_options);
    if (contains(target_names(), target.name()))
      throw Failure(fmt::format(
          "two targets are named {}; give one another name with `wheelaudit host --name`", target.name()));
    targets_.push_back(std::move(target));
  }
  if (targets_.empty() && plats_.empty() && wheels.size() < inputs_.size())
    default_host_.emplace("host", TargetOptions{options_.library_path, settings.python_version, false});

  siblings_.emplace(std::move(wheels), unjudged_wheels(options_.with), context_);
}

void Auditor::add_plat(const std::string& text) {
  const PlatformTag tag = PlatformTag::parse(text);
  if (!tag.is_linux() ||
      (tag.architecture.empty() ? tag.libc == Libc::none : find_architecture(tag.architecture) == nullptr) ||
      (tag.libc != Libc::none && tag.libc_version[0] != (tag.libc == Libc::glibc ? 2 : 1))) {
    const Strings usual{"manylinux2014",         "manylinux2014_x86_64",   "manylinux_2_28",
                        "manylinux_2_28_x86_64", "manylinux_2_28_aarch64", "musllinux_1_2_x86_64"};
    const std::string hint = did_you_mean(text, usual);
    throw Failure(fmt::format("unknown platform tag '{}'{}", text,
                              hint.empty() ? "; see `wheelaudit list policies`" : hint));
  }
  const auto may_apply = [&](const Input& input) {
    const WheelName name = parse_wheel_name(base_name(input.path));
    return input.kind != InputKind::wheel || !name.fault.empty() ||
           std::ranges::any_of(strictest_tags(name),
                               [&](const PlatformTag& own) { return is_covered_by(tag, own); });
  };
  if (std::ranges::none_of(inputs_, may_apply)) throw no_input_for(tag);
  plats_.emplace_back(tag);
}

Strings Auditor::target_names() const {
  Strings names;
  for (const Target& target : targets_) names.push_back(target.name());
  return names;
}

std::vector<const Target*> Auditor::targets_for(InputKind kind) const {
  if (default_host_ && kind != InputKind::wheel) return {&*default_host_};
  std::vector<const Target*> targets;
  targets.reserve(targets_.size());
  for (const Target& target : targets_) targets.push_back(&target);
  return targets;
}

std::unique_ptr<Platform> Auditor::platform_for(const PlatformTag& tag, const Needs& needs,
                                                bool with_library_path) const {
  const std::optional<Policy> policy = Policy::of(tag);
  if (!policy)
    return make_any_linux_platform(needs.libc == Libc::none ? Libc::glibc : needs.libc,
                                   *find_architecture(tag.architecture));
  auto platform =
      make_table_platform(Platform::Kind::tag, tag.policy_name(), *policy, &disk_,
                          with_library_path ? options_.library_path.value_or(Strings()) : Strings());
  set_python_version(*platform, options_.settings.python_version);
  return platform;
}

void Auditor::judge(const Subject& subject, Ledger& ledger, Result& result) {
  const std::vector<PlatformTag> systems = systems_of(subject.tree, subject.needs);
  bool described = !options_.describe;
  const auto judge_exactly = [&](const Platform& platform, Judgement::Against against) {
    const Resolution resolution = systems.empty() ? Resolution() : resolve(subject.scene, platform);
    const auto openings = against == Judgement::Against::target
                              ? resolve_openings(subject.scene, platform, resolution)
                              : std::vector<Opening>();
    if (!described && !resolution.loads.empty()) describe_binaries(subject, &platform, resolution, result);
    described = described || !resolution.loads.empty();
    return check_platform({subject, platform, resolution, openings, against});
  };
  const auto judge_on = [&](const Platform& platform, Judgement::Against against) {
    Findings findings = judge_exactly(platform, against);
    for (const PlatformVariant& variant : search_variants(platform, subject.tree))
      add_new_findings(findings, judge_exactly(variant, against), variant.condition);
    return findings;
  };

  const std::vector<const Target*> targets = targets_for(subject.tree.kind);
  const Architecture* architecture = systems.empty() ? nullptr : find_architecture(systems[0].architecture);
  for (const Target* target : targets)
    ledger.add_for_target(judge_on(*target->platform(architecture, disk_), Judgement::Against::target),
                          target->name());
  if (const Package* wheel = subject.tree.wheel())
    for (const PlatformTag& tag : strictest_tags(wheel->name))
      ledger.add_for_tag(
          judge_on(*platform_for(tag, subject.needs, targets.empty()), Judgement::Against::own_tag));
  for (Plat& plat : plats_) {
    for (const PlatformTag& system : systems) {
      if (!is_covered_by(plat.tag, system)) continue;
      plat.applied = true;
      const PlatformTag tag =
          PlatformTag::parse(fmt::format("{}_{}", plat.tag.policy_name(), system.architecture));
      ledger.add_for_tag(
          judge_on(*platform_for(tag, subject.needs, targets.empty()), Judgement::Against::plat));
    }
  }
  if (!described) describe_binaries(subject, subject.needs.any_linux.get(), subject.needs.resolution, result);
}

Result Auditor::audit(const Tree& tree, const std::string& path) {
  Result result = start_result(tree, path);
  const Siblings siblings = siblings_->siblings_of(tree);
  std::vector<const Tree*> sibling_trees;
  sibling_trees.reserve(siblings.trees.size());
  for (const auto& sibling : siblings.trees) sibling_trees.push_back(sibling.get());
  const Scene scene(tree, std::move(sibling_trees), disk_);

  Strings target_names;
  for (const Target* target : targets_for(tree.kind)) target_names.push_back(target->name());
  RuleSettings settings = rule_settings_;
  settings.has_targets = !target_names.empty();
  Needs needs = find_needs(scene);
  const Subject subject{tree, scene, needs, settings, siblings.unsuitable_versions};
  needs.lowest_tag = find_lowest_tag(subject);
  result.symbol_tag = needs.symbol_tag;
  result.lowest_tag = needs.lowest_tag;
  for (const auto& [family, version] : needs.highest) result.needs[family] = version.text();

  Ledger ledger(target_names, options_.settings.upload || !plats_.empty());
  ledger.add_for_input(check_input(subject));
  judge(subject, ledger, result);
  ledger.settle(tree, ignores_, options_.settings.strict, result);
  return result;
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
  for (const Plat& plat : plats_)
    if (!plat.applied && step == 1 && !any_unread) throw no_input_for(plat.tag);
}

}  // namespace wheelaudit
