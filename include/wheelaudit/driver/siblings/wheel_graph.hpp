// Which of many wheels an installer may put beside one another, by their tags and Requires-Dist.
#pragma once

#include "wheelaudit/packaging/marker.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::driver {

// Each edge is worked out once, when it is first asked for. One thread at a time may use it.
class WheelGraph {
 public:
  struct Project;
  struct Wheel {
    const scan::WheelListing* listing;
    const Project* project;
    std::optional<packaging::ProjectVersion> version;
    size_t tags;  // equal for wheels with the same tags
    // Several lines for one project are alternatives under different markers.
    std::multimap<const Project*, std::vector<packaging::VersionClause>> specifiers;
  };
  using Wheels = std::vector<const Wheel*>;
  struct Project {
    std::string name;
    size_t number = 0;
    Wheels wheels;                                // newest first
    std::map<std::string, const Project*> users;  // those with a wheel that requires it
  };
  // The wheels of one project that hold a library.
  struct Holders {
    const Project* project;
    std::set<const Wheel*> wheels;
  };
  // What pip would take for a requirement.
  struct Pick {
    const Project* project;
    const Wheel* wheel;
    const Wheel* newest;  // whether or not it meets the requirement
  };

  // The wheels with one set of tags see the same graph.
  class View {
   public:
    explicit View(const WheelName& name) : name_(name), markers_(packaging::markers_of(name)) {}

    const packaging::MarkerValues& markers() const { return markers_; }
    bool admits(const Wheel& wheel);
    const Wheel* newest_that_accepts(const Project& user, const Wheel& wheel);
    // The newest of each project.
    Wheels dependents_of(const Wheel& wheel);
    std::vector<Pick> picks_for(const Wheel& wheel);
    // The same two, for a wheel of the graph.
    const Wheels& known_dependents_of(const Wheel& wheel);
    const std::vector<Pick>& known_picks_for(const Wheel& wheel);

   private:
    WheelName name_;
    packaging::MarkerValues markers_;
    std::unordered_map<size_t, bool> admitted_tags_;
    std::unordered_map<const Wheel*, Wheels> dependents_;
    std::unordered_map<const Wheel*, std::vector<Pick>> picks_;
  };

  // The listings must outlive it.
  explicit WheelGraph(std::span<const scan::WheelListing> listings);

  // Places a wheel against the graph, without adding it.
  Wheel describe(const scan::WheelListing& listing);
  View& view_of(const Wheel& wheel);
  Project& project(const std::string& name);
  size_t project_count() const { return projects_.size(); }
  std::span<const Holders> holders_of(const std::string& library) const;

 private:
  std::deque<Wheel> wheels_;
  std::unordered_map<std::string, Project> projects_;
  std::unordered_map<std::string, std::vector<Holders>> holders_;
  std::map<std::tuple<Strings, Strings, Strings>, size_t> tag_sets_;
  std::map<size_t, View> views_;
};

}  // namespace wheelaudit::driver
