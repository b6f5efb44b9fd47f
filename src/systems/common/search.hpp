// One search for one library. A loader names the places in its order, and each call returns true once the
// search is over, so that they chain with `||`.
#pragma once

#include "systems/common/platform.hpp"
#include "wheelaudit/analysis/loader/installation.hpp"
#include "wheelaudit/analysis/loader/load.hpp"

namespace wheelaudit::systems {

// The files of a wheel and its siblings, as one system's file names see them.
class WheelFiles {
 public:
  WheelFiles(const analysis::Installation& installation, bool ignores_case);

  // Null if there is none.
  const File* at(const std::string& path) const;

 private:
  const analysis::Installation& installation_;
  std::unordered_map<std::string, const File*> by_lower_path_;
};

class LibrarySearch {
 public:
  LibrarySearch(const WheelFiles& files, const TagPlatform& platform, const std::string& needed)
      : name(needed), files_(files), platform_(platform) {}

  bool look_at(const std::string& path, analysis::Via via);
  bool look_in(std::string_view folder, analysis::Via via);
  // Asks the system, which has the library if `is_promised`.
  bool ask_system(bool is_promised);
  // Takes it as one of the system's, with no search.
  bool take_promise(analysis::Via via);
  // Records a place that cannot serve.
  bool pass_over(std::string place, analysis::Via via,
                 analysis::Attempt::Outcome outcome = analysis::Attempt::Outcome::absent);

  const std::string& name;
  std::optional<analysis::Candidate> found;
  const File* unusable = nullptr;  // the first that was there, but is damaged, no binary or for another CPU
  std::vector<analysis::Attempt> trail;
  bool may_be_on_library_path = false;

 private:
  const WheelFiles& files_;
  const TagPlatform& platform_;
};

// The rest of a path that starts with the token as a whole folder, after the folder of `file`.
std::optional<std::string> expand_token(std::string_view path, std::string_view token, const File& file);

}  // namespace wheelaudit::systems
