#include "wheelaudit/repair/patch.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/bytes/process.hpp"
#include "wheelaudit/elf/reader.hpp"
#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

namespace {

void run_on_file(Strings command, const std::string& file, const std::string& member) {
  command.push_back(file.starts_with('-') ? "./" + file : file);
  if (const ProcessOutput output = run_program(command); !output.succeeded)
    throw Failure(fmt::format("{} failed on {}: {}", base_name(command[0]), member, trim(output.text)));
}

// False if the file has no PT_GNU_STACK to change.
bool clear_stack_flag(const std::string& file) {
  InputFile input(file);
  const auto offset = stack_flags_offset(input);
  if (!offset) return false;
  const bool little_endian = input.read(EI_DATA, 1, "ELF header").bytes()[0] == ELFDATA2LSB;
  const std::uint8_t flags = PF_R | PF_W;
  const int descriptor = open(file.c_str(), O_WRONLY | O_CLOEXEC);
  const bool written =
      pwrite(descriptor, &flags, 1, static_cast<off_t>(*offset + (little_endian ? 0 : 3))) == 1;
  if (close(descriptor) != 0 || !written) throw system_failure("cannot write " + file);
  return true;
}

}  // namespace

std::string find_patcher(const std::string& name) {
  if (name == "none") throw Failure("the wheel needs patching, which --patcher none forbids");
  for (const std::string& place : {join_path(parent_of(real_path("/proc/self/exe")), name), name})
    if (std::string path = find_program(place); !path.empty()) return path;
  throw Failure(
      fmt::format("repair needs the {0} program, and it is not on PATH; install it with `pip install {0}`, "
                  "or install wheelaudit with its `repair` extra",
                  name));
}

void apply_patch(const Patch& patch, const std::string& file, const std::string& member,
                 const std::string& patcher) {
  // Stripping comes first, because strip can break what patchelf has moved.
  if (patch.strip) run_on_file({"strip", "-s"}, file, member);
  if (patch.clear_executable_stack && !clear_stack_flag(file))
    run_on_file({find_patcher(patcher), "--clear-execstack"}, file, member);
  if (!patch.needs_patchelf()) return;
  Strings command{find_patcher(patcher)};
  if (!patch.soname.empty()) append(command, {"--set-soname", patch.soname});
  for (const auto& [from, to] : patch.replaced) append(command, {"--replace-needed", from, to});
  for (const std::string& name : patch.removed) append(command, {"--remove-needed", name});
  if (patch.search_path && patch.search_path->empty()) command.emplace_back("--remove-rpath");
  if (patch.search_path && !patch.search_path->empty())
    append(command, {"--force-rpath", "--set-rpath", join(*patch.search_path, ":")});
  // patchelf would read an argument that starts with @ from a file of that name.
  if (std::ranges::any_of(command, [](const std::string& argument) { return argument.starts_with('@'); }))
    throw Failure(member + " names a library that starts with @, which patchelf cannot take");
  run_on_file(std::move(command), file, member);
}

}  // namespace wheelaudit
