#include "systems/linux/plat.hpp"

#include "systems/linux/tags.hpp"
#include "wheelaudit/model/architecture.hpp"

namespace wheelaudit::systems {

LinuxPlat::LinuxPlat(const std::string& text) : tag_(PlatformTag::parse(text)) {
  const bool names_enough = tag_.architecture.empty() ? tag_.libc != Libc::none : has_linux_policy(tag_);
  const bool has_real_release =
      tag_.libc == Libc::none || tag_.libc_version[0] == (tag_.libc == Libc::glibc ? 2 : 1);
  if (names_enough && has_real_release) return;
  const Strings usual{"manylinux2014",         "manylinux2014_x86_64",   "manylinux_2_28",
                      "manylinux_2_28_x86_64", "manylinux_2_28_aarch64", "musllinux_1_2_x86_64"};
  throw Failure(fmt::format("unknown platform tag '{}'{}", text,
                            did_you_mean(text, usual, "; see `wheelaudit list policies`")));
}

std::optional<PlatformTag> LinuxPlat::in_place_of(const PlatformTag& own) const {
  const bool same_cpu = tag_.architecture.empty() ||
                        find_architecture(tag_.architecture) == find_architecture(own.architecture);
  const bool same_libc = tag_.libc == own.libc || tag_.libc == Libc::none || own.libc == Libc::none;
  if (!same_cpu || !same_libc) return std::nullopt;
  return PlatformTag::parse(fmt::format("{}_{}", tag_.policy_name(), own.architecture));
}

Failure LinuxPlat::unused() const {
  return Failure{fmt::format(
      "--plat {} applies to no input: none is for Linux with that libc and architecture", tag_.text)};
}

}  // namespace wheelaudit::systems
