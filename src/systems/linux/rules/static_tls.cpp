#include "wheelaudit/systems/linux/rules/refusals.hpp"

namespace wheelaudit {

namespace {

void check_static_tls(const LinuxTrial& trial, Findings& out) {
  report_refusals(trial, RefusalRule::static_tls, out);
  for (const LinuxLoad& load : trial.graph.linux_loads) {
    for (const int owner : load.static_tls_owners) {
      const LoadedObject& object = load.at(owner);
      const std::uint64_t size = elf_of(*object.file)->tls_size;
      if (object.file->origin != File::Origin::input || size < static_tls_reserve / 2 ||
          !load.refusals_of(object).empty())
        continue;
      out.push_back(
          {.severity = Severity::warning,
           .member = object.file->member,
           .message = fmt::format("it takes {} of the {} bytes of static TLS that a process shares", size,
                                  static_tls_reserve),
           .help = "compile without -ftls-model=initial-exec",
           .consequence =
               "after other imports, the loader may say: cannot allocate memory in static TLS block"});
    }
  }
}

}  // namespace

extern const Rule static_tls{
    .id = "static-tls",
    .summary = "a library draws on the loader's static TLS reserve",
    .severity = "error if what an import loads cannot fit, else warning",
    .explanation =
        "Thread-local data in the initial-exec model must fit a reserve of about 1664 bytes, which "
        "everything that a glibc process opens has to share. musl has no reserve. A library that nothing "
        "imports may be meant for LD_PRELOAD, where there is no limit.",
    .check_platform = on_linux<check_static_tls>};

}  // namespace wheelaudit
