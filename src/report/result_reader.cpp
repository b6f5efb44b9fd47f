#include "wheelaudit/model/errors.hpp"
#include "wheelaudit/report/result_json.hpp"

namespace wheelaudit {

namespace {

using Stored = nlohmann::json;

template <class Item>
std::vector<Item> items_of(const Stored& object, const char* key, Item (*convert)(const Stored&)) {
  std::vector<Item> items;
  if (!object.contains(key)) return items;
  for (const Stored& item : object[key].get_ref<const Stored::array_t&>()) items.push_back(convert(item));
  return items;
}

template <class Value>
std::optional<Value> optional_value(const Stored& object, const char* key) {
  return object.contains(key) && !object[key].is_null() ? std::optional(object[key].get<Value>())
                                                        : std::nullopt;
}

Strings strings_of(const Stored& object, const char* key) {
  return optional_value<Strings>(object, key).value_or(Strings());
}

template <class Enum>
Enum enum_named(const Stored& name, Enum last) {
  for (int value = 0; value <= static_cast<int>(last); ++value)
    if (name_of(static_cast<Enum>(value)) == name.get<std::string>()) return static_cast<Enum>(value);
  throw Malformed("unknown value " + name.dump());
}

Finding finding_from_json(const Stored& json) {
  Finding finding{.severity = enum_named(json.at("severity"), Severity::note),
                  .member = optional_text(json, "member"),
                  .message = json.at("message").get<std::string>(),
                  .help = optional_text(json, "help"),
                  .headline = optional_text(json, "headline"),
                  .evidence = strings_of(json, "evidence"),
                  .consequence = optional_text(json, "consequence"),
                  .rule = json.at("rule").get<std::string>(),
                  .targets = strings_of(json, "targets"),
                  .distribution = optional_text(json, "distribution")};
  for (const auto& [key, value] : json.at("details").items()) {
    if (value.is_string()) finding.details[key] = value.get<std::string>();
    if (value.is_number_integer()) finding.details[key] = value.get<std::int64_t>();
    if (value.is_boolean()) finding.details[key] = value.get<bool>();
    if (value.is_array()) finding.details[key] = value.get<Strings>();
  }
  return finding;
}

LibraryReport library_from_json(const Stored& json) {
  return {optional_text(json, "name"), optional_text(json, "source"), optional_text(json, "path"),
          optional_text(json, "via"), strings_of(json, "lost")};
}

VersionReport version_from_json(const Stored& json) {
  return {optional_text(json, "library"), optional_text(json, "version"), strings_of(json, "symbols")};
}

GpuTargetReport gpu_target_from_json(const Stored& json) {
  return {optional_text(json, "target"), json.at("containers").get<std::uint64_t>()};
}

BinaryReport binary_from_json(const Stored& json) {
  BinaryReport binary{.member = json.at("member").get<std::string>(),
                      .architecture = optional_text(json, "architecture"),
                      .role = optional_text(json, "role"),
                      .distribution = optional_text(json, "distribution"),
                      .soname = optional_text(json, "soname"),
                      .interpreter = optional_text(json, "interpreter"),
                      .rpath = optional_value<std::string>(json, "rpath"),
                      .runpath = optional_value<std::string>(json, "runpath"),
                      .isa_level = json.value("isa_level", 0),
                      .needed = strings_of(json, "needed"),
                      .libraries = items_of(json, "libraries", library_from_json),
                      .opens = items_of(json, "opens", library_from_json),
                      .versions = items_of(json, "versions", version_from_json),
                      .loads = optional_value<bool>(json, "loads"),
                      .load_order = strings_of(json, "load_order")};
  if (const auto gpu = json.find("gpu"); gpu != json.end() && !gpu->is_null()) {
    binary.gpu = items_of(*gpu, "targets", gpu_target_from_json);
    binary.gpu_containers = gpu->at("containers").get<std::uint64_t>();
    binary.gpu_link_inputs = gpu->at("link_inputs").get<std::uint64_t>();
    binary.gpu_unreadable = optional_text(*gpu, "unreadable");
  }
  return binary;
}

DistributionReport distribution_from_json(const Stored& json) {
  return {optional_text(json, "name"), optional_text(json, "version"),
          enum_named(json.at("verdict"), Verdict::error)};
}

}  // namespace

Result result_from_json(const Stored& json, const Strings& target_order) {
  Result result{.index = json.at("index").get<std::uint64_t>(),
                .path = json.at("path").get<std::string>(),
                .kind = enum_named(json.at("kind"), InputKind::directory),
                .name = optional_text(json, "name"),
                .version = optional_text(json, "version"),
                .tags = strings_of(json, "tags"),
                .verdict = enum_named(json.at("verdict"), Verdict::error),
                .error = optional_text(json, "error"),
                .symbol_tag = optional_text(json, "symbol_tag"),
                .lowest_tag = optional_text(json, "lowest_tag"),
                .needs = json.at("needs").get<std::map<std::string, std::string>>(),
                .gpu = strings_of(json, "gpu"),
                .findings = items_of(json, "findings", finding_from_json),
                .ignored = json.value("ignored", std::uint64_t{0}),
                .unaudited = strings_of(json, "unaudited"),
                .binaries = items_of(json, "binaries", binary_from_json),
                .outside_binaries = items_of(json, "outside_binaries", binary_from_json),
                .distributions = items_of(json, "distributions", distribution_from_json)};
  for (const auto& [name, verdict] : json.at("targets").items())
    result.targets.emplace_back(name, enum_named(verdict, Verdict::error));
  std::ranges::stable_sort(result.targets, {},
                           [&](const auto& target) { return std::ranges::find(target_order, target.first); });
  return result;
}

RunSettings settings_from_json(const Stored& options) {
  return {options.at("strict").get<bool>(), options.at("upload").get<bool>(),
          strings_of(options, "plat"),      strings_of(options, "targets"),
          optional_text(options, "config"), strings_of(options, "gpu"),
          optional_text(options, "driver"), optional_text(options, "python_version"),
          strings_of(options, "exclude"),   strings_of(options, "ignore")};
}

std::optional<Shard> shard_from_json(const Stored& shard) {
  if (shard.is_null()) return std::nullopt;
  return Shard{shard.at("index").get<std::uint64_t>(), shard.at("count").get<std::uint64_t>(),
               shard.at("inputs").get<std::uint64_t>(), shard.at("digest").get<std::string>()};
}

}  // namespace wheelaudit
