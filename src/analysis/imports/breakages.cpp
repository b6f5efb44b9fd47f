// What is lost with each binary.
#include "wheelaudit/analysis/imports/reachability.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::analysis {

namespace {

// Carries a chain on from a load's entry point to one of its libraries.
Breakage leading_to(const File& binary, const Load* load, Breakage breakage) {
  if (load == nullptr || breakage.chain.empty()) return breakage;
  const auto object = std::ranges::find(load->opened(), &binary, &LoadedObject::file);
  append(breakage.chain, load->way_to(*object));
  return breakage;
}

}  // namespace

// Whether a guard is a real one shows only when what it guards fails, and a walk tells of a sound file only
// for the first root that comes to it. So the imports are replayed without the file.
void Reachability::add_losses(const File& binary, bool lists_all,
                              const std::function<void(Requests&)>& walk_without,
                              std::optional<Breakage>& breakage) const {
  const auto add_needs = [&](const Requests& requests) {
    for (const Requests::Asked* asked : requests.involving(binary))
      if (asked->breakage && (!breakage || asked->breakage->reach <= breakage->reach))
        merge_into(breakage, leading_to(binary, asked->load, *asked->breakage));
  };
  add_needs(requests_);
  const bool is_settled = breakage && breakage->reach == Reach::import;
  const bool has_other_roots =
      !is_settled || tops_->packages.size() + tops_->commands.size() + tops_->asked.size() > 1;
  const auto is_untested = [&](const Requests::Asked* each) {
    return each->works && (lists_all ? has_other_roots : each->is_guarded && !is_settled);
  };
  if (steps_left_ == 0 || std::ranges::none_of(requests_.involving(binary), is_untested)) return;
  Requests without;
  walk_without(without);
  add_needs(without);
  // It may also have brought in a library that another file cannot find by itself.
  const auto add_loss = [&](const Breakage& loss) {
    merge_into(breakage,
               {.reach = loss.reach, .impact = loss.impact, .breaks = loss.breaks, .stops = loss.stops});
  };
  for (const Requests::Asked& other : without.asked)
    if (!other.works && other.breakage && !requests_.has_failure(*other.file, other.breakage->reach))
      add_loss(*other.breakage);
  for (const Requests::Absent& other : without.absent)
    if (!requests_.has_absent(*other.step) &&
        (other.step->lacks(python::Step::Lack::submodule) || other.breakage.reach == Reach::import))
      add_loss(other.breakage);
}

// A library that Python is not seen to open.
Breakage Reachability::breakage_of_library(const File& library) const {
  if (!hosts_) {
    hosts_.emplace();
    for (const Load& load : graph_->loads) {
      const bool is_used =
          load.role == Role::extension || load.role == Role::program || requests_.has_entry(load.entry());
      for (const LoadedObject& object : is_used ? load.added() : std::span<const LoadedObject>())
        hosts_->insert(object.file->package);
    }
  }
  Breakage breakage{Reach::module, Impact::use, {}, {}};
  if (library.package == nullptr) return breakage;
  // It is what the user came for, unless it is there for another distribution or another library.
  const bool is_for_others =
      tree_.is_complete() && (installation_.is_required(*library.package) || is_named_by_a_binary(library));
  if (!hosts_->contains(library.package) && !is_for_others) return breakage;
  if (walk_others(library.package).is_only_guarded(library) == Answer::no) return breakage;
  const python::Step* blind = evidence_.blind_opening(library);
  if (blind != nullptr) breakage.chain = {blind->at.text(), library.member};
  if (blind != nullptr && !blind->name.empty()) return breakage;
  if (const auto naming = evidence_.naming_of(library)) {
    const auto opening = evidence_.unknown_opening(library.package);
    breakage.chain = {naming->text(), library.member};
    breakage.is_inferred = !opening || opening->file != naming->file;
    return breakage;
  }
  if (evidence_.unread_code_naming(library) != nullptr) return breakage;
  breakage.is_inferred = true;
  return blind != nullptr || is_named_by_a_binary(library) ? breakage : Breakage();
}

// Among its strings, and not as a library that it needs or is.
bool Reachability::is_named_by_a_binary(const File& library) const {
  if (!namers_) {
    namers_.emplace();
    for (const File* binary : tree_.binaries) {
      if (!binary->is_native()) continue;
      std::set<std::string_view> linked(binary->native()->needed.begin(), binary->native()->needed.end());
      linked.insert(binary->native()->soname);
      for (const std::string& name : binary->binary->library_names)
        if (!linked.contains(name)) (*namers_)[{binary->package, name}].push_back(binary);
    }
  }
  return std::ranges::any_of((*namers_)[{library.package, library.name()}],
                             [&](const File* other) { return other != &library; });
}

// For an entry point that no replay came to, or that only guards stood before.
Breakage Reachability::breakage_unasked(const File& entry, Role role) const {
  if (platform_.loads_on_install(entry) && role != Role::extension) return {Reach::import, Impact::install};
  if (role == Role::program)
    return {Reach::program, Impact::program, {std::string(entry.name())}, {entry.member}};
  const bool is_loose = tree_.kind == InputKind::elf;
  const bool seems_guarded = !is_loose && (requests_.has_entry(entry) ||
                                           walk_others(entry.package).is_only_guarded(entry) == Answer::yes);
  if (seems_guarded && steps_left_ > 0 && evidence_.unread_code_naming(entry) == nullptr &&
      !evidence_.may_be_opened_unguarded(entry) && !platform_.loads_on_install(entry))
    return {Reach::guarded};
  if (role != Role::extension)
    return seems_guarded ? Breakage{Reach::module, Impact::use} : breakage_of_library(entry);
  return breakage_of_importing(entry);
}

Breakage Reachability::breakage_of_importing(const File& entry) const {
  const python::Module* module = tree_.kind == InputKind::elf ? nullptr : code_.modules().module_of(entry);
  const std::string name = module != nullptr ? module->name : python::ModuleName(entry.path).name;
  const auto is_taken = [&](const File* build) {
    return dlopen_model_->is_importable(*build) &&
           (module->source == nullptr || contains(code_.builds_taken(*module), build));
  };
  const bool is_other_pythons = module != nullptr && !is_taken(&entry) &&
                                (module->source != nullptr || std::ranges::any_of(module->builds, is_taken));
  if (is_other_pythons) return {Reach::guarded};
  return {Reach::module, Impact::import, {name}, {"import " + name, entry.member}};
}

std::optional<python::SourceLine> Reachability::opening_on_import(const File& library) const {
  const std::optional<python::SourceLine> opening = evidence_.opening_of(library);
  return opening && worst_breakage_of(library).reach == Reach::import ? opening : std::nullopt;
}

const Breakage& Reachability::breakage_of(const File& binary, bool lists_all) const {
  if (const auto* known = find_in(breakages_, std::pair(&binary, lists_all))) return *known;
  if (impacts_ == Impacts::dropped) return breakages_[{&binary, lists_all}] = {Reach::module, Impact::use};
  if (loads_with_.empty())
    for (const Load& load : graph_->loads)
      for (const LoadedObject& object : load.opened()) loads_with_[object.file].push_back(&load);
  const Loads& loads = loads_with_[&binary];
  const bool is_for_python =
      tree_.kind != InputKind::elf && (loads.empty() || std::ranges::any_of(loads, [](const Load* load) {
                                         return load->role != Role::program;
                                       }));

  std::optional<Breakage> breakage;
  std::vector<const Package*> owners{binary.package};
  for (const Load* load : loads) add_unique(owners, load->entry().package);
  const Watch lost{{&binary}, true};
  if (is_for_python) {
    walk_tops();
    for (const Package* owner : owners) follow_extensions_of(owner);
    add_losses(binary, lists_all, [&](Requests& without) { walk_tops_again(without, lost); }, breakage);
  }
  const bool is_settled = breakage && breakage->reach == Reach::import;
  if (is_for_python && !is_settled) {
    for (const Package* owner : owners) walk_others(owner);
    add_losses(
        binary, lists_all,
        [&](Requests& without) {
          for (const Package* owner : owners) walk_others_again(without, lost, owner);
        },
        breakage);
  }
  for (const Load* load : loads) {
    const bool is_told = is_settled || (breakage && requests_.has_entry(load->entry()));
    if (load->role == Role::program || !is_told)
      merge_into(breakage, leading_to(binary, load, breakage_of_entry(load->entry(), load->role)));
  }
  if (!breakage) {
    const bool is_program = binary.is_native() && binary.native()->is_program();
    breakage = breakage_unasked(binary, python::is_extension_module(binary) ? Role::extension
                                        : is_program                        ? Role::program
                                                                            : Role::library);
  }
  return breakages_[{&binary, lists_all}] = std::move(*breakage);
}

const Breakage& Reachability::breakage_of_entry(const File& entry, Role role) const {
  const auto known = breakages_unasked_.find(&entry);
  return known != breakages_unasked_.end() ? known->second
                                           : breakages_unasked_[&entry] = breakage_unasked(entry, role);
}

Breakage Reachability::breakage_of(const Load& load) const {
  if (impacts_ == Impacts::dropped) return breakage_without_python(load);
  const Requests::Asked* asked = requests_.of(load);
  if (asked != nullptr && !asked->works && !asked->breakage) walk_others(load.entry().package);
  if (asked != nullptr && !asked->works && asked->breakage) {
    Breakage breakage = *asked->breakage;
    breakage.centrality = breakage.breaks.size();
    return breakage;
  }
  const bool stands_alone =
      asked != nullptr ? !asked->works : load.role == Role::program || load.role == Role::copy;
  return stands_alone ? breakage_of_entry(load.entry(), load.role) : breakage_of(load.entry());
}

}  // namespace wheelaudit::analysis
