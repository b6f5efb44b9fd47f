#include "wheelaudit/base/io/on_demand.hpp"

#include <dlfcn.h>

#include "wheelaudit/base/common.hpp"

namespace wheelaudit::inline base {

namespace {

void* loaded_or_throw(void* found) {
  if (found == nullptr) throw Failure(fmt::format("cannot load a library of its own: {}", dlerror()));
  return found;
}

}  // namespace

OnDemandLibrary::OnDemandLibrary(const char* soname) : handle_(loaded_or_throw(dlopen(soname, RTLD_NOW))) {}

void* OnDemandLibrary::find(const char* name) const { return loaded_or_throw(dlsym(handle_, name)); }

}  // namespace wheelaudit::inline base
