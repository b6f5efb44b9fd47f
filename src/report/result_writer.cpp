#include "wheelaudit/model/unicode.hpp"
#include "wheelaudit/report/result_json.hpp"

namespace wheelaudit {

namespace {

template <class Item>
Json array_of(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

template <class Value>
Json value_or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

Json finding_to_json(const Finding& finding) {
  Json details = Json::object();
  for (const auto& [key, detail] : finding.details)
    details[key] = std::visit([](const auto& value) { return Json(value); }, detail);
  return {{"rule", finding.rule},
          {"severity", name_of(finding.severity)},
          {"member", text_or_null(finding.member)},
          {"targets", finding.targets},
          {"message", finding.message},
          {"help", finding.help},
          {"details", details},
          {"headline", text_or_null(finding.headline)},
          {"evidence", finding.evidence},
          {"consequence", text_or_null(finding.consequence)},
          {"distribution", text_or_null(finding.distribution)}};
}

Json library_to_json(const LibraryReport& library) {
  return {{"name", library.name},
          {"source", library.source},
          {"path", text_or_null(library.path)},
          {"via", text_or_null(library.via)},
          {"lost", library.lost}};
}

Json version_to_json(const VersionReport& need) {
  return {{"library", need.library}, {"version", need.version}, {"symbols", need.symbols}};
}

Json gpu_target_to_json(const GpuTargetReport& target) {
  return {{"target", target.target}, {"containers", target.containers}};
}

Json binary_to_json(const BinaryReport& binary) {
  Json gpu;
  if (binary.gpu_containers + binary.gpu_link_inputs > 0 || !binary.gpu_unreadable.empty())
    gpu = {{"containers", binary.gpu_containers},
           {"link_inputs", binary.gpu_link_inputs},
           {"unreadable", text_or_null(binary.gpu_unreadable)},
           {"targets", array_of(binary.gpu, gpu_target_to_json)}};
  return {{"member", binary.member},
          {"architecture", text_or_null(binary.architecture)},
          {"needed", binary.needed},
          {"role", binary.role},
          {"distribution", text_or_null(binary.distribution)},
          {"soname", text_or_null(binary.soname)},
          {"interpreter", text_or_null(binary.interpreter)},
          {"rpath", value_or_null(binary.rpath)},
          {"runpath", value_or_null(binary.runpath)},
          {"isa_level", binary.isa_level},
          {"libraries", array_of(binary.libraries, library_to_json)},
          {"opens", array_of(binary.opens, library_to_json)},
          {"versions", array_of(binary.versions, version_to_json)},
          {"loads", value_or_null(binary.loads)},
          {"load_order", binary.load_order},
          {"gpu", gpu}};
}

Json distribution_to_json(const DistributionReport& distribution) {
  return {{"name", distribution.name},
          {"version", distribution.version},
          {"verdict", name_of(distribution.verdict)}};
}

}  // namespace

Json result_to_json(const Result& result) {
  Json targets = Json::object();
  for (const auto& [name, verdict] : result.targets) targets[name] = name_of(verdict);
  Json needs = Json::object();
  for (const auto& [family, version] : result.needs) needs[valid_utf8(family)] = version;
  return {{"index", result.index},
          {"path", result.path},
          {"kind", name_of(result.kind)},
          {"name", text_or_null(result.name)},
          {"version", text_or_null(result.version)},
          {"tags", result.tags},
          {"verdict", name_of(result.verdict)},
          {"error", text_or_null(result.error)},
          {"symbol_tag", text_or_null(result.symbol_tag)},
          {"lowest_tag", text_or_null(result.lowest_tag)},
          {"needs", needs},
          {"gpu", result.gpu},
          {"targets", targets},
          {"findings", array_of(result.findings, finding_to_json)},
          {"ignored", result.ignored},
          {"unaudited", result.unaudited},
          {"binaries", array_of(result.binaries, binary_to_json)},
          {"outside_binaries", array_of(result.outside_binaries, binary_to_json)},
          {"distributions", array_of(result.distributions, distribution_to_json)}};
}

Json run_to_json(const RunSettings& settings, const std::optional<Shard>& shard) {
  return {{"schema", result_schema},
          {"tool", {{"name", "wheelaudit"}, {"version", WHEELAUDIT_VERSION}}},
          {"options",
           {{"strict", settings.strict},
            {"upload", settings.upload},
            {"plat", settings.plat},
            {"targets", settings.targets},
            {"config", text_or_null(settings.config)},
            {"gpu", settings.gpu},
            {"driver", text_or_null(settings.driver)},
            {"python_version", text_or_null(settings.python_version)},
            {"exclude", settings.exclude},
            {"ignore", settings.ignore}}},
          {"shard", shard ? Json{{"index", shard->index},
                                 {"count", shard->count},
                                 {"digest", shard->digest},
                                 {"inputs", shard->inputs}}
                          : Json()}};
}

Json summary_to_json(const Summary& summary) {
  return {{"inputs", summary.inputs},        {"failed", summary.failed}, {"errors", summary.errors},
          {"warnings", summary.warnings},    {"notes", summary.notes},   {"ignored", summary.ignored},
          {"unreadable", summary.unreadable}};
}

}  // namespace wheelaudit
