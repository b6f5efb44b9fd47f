#pragma once

#include <map>
#include <set>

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
  Strings questions;  // that were put to the index; the same replies would give the same siblings
};

// Throws Failure if a wheel of --with has damage that matters to others.
void require_readable(const Tree& sibling, const std::string& path);

// The wheels that may supply one another's libraries. No input is read until some wheel lacks a library, or
// uses NumPy. Threads may share it.
class SiblingIndex {
 public:
  // The `unjudged` wheels get no audit of their own, so nothing else would tell of their damage. It throws
  // Failure: here if they cannot be listed, and in siblings_of if one is needed and cannot be read.
  SiblingIndex(std::vector<Input> inputs, const std::vector<Input>& unjudged, ScanContext& context,
               Lister lister);
  // For the wheels of one stack, which are all read already.
  using ReadTrees = std::map<std::string, std::shared_ptr<const Tree>>;  // by path
  SiblingIndex(std::vector<WheelListing> stack, const ReadTrees& trees, ScanContext& context);

  Siblings siblings_of(const Tree& tree);

  struct Reply {
    std::vector<const WheelListing*> wheels;
    std::string text;
    bool is_about_content = false;  // and not only about their listings
  };
  Reply reply_to(const std::string& question);
  bool is_unjudged(const WheelListing& wheel) const { return &wheel >= listings_.data() + first_unjudged_; }

 private:
  using Chosen = std::map<std::string, const WheelListing*>;

  std::vector<const WheelListing*> ask(std::string_view relation, const std::string& name) const;
  void list_range(size_t first, size_t end);
  void index_listings();
  void choose_dependents(const WheelListing& wheel, Chosen& chosen,
                         std::vector<const WheelListing*>& order) const;
  void choose_requirements(Chosen& chosen, std::vector<const WheelListing*>& order, Siblings& siblings) const;
  const WheelListing* supplier_of(const std::string& library, const Tree& tree, const Chosen& chosen,
                                  bool opened) const;
  void find_suppliers(const Tree& tree, const WheelListing& wheel,
                      const std::map<std::string, bool>& own_wants, Siblings& siblings);
  std::string numpy_beside(const WheelListing& wheel) const;
  std::shared_ptr<const Tree> scan(const Input& wheel);

  const ReadTrees* stack_trees_ = nullptr;
  std::vector<Input> wheels_;
  size_t first_unjudged_;
  ScanContext& context_;
  Lister lister_;
  std::mutex mutex_;
  std::vector<WheelListing> listings_;
  // By questions such as `project numpy`, `requirement numpy` and `library libcudnn.so.9`.
  std::map<std::string, std::vector<const WheelListing*>> replies_;
  mutable std::set<std::string> asked_;
  std::deque<std::pair<std::string, std::shared_ptr<const Tree>>> recently_scanned_;
};

}  // namespace wheelaudit
