#pragma once

#include <map>

#include "wheelaudit/loader/surroundings.hpp"
#include "wheelaudit/scan/input.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit {

struct Siblings {
  // It points into the trees, so they must outlive it.
  std::unique_ptr<const Surroundings> around(const Tree& tree, const FileSource& disk) const;

  std::vector<std::shared_ptr<const Tree>> trees;
  bool is_in_stack = false;
  std::vector<std::shared_ptr<const Tree>>
      neighbours;  // in a stack: they hold a library, and nothing links them
  std::map<std::string, std::string> unsuitable_versions;
  std::string numpy;  // its version, if one is among the wheels and the tree uses its C API
};

// Throws Failure if a wheel of --with has damage that matters to others.
void require_readable(const Tree& sibling, const std::string& path);

// The wheels that may supply one another's libraries. No input is read until some wheel lacks a library, or
// uses NumPy. Threads may share it.
class SiblingIndex {
 public:
  // The `unjudged` wheels get no audit of their own, so nothing else would tell of their damage. It throws
  // Failure: here if they cannot be listed, and in siblings_of if one is needed and cannot be read.
  SiblingIndex(std::vector<Input> inputs, const std::vector<Input>& unjudged, ScanContext& context);
  // For the wheels of one stack, which are all read already.
  using ReadTrees = std::map<std::string, std::shared_ptr<const Tree>>;  // by path
  SiblingIndex(std::vector<WheelListing> stack, const ReadTrees& trees, ScanContext& context);

  Siblings siblings_of(const Tree& tree);

 private:
  using Chosen = std::map<std::string, const WheelListing*>;

  void list_range(size_t first, size_t end);
  void index_listings();
  void choose_dependents(const WheelListing& wheel, Chosen& chosen,
                         std::vector<const WheelListing*>& order) const;
  void choose_requirements(Chosen& chosen, std::vector<const WheelListing*>& order, Siblings& siblings) const;
  const WheelListing* supplier_of(const std::string& library, const Tree& tree, const Chosen& chosen,
                                  bool opened) const;
  std::string numpy_beside(const WheelListing& wheel) const;
  std::shared_ptr<const Tree> scan(const Input& wheel);

  const ReadTrees* stack_trees_ = nullptr;
  std::vector<Input> wheels_;
  size_t first_unjudged_;
  ScanContext& context_;
  std::mutex mutex_;
  std::vector<WheelListing> listings_;
  std::multimap<std::string, const WheelListing*> by_project_;
  std::multimap<std::string, const WheelListing*> by_requirement_;
  std::multimap<std::string, const WheelListing*> by_library_;
  std::deque<std::pair<std::string, std::shared_ptr<const Tree>>> recently_scanned_;
};

}  // namespace wheelaudit
