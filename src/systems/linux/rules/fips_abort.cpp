#include "systems/linux/rules/context.hpp"

namespace wheelaudit::systems {

namespace {

constexpr CauseType<Text> fails_checksum{
    "checksum", "this copy of libcrypto fails its own checksum test on {}",
    "bundle a build of OpenSSL's own source, in place of the one from Red Hat's package",
    "the process aborts there with: FATAL FIPS SELFTEST FAILURE"};

// The library looks for its checksum under its released name, in `.NAME.hmac`. Bundling changes both.
bool has_checksum(const analysis::Installation& installation, const File& library) {
  const std::string checksum = join_path(parent_of(library.path), fmt::format(".{}.hmac", library.name()));
  return formats::elf_of(library)->soname.starts_with("libcrypto.so") &&
         installation.open(checksum).status == analysis::Found::Status::file;
}

void check_fips_mode(const LinuxContext& context, Findings& out) {
  for_each_loaded(context.graph, [&](const LinuxLoad& load, const analysis::LoadedObject& object) {
    const File& file = *object.file;
    if (!formats::elf_of(file)->code.aborts_in_fips_mode || has_checksum(context.installation, file)) return;
    const bool aborts = context.platform.is_in_fips_mode;
    out.push_back(
        {fails_checksum(aborts ? context.platform.name + ", which is in FIPS mode" : "a host in FIPS mode"),
         file.member, aborts ? Severity::error : Severity::note});
    if (aborts) context.reach.exposure_of(load).breakage.apply_to(out.back(), load.way_to(object));
  });
}

}  // namespace

extern const rules::Rule fips_abort{
    .id = "fips-abort",
    .summary = "a bundled libcrypto aborts on a host in FIPS mode",
    .severity = "note; error on a target in that mode",
    .explanation =
        "Red Hat's builds of OpenSSL 1, which the manylinux images have, read /proc/sys/crypto/fips_enabled "
        "as they load. In FIPS mode they compare themselves with a checksum file, and abort if that fails. A "
        "bundled copy is renamed and has no such file. `wheelaudit host` records the mode.",
    .example = {"A wheel bundles the `libcrypto` of the manylinux2014 image.",
                "Bundle one that is built from OpenSSL's own source."},
    .remedy = "use another release, or a build that takes the system's OpenSSL",
    .check_platform = on_linux<check_fips_mode>};

}  // namespace wheelaudit::systems
