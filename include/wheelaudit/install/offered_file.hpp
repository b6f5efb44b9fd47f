// Which of the files of a pinned release an installer takes.
#pragma once

#include "wheelaudit/install/target_environment.hpp"
#include "wheelaudit/scan/input.hpp"

namespace wheelaudit::install {

// A wheel or an sdist, as far as it is known before it is read.
struct OfferedFile {
  bool is_wheel() const { return input.kind == InputKind::wheel; }

  scan::Input input;
  std::string version;
  WheelName name;  // of a wheel
  std::string requires_python;
  std::optional<std::string> yanked;  // with the reason
};

bool are_all_yanked(std::span<const OfferedFile> files);
// "yanked", with the reason.
std::string describe_yanking(const OfferedFile& file);

// pip ranks `linux_x86_64` above manylinux and musllinux, and uv below them (its compatible_tags).
enum class Installer : std::uint8_t { pip, uv };

struct FileCriteria {
  bool admits(const OfferedFile& file) const;

  Installer installer = Installer::pip;
  bool prefers_wheels = false;  // to the sdist of a later version
  Strings specifiers;
  Strings wanted_hashes;
};

// As pip orders them (its CandidateEvaluator): a wanted hash, not yanked, the version, a wheel before an
// sdist, the tag and the build. Null if none installs.
const OfferedFile* best_file(std::span<const OfferedFile> files, const TargetEnvironment& environment,
                             const FileCriteria& criteria = {});
// "its wheels need glibc 2.28", as far as their names and the index tell.
std::string why_none_installs(std::span<const OfferedFile> files, const TargetEnvironment& environment);

}  // namespace wheelaudit::install
