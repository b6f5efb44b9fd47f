#include "install/index/lock_table.hpp"

#include "wheelaudit/install/index/index.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::install {

bool is_lock_file_name(std::string_view name) {
  return name == "uv.lock" || (name.starts_with("pylock") && name.ends_with(".toml"));
}

Failure LockTable::fault(std::string_view message) const {
  return Failure{fmt::format("{}: {}", place_of(document_->name, table_->source()), message)};
}

Failure LockTable::wrong_type(std::string_view key, std::string_view wanted) const {
  return Failure{
      fmt::format("{}: {} must be {}", place_of(document_->name, table_->get(key)->source()), key, wanted)};
}

std::string LockTable::text(std::string_view key) const {
  if (!has(key)) return "";
  const auto* value = table_->get_as<std::string>(key);
  return value != nullptr ? value->get() : throw wrong_type(key, "a string");
}

bool LockTable::is_true(std::string_view key) const {
  if (!has(key)) return false;
  const auto* value = table_->get_as<bool>(key);
  return value != nullptr ? value->get() : throw wrong_type(key, "true or false");
}

std::string LockTable::required_text(std::string_view key) const {
  const std::string value = text(key);
  return !value.empty() ? value : throw fault(fmt::format("the key {} is missing", key));
}

Strings LockTable::texts(std::string_view key) const {
  if (!has(key)) return {};
  const toml::array* items = table_->get_as<toml::array>(key);
  if (items == nullptr || (!items->empty() && !items->is_homogeneous(toml::node_type::string)))
    throw wrong_type(key, "a list of strings");
  return transformed(*items, [](const toml::node& item) { return item.as_string()->get(); });
}

Strings LockTable::names(std::string_view key) const { return transformed(texts(key), normal_project_name); }

void LockTable::require_marker(const std::string& marker, const packaging::MarkerSets& sets) const {
  try {
    packaging::marker_holds(marker, {}, sets);
  } catch (const Malformed& error) {
    throw fault(fmt::format("the marker '{}' is not valid: {}", marker, error.what()));
  }
}

std::string LockTable::marker(std::string_view key, const packaging::MarkerSets& sets) const {
  require_marker(text(key), sets);
  return text(key);
}

Strings LockTable::markers(std::string_view key, const packaging::MarkerSets& sets) const {
  for (const std::string& each : texts(key)) require_marker(each, sets);
  return texts(key);
}

LockTable LockTable::table(std::string_view key) const {
  static const toml::table empty;
  if (!has(key)) return {empty, *document_};
  const toml::table* inner = table_->get_as<toml::table>(key);
  return inner != nullptr ? LockTable(*inner, *document_) : throw wrong_type(key, "a table");
}

std::vector<LockTable> LockTable::tables(std::string_view key) const {
  return has(key) ? tables_in(table_->get_as<toml::array>(key), key) : std::vector<LockTable>();
}

std::vector<std::vector<LockTable>> LockTable::lists_of_tables(std::string_view key) const {
  if (!has(key)) return {};
  const toml::array* lists = table_->get_as<toml::array>(key);
  if (lists == nullptr) throw wrong_type(key, "a list");
  return transformed(*lists, [&](const toml::node& list) { return tables_in(list.as_array(), key); });
}

std::vector<LockTable> LockTable::tables_in(const toml::array* items, std::string_view key) const {
  if (items == nullptr || (!items->empty() && !items->is_array_of_tables()))
    throw wrong_type(key, "a list of tables");
  return transformed(*items, [&](const toml::node& item) { return LockTable(*item.as_table(), *document_); });
}

Strings LockTable::keys() const {
  Strings all;
  for (const auto& [key, value] : *table_) all.emplace_back(key.str());
  return all;
}

OfferedFile LockTable::offer(const std::string& reference, Fetcher::Form form, const std::string& file_name,
                             const std::vector<std::pair<std::string, std::string>>& hashes,
                             Fetcher& fetcher) const {
  if (reference.empty()) throw fault("a file has neither a url nor a path");
  scan::Input input = fetcher.input_at(fetcher.locate(reference, form, document_), file_name);
  for (const std::string& hash : checkable_hashes(hashes, place_of(document_->name, table_->source())))
    input.hashes.push_back({{hash}, std::string(base_name(document_->name))});
  if (has("size")) {
    const std::int64_t size = (*table_)["size"].value_exact<std::int64_t>().value_or(-1);
    if (size < 0) throw wrong_type("size", "a number of bytes");
    input.sizes.push_back({static_cast<std::uint64_t>(size), std::string(base_name(document_->name))});
  }
  OfferedFile file = offer_of(std::move(input));
  if (!file.name.fault.empty())
    throw fault(fmt::format("{} is no wheel's name: {}", base_name(file.input.path), file.name.fault));
  file.version.clear();  // the lock file has chosen it
  return file;
}

// uv lets a file have a local version that its package leaves out, and does not look at an sdist's name.
void LockTable::require_own_files(const Pin& pin, Installer installer) const {
  for (const OfferedFile& file : pin.files) {
    const std::string_view name = base_name(file.input.path);
    const auto [project, version] = scan::release_named_by(name);
    if (project.empty() || (!file.is_wheel() && (installer == Installer::uv || has("archive")))) continue;
    const bool has_version =
        pin.version.empty() || packaging::same_version(version, pin.version) ||
        (installer == Installer::uv && packaging::same_version(before(version, "+"), pin.version));
    if (project != pin.project || !has_version)
      throw fault(fmt::format("{} is no file of {}; lock again", name, pin.title()));
  }
}

void keep_formats(Pin& pin, bool takes_wheels, bool takes_sdist, std::string_view settings) {
  const auto is_ruled_out = [&](const OfferedFile& file) {
    return file.is_wheel() ? !takes_wheels : !takes_sdist;
  };
  if (std::erase_if(pin.files, is_ruled_out) > 0)
    pin.ruled_out = fmt::format("{} rules out its {}", settings,
                                takes_wheels  ? "sdist"
                                : takes_sdist ? "wheels"
                                              : "files");
}

Strings known_choices(const Strings& asked, const Strings& known, std::string_view what,
                      const Document& document) {
  Strings names;
  for (const std::string& name : split_any(join(asked, ","), ","))
    if (!contains(known, names.emplace_back(normal_project_name(name))))
      throw Failure(fmt::format("{}: it has no {} '{}'{}", document.name, what, name,
                                known.empty() ? "" : "; it has " + listed(known, 12)));
  return names;
}

}  // namespace wheelaudit::install
