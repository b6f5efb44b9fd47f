// The wheels that go with one wheel: those that it requires, those that require it, and all that either
// require. A plug-in often declares the libraries of a package that it depends on.
//
// Most libraries come from a wheel that is linked directly, so the graph is walked only when one does not.
#pragma once

#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/driver/siblings/wheel_graph.hpp"

namespace wheelaudit::driver {

class RelatedWheels {
 public:
  // With `questions`, it notes there what the answers depend on. See SiblingIndex::reply_to.
  // In a stack, the wheels are installed together whether or not their versions meet the requirements.
  RelatedWheels(WheelGraph& graph, const scan::WheelListing& wheel, Strings* questions, bool is_stack);

  std::map<std::string, analysis::Siblings::Required> required_wheels() const;
  // The version that pip would take, or nothing.
  std::string numpy_version();
  // Null if there is none. A toolkit that is opened by name is often not declared at all.
  const scan::WheelListing* supplier_of(const std::string& library, bool is_opened_by_name);
  // In every other project.
  std::vector<const scan::WheelListing*> holders_of(const std::string& library);

 private:
  using Wheel = WheelGraph::Wheel;
  using Project = WheelGraph::Project;

  void note(std::string_view relation, std::string_view name) const;
  const Wheel* installed(const WheelGraph::Pick& pick) const {
    return pick.wheel == nullptr && is_stack_ ? pick.newest : pick.wheel;
  }
  const Wheel* linked_directly(const Project& project);
  const Wheel* linked(const Project& project);
  void walk();

  WheelGraph& graph_;
  Strings* questions_;
  bool is_stack_;
  Wheel own_;
  WheelGraph::View& view_;
  std::vector<WheelGraph::Pick> own_picks_;
  std::unordered_map<const Project*, const Wheel*> required_;
  WheelGraph::Wheels walked_;  // by the project's number
};

}  // namespace wheelaudit::driver
