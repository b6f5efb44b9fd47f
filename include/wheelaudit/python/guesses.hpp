// What a package's Python code seems to do to the loader. These are guesses from words in the source, and
// nothing outside this file looks at that text.
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit {

// Whether a script is worth keeping for the questions below.
bool may_load_libraries(std::string_view source);

inline bool has_loading_scripts(const Tree& tree) { return !tree.loading_scripts.empty(); }

// Each gives the first script of the package that seems to do so, or null.
const File* script_opening(const Tree& tree, const File& library);
const File* script_naming(const Tree& tree, const File& file);
const File* script_using_ctypes(const Tree& tree, const Package* package);
const File* script_loading_globally(const Tree& tree, const Package* package);
const File* script_setting_library_path(const Tree& tree, const Package* package);

// True for two builds of one module, of which a package picks one, such as MPI.mpich.so and MPI.openmpi.so.
bool are_builds_of_one_module(const File& a, const File& b);

}  // namespace wheelaudit
