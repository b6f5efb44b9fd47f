// One fuzz target for each parser, and two for the whole audit. FUZZ_TARGET names the one to run.
// A target may throw the errors that its caller handles, and nothing else.
#include "targets.hpp"

#include <cstdlib>
#include <fstream>
#include <map>

#include "cli/configuration.hpp"
#include "scan/formats.hpp"
#include "wheelaudit/base/errors.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/temporary.hpp"
#include "wheelaudit/driver/runner.hpp"
#include "wheelaudit/formats/elf/reader.hpp"
#include "wheelaudit/formats/gpu/scanner.hpp"
#include "wheelaudit/packaging/metadata.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/report/diff/diff.hpp"
#include "wheelaudit/report/report.hpp"
#include "wheelaudit/report/saved.hpp"
#include "wheelaudit/scan/disk.hpp"
#include "wheelaudit/scan/wheel.hpp"
#include "wheelaudit/systems/linux/platform/ld_cache.hpp"
#include "wheelaudit/systems/linux/platform/profile.hpp"

namespace wheelaudit {
namespace {

// One format for each input, because rendering costs more than the audit.
void render(const Result& result, size_t choice) {
  const report::ReportOptions options{.verbosity = 1, .facts = true};
  Summary summary;
  summary.add(result);
  static const Strings names = report::format_names();
  Output output("/dev/null");
  const std::unique_ptr<report::Report> report =
      report::find_format(names[choice % names.size()]).make(output, options);
  report->add(result);
  report->finish(summary);
}

void audit_file(Bytes bytes, InputKind kind, const char* name, const RunSettings& settings) {
  static const TemporaryFolder folder(type_of("/dev/shm") == FileType::folder ? "/dev/shm" : ".");
  const std::string path = folder.file(name);
  std::ofstream(path, std::ios::binary) << as_text(bytes);
  Pool pool(1);
  scan::ScanContext context{pool};
  const auto tree =
      kind == InputKind::wheel ? scan::scan_wheel({path}, context) : scan::scan_disk(path, kind, context);
  render(driver::audit_tree(settings, *tree, path, context, /*describe=*/true), bytes.size());
}

void fuzz_wheel(Bytes bytes) {
  audit_file(bytes, InputKind::wheel, "demo-1.0-cp312-abi3-manylinux2014_x86_64.whl", {.upload = true});
}

// A CRC keeps mutations from reaching an ELF file inside a wheel, so this audits a loose one.
void fuzz_audit(Bytes bytes) {
  audit_file(bytes, InputKind::elf, "_ext.so",
             {.targets = {"centos-7", "debian-13"}, .gpu = {"A100", "MI250X"}, .driver = "535"});
}

void fuzz_elf(Bytes bytes) {
  MemorySource source(bytes);
  formats::read_sections(source);
  scan::read_foreign_binary(bytes);
  formats::ElfFacts facts;
  formats::read_elf(source, facts);
  if (!facts.exports) return;
  facts.exports->defines(formats::SymbolRequest("leaf", "LEAF_1"));
  facts.exports->list();
}

void fuzz_gpu(Bytes bytes) {
  formats::read_loose_gpu_object(bytes);
  formats::GpuScanner scanner(bytes.size());
  const size_t step = 1 + (bytes.size() % 997);
  for (size_t at = 0; at < bytes.size(); at += step)
    scanner.feed(bytes.subspan(at, std::min(step, bytes.size() - at)));
  MemorySource source(bytes);
  Binary binary;
  scanner.finish(source, binary);
}

void fuzz_metadata(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  packaging::parse_wheel_name(text).platform_tags();
  packaging::parse_entry_points(text);
  packaging::format_record(packaging::parse_record(text).rows);
  const Headers headers = packaging::parse_headers(text);
  const auto version = packaging::ProjectVersion::parse(headers.get("Version"));
  for (const Requirement& requirement : packaging::parse_requirements(headers))
    if (packaging::is_valid_specifier(requirement.specifier) && version)
      version->satisfies(requirement.specifier);
}

void fuzz_cache(Bytes bytes) { systems::parse_ld_cache(bytes, *find_architecture("x86_64"), {"tls"}); }

void fuzz_profile(Bytes bytes) {
  const std::unique_ptr<systems::Machine> machine = systems::parse_profile(as_text(bytes), "profile");
  for (const analysis::Place& place : machine->default_places("libc.so.6")) machine->open(place.path);
}

void fuzz_results(Bytes bytes) {
  const report::SavedRun run = report::merge_runs({report::parse_saved_run(as_text(bytes), "results")});
  render(run.results.front(), bytes.size());
  report::render_comparisons(report::compare_releases(run.results, {run.results.back()}), "json");
}

void fuzz_configuration(Bytes bytes) { cli::parse_configuration(as_text(bytes), "wheelaudit.toml"); }

using FuzzTarget = void (*)(Bytes);

FuzzTarget chosen_target() {
  const std::map<std::string, FuzzTarget> targets{
      {"wheel", fuzz_wheel},     {"audit", fuzz_audit},       {"elf", fuzz_elf},
      {"gpu", fuzz_gpu},         {"metadata", fuzz_metadata}, {"cache", fuzz_cache},
      {"profile", fuzz_profile}, {"results", fuzz_results},   {"configuration", fuzz_configuration}};
  return targets.at(environment_variable("FUZZ_TARGET"));
}

}  // namespace
}  // namespace wheelaudit

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  using namespace wheelaudit;
  static const FuzzTarget target = chosen_target();
  try {
    target({data, size});
  } catch (const Malformed&) {
    return 0;
  } catch (const LimitExceeded&) {
    return 0;
  } catch (const Failure&) {
    return 0;
  }
  return 0;
}
