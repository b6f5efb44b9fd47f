#include "wheelaudit/audit/siblings.hpp"

#include <fmt/format.h>

#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/systems/registry.hpp"
#include "wheelaudit/wheel/name.hpp"
#include "wheelaudit/wheel/project_version.hpp"

namespace wheelaudit {

namespace {

constexpr auto are_there_others = "others";

std::string project_name(const WheelListing& wheel) { return normal_project_name(wheel.name.project); }

// Several lines for one project are alternatives under different markers.
bool accepts(const WheelListing& dependent, const WheelListing& candidate) {
  const auto version = ProjectVersion::parse(candidate.name.version);
  const std::string project = project_name(candidate);
  return version && std::ranges::any_of(dependent.requirements, [&](const Requirement& requirement) {
           return requirement.project == project && version->satisfies(requirement.specifier);
         });
}

void keep_newer(const WheelListing*& best, const WheelListing* candidate) {
  if (best == nullptr ||
      ProjectVersion::parse(candidate->name.version) > ProjectVersion::parse(best->name.version))
    best = candidate;
}

// The libraries that a tree needs or opens and does not hold, each with whether it is opened by name.
std::map<std::string, bool> libraries_wanted(const Tree& tree) {
  std::map<std::string, bool> wanted;
  for (const File* file : tree.binaries) {
    for (const auto& slice : file->binary->slices)
      for (const std::string& name : slice->needed)
        if (std::ranges::none_of(all_systems(), [&](const System* system) {
              return system->promises(name) && system->is_concerned_with(tree);
            }))
          wanted.emplace(is_searched_for(name) ? base_name(name) : name, false);
    for (const System* system : all_systems())
      for (const OpenedLibrary& library : system->opened_by(*file, tree))
        for (const std::string& name : library.names) wanted.emplace(name, true);
  }
  for (const File* file : tree.binaries) wanted.erase(link_name_of(file->name()));
  return wanted;
}

Failure unreadable_sibling(const std::string& path, std::string_view member, std::string_view fault) {
  return Failure{fmt::format("--with {}: {}{}{}", path, member, member.empty() ? "" : ": ", fault)};
}

std::vector<const Tree*> pointers_to(const std::vector<std::shared_ptr<const Tree>>& trees) {
  std::vector<const Tree*> pointers;
  pointers.reserve(trees.size());
  for (const auto& tree : trees) pointers.push_back(tree.get());
  return pointers;
}

}  // namespace

std::unique_ptr<const Surroundings> Siblings::around(const Tree& tree, const FileSource& disk) const {
  return std::make_unique<Surroundings>(tree, pointers_to(trees), disk, unsuitable_versions, numpy,
                                        is_in_stack ? std::optional(pointers_to(neighbours)) : std::nullopt);
}

// Damaged test data does not count.
void require_readable(const Tree& sibling, const std::string& path) {
  for (const Problem& problem : sibling.problems)
    if (problem.stops_reading || problem.kind == Problem::Kind::corrupt ||
        problem.kind == Problem::Kind::limit)
      throw unreadable_sibling(path, problem.member, problem.message);
  for (const File* file : sibling.binaries)
    if (!file->binary->fault.empty() && is_library_name(file->name()))
      throw unreadable_sibling(path, file->member, file->binary->fault);
}

SiblingIndex::SiblingIndex(std::vector<WheelListing> stack, const ReadTrees& trees, ScanContext& context)
    : stack_trees_(&trees), first_unjudged_(stack.size()), context_(context), listings_(std::move(stack)) {
  for (const WheelListing& wheel : listings_) wheels_.push_back(wheel.input);
}

SiblingIndex::SiblingIndex(std::vector<Input> inputs, const std::vector<Input>& unjudged,
                           ScanContext& context, Lister lister)
    : wheels_(std::move(inputs)),
      first_unjudged_(wheels_.size()),
      context_(context),
      lister_(std::move(lister)) {
  append(wheels_, unjudged);
  if (!unjudged.empty()) list_range(first_unjudged_, wheels_.size());
  for (const WheelListing& wheel : listings_)
    if (!wheel.fault.empty()) throw unreadable_sibling(wheel.input.path, "", wheel.fault);
}

void SiblingIndex::list_range(size_t first, size_t end) {
  listings_.resize(wheels_.size());
  context_.pool.for_each(end - first, [&](size_t i) { listings_[first + i] = lister_(wheels_[first + i]); });
}

void SiblingIndex::index_listings() {
  if (!replies_.empty()) return;
  if (stack_trees_ == nullptr) list_range(0, first_unjudged_);
  for (const WheelListing& wheel : listings_) {
    replies_["project " + project_name(wheel)].push_back(&wheel);
    replies_[fmt::format("content {}", base_name(wheel.input.path))].push_back(&wheel);
    for (const Requirement& requirement : wheel.requirements)
      replies_["requirement " + requirement.project].push_back(&wheel);
    for (const std::string& library : wheel.libraries) replies_["library " + library].push_back(&wheel);
  }
}

std::vector<const WheelListing*> SiblingIndex::ask(std::string_view relation, const std::string& name) const {
  const auto reply = replies_.find(*asked_.insert(fmt::format("{} {}", relation, name)).first);
  return reply != replies_.end() ? reply->second : std::vector<const WheelListing*>();
}

SiblingIndex::Reply SiblingIndex::reply_to(const std::string& question) {
  if (question == are_there_others) return {.text = wheels_.size() < 2 ? "no" : "yes"};
  const std::scoped_lock lock(mutex_);
  index_listings();
  const auto reply = replies_.find(question);
  if (reply == replies_.end()) return {};
  return {.wheels = reply->second, .is_about_content = question.starts_with("content ")};
}

// A plug-in often declares the libraries of a package that it depends on.
void SiblingIndex::choose_dependents(const WheelListing& wheel, Chosen& chosen,
                                     std::vector<const WheelListing*>& order) const {
  for (size_t next = 0; next < order.size(); ++next) {
    Chosen found;
    for (const WheelListing* dependent : ask("requirement", project_name(*order[next])))
      if (!chosen.contains(project_name(*dependent)) && accepts(*dependent, *order[next]) &&
          can_share_environment(wheel.name, dependent->name))
        keep_newer(found[project_name(*dependent)], dependent);
    for (const auto& [project, dependent] : found) order.push_back(chosen[project] = dependent);
  }
}

void SiblingIndex::choose_requirements(Chosen& chosen, std::vector<const WheelListing*>& order,
                                       Siblings& siblings) const {
  const MarkerValues markers = markers_of(order[0]->name);
  for (size_t next = 0; next < order.size(); ++next) {
    for (const Requirement& requirement : order[next]->requirements) {
      if ((chosen.contains(requirement.project) && next > 0) || !may_apply(requirement, markers)) continue;
      const WheelListing* best = nullptr;
      const WheelListing* unsuitable = nullptr;
      for (const WheelListing* candidate : ask("project", requirement.project))
        if (can_share_environment(order[0]->name, candidate->name))
          keep_newer(accepts(*order[next], *candidate) ? best : unsuitable, candidate);
      if (best == nullptr && unsuitable != nullptr)
        siblings.unsuitable_versions.emplace(requirement.project, unsuitable->name.version);
      if (best != nullptr && !siblings.unsuitable_versions.contains(requirement.project) &&
          chosen.emplace(requirement.project, best).second)
        order.push_back(best);
    }
  }
}

const WheelListing* SiblingIndex::supplier_of(const std::string& library, const Tree& tree,
                                              const Chosen& chosen, bool opened) const {
  const WheelListing* unlinked = nullptr;
  for (const WheelListing* holder : ask("library", library)) {
    const auto linked = chosen.find(project_name(*holder));
    if (linked != chosen.end() && linked->second == holder) return holder;
    // A toolkit that is opened by name is often not declared at all.
    const bool required =
        std::ranges::count(tree.wheel()->requirements, project_name(*holder), &Requirement::project) > 0;
    if (opened && linked == chosen.end() && !required &&
        can_share_environment(tree.wheel()->name, holder->name))
      keep_newer(unlinked, holder);
  }
  return unlinked;
}

// pip passes over one that the requirement excludes.
std::string SiblingIndex::numpy_beside(const WheelListing& wheel) const {
  const MarkerValues markers = markers_of(wheel.name);
  const auto is_required = [&](const Requirement& each) {
    return each.project == "numpy" && !each.is_extra && may_apply(each, markers);
  };
  const WheelListing* best = nullptr;
  for (const WheelListing* candidate : ask("project", "numpy")) {
    const auto version = ProjectVersion::parse(candidate->name.version);
    const auto admits_it = [&](const Requirement& each) {
      return is_required(each) && version->satisfies(each.specifier);
    };
    if (version && can_share_environment(wheel.name, candidate->name) &&
        (std::ranges::none_of(wheel.requirements, is_required) ||
         std::ranges::any_of(wheel.requirements, admits_it)))
      keep_newer(best, candidate);
  }
  return best != nullptr ? best->name.version : "";
}

std::shared_ptr<const Tree> SiblingIndex::scan(const Input& wheel) {
  constexpr size_t most_kept = 32;
  if (stack_trees_ != nullptr) return stack_trees_->at(wheel.path);
  for (const auto& [scanned, tree] : recently_scanned_)
    if (scanned == wheel.path) return tree;
  if (recently_scanned_.size() == most_kept) recently_scanned_.pop_front();
  return recently_scanned_.emplace_back(wheel.path, scan_wheel(wheel, context_, File::Origin::sibling))
      .second;
}

Siblings SiblingIndex::siblings_of(const Tree& tree) {
  Siblings siblings{.is_in_stack = stack_trees_ != nullptr};
  if (tree.wheel() == nullptr) return siblings;
  const std::map<std::string, bool> own_wants = libraries_wanted(tree);
  const bool uses_numpy = std::ranges::any_of(
      tree.binaries, [](const File* file) { return file->is_native() && file->native()->code.numpy; });
  if (own_wants.empty() && !uses_numpy) return siblings;
  siblings.questions = {are_there_others};
  if (wheels_.size() < 2) return siblings;

  const std::scoped_lock lock(mutex_);
  index_listings();
  asked_.clear();
  const WheelListing wheel{.name = tree.wheel()->name, .requirements = tree.wheel()->requirements};
  if (uses_numpy) siblings.numpy = numpy_beside(wheel);
  if (!own_wants.empty()) find_suppliers(tree, wheel, own_wants, siblings);
  siblings.questions.insert(siblings.questions.end(), asked_.begin(), asked_.end());
  return siblings;
}

void SiblingIndex::find_suppliers(const Tree& tree, const WheelListing& wheel,
                                  const std::map<std::string, bool>& own_wants, Siblings& siblings) {
  Chosen chosen{{project_name(wheel), &wheel}};
  std::vector<const WheelListing*> order{&wheel};
  if (std::ranges::any_of(own_wants, [&](const auto& want) { return !ask("library", want.first).empty(); }))
    choose_dependents(wheel, chosen, order);
  choose_requirements(chosen, order, siblings);

  std::vector<std::pair<std::string, bool>> wanted(own_wants.begin(), own_wants.end());
  std::set<std::pair<std::string, bool>> taken;
  const auto take = [&](const WheelListing& holder, bool is_supplier) {
    if (!taken.emplace(project_name(holder), is_supplier).second) return;
    ask("content", std::string(base_name(holder.input.path)));
    const Tree& other =
        *(is_supplier ? siblings.trees : siblings.neighbours).emplace_back(scan(holder.input));
    if (is_unjudged(holder)) require_readable(other, holder.input.path);
    for (const auto& [name, opened] : libraries_wanted(other))
      if (!opened) wanted.emplace_back(name, false);
  };
  for (size_t next = 0; next < wanted.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const auto [library, is_opened] = wanted[next];
    if (const WheelListing* supplier = supplier_of(library, tree, chosen, is_opened)) {
      take(*supplier, true);
    } else if (stack_trees_ != nullptr) {
      for (const WheelListing* holder : ask("library", library))
        if (project_name(*holder) != project_name(wheel)) take(*holder, false);
    }
  }
}

}  // namespace wheelaudit
