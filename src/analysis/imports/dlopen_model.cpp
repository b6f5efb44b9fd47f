#include "wheelaudit/analysis/imports/dlopen_model.hpp"

#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::analysis {

namespace {

// Past it, the rest only may have been loaded first. That bounds the size of a load.
constexpr size_t most_preloads = 128;
constexpr size_t most_binaries_that_open = 64;
constexpr size_t most_tls_claims = 256;

// A library is in the process once, and so is one that goes by the name of an earlier one.
bool is_claimed(const TlsClaim& claim, const ProcessState& state) {
  return std::ranges::any_of(state.dlopen_state.static_tls, [&](const auto& each) {
    const auto& [earlier, opened] = each;
    const bool has_its_name =
        claim.needed_as == earlier.needed_as || claim.needed_as == earlier.file->native()->soname;
    return opened->is_sure() && (earlier.file == claim.file || (!claim.needed_as.empty() && has_its_name));
  });
}

std::string place_of(const Opened& opened) {
  return opened.at.file != nullptr ? opened.at.text() : opened.file->member;
}

}  // namespace

DlopenModel::DlopenModel(const Installation& installation, const Platform& platform, Loader& loader,
                         const Loads& alone, Providers& providers)
    : installation_(installation),
      platform_(platform),
      effects_(installation),
      loader_(loader),
      providers_(providers) {
  for (const Load* load : alone) {
    if (load->role == Role::program || load->role == Role::copy) continue;
    loads_[{&load->entry(), OwnFolder::searched, {}, {}}] = load;
    effects_.add(*load, works(*load));
  }
}

void DlopenModel::expect_openings_of(python::Code& code) {
  // To see whether a load works, more code may be read.
  while (files_expected_ < code.files_opened().size()) {
    const File& file = *code.files_opened()[files_expected_++];
    if (platform_.slice_of(file) == nullptr || loads_.contains({&file, OwnFolder::searched, {}, {}}))
      continue;
    const Load& load = load_alone(file, python::is_extension_module(file) ? Role::extension : Role::library);
    effects_.add(load, works(load));
  }
  while (names_expected_ < code.names_opened().size())
    effects_.add_opened_name(code.names_opened()[names_expected_++]);
}

const Load& DlopenModel::load_after(const File& file, Role role, OwnFolder own_folder,
                                    const Preloads& earlier, const LoadContext& context) {
  const Load*& load = loads_[{&file, own_folder, earlier, context}];
  if (load == nullptr) {
    load = &loader_.load(file, role, earlier, own_folder);
    preloads_[load] = earlier;
    providers_.context_of(*load) = context;
  }
  return *load;
}

// An earlier opening comes with those that it depended on itself. False if it adds nothing.
bool DlopenModel::add_preload(const Opened& opened, Preloads& earlier) const {
  const Preload preload{opened.file, opened.is_global == Answer::yes};
  if (contains(earlier, preload) || earlier.size() >= most_preloads) return false;
  if (const auto* own = find_in(preloads_, opened.load)) {
    if (own->size() >= most_preloads) return false;
    for (const Preload& each : *own) add_unique(earlier, each);
  }
  add_unique(earlier, preload);
  return true;
}

// The loader searches the added folders, uses again whatever goes by a name, and looks for symbols in what
// was opened globally.
bool DlopenModel::add_suppliers(const Load& load, const ProcessState& state, const python::DllSearch& search,
                                Preloads& earlier) const {
  const size_t known = earlier.size();
  if (!load.missing_libraries.empty())
    for (const std::string_view folder : state.dlopen_state.folders_for(search))
      add_unique(earlier, {.folder = folder});
  if (earlier.size() > known) return true;

  bool added = false;
  for (const LoadedObject& object : load.added()) {
    for (const Dependency& dependency : object.dependencies) {
      const ProcessState::Mapped* mapped = state.libraries.find(dependency.name);
      if (mapped == nullptr || !mapped->by->is_sure()) continue;
      const bool finds_the_same = dependency.object >= 0 && dependency.via != Via::stand_in &&
                                  is_same_library(*load.at(dependency.object).file, *mapped->file);
      // A library that is there already has its symbols, by ways that this load may not have.
      if (!finds_the_same || (load.lacks_symbols && mapped->file->is_from_inputs()))
        added = add_preload(*mapped->by, earlier) || added;
    }
  }
  if (load.lacks_symbols)
    for (const Opened* opened : state.dlopen_state.global_openings)
      if (opened->is_sure() && opened->is_global == Answer::yes &&
          loader_.has_symbol_for(load, *opened->load))
        added = add_preload(*opened, earlier) || added;
  return added;
}

// The line that may have opened another copy of one of the load's libraries first, or nothing.
std::string DlopenModel::preload_of_better_copy(const Load& load, const ProcessState& state) const {
  const python::SourceLine& unknown = state.dlopen_state.unknown_opening;
  const auto is_bundled = [](const Candidate& copy) { return copy.file->is_from_inputs(); };
  for (const LoadedObject& object : load.added()) {
    for (const Dependency& dependency : object.dependencies) {
      const ProcessState::Mapped* mapped = state.libraries.find(dependency.name);
      if (mapped != nullptr && !mapped->by->is_sure() && loader_.has_symbol_for(load, *mapped->by->load))
        return place_of(*mapped->by);
      if (mapped == nullptr && unknown.file != nullptr && std::ranges::any_of(dependency.lost, is_bundled) &&
          !load.at(dependency.object).file->is_from_inputs())
        return unknown.text();
    }
  }
  return "";
}

// What may have made up for all that a load still lacks.
LoadContext DlopenModel::doubts_about(const Load& load, const ProcessState& state,
                                      const python::SourceLine& lazy_by) const {
  const ProcessState::DlopenState& dlopen_state = state.dlopen_state;
  LoadContext context;
  for (const MissingLibrary& library : load.missing_libraries) {
    const File* copy = library.stand_in;
    const auto names_it = [&](const File* binary) {
      return contains(binary->binary->library_names, copy->name());
    };
    if (const ProcessState::Mapped* mapped = state.libraries.find(library.name)) {
      context.may_be_loaded_by[library.name] = place_of(*mapped->by);
    } else if (copy != nullptr && copy->native()->soname == library.name &&
               providers_.terms().conventions.reuses_by_soname) {
      if (dlopen_state.unknown_opening.file != nullptr)
        context.may_be_loaded_by[library.name] = dlopen_state.unknown_opening.text();
      else if (const auto binary = std::ranges::find_if(dlopen_state.binaries_that_open, names_it);
               binary != dlopen_state.binaries_that_open.end())
        context.may_be_loaded_by[library.name] = (*binary)->member;
    }
  }
  if (!load.missing_libraries.empty() && dlopen_state.unknown_folder.file != nullptr)
    context.may_add_folder = dlopen_state.unknown_folder.text();
  if (!load.missing_libraries.empty())
    context.opening_by_other_project = dlopen_state.opening_by_other_project;
  if (!load.lacks_symbols) return context;
  for (const Opened* opened : dlopen_state.global_openings)
    if (context.may_get_symbols_from.empty() && loader_.has_symbol_for(load, *opened->load))
      context.may_get_symbols_from = place_of(*opened);
  if (std::string line = preload_of_better_copy(load, state); !line.empty())
    context.may_get_symbols_from = std::move(line);
  Strings unseen;
  for (const python::Step* step : dlopen_state.unseen_global_openings)
    unseen.push_back(step->kind == python::Step::Kind::open_outside ? step->name : "");
  if (!unseen.empty() && loader_.may_have_symbols_for(load, unseen))
    context.may_get_symbols_from = dlopen_state.unseen_global_openings.back()->at.text();
  if (lazy_by.file != nullptr) context.may_get_symbols_from = lazy_by.text();
  context.follows_binary_that_opens =
      contains(dlopen_state.binaries_that_open, load.entry().package, &File::package);
  return context;
}

void DlopenModel::add_static_tls(const Load& load, const ProcessState& state, LoadContext& context) const {
  if (load.static_tls.empty() || !effects_.is_tls_short()) return;
  TlsReserve reserve;
  std::vector<TlsClaim> claims;
  for (const auto& [claim, opened] : state.dlopen_state.static_tls)
    if (opened->is_sure()) reserve.overdraws(claims.emplace_back(claim));
  for (const TlsClaim& claim : load.static_tls)
    if (!is_claimed(claim, state) && reserve.overdraws(claims.emplace_back(claim)))
      context.static_tls = reserve.used();
  if (context.static_tls > 0) context.tls_claims = std::move(claims);
}

DlopenModel::Outcome DlopenModel::open(const File& file, Role role, const ProcessState& state,
                                       const python::SourceLine& lazy_by, const python::DllSearch& search) {
  if (platform_.slice_of(file) == nullptr) return {};
  Preloads earlier;
  const auto load_with = [&](const LoadContext& context) {
    return &load_after(file, role, search.own_folder ? OwnFolder::searched : OwnFolder::left_out, earlier,
                       context);
  };
  const Load* const first = load_with({});
  const Load* load = first;
  // A file that is there already is not loaded again.
  if (const ProcessState::Mapped* mapped = works(*load) ? nullptr : state.libraries.find(file.path);
      mapped != nullptr && mapped->by->is_sure() && add_preload(*mapped->by, earlier))
    load = load_with({});
  while (add_suppliers(*load, state, search, earlier)) load = load_with({});
  LoadContext context = doubts_about(*load, state, lazy_by);
  add_static_tls(*load, state, context);
  load = load_with(context);
  // Where each call may search in its own way, any library may be one that a later call lacks.
  const bool varies = providers_.terms().conventions.searches_added_folders;
  return {load, works(*load), varies || load != first || effects_.has_any(*load)};
}

bool DlopenModel::works(const Load& load) const {
  const auto [known, is_new] = works_.try_emplace(&load);
  if (!is_new) return known->second;
  const LoadContext& context = providers_.context_of(load);
  const bool has_symbols = !load.lacks_symbols || !context.may_get_symbols_from.empty();
  return known->second = !load.is_refused && has_symbols && context.static_tls <= static_tls_most &&
                         std::ranges::none_of(load.missing_libraries, [&](const MissingLibrary& library) {
                           return providers_.is_lacking(load, library);
                         });
}

void DlopenModel::keep(const Opened& opened, ProcessState& state) const {
  const Opened& kept = state.openings.emplace_back(opened);
  const Load& load = *kept.load;
  const auto add_name = [&](std::string_view name, const File* file) {
    const ProcessState::Mapped* known = state.libraries.find(name);
    const bool is_better = known == nullptr || (!known->by->is_sure() && kept.is_sure());
    if (!name.empty() && is_better) state.libraries[name] = {file, &kept};
  };
  ProcessState::DlopenState& dlopen_state = state.dlopen_state;
  if (kept.is_global != Answer::no) dlopen_state.global_openings.push_back(&kept);
  for (const TlsClaim& claim : load.static_tls)
    if (effects_.is_tls_short() && dlopen_state.static_tls.size() < most_tls_claims &&
        !is_claimed(claim, state))
      dlopen_state.static_tls.emplace_back(claim, &kept);
  // The model went on with a copy that the loader did not find, and that is not in the process.
  std::vector<bool> is_found(load.objects.size() - load.first);
  is_found[0] = true;
  for (size_t index = 0; index < is_found.size(); ++index) {
    const LoadedObject& object = load.added()[index];
    const Slice* code = object.file->native();
    if (!is_found[index] || code == nullptr) continue;
    add_name(object.file->path, object.file);
    if (providers_.terms().conventions.reuses_by_soname) add_name(code->soname, object.file);
    if (object.file->origin == File::Origin::input &&
        dlopen_state.binaries_that_open.size() < most_binaries_that_open && code->opens_libraries())
      add_unique(dlopen_state.binaries_that_open, object.file);
    for (const Dependency& dependency : object.dependencies) {
      if (dependency.object < 0 || dependency.via == Via::stand_in) continue;
      if (std::cmp_greater_equal(dependency.object, load.first)) {
        is_found[static_cast<size_t>(dependency.object) - load.first] = true;
        if (providers_.terms().conventions.reuses_by_needed_name)
          add_name(dependency.name, load.at(dependency.object).file);
      }
    }
  }
}

Found DlopenModel::find(const std::string& name, const ProcessState& state) {
  const ProcessState::Mapped* mapped = state.libraries.find(name);
  if (mapped != nullptr) return {Found::Status::file, mapped->file};
  for (const std::string_view folder : state.dlopen_state.folders_for({}))
    if (const Found found = loader_.find(join_path(folder, name)); found.file != nullptr) return found;
  // Only of a machine is it known that it lacks a library that no binary needs.
  const Found found = loader_.find(name);
  return found.file != nullptr || platform_.kind == Platform::Kind::machine ? found
                                                                            : Found{Found::Status::unknown};
}

// It asks ldconfig for any libNAME.*, and then the linker for libNAME.so (Lib/ctypes/util.py). conda's looks
// in the environment first.
bool DlopenModel::may_find_library(const std::string& name) {
  const std::string file = fmt::format("lib{}.so", name);
  return platform_.may_list_library(fmt::format("lib{}.", name)) ||
         (!mentions(name, "/") && loader_.find(file).status != Found::Status::absent) ||
         installation_.in_shared_folder(file) != nullptr;
}

bool DlopenModel::is_importable(const File& build) const {
  return python::imports_suffix(platform_.python, build) != Answer::no;
}

}  // namespace wheelaudit::analysis
