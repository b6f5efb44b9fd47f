#include "wheelaudit/reach/supply.hpp"

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/platform/site_libraries.hpp"
#include "wheelaudit/python/guesses.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/reach/entry_points.hpp"

namespace wheelaudit {

namespace {

std::pair<Supply::Kind, Severity> weigh(Supply::Evidence evidence) {
  using enum Supply::Evidence;
  using Kind = Supply::Kind;
  switch (evidence) {
    case told_elsewhere:
      break;
    case not_bundled:
    case not_installed:
    case requirement_not_installed:
    case site_lacks_it:
      return {Kind::missing, Severity::error};
    case extra_not_installed:
    case platform_unknown:
    case comes_with_promised_library:
      return {Kind::missing, Severity::warning};
    case no_search_path:
      return {Kind::unreachable, Severity::error};
    case only_for_a_plug_in:
    case script_sets_library_path:
    case script_loads_it_first:
    case import_loads_it_first:
      return {Kind::unreachable, Severity::warning};
    case script_may_load_it:
    case required_version_unsuitable:
    case path_into_shared_folder:
    case left_to_site:
      return {Kind::external, Severity::warning};
    case excluded:
    case in_other_package:
    case required:
    case path_into_other_package:
    case comes_with_driver:
    case other_build_serves:
      return {Kind::external, Severity::note};
  }
  return {Kind::told_elsewhere, Severity::error};
}

class SupplyFinder {
 public:
  SupplyFinder(const Surroundings& surroundings, const LoadGraph& graph, const SupplyTerms& terms,
               const Load& load, const MissingLibrary& library)
      : surroundings_(surroundings),
        tree_(surroundings.tree()),
        graph_(graph),
        terms_(terms),
        load_(load),
        library_(library),
        requester_(*load.at(library.requester).file),
        name_(base_name(library.name)),
        site_(find_site_library(name_)) {
    if (site_ != nullptr && site_->kind == SiteLibrary::Kind::package) site_ = nullptr;
  }

  // The first evidence that holds decides.
  Supply find() const {
    const bool in_wheel = tree_.kind == InputKind::wheel;
    const File* copy = library_.stand_in;
    if (requester_.origin == File::Origin::sibling || (is_libpython(name_) && copy == nullptr && in_wheel))
      return {};
    if (glob_match_any(terms_.exclude, name_) || glob_match_any(terms_.exclude, library_.name))
      return {excluded};
    // A copy under another file name was bundled for other members, and the requirement serves this one.
    const bool left_to_requirement = in_wheel && copy != nullptr && copy->name() != name_ &&
                                     requirement_for(name_, requester_.package) != nullptr;
    if (copy != nullptr && !left_to_requirement)
      return copy->package == requester_.package ? unreachable(*copy)
                                                 : Supply{in_other_package, project_of(*copy)};
    if (const File* installed = preloadable_copy(load_, library_))
      return {script_may_load_it, installed->member};
    if (requester_.origin == File::Origin::input && !mentions(library_.name, "/"))
      if (auto supply = left_to_a_package()) return *supply;
    if (site_ != nullptr) return from_the_site();
    if (terms_.platform == Platform::Kind::bare_tag) return {};
    if (terms_.platform == Platform::Kind::tag) {
      for (const Row& implied : terms_.habits.implied_libraries)
        if (implied[0] == library_.name) return {comes_with_promised_library, std::string(implied[1])};
    } else if (is_unknown() && !has_repair_hash(name_) && !mentions(library_.name, "/")) {
      return {platform_unknown};
    }
    return {in_wheel ? not_bundled : not_installed};
  }

 private:
  using enum Supply::Evidence;

  // A copy in the folder beside one that was searched shows that the path is wrong, whatever else is unknown.
  bool is_unknown() const { return library_.uncertain && library_.nearby.empty(); }

  std::optional<Supply> left_to_a_package() const {
    const Requirement* requirement = requirement_for(name_, requester_.package);
    const auto by_requirement = [&](Supply::Evidence evidence) {
      return Supply{evidence, requirement->text, requirement};
    };
    if (tree_.kind == InputKind::environment) {
      if (requirement == nullptr || (site_ != nullptr && library_.uncertain)) return std::nullopt;
      return by_requirement(requirement->is_extra && site_ == nullptr ? extra_not_installed
                                                                      : requirement_not_installed);
    }
    if (tree_.kind != InputKind::wheel) return std::nullopt;
    const bool site_must_supply = site_ != nullptr && terms_.platform == Platform::Kind::machine;
    if (requirement != nullptr && !(requirement->is_extra && site_must_supply))
      return by_requirement(surroundings_.unsuitable_version(requirement->project) != nullptr
                                ? required_version_unsuitable
                                : required);
    return site_must_supply ? std::nullopt : leads_into_another_package();
  }

  std::optional<Supply> leads_into_another_package() const {
    const std::vector<Requirement>& requirements = tree_.wheel()->requirements;
    for (const Attempt& attempt : library_.trail) {
      const std::string folder = normal_path(attempt.place);
      if (!is_within(folder, tree_.site_packages) || folder == tree_.site_packages) continue;
      const std::string top(before(relative_path(folder, tree_.site_packages), "/"));
      // These are left over from a build tree, or are the wheel's own folder of bundled libraries.
      const bool leftover = top.starts_with("_solib") || top.ends_with(".runfiles") ||
                            contains(std::array{"lib", "lib64", "libs", "bin", "build", "src"}, top);
      const bool own_bundle =
          top.ends_with(".libs") &&
          std::ranges::count(requirements, normal_project_name(before(top, ".")), &Requirement::project) == 0;
      if (!leftover && !own_bundle && !tree_.folders.contains(join_path(tree_.site_packages, top)) &&
          (top.ends_with(".libs") || !has_repair_hash(name_)))
        return Supply{path_into_other_package, top};
    }
    const bool has_requirements = std::ranges::count(requirements, false, &Requirement::is_extra) > 0;
    const bool seeks_shared_folder = std::ranges::any_of(library_.trail, [&](const Attempt& attempt) {
      return normal_path(attempt.place) == join_path(Tree::wheel_prefix, "lib");
    });
    if (!has_requirements || !seeks_shared_folder || has_repair_hash(name_)) return std::nullopt;
    return Supply{path_into_shared_folder};
  }

  Supply from_the_site() const {
    const std::string toolkit(site_->supplier());
    if (terms_.platform != Platform::Kind::machine)
      return {site_->kind == SiteLibrary::Kind::driver ? comes_with_driver : left_to_site, toolkit};
    if (const File* other = working_alternative()) return {other_build_serves, other->member};
    return is_unknown() ? Supply{platform_unknown} : Supply{site_lacks_it, toolkit};
  }

  // In an environment, a package that opens libraries itself may take one that it does not declare.
  const File* preloadable_copy(const Load& load, const MissingLibrary& library) const {
    const Package* package = load.entry().package;
    if (tree_.kind != InputKind::environment || load.role == Role::program || package == nullptr)
      return nullptr;
    for (const File* copy : surroundings_.named(library.name))
      if (parent_of(copy->member) == "lib" && script_using_ctypes(tree_, package) != nullptr) return copy;
    return nullptr;
  }

  // A package may ship one build of a module for each MPI, and pick one as it is imported.
  const File* working_alternative() const {
    for (const Load& other : graph_.loads)
      if (&other != &load_ && are_alternatives(load_, other) &&
          std::ranges::all_of(other.missing_libraries, [&](const MissingLibrary& library) {
            return preloadable_copy(other, library) != nullptr;
          }))
        return &other.entry();
    return nullptr;
  }

  // The library might be in the process anyway. The files cannot show the order of imports.
  Supply unreachable(const File& copy) const {
    if (load_.role == Role::copy) return {};
    if (load_.role == Role::library) return {only_for_a_plug_in};
    if (load_.role == Role::program) {
      const File* script = script_setting_library_path(tree_, requester_.package);
      return script != nullptr ? Supply{script_sets_library_path, script->member} : Supply{no_search_path};
    }
    const bool by_soname = copy.native()->soname == library_.name && terms_.habits.reuses_by_soname;
    if (const File* script = by_soname ? script_opening(tree_, copy) : nullptr)
      return {script_loads_it_first, script->member};
    for (const Load& other : graph_.loads) {
      if (&other == &load_ || other.role == Role::program || !reaches(other, copy, by_soname)) continue;
      if (other.role == Role::extension || script_opening(tree_, other.entry()) != nullptr)
        return {import_loads_it_first, other.entry().member};
    }
    return {no_search_path};
  }

  bool reaches(const Load& load, const File& copy, bool by_soname) const {
    if (std::ranges::count(load.missing_libraries, &copy, &MissingLibrary::stand_in) > 0) return false;
    return std::ranges::any_of(load.added(), [&](const LoadedObject& object) {
      return object.file == &copy &&
             (by_soname || (object.parent > 0 && base_name(object.path) == library_.name));
    });
  }

  const Surroundings& surroundings_;
  const Tree& tree_;
  const LoadGraph& graph_;
  const SupplyTerms& terms_;
  const Load& load_;
  const MissingLibrary& library_;
  const File& requester_;
  std::string name_;
  const SiteLibrary* site_;
};

}  // namespace

Supply::Kind Supply::kind() const { return weigh(evidence).first; }

Severity Supply::severity() const { return weigh(evidence).second; }

const Supply& Supplies::of(const Load& load, const MissingLibrary& library) const {
  const auto [supply, added] = known_.try_emplace(&library);
  if (added) supply->second = SupplyFinder(surroundings_, graph_, terms_, load, library).find();
  return supply->second;
}

}  // namespace wheelaudit
