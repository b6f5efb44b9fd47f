// A system's loader on one platform, as `reach` drives it.
#pragma once

#include "wheelaudit/loader/load.hpp"

namespace wheelaudit {

// A file that the process has opened already, or else a folder that it has added to the search.
struct Preload {
  auto operator<=>(const Preload&) const = default;

  const File* file;
  bool is_global = false;  // its symbols serve whatever is opened later
  std::string_view folder;
};

using Loads = std::vector<const Load*>;

class Loader {
 public:
  virtual ~Loader() = default;

  // Starts a program, or opens any other file into a fresh Python after `earlier`.
  virtual const Load& load(const File& file, Role role, std::span<const Preload> earlier) = 0;
  // What a fresh Python finds for a library's name or path.
  virtual Found find(const std::string& name) = 0;
  virtual bool has_symbol_for(const Load& needy, const Load& other) const = 0;
  // The loads are its own. They live as long as it or the graph does.
  virtual std::unique_ptr<LoadGraph> graph_of(const Loads& loads) const = 0;
};

}  // namespace wheelaudit
