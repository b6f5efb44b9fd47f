// A library that only a finding or an address needs. Linking it would make every run start more slowly.
#pragma once

namespace wheelaudit::inline base {

class OnDemandLibrary {
 public:
  // It is sought as the program's other libraries are, and stays loaded. Throws Failure.
  explicit OnDemandLibrary(const char* soname);

  // Throws Failure.
  template <class Function>
  Function* function(const char* name) const {
    return reinterpret_cast<Function*>(find(name));
  }

 private:
  void* find(const char* name) const;

  void* handle_;
};

// Declares a member that is the library's function of that name.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define WHEELAUDIT_FUNCTION_OF(library, name) \
  decltype(&::name) name = (library).function<decltype(::name)>(#name)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace wheelaudit::inline base
