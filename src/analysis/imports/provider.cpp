#include "wheelaudit/analysis/imports/provider.hpp"

#include "wheelaudit/analysis/imports/requirement_evidence.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::analysis {

namespace {

std::pair<Provider::Kind, Severity> weigh(Provider::Evidence evidence) {
  using enum Provider::Evidence;
  using Kind = Provider::Kind;
  switch (evidence) {
    case told_elsewhere:
      break;
    case not_bundled:
    case not_installed:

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
    case launcher_may_set_library_path:
    case may_be_on_library_path:
    case folder_may_be_added:
    case may_be_loaded_first:
      return {Kind::unreachable, Severity::warning};
    case script_may_load_it:
    case required_version_unsuitable:
    case lacking_in_requirement:
    case named_like_requirement:
    case path_into_other_package:
    case path_into_shared_folder:
    case may_be_in_added_folder:
    case in_redistributable:
    case left_to_site:
      return {Kind::external, Severity::warning};
    case excluded:
    case in_other_package:
    case required:
    case path_into_requirement:
    case comes_with_driver:
    case other_build_serves:
      return {Kind::external, Severity::note};
  }
  return {Kind::told_elsewhere, Severity::error};
}

class SupplyFinder {
 public:
  SupplyFinder(const Installation& installation, python::Evidence& code, const Providers& providers,
               bool knows_graph, const Load& load, const MissingLibrary& library)
      : installation_(installation),
        tree_(installation.tree()),
        code_(code),
        providers_(providers),
        knows_graph_(knows_graph),
        terms_(providers.terms()),
        context_(providers.context_of(load)),
        load_(load),
        library_(library),
        requester_(*load.at(library.requester).file),
        name_(base_name(library.name)),
        site_(providers.left_to_site(name_)) {}

  // The first evidence that holds decides.
  Provider find() const {
    const bool in_wheel = !tree_.is_on_disk();
    const File* copy = library_.stand_in;
    // A sibling's own audit tells what it lacks.
    if (requester_.origin == File::Origin::sibling ||
        (python::is_libpython(name_) && copy == nullptr && in_wheel))
      return {};
    if (glob_match_any(terms_.exclude, name_) || glob_match_any(terms_.exclude, library_.name))
      return {excluded};
    const bool left_to_requirement = copy != nullptr && is_left_to_requirement(*copy);
    // A machine may have its own, whether or not a copy can be reached.
    const bool may_be_on_machine = copy != nullptr && copy->package == requester_.package &&
                                   library_.is_packaged && is_unknown() &&
                                   terms_.platform == Platform::Kind::distribution;
    if (may_be_on_machine && unreachable().severity() == Severity::error) return {platform_unknown};
    if (copy != nullptr && !left_to_requirement && !is_redistributable())
      return copy->package == requester_.package || is_followed()
                 ? unreachable()
                 : Provider{in_other_package, project_of(*copy)};
    if (const auto* source = find_in(context_.may_be_loaded_by, library_.name))
      return {script_may_load_it, *source};
    if (const File* installed = preloadable_copy(load_, library_))
      return {script_may_load_it, installed->member};
    if (requester_.origin == File::Origin::input && is_searched_for(library_.name))
      if (auto provider = left_to_a_package()) return *provider;
    if (site_ != nullptr) return from_the_site();
    if (!context_.may_add_folder.empty() && !has_repair_hash(name_) && !is_developer_runtime(name_))
      return {may_be_in_added_folder, context_.may_add_folder};
    if (may_come_with_other_project()) return {script_may_load_it, context_.opening_by_other_project.text()};
    if (terms_.platform == Platform::Kind::bare_tag) return {};
    if (terms_.platform == Platform::Kind::tag) {
      for (const Row& implied : terms_.conventions.implied_libraries)
        if (implied[0] == library_.name) return {comes_with_promised_library, std::string(implied[1])};
    } else if (is_unknown() && !has_repair_hash(name_) && !mentions(library_.name, "/")) {
      return {platform_unknown};
    }
    return {in_wheel ? not_bundled : not_installed};
  }

 private:
  using enum Provider::Evidence;

  // A copy under another file name, or of another project, was bundled for other members. A requirement that
  // has not been read serves this one.
  bool is_left_to_requirement(const File& copy) const {
    const Package* package = requester_.package;
    const bool is_renamed = link_name_of(copy.name()) != name_;
    if (tree_.kind == InputKind::wheel) return is_renamed && requirement_for(name_, package) != nullptr;
    return tree_.is_complete() && package != nullptr && (is_renamed || copy.package != package) &&
           requirement_for(name_, &providers_.with_absent_requirements(*package)) != nullptr;
  }

  // Whether all that Python does before the load is known, also in other distributions.
  bool is_followed() const { return tree_.is_complete() && (!knows_graph_ || context_.is_opened_by_python); }

  // A copy in the folder beside one that was searched shows that the path is wrong, whatever else is unknown.
  bool is_unknown() const { return library_.uncertain && library_.nearby.empty(); }

  // What that project needs in turn is not known of a wheel by itself. It would be no library of the
  // system's.
  bool may_come_with_other_project() const {
    return context_.opening_by_other_project.file != nullptr && tree_.kind == InputKind::wheel &&
           !has_repair_hash(name_) && !library_.is_packaged;
  }

  bool is_redistributable() const {
    return site_ != nullptr && site_->kind == SiteLibrary::Kind::redistributable;
  }

  std::optional<Provider> left_to_a_package() const {
    providers_.count_comparisons(requester_.package);
    if (requester_.package == nullptr) return std::nullopt;
    if (tree_.is_complete()) return left_to_an_absent_project();
    std::optional<Provider> provider =
        supply_by_requirement(installation_, *requester_.package, code_, terms_.markers, library_);
    const bool site_must_supply = site_ != nullptr && terms_.platform == Platform::Kind::machine;
    const bool will_be_installed =
        provider && provider->requirement != nullptr && !provider->requirement->is_extra;
    return site_must_supply && !will_be_installed ? std::nullopt : provider;
  }

  // `requirement-unmet` tells of one that is required.
  std::optional<Provider> left_to_an_absent_project() const {
    const Package& package = *requester_.package;
    const std::optional<Provider> provider = supply_by_requirement(
        installation_, providers_.with_absent_requirements(package), code_, terms_.markers, library_);
    if (const Requirement* absent = provider ? provider->requirement : nullptr) {
      if (!absent->is_extra) return Provider{required, absent->text, absent};
      return site_ != nullptr ? std::nullopt
                              : std::optional(Provider{extra_not_installed, absent->text, absent});
    }
    // Only a machine is known to have no copy of its own.
    const Requirement* there = tabled_requirement_for(name_, &package, terms_.markers);
    if (there == nullptr || (terms_.platform == Platform::Kind::machine && !is_unknown()))
      return std::nullopt;
    return Provider{lacking_in_requirement, there->project, there};
  }

  Provider from_the_site() const {
    const std::string toolkit(site_->supplier());
    if (is_redistributable()) return {in_redistributable, toolkit};
    if (terms_.platform != Platform::Kind::machine)
      return {site_->kind == SiteLibrary::Kind::driver ? comes_with_driver : left_to_site, toolkit};
    if (const File* other = working_alternative()) return {other_build_serves, other->member};
    return is_unknown() ? Provider{platform_unknown} : Provider{site_lacks_it, toolkit};
  }

  // A package that opens libraries itself may take one that it does not declare.
  const File* preloadable_copy(const Load& load, const MissingLibrary& library) const {
    const Package* package = load.entry().package;
    const File* copy = load.role != Role::program && package != nullptr
                           ? installation_.in_shared_folder(library.name)
                           : nullptr;
    return copy != nullptr && code_.unknown_opening(package) ? copy : nullptr;
  }

  // A package may ship one build of a module for each MPI, and pick one as it is imported.
  const File* working_alternative() const {
    if (!knows_graph_) return nullptr;
    for (const Load* other : providers_.alternatives_to(load_))
      if (std::ranges::all_of(other->missing_libraries, [&](const MissingLibrary& library) {
            return preloadable_copy(*other, library) != nullptr;
          }))
        return &other->entry();
    return nullptr;
  }

  // What is sure to be in the process was found. This is about what may be.
  Provider unreachable() const {
    if (load_.role == Role::copy) return {};
    if (load_.role == Role::program || terms_.conventions.rereads_library_path ||
        (terms_.conventions.searches_added_folders && code_.is_opened_along_path(load_.entry())))
      if (const auto line =
              code_.library_path_setting(requester_.package, terms_.conventions.library_path_variable))
        return {script_sets_library_path, line->text()};
    if (load_.role == Role::program) {
      if (library_.may_be_on_library_path) return {may_be_on_library_path};
      const std::string launcher = outside_launcher_of(tree_, code_.code(), terms_.markers, load_.entry());
      return launcher.empty() ? Provider{no_search_path} : Provider{launcher_may_set_library_path, launcher};
    }
    if (const auto* source = find_in(context_.may_be_loaded_by, library_.name))
      return {may_be_loaded_first, *source};
    if (!context_.may_add_folder.empty()) return {folder_may_be_added, context_.may_add_folder};
    return {load_.role == Role::library && !context_.is_opened_by_python ? only_for_a_plug_in
                                                                         : no_search_path};
  }

  const Installation& installation_;
  const Tree& tree_;
  python::Evidence& code_;
  const Providers& providers_;
  bool knows_graph_;
  const ProviderTerms& terms_;
  const LoadContext& context_;
  const Load& load_;
  const MissingLibrary& library_;
  const File& requester_;
  std::string name_;
  const SiteLibrary* site_;
};

}  // namespace

Provider::Kind Provider::kind() const { return weigh(evidence).first; }

Severity Provider::severity() const { return weigh(evidence).second; }

const SiteLibrary* Providers::left_to_site(const std::string& library) const {
  const auto [known, is_new] = left_to_site_.try_emplace(library);
  return is_new ? known->second = find_left_to_site(library) : known->second;
}

void Providers::count_comparisons(const Package* package) const {
  if (package != nullptr) comparisons_ += package->requirements.size();
  if (comparisons_ > limits::supply_comparisons)
    throw LimitExceeded(
        fmt::format("its absent libraries and its requirements make more than {} pairs, which is the limit",
                    limits::supply_comparisons));
}

const Package& Providers::with_absent_requirements(const Package& package) const {
  const auto [known, is_new] = with_absent_requirements_.try_emplace(&package, Package{.name = package.name});
  for (const Requirement& requirement :
       is_new ? std::span(package.requirements) : std::span<const Requirement>())
    if (installation_.distribution(requirement.project) == nullptr)
      known->second.requirements.push_back(requirement);
  return known->second;
}

void Providers::set_graph(const LoadGraph& graph) {
  for (const Load& load : graph.loads)
    if (load.role == Role::extension) builds_[python::without_suffixes(load.entry().path)].push_back(&load);
}

Loads Providers::alternatives_to(const Load& load) const {
  const auto builds = builds_.find(python::without_suffixes(load.entry().path));
  Loads others = load.role == Role::extension && builds != builds_.end() ? builds->second : Loads();
  std::erase_if(others, [&](const Load* other) { return &other->entry() == &load.entry(); });
  return others;
}

bool Providers::is_lacking(const Load& load, const MissingLibrary& library) const {
  const Provider provider = SupplyFinder(installation_, code_, *this, false, load, library).find();
  return provider.kind() != Provider::Kind::told_elsewhere &&
         (provider.severity() == Severity::error ||
          provider.evidence == Provider::Evidence::only_for_a_plug_in);
}

const Provider& Providers::of(const Load& load, const MissingLibrary& library) const {
  const auto [provider, added] = known_.try_emplace(&library);
  if (added) provider->second = SupplyFinder(installation_, code_, *this, true, load, library).find();
  return provider->second;
}

}  // namespace wheelaudit::analysis
