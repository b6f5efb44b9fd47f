// glibc is a family of libraries: libc, libm, librt, libpthread, the loader and others. A symbol is found
// only in those that are loaded, and releases have moved symbols between them and hidden old ones. A hidden
// definition serves only a reference that names its version. policies/glibc-symbols.tsv has the history.
#pragma once

#include "wheelaudit/base/version.hpp"
#include "wheelaudit/model/architecture.hpp"

namespace wheelaudit::systems {

bool is_glibc_library(std::string_view file_name);

// What glibc has for one reference: a symbol under a version such as GLIBC_2.17, or under none.
// Libraries go by their file names.
class GlibcSymbol {
 public:
  GlibcSymbol(std::string_view name, std::string_view version, const Architecture& architecture);

  // The first release in which any library serves the reference. Empty if none ever did.
  Version first_release() const;
  // The first release of those that no longer serve it. Empty if the newest does, or none ever did.
  Version withdrawn_in() const;
  // A library that serves it in that release. Empty if none does.
  std::string library_in(const Version& release) const;

  // Loading a library brings libc, so a symbol that has moved there is still found.
  bool is_found_in(std::string_view library, const Version& release) const;
  bool was_ever_in(std::string_view library) const;
  // The oldest release from which on it is always found there. Empty if there is none.
  Version always_found_from(std::string_view library) const;

 private:
  struct Definition {
    bool holds_in(const Version& release) const {
      return since <= release && (until.empty() || release < until);
    }

    std::string_view library;  // `rt` for librt.so.1
    Version since;
    Version until;
  };

  std::vector<Definition> serving_;
};

}  // namespace wheelaudit::systems
