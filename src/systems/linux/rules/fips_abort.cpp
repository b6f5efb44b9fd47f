#include "wheelaudit/model/path.hpp"
#include "wheelaudit/systems/linux/rules/trial.hpp"

namespace wheelaudit {

namespace {

constexpr CauseType<Text> fails_checksum{
    "checksum", "this copy of libcrypto fails its own checksum test on {}",
    "bundle a build of OpenSSL's own source, in place of the one from Red Hat's package",
    "the process aborts there with: FATAL FIPS SELFTEST FAILURE"};

// The library looks for its checksum under its released name, in `.NAME.hmac`. Bundling changes both.
bool has_checksum(const Surroundings& surroundings, const File& library) {
  const std::string checksum = join_path(parent_of(library.path), fmt::format(".{}.hmac", library.name()));
  return elf_of(library)->soname.starts_with("libcrypto.so") &&
         surroundings.open(checksum).status == Found::Status::file;
}

void check_fips_mode(const LinuxTrial& trial, Findings& out) {
  for_each_loaded(trial.graph, [&](const LinuxLoad& load, const LoadedObject& object) {
    const File& file = *object.file;
    if (!elf_of(file)->code.aborts_in_fips_mode || has_checksum(trial.surroundings, file)) return;
    const bool aborts = trial.platform.is_in_fips_mode;
    out.push_back(
        {fails_checksum(aborts ? trial.platform.name + ", which is in FIPS mode" : "a host in FIPS mode"),
         file.member, aborts ? Severity::error : Severity::note});
    if (aborts) trial.reach.exposure_of(load).stake.apply_to(out.back(), load.way_to(object));
  });
}

}  // namespace

extern const Rule fips_abort{
    .id = "fips-abort",
    .summary = "a bundled libcrypto aborts on a host in FIPS mode",
    .severity = "note; error on a target in that mode",
    .explanation =
        "Red Hat's builds of OpenSSL 1, which the manylinux images have, read /proc/sys/crypto/fips_enabled "
        "as they load. In FIPS mode they compare themselves with a checksum file, and abort if that fails. A "
        "bundled copy is renamed and has no such file. `wheelaudit host` records the mode.",
    .remedy = "use another release, or a build that takes the system's OpenSSL",
    .check_platform = on_linux<check_fips_mode>};

}  // namespace wheelaudit
