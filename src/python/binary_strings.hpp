// An extension module imports others by calling PyImport_ImportModule or the like, as Cython does for each
// `cimport`. The code is not decoded, but the name is a string in the file.
#pragma once

#include "wheelaudit/python/modules.hpp"

namespace wheelaudit::python {

// The other modules of its package whose whole name is among its strings, if it imports any module at all.
std::vector<const Module*> modules_named_in(ModuleIndex& modules, const File& extension,
                                            const Module& module);

// Whether one of the words stands anywhere in a file of any size. True also if the file cannot be read.
bool may_mention(const Tree& tree, const File& file, std::initializer_list<std::string_view> words);

}  // namespace wheelaudit::python
