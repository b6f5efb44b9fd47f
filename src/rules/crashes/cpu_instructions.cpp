#include "rules/crashes/loaded_code.hpp"
#include "wheelaudit/model/architecture.hpp"
#include "wheelaudit/rules/cpu_demands.hpp"

namespace wheelaudit::rules {

namespace {

// Of those that tell the most machines apart, the surest and then the oldest.
const ExtensionUse& best_witness(const CodeFacts& code, Extensions among) {
  return *std::ranges::max_element(code.extensions, {}, [&](const ExtensionUse& use) {
    return std::tuple(among.has(use.extension), rarity_of(use.extension), -static_cast<int>(use.evidence),
                      -static_cast<int>(use.extension));
  });
}

// The older ones go without saying.
Strings telling_names(Extensions extensions) {
  Strings names;
  for (const Extension each : extensions.list())
    if (rarity_of(each) != Rarity::hardly_any || rarity_of(extensions) == Rarity::hardly_any)
      names.emplace_back(name_of(each));
  return names;
}

std::string_view words_for(ExtensionUse::Evidence evidence) {
  using enum ExtensionUse::Evidence;
  return evidence == runs_at_start      ? "which runs as it loads"
         : evidence == reached_at_start ? "which is reached as it loads"
         : evidence == throughout       ? "and the rest of the file is compiled the same way"
                                        : "and nothing in the file tests the CPU";
}

Severity severity_without_cpu(const CpuDemand& demand) {
  const Rarity rarity = rarity_of(demand.extensions);
  if (rarity == Rarity::hardly_any) return Severity::note;
  // Native code that picks a plug-in may well test the CPU first.
  return rarity == Rarity::most && demand.breakage.reach != Reach::plugin ? Severity::error
                                                                          : Severity::warning;
}

std::string how_to_build(Binary::Format format, std::string_view architecture) {
  if (format == Binary::Format::elf)
    return fmt::format(
        "build with -march={} and choose faster code at run time; -march=native is the usual cause",
        architecture == "x86_64" ? "x86-64" : "armv8-a");
  return fmt::format(
      "build for the compiler's default CPU, and choose faster code at run time; {} is the usual cause",
      format == Binary::Format::pe ? "/arch or -march=native" : "-march=native or -mcpu=native");
}

Finding describe_demand(const CpuDemand& demand, const Cpu& cpu, Extensions lacking, bool shows_notes) {
  const std::string architecture(usual_spelling_of(demand.code->architecture_name()));
  const Extensions at_fault = lacking.empty() ? demand.extensions : lacking;
  const ExtensionUse& witness = best_witness(demand.code->code, at_fault);
  const std::string level = level_for(demand.extensions, architecture);
  const std::string baseline = level_for({}, architecture);
  const Strings names = telling_names(demand.extensions);
  const Strings cpus = cpus_lacking(at_fault, architecture);

  const std::string need = level == baseline ? "more than " + baseline : level;
  const std::string headline = lacking.empty()
                                   ? fmt::format("runs instructions of {} with no test of the CPU", need)
                                   : fmt::format("runs instructions of {} that {} lacks", need, cpu.name);
  const std::string at_fault_names = listed(telling_names(at_fault), 9);
  const Cause cause{.name = "level",
                    .subjects = {level},
                    .message = fmt::format("{}: {}", headline, at_fault_names),
                    .help = fmt::format(
                        "{}. If that CPU is intended, check with --cpu {}",
                        how_to_build(demand.file->binary->format, architecture),
                        parse_cpu(level).has.has(demand.extensions) ? level : "and the oldest CPU to serve"),
                    .consequence = "it dies of an illegal instruction on these CPUs: " + join(cpus, "; "),
                    .remedy = fmt::format(
                        "use a build for older CPUs, or run it only on those that have {}{}", at_fault_names,
                        lacking.empty() ? "; --cpu or a profile tells which the target has" : ""),
                    .headline = headline};
  Finding finding{.cause = cause,
                  .member = demand.file->member,
                  .severity = lacking.empty() ? severity_without_cpu(demand) : Severity::error,
                  .evidence = {"uses " + listed(names, 9)},
                  .details = {{"level", level},
                              {"extensions", demand.extensions.names()},
                              {"runs_at_start", witness.evidence == ExtensionUse::Evidence::runs_at_start},
                              {"cpus", cpus}}};
  if (finding.severity != Severity::note || shows_notes)
    cite_code(finding, *demand.code, witness.place, words_for(witness.evidence));
  if (finding.severity != Severity::note) demand.breakage.apply_to(finding);
  // A function that the start does not need fails only when it is called.
  if (witness.evidence == ExtensionUse::Evidence::untested && finding.impact == Impact::import)
    finding.impact = Impact::use;
  return finding;
}

void check_cpu_instructions(const PlatformContext& context, Findings& out) {
  const Cpu& cpu = context.platform.cpu;
  for (const CpuDemand& demand : find_cpu_demands(context.tree, context.platform, context.reach)) {
    if (cpu.has.has(demand.extensions)) continue;
    Finding& finding = out.emplace_back(
        describe_demand(demand, cpu, demand.extensions & cpu.lacks, context.settings.shows_notes));
    finding.flags.unknown = context.against == PlatformContext::Against::target &&
                            finding.severity == Severity::warning && is_breakage(demand.breakage.impact);
  }
}

}  // namespace

extern const Rule cpu_instructions{
    .id = "cpu-instructions",
    .summary = "code that runs without a test of the CPU needs more than the architecture's baseline",
    .severity =
        "error if --cpu or the target lacks it. With no CPU known: note for x86-64-v2 and CRC32; warning for "
        "AVX to x86-64-v3 and for armv8.1 and later; error for AVX-512, SVE and one vendor's own",
    .explanation =
        "A wheel's tag promises every x86-64 or aarch64 CPU, and the loader does not look at the code. A "
        "binary that was compiled for a newer CPU loads, and then dies of an illegal instruction, which no "
        "`try` catches. Kernels that are chosen at run time do not count, nor does a build that Python or "
        "glibc picks for the CPU. The code is sampled, so a few unguarded functions in a file that has a "
        "test elsewhere are missed. `--cpu` names the oldest CPU to serve.",
    .example = {"A module was compiled with `-march=native` on a machine with AVX-512.",
                "Compile it with `-march=x86-64`, and choose faster code at run time."},
    .help_for_copy =
        "this library was copied in, so bundle a build of it for older CPUs, or check with --cpu if that is "
        "meant",
    .label = [](const FindingReport& finding) { return finding.detail("level"); },
    .check_platform = check_cpu_instructions};

}  // namespace wheelaudit::rules
