// dyld, the loader of macOS and iOS (dyld/Loader.cpp and JustInTimeLoader.cpp in Apple's source).
//
// A file names each library by a path. That may start with @loader_path, the file's own folder; with
// @executable_path, the program's; or with @rpath, for which dyld tries the run paths of the file, and then
// those of each file that it is being loaded for. A loaded file whose install name is that path serves
// without a search. For a file from an SDK before macOS 14, the bare name is at last tried in /usr/local/lib
// and /usr/lib. An import names its library, and only that and what it re-exports are asked for the symbol.
#pragma once

#include "systems/apple/platform.hpp"
#include "systems/common/loader.hpp"

namespace wheelaudit::systems {

std::unique_ptr<PlainLoader> make_dyld(const analysis::Installation& installation,
                                       const ApplePlatform& platform);

}  // namespace wheelaudit::systems
