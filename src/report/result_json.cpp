#include "wheelaudit/report/result_json.hpp"

#include "report/result_fields.hpp"
#include "wheelaudit/base/unicode.hpp"
#include "wheelaudit/report/redact.hpp"

namespace wheelaudit::report {

namespace {

template <class Value>
constexpr bool is_optional = false;
template <class Value>
constexpr bool is_optional<std::optional<Value>> = true;

template <class Value>
concept Plain =
    std::is_arithmetic_v<Value> || std::same_as<Value, std::string> || std::same_as<Value, Strings>;

// A map, or a list of pairs that keeps its order.
template <class Value>
concept Keyed = requires(Value value) { value.begin()->second; };

template <class Value>
Json to_stored(const Value& value);
template <class Value>
void from_stored(const nlohmann::json& stored, Value& value);

// They are stored among the details, where they hold.
constexpr auto stored_flags =
    std::to_array<std::pair<const char*, bool Flags::*>>({{"implied", &Flags::implied},
                                                          {"inferred", &Flags::inferred},
                                                          {"unchecked", &Flags::unchecked},
                                                          {"unknown", &Flags::unknown},
                                                          {"unread", &Flags::unread}});

struct FieldWriter {
  template <class Value>
  void operator()(const char* key, const Value& value, Stored how = Stored::optional) {
    if constexpr (std::same_as<Value, std::string>)
      object[key] = how == Stored::nullable ? text_or_null(value) : Json(value);
    else
      object[key] = to_stored(value);
  }

  void derived(const char* key, const auto& value) { object[key] = value; }

  void details(const char* key, Details details, const Flags& flags) {
    for (const auto& [name, flag] : stored_flags)
      if (flags.*flag) details[name] = true;
    object[key] = to_stored(details);
  }
  static bool omits(const auto& optional) { return !optional; }
  template <class Item>
  static bool omits(const std::vector<Item>& list) {
    return list.empty();
  }
  static bool omits(const std::string& text) { return text.empty(); }

  void group(const char* key, bool is_present, auto list) {
    FieldWriter inner;
    if (is_present) list(inner);
    object[key] = std::move(inner.object);
  }

  Json object;
};

struct FieldReader {
  bool has(const char* key) const { return object.contains(key) && !object[key].is_null(); }

  void operator()(const char* key, auto& value, Stored how = Stored::optional) const {
    if (how == Stored::required || has(key)) from_stored(object.at(key), value);
  }

  void derived(const char* /*key*/, const auto& /*value*/) const {}

  void details(const char* key, Details& details, Flags& flags) const {
    from_stored(object.at(key), details);
    for (const auto& [name, flag] : stored_flags) flags.*flag = details.erase(name) > 0;
  }
  static bool omits(const auto& /*optional*/) { return false; }

  void group(const char* key, bool /*is_present*/, auto list) const {
    if (!has(key)) return;
    const FieldReader inner{object[key]};
    list(inner);
  }

  const nlohmann::json& object;
};

template <class Value>
Json to_stored(const Value& value) {
  if constexpr (Plain<Value>) {
    return value;
  } else if constexpr (std::is_enum_v<Value>) {
    return name_of(value);
  } else if constexpr (is_optional<Value>) {
    return value ? to_stored(*value) : Json();
  } else if constexpr (std::same_as<Value, Detail>) {
    return std::visit([](const auto& held) { return Json(held); }, value);
  } else if constexpr (Keyed<Value>) {
    Json object = Json::object();
    for (const auto& [key, item] : value) object[valid_utf8(key)] = to_stored(item);
    return object;
  } else if constexpr (std::ranges::range<Value>) {
    Json array = Json::array();
    for (const auto& item : value) array.push_back(to_stored(item));
    return array;
  } else {
    FieldWriter writer;
    list_fields(writer, value);
    return std::move(writer.object);
  }
}

constexpr Severity last_of(Severity /*any*/) { return Severity::note; }
constexpr Impact last_of(Impact /*any*/) { return Impact::none; }
constexpr ImportOutcome last_of(ImportOutcome /*any*/) { return ImportOutcome::fails; }
constexpr Reach last_of(Reach /*any*/) { return Reach::plugin; }
constexpr Verdict last_of(Verdict /*any*/) { return Verdict::unknown; }
constexpr InputKind last_of(InputKind /*any*/) { return InputKind::sdist; }

template <class Enum>
Enum enum_named(const nlohmann::json& name) {
  for (int value = 0; value <= static_cast<int>(last_of(Enum())); ++value)
    if (name_of(static_cast<Enum>(value)) == name.get<std::string>()) return static_cast<Enum>(value);
  throw Malformed("unknown value " + name.dump());
}

// A detail of a type that this release does not know is passed over.
void read_details(const nlohmann::json& stored, Details& details) {
  for (const auto& [key, value] : stored.items()) {
    if (value.is_string()) details[key] = value.get<std::string>();
    if (value.is_number_integer()) details[key] = value.get<std::int64_t>();
    if (value.is_boolean()) details[key] = value.get<bool>();
    if (value.is_array()) details[key] = value.get<Strings>();
  }
}

template <class Value>
void from_stored(const nlohmann::json& stored, Value& value) {
  if constexpr (Plain<Value> || std::same_as<Value, std::map<std::string, std::string>>) {
    if (std::is_integral_v<Value> && stored.is_number_float())
      throw Malformed(stored.dump() + " is no integer");
    stored.get_to(value);
  } else if constexpr (std::is_enum_v<Value>) {
    value = enum_named<Value>(stored);
  } else if constexpr (is_optional<Value>) {
    if (!stored.is_null()) from_stored(stored, value.emplace());
  } else if constexpr (std::same_as<Value, Details>) {
    read_details(stored, value);
  } else if constexpr (Keyed<Value>) {
    for (const auto& [key, item] : stored.items())
      from_stored(item, value.emplace_back(key, typename Value::value_type::second_type()).second);
  } else if constexpr (std::ranges::range<Value>) {
    for (const nlohmann::json& item : stored.get_ref<const nlohmann::json::array_t&>())
      from_stored(item, value.emplace_back());
  } else {
    const FieldReader reader{stored};
    list_fields(reader, value);
  }
}

template <class Value>
Value read_stored(const nlohmann::json& stored) {
  Value value;
  from_stored(stored, value);
  return value;
}

}  // namespace

Json result_to_json(const Result& result) { return to_stored(result); }

Json run_to_json(const RunSettings& settings, const std::optional<Shard>& shard,
                 const std::vector<TargetReport>& targets) {
  return {{"schema", result_schema},
          {"tool", {{"name", "wheelaudit"}, {"version", WHEELAUDIT_VERSION}}},
          {"options", to_stored(settings)},
          {"shard", to_stored(shard)},
          {"targets", to_stored(targets)}};
}

Json to_do_to_json(const std::vector<ToDoList>& lists) { return to_stored(lists); }

Json summary_to_json(const Summary& summary) { return to_stored(summary); }

Result result_from_json(const nlohmann::json& json, const Strings& target_order) {
  auto result = read_stored<Result>(json);
  redact(result);  // an earlier release may have saved a login

  // The parser has sorted the keys.
  std::ranges::stable_sort(result.targets, {},
                           [&](const auto& target) { return std::ranges::find(target_order, target.first); });
  return result;
}

RunSettings settings_from_json(const nlohmann::json& options) { return read_stored<RunSettings>(options); }

std::vector<TargetReport> targets_from_json(const nlohmann::json& targets) {
  return read_stored<std::vector<TargetReport>>(targets);
}

Leftovers leftovers_from_json(const nlohmann::json& summary) {
  return read_stored<Summary>(summary).leftovers;
}

std::optional<Shard> shard_from_json(const nlohmann::json& shard) {
  return read_stored<std::optional<Shard>>(shard);
}

}  // namespace wheelaudit::report
