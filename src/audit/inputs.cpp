#include "wheelaudit/audit/inputs.hpp"

#include <glob.h>

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/bytes/source.hpp"
#include "wheelaudit/elf/reader.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/scan/disk.hpp"

namespace wheelaudit {

namespace {

Strings expand_glob(const std::string& pattern) {
  glob_t matches{};
  Strings paths;
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches) == 0)
    paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  sort_unique(paths);
  return paths;
}

bool accompanies_wheels(std::string_view path) {
  constexpr std::array endings{".tar.gz",     ".tar.bz2",  ".tar.xz",      ".tgz",           ".zip",
                               ".asc",        ".sig",      ".sigstore",    ".sigstore.json", ".attestation",
                               ".provenance", ".metadata", ".intoto.jsonl"};
  return std::ranges::any_of(endings, [&](const char* ending) { return path.ends_with(ending); });
}

bool starts_as_elf(const std::string& path) {
  InputFile file(path);
  const Buffer head = file.read(0, std::min<std::uint64_t>(file.size(), elf_magic.size()), "magic");
  const std::string_view text = as_text(head.bytes());
  return text == elf_magic ||
         (!text.empty() && elf_magic.starts_with(text) && is_shared_object_name(base_name(path)));
}

// Links to wheels count. Links to folders are not followed, so no loop can arise.
void find_wheels(const std::string& folder, std::vector<Input>& wheels, std::vector<Input>& unreadable,
                 std::string& binary) {
  try {
    for (const FolderEntry& entry : list_folder(folder)) {
      const std::string path = join_path(folder, entry.name);
      if (entry.type != FileType::folder) {
        if (entry.name.ends_with(".whl")) wheels.push_back({path});
        if (binary.empty() && (is_shared_object_name(entry.name) || folder.ends_with("/bin"))) binary = path;
      } else if (!entry.name.starts_with(".wheelaudit-") &&
                 entry.name != "ensurepip") {  // every Python carries pip's wheel
        find_wheels(path, wheels, unreadable, binary);
      }
    }
  } catch (const Failure& error) {
    unreadable.push_back({folder, InputKind::directory, error.what()});
  }
}

void add_folder(const std::string& path, std::vector<Input>& inputs,
                const std::function<void(const std::string&)>& passed_over) {
  if (is_environment(path)) {
    inputs.push_back({path, InputKind::environment});
    return;
  }
  const size_t before_search = inputs.size();
  std::vector<Input> unreadable;
  std::string binary;
  find_wheels(path, inputs, unreadable, binary);
  if (inputs.size() == before_search) {
    inputs.push_back({path, InputKind::directory});
    return;
  }
  append(inputs, unreadable);
  if (!binary.empty())
    passed_over(
        fmt::format("{} holds wheels, so its other files, such as {}, are passed over", path, binary));
}

void add_path(const std::string& path, std::vector<Input>& inputs,
              const std::function<void(const std::string&)>& passed_over) {
  const FileType type = type_of(path);
  try {
    if (type == FileType::folder)
      add_folder(path, inputs, passed_over);
    else if (path.ends_with(".whl"))
      inputs.push_back({path});
    else if (type == FileType::regular && accompanies_wheels(path))
      passed_over(path + ": not a wheel; passed over");
    else if (starts_as_elf(path))
      inputs.push_back({path, InputKind::elf});
    else
      throw Failure(path + ": not a wheel, an ELF file or a folder");
  } catch (const Failure& error) {
    inputs.push_back({path, type == FileType::folder ? InputKind::directory : InputKind::elf, error.what()});
  }
}

}  // namespace

std::vector<Input> collect_inputs(const Strings& arguments,
                                  const std::function<void(const std::string&)>& passed_over) {
  std::vector<Input> inputs;
  for (const std::string& argument : arguments) {
    const bool is_pattern = argument.find_first_of("*?[") != std::string::npos &&
                            type_without_following(argument) == FileType::absent;
    const Strings paths = is_pattern ? expand_glob(argument) : Strings{argument};
    if (paths.empty()) inputs.push_back({argument, InputKind::wheel, argument + ": no file matches"});
    for (const std::string& path : paths) add_path(path, inputs, passed_over);
  }
  return inputs;
}

}  // namespace wheelaudit
