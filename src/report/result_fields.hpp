// The one description of the fields of results. It is run with a writer, a reader or a redactor, so a field
// is added in one line. A derived field is only written.
#pragma once

#include "wheelaudit/report/to_do.hpp"

namespace wheelaudit::report {

// How a field is stored.
enum class Stored : std::uint8_t {
  required,
  optional,  // a reader takes the default if it is absent or null
  nullable,  // the same, and empty text is written as null
};

// `Value` is `Type`, with or without const.
template <class Value, class Type>
concept Of = std::same_as<std::remove_const_t<Value>, Type>;

void list_fields(auto& field, Of<FindingReport> auto& finding) {
  field("rule", finding.rule, Stored::required);
  if (!field.omits(finding.key)) field("key", finding.key);
  field("severity", finding.severity, Stored::required);
  field("member", finding.member, Stored::nullable);
  field("targets", finding.targets);
  field("message", finding.message, Stored::required);
  field("help", finding.help);
  field.details("details", finding.details, finding.flags);
  field("headline", finding.headline, Stored::nullable);
  field("evidence", finding.evidence);
  field("consequence", finding.consequence, Stored::nullable);
  field("distribution", finding.distribution, Stored::nullable);
  if (!field.omits(finding.is_baselined)) field("baselined", finding.is_baselined);
  if (field.omits(finding.impact)) return;  // as results of the first release do
  field("impact", finding.impact);
  field("breaks", finding.breaks);
  field("chain", finding.chain);
  field("culprit", finding.culprit, Stored::nullable);
  field("cure", finding.cure, Stored::nullable);
}

void list_fields(auto& field, Of<LibraryReport> auto& library) {
  field("name", library.name);
  field("source", library.source);
  field("path", library.path, Stored::nullable);
  field("via", library.via, Stored::nullable);
  field("lost", library.lost);
}

void list_fields(auto& field, Of<VersionReport> auto& need) {
  field("library", need.library);
  field("version", need.version);
  field("symbols", need.symbols);
}

void list_fields(auto& field, Of<GpuTargetReport> auto& target) {
  field("target", target.target);
  field("containers", target.containers, Stored::required);
}

void list_fields(auto& field, Of<BinaryReport> auto& binary) {
  field("member", binary.member, Stored::required);
  field("architecture", binary.architecture, Stored::nullable);
  field("needed", binary.needed);
  if (!field.omits(binary.optional)) field("optional", binary.optional);
  field("role", binary.role);
  if (!field.omits(binary.reach)) field("reach", binary.reach);
  field("distribution", binary.distribution, Stored::nullable);
  field("soname", binary.soname, Stored::nullable);
  field("interpreter", binary.interpreter, Stored::nullable);
  field("rpath", binary.rpath);
  field("runpath", binary.runpath);
  field("isa_level", binary.isa_level);
  if (!field.omits(binary.cpu_extensions)) field("cpu_extensions", binary.cpu_extensions);
  field("libraries", binary.libraries);
  field("opens", binary.opens);
  field("versions", binary.versions);
  field("loads", binary.loads);
  field("load_order", binary.load_order);
  const bool has_gpu_code =
      binary.gpu_containers + binary.gpu_link_inputs > 0 || !binary.gpu_unreadable.empty();
  field.group("gpu", has_gpu_code, [&](auto& inner) {
    inner("containers", binary.gpu_containers, Stored::required);
    inner("link_inputs", binary.gpu_link_inputs, Stored::required);
    inner("unreadable", binary.gpu_unreadable, Stored::nullable);
    inner("targets", binary.gpu);
  });
}

void list_fields(auto& field, Of<DistributionReport> auto& distribution) {
  field("name", distribution.name);
  field("version", distribution.version);
  field("verdict", distribution.verdict, Stored::required);
}

void list_fields(auto& field, Of<ImportReport> auto& import) {
  field("module", import.module, Stored::required);
  field("target", import.target, Stored::nullable);
  field("outcome", import.outcome, Stored::required);
  field("causes", import.causes);
}

void list_fields(auto& field, Of<RepairForecast> auto& repair) {
  field("tag", repair.tag, Stored::nullable);
  field("bundled", repair.bundled);
  field("refusal", repair.refusal, Stored::nullable);
}

void list_fields(auto& field, Of<Result> auto& result) {
  field("index", result.index, Stored::required);
  field("path", result.path, Stored::required);
  field("kind", result.kind, Stored::required);
  field("name", result.name, Stored::nullable);
  field("version", result.version, Stored::nullable);
  field("tags", result.tags);
  field("verdict", result.verdict, Stored::required);
  field.derived("unknown", result.is_unknown());
  field("error", result.error, Stored::nullable);
  field("symbol_tag", result.symbol_tag, Stored::nullable);
  field("lowest_tag", result.lowest_tag, Stored::nullable);
  field("needs", result.needs, Stored::required);
  field("cpu_level", result.cpu_level, Stored::nullable);
  field("cpu_extensions", result.cpu_extensions);
  field("gpu", result.gpu);
  field("targets", result.targets, Stored::required);
  field("findings", result.findings);
  field("ignored", result.ignored);
  field("unaudited", result.unaudited);
  field("binaries", result.binaries);
  field("outside_binaries", result.outside_binaries);
  field("distributions", result.distributions);
  if (!field.omits(result.imports)) field("imports", result.imports);
  field("files_read", result.files_read);
  field("binaries_read", result.binaries_read);
  if (!field.omits(result.requires_python)) field("requires_python", result.requires_python);
  if (!field.omits(result.repair)) field("repair", result.repair);
}

void list_fields(auto& field, Of<TargetReport> auto& target) {
  field("name", target.name, Stored::required);
  field("system", target.system, Stored::nullable);
  field("architecture", target.architecture, Stored::nullable);
  field("libc", target.libc, Stored::nullable);
  field("libc_version", target.libc_version, Stored::nullable);
  field("python", target.python, Stored::nullable);
  field("cpu_level", target.cpu_level, Stored::nullable);
  field("gpus", target.gpus);
  field("install_command", target.install_command, Stored::nullable);
  field("knows_libraries", target.knows_libraries);
  field("stacks", target.stacks);
}

void list_fields(auto& field, Of<Chore> auto& chore) {
  field("library", chore.library);
  field("package", chore.package, Stored::nullable);
  field("supplier", chore.supplier, Stored::nullable);
  field("unknown", chore.is_unknown);
  field("optional", chore.is_optional);
  field("mends", chore.mends);
}

void list_fields(auto& field, Of<ToDoList> auto& list) {
  field("target", list.target);
  field("libraries", list.chores);
  field("unavailable", list.unavailable);
  field("unmet", list.unmet);
  field("command", list.command, Stored::nullable);
}

void list_fields(auto& field, Of<RunSettings> auto& settings) {
  field("strict", settings.strict, Stored::required);
  field("upload", settings.upload, Stored::required);
  field("plat", settings.plat);
  field("targets", settings.targets);
  field("config", settings.config, Stored::nullable);
  field("gpu", settings.gpu);
  field("driver", settings.driver, Stored::nullable);
  field("python_version", settings.python_version, Stored::nullable);
  field("exclude", settings.exclude);
  field("ignore", settings.ignore);
  field("fail_on", settings.fail_on, Stored::nullable);
  field("cpu", settings.cpu);
  field("blame", settings.blame);
  field("stack", settings.stack);
  field("baseline", settings.baseline, Stored::nullable);
  if (!field.omits(settings.imports)) field("import", settings.imports);
  if (!field.omits(settings.python_path)) field("python_path", settings.python_path);
}

void list_fields(auto& field, Of<Shard> auto& shard) {
  field("index", shard.index, Stored::required);
  field("count", shard.count, Stored::required);
  field("digest", shard.digest, Stored::required);
  field("inputs", shard.inputs, Stored::required);
}

void list_fields(auto& field, Of<Summary> auto& summary) {
  field("inputs", summary.inputs);
  field("failed", summary.failed);
  field("errors", summary.errors);
  field("warnings", summary.warnings);
  field("notes", summary.notes);
  field("error_causes", summary.error_causes);
  field("warning_causes", summary.warning_causes);
  field("ignored", summary.ignored);
  field("unreadable", summary.unreadable);
  field("unknown", summary.unknown);
  field("baselined", summary.baselined);
  field("not_picked", summary.leftovers.not_picked);
  field("stacks", summary.leftovers.stacks);
  field("stale_baseline", summary.leftovers.stale_baseline);
  field("unused_ignores", summary.leftovers.unused_ignores);
}

}  // namespace wheelaudit::report
