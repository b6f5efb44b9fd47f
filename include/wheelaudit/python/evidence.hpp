// What a package's code shows short of following it from an import. This is weak evidence: it can turn an
// error into a warning, or keep a library from being called a plug-in, and no more.
#pragma once

#include "wheelaudit/python/code.hpp"

namespace wheelaudit::python {

class Evidence {
 public:
  explicit Evidence(Code& code) : code_(code), tree_(code.tree()) {}

  Code& code() const { return code_; }

  // Each gives the first place in the package where it is so.
  std::optional<SourceLine> opening_of(const File& library);
  std::optional<SourceLine> unknown_opening(const Package* package);
  // A string in the code, and not a comment or a docstring.
  std::optional<SourceLine> naming_of(const File& binary);
  std::optional<SourceLine> library_path_setting(const Package* package,
                                                 std::string_view variable = "LD_LIBRARY_PATH");

  bool is_opened_along_path(const File& library);
  // Whether the file that opens it also opens, with no guard, a library whose name is not known.
  bool may_be_opened_unguarded(const File& library);
  // A module that, as it is imported and with no guard, opens a library whose path is not known and may be
  // this.
  const Step* blind_opening(const File& library);
  // A file that could not be followed and may have the binary's name in it, or null.
  const File* unread_code_naming(const File& binary);
  // The same in words, with the cause, or empty.
  std::string describe_unread_code(const File& binary);
  // Whether the package has code that imports files by their paths, and that has the module's name.
  bool may_import_by_path(const Package* package, std::string_view module);
  bool may_change_modes(const Package* package);
  // Whether the file, or a helper beside it, may ask what the CPU can do.
  bool may_ask_about_cpu(const File& file);
  // Whether a line of the wheel seems to import a top-level package.
  bool imports(std::string_view top_level);

 private:
  // What the functions and the imports of some files may open.
  struct Openings {
    std::map<const File*, SourceLine> of_library;
    std::set<const File*> along_path;
    std::optional<SourceLine> unknown;
    std::map<std::string_view, const Step*> blind;  // by folder, if that is known
  };

  Openings find_openings(std::vector<const File*> files);
  const Openings& openings_in(const Package* package);
  const Openings& all_openings();
  void read_strings(const Package* package);
  void read_strings(const File& file, std::string_view source);

  Code& code_;
  const Tree& tree_;
  std::map<const Package*, Openings> openings_;
  std::optional<Openings> all_openings_;
  std::set<const Package*> with_strings_;
  // Binaries by the names that no string has had yet.
  std::map<std::pair<const Package*, std::string>, std::vector<const File*>> unnamed_;
  std::map<const File*, SourceLine> namings_;
  std::map<std::pair<const Package*, std::string_view>, SourceLine> library_path_settings_;
  std::optional<std::set<std::string_view>> imported_;
  std::map<const Package*, std::set<std::string, std::less<>>> words_of_importers_;
  std::map<std::string_view, bool> asks_about_cpu_;  // by folder
};

// Whether a script starts with a `#!` line that names Python.
bool names_python(std::string_view script);
// The same, of a file that is read again.
bool is_python_script(const Tree& tree, const File& file);

}  // namespace wheelaudit::python
