// A system's loader on one platform, as analysis/imports drives it.
#pragma once

#include "wheelaudit/analysis/loader/load.hpp"

namespace wheelaudit::analysis {

// A file that the process has opened already, or else a folder that it has added to the search.
struct Preload {
  auto operator<=>(const Preload&) const = default;

  const File* file;
  bool is_global = false;  // its symbols serve whatever is opened later
  std::string_view folder;
};

// Whether the folder of the file that is opened is searched for what it needs. Only Windows leaves that to
// the caller.
enum class OwnFolder : std::uint8_t { searched, left_out };

using Loads = std::vector<const Load*>;

class Loader {
 public:
  virtual ~Loader() = default;

  // Starts a program, or opens any other file into a fresh Python after `earlier`.
  virtual const Load& load(const File& file, Role role, std::span<const Preload> earlier,
                           OwnFolder own_folder) = 0;
  // What a fresh Python finds for a library's name or path.
  virtual Found find(const std::string& name) = 0;
  virtual bool has_symbol_for(const Load& needy, const Load& other) const = 0;
  // Whether libraries of which only the names are known may have all that it lacks.
  virtual bool may_have_symbols_for(const Load& needy, const Strings& libraries) const = 0;
  // The loads are its own. They live as long as it or the graph does.
  virtual std::unique_ptr<LoadGraph> graph_of(const Loads& loads) const = 0;
};

// What a loader is asked to load. analysis/imports makes the list, and no loader adds to it.
struct NativeEntryPoint {
  const File* file;
  Role role;  // a `copy` is a `library` after all, if nothing that was loaded went by its name
  bool unless_loaded = false;  // passed over if an earlier one has brought it in
};

using NativeEntryPoints = std::vector<NativeEntryPoint>;

// Loads each entry point that is due by itself, in order.
Loads load_each(const NativeEntryPoints& entry_points, Loader& loader);

}  // namespace wheelaudit::analysis
