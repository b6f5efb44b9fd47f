#include "wheelaudit/analysis/imports/order_effects.hpp"

namespace wheelaudit::analysis {

void OrderEffects::seek(std::string_view name) {
  if (sought_.insert(name).second && !known_.empty()) known_ = {};
}

void OrderEffects::add(const Load& load, bool works) {
  // A library that another has brought in is not loaded again.
  if (!works && load.role == Role::library) seek(load.entry().path);
  if (load.lacks_symbols) lacking_symbols_.insert(load.entry().package);
  for (const LoadedObject& object : load.added()) {
    for (const Dependency& dependency : object.dependencies) {
      const File* file = dependency.object >= 0 && dependency.via != Via::stand_in
                             ? load.at(dependency.object).file
                             : nullptr;
      const File* other = by_name_.try_emplace(dependency.name, file).first->second;
      const bool differs =
          file != other && (file == nullptr || other == nullptr || !is_same_library(*file, *other));
      has_contested_name_ = has_contested_name_ || differs;
      const std::span<const File* const> copies = installation_.named(dependency.name);
      // Another copy may be opened by its path, and then goes by this name.
      const bool has_rival = std::ranges::any_of(copies, [&](const File* copy) {
        return file == nullptr || (copy->package != file->package && !is_same_library(*copy, *file));
      });
      if (differs || has_rival || (load.lacks_symbols && !copies.empty())) seek(dependency.name);
    }
  }
  for (const TlsClaim& claim : load.static_tls) {
    needs_tls_ = needs_tls_ || !claim.is_optional();
    if (with_tls_.insert(claim.file).second) static_tls_ += claim.size;
  }
}

void OrderEffects::add_opened_name(std::string_view name) {
  for (const File* copy : installation_.named(name))
    seek(copy->name() == name ? copy->name() : copy->native()->soname);
}

bool OrderEffects::has_any(const Load& load) const {
  if (load.lacks_symbols || (!load.static_tls.empty() && is_tls_short())) return true;
  const auto is_sought_as = [&](std::string_view name) { return is_sought(name); };
  const auto matters = [&](const LoadedObject& object) {
    if (std::ranges::any_of(object.dependencies, is_sought_as, &Dependency::name)) return true;
    const Slice* code = object.file->native();
    if (code == nullptr) return false;
    // Its own calls of dlopen are not followed, so it may bring what another lacks.
    const bool may_bring = object.file->origin == File::Origin::input && code->opens_libraries() &&
                           (lacking_symbols_.contains(object.file->package) ||
                            std::ranges::any_of(object.file->binary->library_names, is_sought_as));
    return may_bring || is_sought(code->soname) || is_sought(object.file->path);
  };
  const auto [known, is_new] = known_.try_emplace(&load);
  if (is_new) known->second = std::ranges::any_of(load.added(), matters);
  return known->second;
}

}  // namespace wheelaudit::analysis
