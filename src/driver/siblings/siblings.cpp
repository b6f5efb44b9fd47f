#include "wheelaudit/driver/siblings/siblings.hpp"

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

constexpr auto are_there_others = "others";

std::string project_name(const scan::WheelListing& wheel) { return normal_project_name(wheel.name.project); }

std::string content_of(const scan::WheelListing& wheel) {
  return fmt::format("content {}", base_name(wheel.input.path));
}

using Binaries = std::span<const File* const>;

// The libraries that some of a tree's binaries need or open and that it does not hold, each with whether it
// is opened by name.
std::map<std::string, bool> libraries_wanted(const Tree& tree, Binaries users) {
  std::vector<const systems::System*> systems;
  std::ranges::copy_if(systems::all_systems(), std::back_inserter(systems),
                       [&](const systems::System* system) { return system->is_concerned_with(tree); });
  std::map<std::string, bool> wanted;
  for (const File* file : users) {
    for (const auto& slice : file->binary->slices)
      for (const std::string& name : slice->needed)
        if (std::ranges::none_of(systems,
                                 [&](const systems::System* system) { return system->promises(name); }))
          wanted.emplace(is_searched_for(name) ? base_name(name) : name, false);
    for (const systems::System* system : systems::all_systems())
      for (const analysis::OpenedLibrary& library : system->opened_by(*file, tree))
        for (const std::string& name : library.names) wanted.emplace(name, true);
  }
  for (const File* file : tree.binaries) wanted.erase(link_name_of(file->name()));
  return wanted;
}

// A sibling's extension modules are its own affair, unless something links them.
class SiblingBinaries {
 public:
  explicit SiblingBinaries(const Tree& tree) {
    std::set<std::string> linked;
    for (const File* file : tree.binaries)
      for (const auto& slice : file->binary->slices)
        for (const std::string& name : slice->needed) linked.insert(link_name_of(base_name(name)));
    for (const File* file : tree.binaries) {
      const std::string name = link_name_of(file->name());
      (python::is_extension_module(*file) && !linked.contains(name) ? modules_[name] : libraries_)
          .push_back(file);
    }
  }

  // Those that may be loaded with the library, and were not given before.
  std::vector<const File*> take_for(const std::string& library) {
    append(libraries_, std::exchange(modules_[library], {}));
    return std::exchange(libraries_, {});
  }

 private:
  std::vector<const File*> libraries_;
  std::map<std::string, std::vector<const File*>> modules_;
};

Failure unreadable_sibling(const std::string& path, std::string_view fault) {
  return Failure{fmt::format("--with {}: {}", path, fault)};
}

}  // namespace

std::string damage_of(const Tree& wheel) {
  for (const Problem& problem : wheel.problems)
    if (problem.stops_reading || problem.kind == Problem::Kind::corrupt ||
        problem.kind == Problem::Kind::limit)
      return problem.member + (problem.member.empty() ? "" : ": ") + problem.cause.message;
  for (const File* file : wheel.binaries)
    if (!file->binary->fault.empty() && is_library_name(file->name()))
      return file->member + ": " + file->binary->fault;
  return "";
}

void require_readable(const Tree& sibling, const std::string& path) {
  if (const std::string damage = damage_of(sibling); !damage.empty()) throw unreadable_sibling(path, damage);
}

SiblingIndex::SiblingIndex(std::vector<scan::WheelListing> stack, const ReadTrees& trees,
                           scan::ScanContext& context)
    : stack_trees_(&trees),
      first_spare_(stack.size()),
      context_(context),
      trees_(context),
      listings_(std::move(stack)) {
  for (const scan::WheelListing& wheel : listings_) wheels_.push_back(wheel.input);
}

SiblingIndex::SiblingIndex(std::vector<scan::Input> inputs, const std::vector<scan::Input>& spare,
                           scan::ScanContext& context, scan::Lister lister, bool notes_questions)
    : wheels_(std::move(inputs)),
      first_spare_(wheels_.size()),
      context_(context),
      lister_(std::move(lister)),
      notes_questions_(notes_questions),
      trees_(context) {
  append(wheels_, spare);
  if (!spare.empty()) list_range(first_spare_, wheels_.size());
  for (const scan::WheelListing& wheel : listings_)
    if (!wheel.fault.empty()) throw unreadable_sibling(wheel.input.path, wheel.fault);
}

void SiblingIndex::list_range(size_t first, size_t end) {
  listings_.resize(wheels_.size());
  context_.pool.for_each(end - first, [&](size_t i) { listings_[first + i] = lister_(wheels_[first + i]); });
}

WheelGraph& SiblingIndex::graph() {
  if (graph_) return *graph_;
  if (stack_trees_ == nullptr) list_range(0, first_spare_);
  for (const scan::WheelListing& wheel :
       notes_questions_ ? std::span(listings_) : std::span<scan::WheelListing>()) {
    replies_["project " + project_name(wheel)].push_back(&wheel);
    replies_[content_of(wheel)].push_back(&wheel);
    for (const Requirement& requirement : wheel.requirements)
      replies_["requirement " + requirement.project].push_back(&wheel);
    for (const std::string& library : wheel.libraries) replies_["library " + library].push_back(&wheel);
  }
  return graph_.emplace(listings_);
}

SiblingIndex::Reply SiblingIndex::reply_to(const std::string& question) {
  if (question == are_there_others) return {.text = wheels_.size() < 2 ? "no" : "yes"};
  const std::scoped_lock lock(mutex_);
  graph();
  const auto reply = replies_.find(question);
  if (reply == replies_.end()) return {};
  return {.wheels = reply->second, .is_about_content = question.starts_with("content ")};
}

ChosenSiblings SiblingIndex::siblings_of(const Tree& tree) {
  ChosenSiblings siblings;
  if (tree.wheel() == nullptr || (wheels_.size() < 2 && !notes_questions_)) return siblings;
  const std::map<std::string, bool> own_wants = libraries_wanted(tree, tree.binaries);
  const bool uses_numpy = std::ranges::any_of(
      tree.binaries, [](const File* file) { return file->is_native() && file->native()->code.numpy; });
  if (own_wants.empty() && !uses_numpy) return siblings;
  siblings.questions = {are_there_others};
  if (wheels_.size() < 2) return siblings;

  const scan::WheelListing wheel{.name = tree.wheel()->name, .requirements = tree.wheel()->requirements};
  std::unique_lock lock(mutex_);
  RelatedWheels related(graph(), wheel, notes_questions_ ? &siblings.questions : nullptr,
                        stack_trees_ != nullptr);
  if (uses_numpy) siblings.numpy = related.numpy_version();
  if (!own_wants.empty()) siblings.required = related.required_wheels();
  lock.unlock();
  find_suppliers(related, own_wants, siblings);
  sort_unique(siblings.questions);
  return siblings;
}

void SiblingIndex::find_suppliers(RelatedWheels& related, const std::map<std::string, bool>& own_wants,
                                  ChosenSiblings& siblings) {
  std::vector<std::pair<std::string, bool>> wanted(own_wants.begin(), own_wants.end());
  std::map<std::string, const Tree*> taken;
  std::map<const Tree*, SiblingBinaries> unasked;
  const auto take = [&](const scan::WheelListing& holder, const std::string& library) {
    const Tree*& other = taken[project_name(holder)];
    if (other == nullptr) {
      if (notes_questions_) siblings.questions.push_back(content_of(holder));
      other = siblings.trees
                  .emplace_back(stack_trees_ != nullptr ? stack_trees_->at(holder.input.path)
                                                        : trees_.of(holder.input))
                  .get();
      if (is_spare(holder)) require_readable(*other, holder.input.path);
    }
    const std::vector<const File*> users = unasked.try_emplace(other, *other).first->second.take_for(library);
    if (users.empty()) return;
    for (const auto& [name, opened] : libraries_wanted(*other, users))
      if (!opened) wanted.emplace_back(name, false);
  };
  for (size_t next = 0; next < wanted.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const auto [library, is_opened] = wanted[next];
    std::unique_lock lock(mutex_);
    const scan::WheelListing* supplier = related.supplier_of(library, is_opened);
    lock.unlock();
    if (supplier != nullptr)
      take(*supplier, library);
    else if (stack_trees_ != nullptr)
      for (const scan::WheelListing* holder : related.holders_of(library)) take(*holder, library);
  }
}

std::shared_ptr<const Tree> SiblingTrees::of(const scan::Input& wheel) {
  constexpr size_t most_latest = 32;
  Slot& slot = [&]() -> Slot& {
    const std::scoped_lock lock(mutex_);
    return slots_[wheel.path];
  }();
  const std::scoped_lock reading(slot.reading);
  std::shared_ptr<const Tree> tree = slot.tree.lock();
  if (tree) return tree;
  slot.tree = tree = scan::scan_wheel(wheel, context_, File::Origin::sibling);

  const std::scoped_lock lock(mutex_);
  if (std::exchange(slot.was_read, true))
    read_twice_.push_back(tree);
  else
    latest_.push_back(tree);
  if (latest_.size() > most_latest) latest_.pop_front();
  return tree;
}

}  // namespace wheelaudit::driver
