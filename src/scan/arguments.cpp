#include "wheelaudit/scan/arguments.hpp"

#include <fnmatch.h>

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/bytes/keep.hpp"
#include "wheelaudit/bytes/source.hpp"
#include "wheelaudit/elf/reader.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/net/url.hpp"
#include "wheelaudit/scan/disk.hpp"
#include "wheelaudit/scan/formats.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit {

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

bool accompanies_wheels(std::string_view path) {
  constexpr std::array endings{".asc",         ".sig",        ".sigstore", ".sigstore.json",
                               ".attestation", ".provenance", ".metadata", ".intoto.jsonl"};
  return std::ranges::any_of(endings, [&](const char* ending) { return path.ends_with(ending); });
}

bool is_named_as_sdist(std::string_view path) { return !sdist_ending(path).empty(); }

bool is_elf_file(const std::string& path) {
  InputFile file(path);
  const Buffer head = file.read(0, std::min<std::uint64_t>(file.size(), elf_magic.size()), "magic");
  return starts_as_elf(head.bytes(), base_name(path));
}

// What a search of a folder for wheels came upon.
struct FolderSearch {
  // Links to wheels count. Links to folders are not followed, so no loop can arise.
  void enter(const std::string& folder) {
    try {
      for (const FolderEntry& entry : list_folder(folder)) note(folder, entry);
    } catch (const Failure& error) {
      unreadable.push_back({folder, InputKind::directory, error.what()});
    }
  }

  void note(const std::string& folder, const FolderEntry& entry) {
    const std::string path = join_path(folder, entry.name);
    if (entry.type == FileType::folder) {
      // Every Python carries pip's wheel.
      if (!entry.name.starts_with(".wheelaudit-") && entry.name != "ensurepip") enter(path);
    } else if (entry.name.ends_with(".whl")) {
      distributions.push_back({path});
    } else if (sdists == Sdists::take && is_named_as_sdist(entry.name)) {
      distributions.push_back({path, InputKind::sdist});
    } else if (sdists == Sdists::take && entry.name.ends_with(".egg")) {
      distributions.push_back({path, InputKind::wheel, path + ": an egg, which twine and PyPI refuse"});
    } else if (entry.type == FileType::link && type_of(path) == FileType::folder) {
      linked_folders.push_back(path);
    } else if (binary.empty() && (is_shared_object_name(entry.name) || folder.ends_with("/bin"))) {
      binary = path;
    }
  }

  Sdists sdists;
  std::vector<Input> distributions;
  std::vector<Input> unreadable;
  Strings linked_folders;
  std::string binary;
};

void add_folder(const std::string& path, std::vector<Input>& inputs, const PassedOver& passed_over,
                Sdists sdists) {
  if (is_environment(path)) {
    inputs.push_back({path, InputKind::environment});
    return;
  }
  FolderSearch search{sdists};
  search.enter(path);
  if (search.distributions.empty()) {
    inputs.push_back({path, InputKind::directory});
    return;
  }
  append(inputs, search.distributions);
  append(inputs, search.unreadable);
  for (const std::string& link : search.linked_folders)
    if (!is_within(real_path(link), real_path(path)))
      passed_over(link + ": a link to another folder; passed over");
  if (!search.binary.empty())
    passed_over(
        fmt::format("{} holds wheels, so its other files, such as {}, are passed over", path, search.binary));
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
      add_folder(path, inputs, passed_over, sdists);
    else if (path.ends_with(".whl"))
      inputs.push_back({path});
    else if (sdists == Sdists::take && is_named_as_sdist(path))
      inputs.push_back({path, InputKind::sdist});
    else if (type == FileType::regular && (is_named_as_sdist(path) || accompanies_wheels(path)))
      passed_over(path + ": not a wheel; passed over");
    else if (is_elf_file(path))
      inputs.push_back({path, InputKind::elf});
    else
      throw Failure(fmt::format("{}: not a wheel, an ELF file or a folder{}", path, hint_for(path)));
  } catch (const Failure& error) {
    inputs.push_back({path, type == FileType::folder ? InputKind::directory : InputKind::elf, error.what()});
  }
}

}  // namespace

std::vector<Input> collect_inputs(const Strings& arguments, const PassedOver& passed_over, Sdists sdists) {
  std::vector<Input> inputs;
  for (const std::string& argument : arguments) {
    if (is_web_address(argument) && is_absent(argument))
      throw Failure(fmt::format("{}: only a path that `check` or `show` audits may be an address",
                                before(argument, "?")));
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
  return inputs;
}

}  // namespace wheelaudit
