#include "wheelaudit/scan/arguments.hpp"

#include <fnmatch.h>

#include "scan/formats.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/keep.hpp"
#include "wheelaudit/base/io/programs.hpp"
#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/formats/elf/reader.hpp"
#include "wheelaudit/net/url.hpp"
#include "wheelaudit/scan/folders.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::scan {

namespace {

// glob(3) passes over what it may not search. Here a folder that cannot be listed goes into `unreadable`.
Strings expand_glob(const std::string& pattern, std::vector<Input>& unreadable) {
  Strings paths{pattern.starts_with('/') ? "/" : ""};
  for (const std::string& part : split_any(pattern, "/")) {
    Strings matches;
    for (const std::string& path : paths) {
      const std::string folder = join_path(path, ".");
      if (is_absent(folder)) continue;
      if (part.find_first_of("*?[\\") == std::string::npos) {
        if (!is_absent(join_path(path, part))) matches.push_back(join_path(path, part));
        continue;
      }
      try {
        for (const FolderEntry& entry : list_folder(path.empty() ? folder : path))
          if (fnmatch(part.c_str(), entry.name.c_str(), FNM_PERIOD) == 0)
            matches.push_back(join_path(path, entry.name));
      } catch (const Failure& error) {
        unreadable.push_back({path, InputKind::directory, error.what()});
      }
    }
    paths = std::move(matches);
  }
  if (pattern.ends_with('/')) {
    for (std::string& path : paths) path += '/';
    std::erase_if(paths, is_absent);
  }
  sort_unique(paths);
  return paths;
}

bool is_elf_file(const std::string& path) {
  InputFile file(path);
  const Buffer head = file.read(0, std::min<std::uint64_t>(file.size(), formats::elf_magic.size()), "magic");
  return starts_as_elf(head.bytes(), base_name(path));
}

std::string_view hint_for(std::string_view other_file) {
  if (other_file.ends_with(".txt")) return "; give a requirements file with -r";
  return other_file.ends_with(".lock")
             ? "; `check` reads uv.lock and pylock.toml, so export it as one of those"
             : "";
}

void add_path(const std::string& path, std::vector<Input>& inputs, const PassedOver& passed_over,
              Sdists sdists) {
  const FileType type = type_of(path);
  try {
    if (type == FileType::folder)
      append(inputs, inputs_in_folder(path, passed_over, sdists));
    else if (path.ends_with(".whl"))
      inputs.push_back({path});
    else if (is_taken_as_sdist(path, sdists) && (sdists == Sdists::read || type == FileType::regular))
      inputs.push_back({path, InputKind::sdist});
    else if (type == FileType::regular && (!sdist_ending(path).empty() || accompanies_wheels(path)))
      passed_over(describe_passed_over({path}));
    else if (is_elf_file(path))
      inputs.push_back({path, InputKind::elf});
    else
      throw Failure(fmt::format("{}: not a wheel, an ELF file or a folder{}", path, hint_for(path)));
  } catch (const Failure& error) {
    inputs.push_back({path, type == FileType::folder ? InputKind::directory : InputKind::elf, error.what()});
  }
}

}  // namespace

std::string describe_passed_over(const Strings& paths) {
  return fmt::format("{}: not {}; passed over", listed(paths), paths.size() == 1 ? "a wheel" : "wheels");
}

std::vector<Input> collect_inputs(const Strings& arguments, const PassedOver& passed_over, Sdists sdists) {
  std::vector<Input> inputs;
  for (const std::string& argument : arguments) {
    if (net::is_web_address(argument) && is_absent(argument))
      throw Failure(argument + ": only a path that `check` or `show` audits may be an address");
    const bool is_pattern = argument.find_first_of("*?[") != std::string::npos &&
                            type_without_following(argument) == FileType::absent;
    std::vector<Input> unreadable;
    const Strings paths = is_pattern ? expand_glob(argument, unreadable) : Strings{argument};
    if (paths.empty() && unreadable.empty())
      inputs.push_back({argument, InputKind::wheel, argument + ": no file matches"});
    for (const std::string& path : paths) {
      keep_file(path);
      add_path(path, inputs, passed_over, sdists);
    }
    append(inputs, unreadable);
  }
  // This run may read some of them late, or leave them to another shard.
  for (const Input& input : inputs) keep_file(input.path);
  for (const Input& input : inputs)
    if (!is_distribution(input.kind) && input.error.empty()) forbid_running(input.path);
  return inputs;
}

}  // namespace wheelaudit::scan
