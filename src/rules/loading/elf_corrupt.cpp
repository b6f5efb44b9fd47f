#include "wheelaudit/rules/helpers.hpp"
#include "wheelaudit/wheel/module_name.hpp"

namespace wheelaudit {

namespace {

void check_elf_files(const Subject& subject, Findings& out) {
  const std::vector<Problem>& problems = subject.tree.problems;
  for (const File* file : subject.tree.binaries) {
    const auto past_limit = [&](const Problem& problem) {
      return problem.kind == Problem::Kind::limit && problem.member == file->member;
    };
    if (file->binary->fault.empty() || std::ranges::any_of(problems, past_limit)) continue;
    out.push_back({.member = file->member,
                   .message = "the ELF file is damaged: " + file->binary->fault,
                   .help = subject.tree.is_on_disk()
                               ? "install or copy it again"
                               : "build the wheel again; the file was damaged before it was packed",
                   .consequence = mentions(file->binary->fault, "loaded segment ends")
                                      ? "loading it ends the process with SIGBUS"
                                      : ""});
  }
  for (const File& file : subject.tree.files) {
    if (file.binary || file.damaged || !file.path.ends_with(".so")) continue;
    const bool module = ModuleName(file.path).is_tagged();
    if (!module && file.size > 0) continue;
    Finding finding{.severity = module ? Severity::error : Severity::warning,
                    .member = file.member,
                    .message = file.size == 0 ? "the file is empty"
                                              : "it is named as an extension module, but is not a binary"};
    quote_loader(finding, fmt::format("{}: {}", file.name(),
                                      file.size < 64 ? "file too short" : "invalid ELF header"));
    out.push_back(std::move(finding));
  }
}

}  // namespace

extern const Rule elf_corrupt{
    .id = "elf-corrupt",
    .summary = "a file that would be loaded is cut short or malformed",
    .severity = "error; warning for an empty `.so` that nothing needs",
    .explanation =
        "A segment or a table that the loader reads lies outside the file, or what the search finds is not "
        "an ELF file. Installers turn a symbolic link into a small text file, which ends the search too. For "
        "damaged test data, ignore this rule by member.",
    .check_input = check_elf_files,
    .check_platform = [](const Judgement& judgement, Findings& out) {
      report_refusals(judgement, Refusal::Cause::corrupt, false, out);
    }};

}  // namespace wheelaudit
