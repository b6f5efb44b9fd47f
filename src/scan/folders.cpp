#include "wheelaudit/scan/folders.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::scan {

namespace {

// Also a download that was renamed or broken off, such as `a.whl.part`.
bool looks_like_archive(const std::string& name) {
  const std::string lowered = lower(name);
  constexpr std::array endings{".7z",  ".conda", ".deb", ".egg", ".jar",
                               ".pex", ".pyz",   ".rar", ".rpm", ".tar.zst"};
  return !sdist_ending(lowered).empty() ||
         std::ranges::any_of(endings, [&](const char* ending) { return lowered.ends_with(ending); }) ||
         (mentions(lowered, ".whl") && !accompanies_wheels(lowered) && !mentions(lowered, ".whl.sha") &&
          !lowered.ends_with(".md5"));
}

// What a search of a folder for wheels came upon.
class FolderSearch {
 public:
  FolderSearch(const std::string& top, bool is_environment, Sdists sdists)
      : top_(top), is_environment_(is_environment), is_prefix_(is_prefix(top)), sdists_(sdists) {
    enter(top);
  }

  std::vector<Input> distributions;
  std::vector<Input> unreadable;
  Strings other_archives;
  Strings linked_folders;
  std::string binary;
  bool has_other_files = false;

 private:
  // Links to wheels count. Links to folders are not followed, so no loop can arise.
  void enter(const std::string& folder) {
    try {
      for (const FolderEntry& entry : list_folder(folder)) note(folder, entry);
    } catch (const Failure& error) {
      unreadable.push_back({folder, InputKind::directory, error.what()});
    }
  }

  // Every Python carries pip's wheel, and installed packages have archives among their data.
  bool holds_no_inputs(const std::string& folder, const std::string& name) const {
    if (name.starts_with(".wheelaudit-") || name == "ensurepip") return true;
    if (!is_environment_) return false;
    const bool is_part_of_prefix =
        is_prefix_ && folder == top_ &&
        contains(std::array{"envs", "include", "lib", "lib64", "Lib", "pkgs", "share"}, name);
    return is_part_of_prefix || name == "site-packages" || name == "dist-packages" ||
           is_prefix(join_path(folder, name)) || !is_absent(fmt::format("{}/{}/__init__.py", folder, name));
  }

  // The RECORDs are read only once an archive is met.
  bool is_installed(const std::string& path) {
    if (!is_environment_) return false;
    if (!std::exchange(has_read_records_, true))
      for (const FolderEntry& entry : try_list_folder(top_))
        if (entry.name.ends_with(".dist-info"))
          for (const std::string& row :
               split_any(try_read_file(join_path(top_, entry.name) + "/RECORD"), "\r\n"))
            if (const std::string member(before(row, ",")); looks_like_archive(member))
              installed_.insert(join_path(top_, member));
    return installed_.contains(path);
  }

  void note(const std::string& folder, const FolderEntry& entry) {
    const std::string path = join_path(folder, entry.name);
    if (entry.type == FileType::folder) {
      if (!holds_no_inputs(folder, entry.name)) enter(path);
    } else if (looks_like_archive(entry.name)) {
      if (!is_installed(path)) note_archive(path);
    } else if (entry.type == FileType::link && type_of(path) == FileType::folder) {
      linked_folders.push_back(path);
    } else {
      has_other_files = has_other_files || !accompanies_wheels(path);
      if (binary.empty() && (is_shared_object_name(entry.name) || folder.ends_with("/bin"))) binary = path;
    }
  }

  void note_archive(const std::string& path) {
    if (path.ends_with(".whl"))
      distributions.push_back({path});
    else if (is_taken_as_sdist(path, sdists_))
      distributions.push_back({path, InputKind::sdist});
    else if (sdists_ == Sdists::read && path.ends_with(".egg"))
      distributions.push_back({path, InputKind::wheel, path + ": an egg, which twine and PyPI refuse"});
    else
      other_archives.push_back(path);
  }

  const std::string& top_;
  bool is_environment_;
  bool is_prefix_;
  Sdists sdists_;
  bool has_read_records_ = false;
  std::set<std::string> installed_;
};

}  // namespace

bool is_prefix(const std::string& folder) {
  return type_of(folder + "/pyvenv.cfg") != FileType::absent ||
         type_of(folder + "/conda-meta") != FileType::absent;
}

bool accompanies_wheels(std::string_view path) {
  constexpr std::array endings{".asc",         ".sig",        ".sigstore", ".sigstore.json",
                               ".attestation", ".provenance", ".metadata", ".intoto.jsonl"};
  return std::ranges::any_of(endings, [&](const char* ending) { return path.ends_with(ending); });
}

bool is_taken_as_sdist(std::string_view path, Sdists sdists) {
  return !sdist_ending(path).empty() &&
         (sdists == Sdists::read ||
          (sdists == Sdists::list && !release_named_by(base_name(path)).first.empty()));
}

std::vector<Input> inputs_in_folder(const std::string& folder, const PassedOver& passed_over, Sdists sdists) {
  const auto is_installed = [](const FolderEntry& entry) { return entry.name.ends_with(".dist-info"); };
  const bool is_environment = std::ranges::any_of(list_folder(folder), is_installed) || is_prefix(folder);
  FolderSearch search(folder, is_environment, sdists);
  std::vector<Input>& inputs = search.distributions;
  // A program's folder may well hold a tarball.
  const bool has_wheels = contains(inputs, InputKind::wheel, &Input::kind);
  if (!has_wheels && search.has_other_files && sdists != Sdists::read)
    for (const Input& sdist : std::exchange(inputs, {})) search.other_archives.push_back(sdist.path);
  if (!search.other_archives.empty()) passed_over(describe_passed_over(search.other_archives));
  if (is_environment) inputs.insert(inputs.begin(), {folder, InputKind::environment});
  if (inputs.empty()) inputs.push_back({folder, InputKind::directory});
  if (!is_distribution(inputs[0].kind)) return inputs;

  append(inputs, search.unreadable);
  for (const std::string& link : search.linked_folders)
    if (!is_within(real_path(link), real_path(folder)))
      passed_over(link + ": a link to another folder; passed over");
  if (!search.binary.empty())
    passed_over(fmt::format("{} holds wheels, so its other files, such as {}, are passed over", folder,
                            search.binary));
  return inputs;
}

}  // namespace wheelaudit::scan
