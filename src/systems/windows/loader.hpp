// The Windows loader, as CPython calls it (Python/dynload_win.c, and Microsoft's "Dynamic-link library search
// order").
//
// A file names a DLL without a path, and has no run path. A loaded DLL of that name serves first. Then come
// the folder of the file that was asked for, which also serves what its DLLs need; the folder of python.exe;
// those that os.add_dll_directory has added; and System32. PATH is searched only for a program, and by Python
// before 3.8. With `winmode=0`, ctypes searches PATH in place of the file's own folder and the added ones.
// Case is ignored. An import names its DLL, which may forward it to another.
#pragma once

#include "systems/common/loader.hpp"

namespace wheelaudit::systems {

// Part of Windows, or one of the API sets that stand for such a DLL.
bool is_windows_dll(std::string_view dll);
bool is_interpreter_dll(std::string_view dll);

std::unique_ptr<PlainLoader> make_windows_loader(const analysis::Installation& installation,
                                                 const TagPlatform& platform);

}  // namespace wheelaudit::systems
