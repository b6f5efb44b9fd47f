#include "install/index/uv_settings.hpp"

#include "install/index/lock_table.hpp"
#include "wheelaudit/base/io/files.hpp"

namespace wheelaudit::install {

namespace {

Strings names_in_variable(const char* variable) {
  return transformed(split_any(environment_variable(variable)), normal_project_name);
}

UvSettings::Ban ban_in_variables(const char* for_all, const char* for_some) {
  return {means_yes(environment_variable(for_all)) ? std::optional(true) : std::nullopt,
          names_in_variable(for_some)};
}

void add_bans(const LockTable& table, UvSettings& settings) {
  for (const auto& [key, ban] :
       {std::pair("no-binary", &settings.no_binary), {"no-build", &settings.no_build}}) {
    if (!ban->is_for_all && table.has(key)) ban->is_for_all = table.is_true(key);
    append(ban->projects, table.names(fmt::format("{}-package", key)));
  }
}

// False if there is no such file.
bool read_table(const std::string& file, const std::function<void(const LockTable&)>& use) {
  if (type_of(file) != FileType::regular) return false;
  const toml::table parsed = parse_toml(read_file(file, limits::configuration_file), file);
  const Document document{file};
  use(LockTable(parsed, document));
  return true;
}

}  // namespace

bool UvSettings::covers(const Ban& ban, const Ban& other, const std::string& project) {
  if (ban.is_for_all != true) return contains(ban.projects, project);
  return other.is_for_all == true || !contains(other.projects, project);
}

Strings default_groups_in(const LockTable& table) {
  if (!table.has("default-groups")) return {"dev"};
  return table.is_text("default-groups") ? Strings{all_groups} : table.names("default-groups");
}

UvSettings read_uv_settings(const Document& lock) {
  UvSettings settings{.no_binary = ban_in_variables("UV_NO_BINARY", "UV_NO_BINARY_PACKAGE"),
                      .no_build = ban_in_variables("UV_NO_BUILD", "UV_NO_BUILD_PACKAGE"),
                      .groups_left_out = names_in_variable("UV_NO_GROUP"),
                      .no_default_groups = means_yes(environment_variable("UV_NO_DEFAULT_GROUPS"))};
  settings.adds_dev = means_yes(environment_variable("UV_DEV"));
  if (means_yes(environment_variable("UV_NO_DEV"))) settings.groups_left_out.emplace_back("dev");
  const auto add_file = [&](const std::string& file) {
    return read_table(file, [&](const LockTable& table) { add_bans(table, settings); });
  };
  const std::string given = environment_variable("UV_CONFIG_FILE");
  const bool looks_for_files = !add_file(given) && !means_yes(environment_variable("UV_NO_CONFIG"));
  if (!lock.url) {
    const bool takes_bans = looks_for_files && !add_file(join_path(parent_of(lock.name), "uv.toml"));
    read_table(join_path(parent_of(lock.name), "pyproject.toml"), [&](const LockTable& project) {
      const LockTable uv = project.table("tool").table("uv");
      if (uv.has("default-groups") || project.has("project") || project.has("dependency-groups"))
        settings.default_groups = default_groups_in(uv);
      if (takes_bans) add_bans(uv, settings);
    });
  }
  if (!looks_for_files) return settings;
  add_file(user_configuration_folder() + "/uv/uv.toml");
  Strings folders = system_configuration_folders();
  folders.emplace_back("/etc");
  for (const std::string& folder : folders)
    if (add_file(folder + "/uv/uv.toml")) break;
  return settings;
}

}  // namespace wheelaudit::install
