#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/driver/siblings/related_wheels.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::driver {

// The siblings that have been read. The latest few are kept, and so is any that had to be read a second time.
// So none is read more than twice, and one that serves a single wheel does not stay. Threads may share it.
class SiblingTrees {
 public:
  explicit SiblingTrees(scan::ScanContext& context) : context_(context) {}

  std::shared_ptr<const Tree> of(const scan::Input& wheel);

 private:
  struct Slot {
    std::mutex reading;
    std::weak_ptr<const Tree> tree;
    bool was_read = false;
  };

  scan::ScanContext& context_;
  std::mutex mutex_;
  std::map<std::string, Slot> slots_;  // by path
  std::deque<std::shared_ptr<const Tree>> latest_;
  std::vector<std::shared_ptr<const Tree>> read_twice_;
};

struct ChosenSiblings : analysis::Siblings {
  Strings questions;  // that were put to the index; the same replies would give the same siblings
};

// The first damage that matters to other wheels, or nothing. Damaged test data does not.
std::string damage_of(const Tree& wheel);
// Throws Failure if a wheel of --with has any.
void require_readable(const Tree& sibling, const std::string& path);

// The wheels that may supply one another's libraries. No input is read until some wheel lacks a library, or
// uses NumPy. Threads may share it.
class SiblingIndex {
 public:
  // The `unjudged` wheels get no audit of their own, so nothing else would tell of their damage. It throws
  // Failure: here if they cannot be listed, and in siblings_of if one is needed and cannot be read.
  SiblingIndex(std::vector<scan::Input> inputs, const std::vector<scan::Input>& spare,
               scan::ScanContext& context, scan::Lister lister, bool notes_questions);
  // For the wheels of one stack, which are all read already.
  using ReadTrees = std::map<std::string, std::shared_ptr<const Tree>>;  // by path
  SiblingIndex(std::vector<scan::WheelListing> stack, const ReadTrees& trees, scan::ScanContext& context);

  ChosenSiblings siblings_of(const Tree& tree);

  struct Reply {
    std::vector<const scan::WheelListing*> wheels;
    std::string text;
    bool is_about_content = false;  // and not only about their listings
  };
  // A question is such as `project numpy`, `requirement numpy`, `library libcudnn.so.9` or `content FILE`.
  Reply reply_to(const std::string& question);
  bool is_spare(const scan::WheelListing& wheel) const { return &wheel >= listings_.data() + first_spare_; }

 private:
  void list_range(size_t first, size_t end);
  WheelGraph& graph();
  void find_suppliers(RelatedWheels& related, const std::map<std::string, bool>& own_wants,
                      ChosenSiblings& siblings);

  const ReadTrees* stack_trees_ = nullptr;
  std::vector<scan::Input> wheels_;
  size_t first_spare_;
  scan::ScanContext& context_;
  scan::Lister lister_;
  bool notes_questions_ = false;
  SiblingTrees trees_;
  std::mutex mutex_;  // for all that follows
  std::vector<scan::WheelListing> listings_;
  std::optional<WheelGraph> graph_;
  std::map<std::string, std::vector<const scan::WheelListing*>> replies_;
};

}  // namespace wheelaudit::driver
