// The loader has not found a library. That is no fault if someone else will supply it: a requirement, the
// site, or Python code that loads it first. This works out who, once, and keeps the evidence.
#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/analysis/loader/loader.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/base/table.hpp"
#include "wheelaudit/python/evidence.hpp"

namespace wheelaudit::analysis {

struct Provider {
  enum class Kind : std::uint8_t { told_elsewhere, missing, unreachable, external };
  // The comments say what `source` holds.
  enum class Evidence : std::uint8_t {
    told_elsewhere,  // another rule, or another wheel's audit, speaks of it

    not_bundled,
    not_installed,

    extra_not_installed,  // the requirement
    site_lacks_it,        // the toolkit
    platform_unknown,
    comes_with_promised_library,  // that library

    no_search_path,
    only_for_a_plug_in,
    script_sets_library_path,       // the line
    launcher_may_set_library_path,  // the command's function
    may_be_on_library_path,
    folder_may_be_added,  // the line
    may_be_loaded_first,  // the line or the binary that may do so

    excluded,
    in_other_package,             // the project
    script_may_load_it,           // the installed copy
    may_be_in_added_folder,       // the line
    required,                     // the requirement
    named_like_requirement,       // the requirement
    required_version_unsuitable,  // the requirement
    lacking_in_requirement,       // the project that should have had it
    path_into_requirement,        // its top folder
    path_into_other_package,      // its top folder
    path_into_shared_folder,
    comes_with_driver,
    left_to_site,        // the toolkit
    in_redistributable,  // its name
    other_build_serves,  // that module
  };

  Kind kind() const;
  Severity severity() const;

  Evidence evidence = Evidence::told_elsewhere;
  std::string source;
  const Requirement* requirement = nullptr;
};

// What a system's loader and libraries have to do with it.
struct LoaderConventions {
  // A library that was opened by its path serves whoever needs it under its own name.
  bool reuses_by_soname = false;
  // So does one that was needed by a name, under that name.
  bool reuses_by_needed_name = true;
  // Python code may add folders to the search, as with os.add_dll_directory.
  bool searches_added_folders = false;
  std::string_view library_path_variable = "LD_LIBRARY_PATH";
  bool rereads_library_path = false;  // for each load, and not only as the process starts
  // Rows of a library that no policy lists, and the promised one that brings it.
  std::span<const Row> implied_libraries;
};

struct ProviderTerms {
  Platform::Kind platform;
  LoaderConventions conventions;
  Strings exclude;
  packaging::MarkerValues markers;
};

// What Python has done, or may have done, by the time of a load. The loader has been told only what is sure.
struct LoadContext {
  auto operator<=>(const LoadContext&) const = default;

  std::map<std::string, std::string> may_be_loaded_by;  // for a missing library, a line or a binary
  std::string may_add_folder;                           // a line that adds one which is not known
  python::SourceLine opening_by_other_project;          // of its own libraries
  std::string may_get_symbols_from;                     // a line
  bool follows_binary_that_opens = false;               // one of the tree's own, which can call dlopen
  bool is_opened_by_python = false;
  std::uint64_t static_tls = 0;      // that the process needs with this load, if that is more than there is
  std::vector<TlsClaim> tls_claims;  // on that
};

// The supplies on one platform. Each is worked out when it is first asked for.
class Providers {
 public:
  Providers(const Installation& installation, python::Evidence& code, ProviderTerms terms)
      : installation_(installation), code_(code), terms_(std::move(terms)) {}

  const ProviderTerms& terms() const { return terms_; }
  LoadContext& context_of(const Load& load) const { return contexts_[&load]; }
  // Whether nobody will or may supply it. This can be asked before the graph is known.
  bool is_lacking(const Load& load, const MissingLibrary& library) const;

  const SiteLibrary* left_to_site(const std::string& library) const;

  // A library is about to be compared with each of its requirements. Throws LimitExceeded.
  void count_comparisons(const Package* package) const;

  // A copy of the package with only those requirements that the installation has no distribution for.
  const Package& with_absent_requirements(const Package& package) const;

  void set_graph(const LoadGraph& graph);
  // The loads of a module's other builds, as for each MPI. A process has only one of them.
  Loads alternatives_to(const Load& load) const;
  const Provider& of(const Load& load, const MissingLibrary& library) const;

 private:
  const Installation& installation_;
  python::Evidence& code_;
  ProviderTerms terms_;
  std::map<std::string_view, Loads> builds_;  // by the path without its suffixes
  mutable std::uint64_t comparisons_ = 0;
  mutable std::unordered_map<const Package*, Package> with_absent_requirements_;
  mutable std::unordered_map<std::string, const SiteLibrary*> left_to_site_;
  mutable std::unordered_map<const Load*, LoadContext> contexts_;
  mutable std::unordered_map<const MissingLibrary*, Provider> known_;
};

}  // namespace wheelaudit::analysis
