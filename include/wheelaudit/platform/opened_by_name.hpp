// Which GPU and MPI libraries a binary will open with dlopen. This is inferred, never certain.
#pragma once

#include "wheelaudit/model/tree.hpp"

namespace wheelaudit {

// From the libcudart that the package needs or holds, its names and requirements, or else its PTX. 0 if none
// shows.
unsigned cuda_major_of(const Tree& tree, const Package* package);

struct OpenedLibrary {
  Strings names;  // any one will do; the likeliest comes first
  std::string evidence;
  std::string project;  // the wheel that has it, where the table tells
};

std::vector<OpenedLibrary> libraries_opened_by(const File& file, const Tree& tree);

}  // namespace wheelaudit
