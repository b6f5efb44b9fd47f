#include "wheelaudit/repair/patch.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/process.hpp"
#include "wheelaudit/base/io/programs.hpp"
#include "wheelaudit/formats/elf/reader.hpp"

namespace wheelaudit::repair {

namespace {

void run_on_file(Strings command, const std::string& file, const std::string& member) {
  command.push_back(file.starts_with('-') ? "./" + file : file);
  if (const ProcessOutput output = run_program(command); !output.succeeded)
    throw Failure(fmt::format("{} failed on {}: {}", base_name(command[0]), member, trim(output.text)));
}

// False if the file has no PT_GNU_STACK to change.
bool clear_stack_flag(const std::string& file) {
  InputFile input(file);
  const auto offset = formats::stack_flags_offset(input);
  if (!offset) return false;
  const bool little_endian = input.read(EI_DATA, 1, "ELF header").bytes()[0] == ELFDATA2LSB;
  const std::uint8_t flags = PF_R | PF_W;
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  const bool written =
      pwrite(descriptor, &flags, 1, static_cast<off_t>(*offset + (little_endian ? 0 : 3))) == 1;
  if (close(descriptor) != 0 || !written) throw system_failure("cannot write " + file);
  return true;
}

// 0.14.3 mixes up two edits in one call, and 0.17.2 can move .init and leave DT_INIT behind, both in silence.
std::string why_too_old(const std::string& patchelf) {
  constexpr Version oldest{0, 19};
  const ProcessOutput output = run_program({patchelf, "--version"});
  const Strings words = split_any(output.text);
  const auto label = std::ranges::find(words, "patchelf");
  const std::string stated = output.succeeded && words.end() - label > 1 ? *std::next(label) : "";
  const Strings parts = split_any(stated, ".");
  if (parts.size() >= 2 && Version::parse(parts[0] + "." + parts[1]) >= oldest) return "";
  return fmt::format(
      "repair needs patchelf {0} or later, since older ones damage files, and {1} {2}; run `pip install "
      "'patchelf>={0}'`, or install wheelaudit with its `repair` extra",
      oldest.text(), patchelf, stated.empty() ? "does not tell its version" : "is " + stated);
}

}  // namespace

Patcher::Patcher(const std::string& name) {
  if (name == "none") {
    obstacle_ = "the wheel needs patching, which --patcher none forbids";
    return;
  }
  obstacle_ = fmt::format(
      "repair needs the {0} program, and it is not on PATH; install it with `pip install {0}`, or install "
      "wheelaudit with its `repair` extra",
      name);
  for (const std::string& place : places_of_helper(name)) {
    program_ = find_program(place);
    if (!program_.empty()) obstacle_ = name == "patchelf" ? why_too_old(program_) : "";
    if (obstacle_.empty()) return;
  }
}

const std::string& Patcher::program() const {
  if (!obstacle_.empty()) throw Failure(obstacle_);
  return program_;
}

void Patcher::apply(const Patch& patch, const std::string& file, const std::string& member) const {
  // Stripping comes first, because strip can break what patchelf has moved.
  if (patch.strip) run_on_file({"strip", "-s"}, file, member);
  if (patch.clear_executable_stack && !clear_stack_flag(file))
    run_on_file({program(), "--clear-execstack"}, file, member);
  if (!patch.needs_patchelf()) return;
  Strings command{program()};
  if (!patch.soname.empty()) append(command, {"--set-soname", patch.soname});
  for (const auto& [from, to] : patch.replaced) append(command, {"--replace-needed", from, to});
  for (const std::string& name : patch.removed) append(command, {"--remove-needed", name});
  if (patch.search_path && patch.search_path->empty()) command.emplace_back("--remove-rpath");
  if (patch.search_path && !patch.search_path->empty()) {
    if (!patch.as_runpath) command.emplace_back("--force-rpath");
    append(command, {"--set-rpath", join(*patch.search_path, ":")});
  }
  // patchelf would read an argument that starts with @ from a file of that name.
  if (std::ranges::any_of(command, [](const std::string& argument) { return argument.starts_with('@'); }))
    throw Failure(member + " names a library that starts with @, which patchelf cannot take");
  run_on_file(std::move(command), file, member);
}

}  // namespace wheelaudit::repair
