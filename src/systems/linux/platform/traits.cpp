#include "wheelaudit/systems/linux/platform/traits.hpp"

#include "systems/linux/platform/hwcaps.hpp"

namespace wheelaudit::systems {

LoaderTraits LoaderTraits::of_release(Libc libc, const Version& version, const Architecture& architecture,
                                      bool and_later) {
  LoaderTraits traits{.libc = libc,
                      .version = version,
                      .architecture = &architecture,
                      .interpreter = std::string(architecture.glibc_interpreter),
                      .page_size = architecture.largest_page};
  if (libc == Libc::musl) {
    traits.interpreter = fmt::format("/lib/ld-musl-{}.so.1", architecture.musl_name);
    traits.ignores_relr = version < Version{1, 2, 4};
    return traits;
  }
  const auto until = [&](std::uint32_t minor) { return version < Version{2, minor}; };
  const auto from = [&](std::uint32_t minor) { return and_later || !until(minor); };
  // Elsewhere it names the model of the CPU.
  if (contains(std::array{"x86_64", "i686", "aarch64"}, architecture.name))
    traits.platform_token = architecture.name;
  traits.refuses_pie = from(30);
  traits.refuses_executable_stack = from(41);
  traits.ignores_relr = until(36);
  traits.demands_relr_marker = from(36);
  traits.checks_segment_alignment = until(35);
  traits.checks_isa_level = traits.searches_hwcaps = from(33);
  traits.stops_at_version_file = until(30);
  traits.demands_version_table = until(41);
  traits.keeps_origin_before_dot = until(17);
  traits.spends_all_static_tls = until(28);
  return traits;
}

void LoaderTraits::adjust_to_binary(std::string_view loader) {
  if (libc != Libc::glibc) return;
  refuses_pie = mentions(loader, "cannot dynamically load position-independent executable");
  checks_isa_level = mentions(loader, "CPU ISA level is lower than required");
  searches_hwcaps = mentions(loader, "glibc-hwcaps");
  stops_at_version_file = mentions(loader, "with link time reference");
  demands_version_table = mentions(loader, "version->filename == NULL");
  spends_all_static_tls = !mentions(loader, "optional_static_tls");
  skips_other_byte_order = mentions(loader, architecture->triplet);
  subfolders = legacy_subfolders(*this);
}

std::span<const Behaviour> behaviours() {
  static constexpr std::array<Behaviour, 12> all{{
      {"refuses-pie", &LoaderTraits::refuses_pie},
      {"refuses-executable-stack", &LoaderTraits::refuses_executable_stack},
      {"ignores-relr", &LoaderTraits::ignores_relr},
      {"demands-relr-marker", &LoaderTraits::demands_relr_marker},
      {"checks-segment-alignment", &LoaderTraits::checks_segment_alignment},
      {"checks-isa-level", &LoaderTraits::checks_isa_level},
      {"searches-hwcaps", &LoaderTraits::searches_hwcaps},
      {"stops-at-version-file", &LoaderTraits::stops_at_version_file},
      {"demands-version-table", &LoaderTraits::demands_version_table},
      {"skips-other-byte-order", &LoaderTraits::skips_other_byte_order},
      {"keeps-origin-before-dot", &LoaderTraits::keeps_origin_before_dot},
      {"spends-all-static-tls", &LoaderTraits::spends_all_static_tls},
  }};
  return all;
}

}  // namespace wheelaudit::systems
