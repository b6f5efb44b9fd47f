// Files at their installed paths: those of a wheel, an environment, a directory or one ELF file. The wheels
// of a stack make an environment too, though it is on no disk.
#pragma once

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/binary.hpp"
#include "wheelaudit/model/package.hpp"

namespace wheelaudit::inline model {

enum class InputKind : std::uint8_t { wheel, elf, environment, directory, sdist };

std::string_view name_of(InputKind kind);
constexpr bool is_distribution(InputKind kind) {
  return kind == InputKind::wheel || kind == InputKind::sdist;
}

// Something that a reader could not read, or that installers would read differently.
struct Problem {
  enum class Kind : std::uint8_t { corrupt, ambiguous, refused_by_pypi, limit, unreadable, wrong_hash };

  Kind kind;
  std::string member;
  Cause cause;
  bool stops_reading = false;  // something was left unread, so it cannot be ignored
};

struct File {
  enum class Origin : std::uint8_t {
    input,
    sibling,  // of another wheel that will be installed beside the input
    machine,
    promise,  // it has no bytes: a tag or a distribution says that it will be there
  };

  static constexpr std::uint32_t executable_bits = 0111;  // of a mode: for the owner, the group or others

  // The first slice that a loader model can load. Null if there is none, or the file was not read to the end.
  const Slice* native() const;
  bool is_native() const { return native() != nullptr; }
  bool is_from_inputs() const { return origin == Origin::input || origin == Origin::sibling; }
  std::string_view name() const;

  std::string member;        // what reports call it
  std::string path;          // where it is installed
  std::string digest;        // raw bytes, in the algorithm that RECORD names
  std::string import_lines;  // of Python source; see python/import_lines.hpp
  std::uint64_t size = 0;
  std::shared_ptr<const Binary> binary;
  const Package* package = nullptr;
  Origin origin = Origin::input;
  bool damaged = false;  // its bytes could not be had, and a problem says why
  bool has_size = true;  // a profile keeps none
  bool is_folder = false;
  bool is_executable = false;
  bool has_shebang = false;
  bool may_open_libraries = false;  // it is Python that seems to, or to add a folder of DLLs
  bool may_open_own_files = false;  // and it seems to do so as it is imported, by a path from its own
  bool seems_malformed = false;     // it is Python with a null byte, or the marker of a merge conflict
  bool is_skimmed_whole = true;     // if not, `import_lines` lacks some
};

// Reads a tree's files again, for the few questions that the scan leaves open. One thread uses it.
class FileReader {
 public:
  using Visit = std::function<void(std::string_view)>;

  virtual ~FileReader() = default;
  // Gives the bytes of the file at that index in order, in chunks. False if they cannot be had.
  virtual bool read(size_t index, const File& file, const Visit& visit) = 0;
  // Lends the file as a source of any range, if it can be had.
  virtual void read_at_random(size_t /*index*/, const File& /*file*/,
                              const std::function<void(Source&)>& /*use*/) {}
};

// What keeps an environment's Python from its packages. At most one of the first two is set.
struct PythonFault {
  std::string lost;   // the path at which its Python should be
  std::string moved;  // the path of its Python, which is of another release now
  Version release;    // of that Python
  Version installed_for;
  Strings stranded;  // the projects that were installed for the other release only
  Strings links;     // that lead to its Python
};

// A file that two distributions install with different content.
struct Overwritten {
  std::string member;
  const Package* loser;
  const Package* winner;
};

struct Tree {
  // Wheels are installed under this imaginary folder.
  static constexpr std::string_view wheel_prefix = "/<prefix>";
  // Its folder under lib, for a wheel that serves more than one Python.
  static constexpr std::string_view any_python = "python3.X";

  // Call once `files` is complete, and after any change to it.
  void index();
  const File* find(std::string_view path) const;

  bool read(const File& file, const FileReader::Visit& visit) const;
  void read_at_random(const File& file, const std::function<void(Source&)>& use) const;
  // The whole of a script. Empty if it cannot be read, or is past the limit.
  std::optional<std::string> read_source(const File& file) const;
  const Package* wheel() const { return kind == InputKind::wheel ? packages.front().get() : nullptr; }
  // The wheel whose tags it goes by.
  const Package* tagged_like() const { return kind == InputKind::wheel ? wheel() : newest_wheel; }
  bool is_on_disk() const { return kind != InputKind::wheel && root != wheel_prefix; }
  bool is_stack() const { return is_complete() && !is_on_disk(); }
  // What is not in it is absent. Otherwise, what a requirement supplies is taken to work.
  bool is_complete() const { return kind == InputKind::environment; }
  // Whether a project that was not read may have a top-level module of that name.
  bool may_have_unread(std::string_view module) const {
    return has_unknown_modules || other_modules.contains(module);
  }
  // Whether what is at that path on the disk would be gone. So would a folder that no file is left in.
  bool is_uninstalled(const std::string& path) const {
    return uninstalled.contains(path) && find(path) == nullptr && !folders.contains(path);
  }
  // The folders of sys.path that hold installed projects, in order.
  std::vector<std::string_view> site_folders() const;
  bool is_in_site_folder(std::string_view path) const;

  InputKind kind = InputKind::wheel;
  std::string root;
  std::string site_packages;
  Strings python_path;     // the folders that come before it
  Version python;          // of an environment
  Version python_release;  // 3.12.4, where the environment tells it
  PythonFault python_fault;
  bool listed = false;                // false if not even the list of files could be read
  bool is_damaged_on_server = false;  // or differs there from its stated hash
  std::vector<File> files;
  std::vector<std::shared_ptr<Package>> packages;
  // What an environment's Python sees, and that was not read: the versions of projects, and top-level names.
  std::map<std::string, std::string> other_projects;
  std::set<std::string, std::less<>> other_modules;
  bool has_unknown_modules = false;  // not even their names are known
  std::vector<Overwritten> overwritten;
  // Of an environment in which other releases are tried: the paths on the disk that no longer count.
  std::unordered_set<std::string> uninstalled;
  // Of a stack: the wheel whose tag asks for the newest machine, and the markers that code can see.
  const Package* newest_wheel = nullptr;
  std::map<std::string, std::string, std::less<>> markers;
  std::shared_ptr<FileReader> reader;  // none for a sibling
  std::vector<Problem> problems;

  std::vector<const File*> binaries;  // in member order
  std::unordered_map<std::string_view, const File*> by_path;
  std::unordered_set<std::string_view> folders;
  bool has_doubled_paths = false;
};

// A copy of a wheel's tree, to stand beside another input.
std::unique_ptr<Tree> as_sibling(const Tree& wheel);

// Whether the file is in a wheel that has a tag for a system with that format.
bool is_tagged_for(const File& file, Binary::Format format);

// "torch 2.5.1", or the file's name if it belongs to no package.
std::string project_of(const File& file);
// Its member, and for a sibling's file the project too.
std::string where_is(const File& file);

}  // namespace wheelaudit::inline model
