// One search for one library. A loader names the places in its order, and each call returns true once the
// search is over, so that they chain with `||`.
#pragma once

#include "wheelaudit/loader/load.hpp"
#include "wheelaudit/loader/surroundings.hpp"
#include "wheelaudit/systems/common/platform.hpp"

namespace wheelaudit {

// The files of a wheel and its siblings, as one system's file names see them.
class WheelFiles {
 public:
  WheelFiles(const Surroundings& surroundings, bool ignores_case);

  // Null if there is none.
  const File* at(const std::string& path) const;

 private:
  const Surroundings& surroundings_;
  std::unordered_map<std::string, const File*> by_lower_path_;
};

class LibrarySearch {
 public:
  LibrarySearch(const WheelFiles& files, const TagPlatform& platform, const std::string& needed)
      : name(needed), files_(files), platform_(platform) {}

  bool look_at(const std::string& path, Via via);
  bool look_in(std::string_view folder, Via via);
  // Asks the system, which has the library if `is_promised`.
  bool ask_system(bool is_promised);
  // Takes it as one of the system's, with no search.
  bool take_promise(Via via);
  // Records a place that cannot serve.
  bool pass_over(std::string place, Via via, Attempt::Outcome outcome = Attempt::Outcome::absent);

  const std::string& name;
  std::optional<Candidate> found;
  const File* unusable = nullptr;  // the first that was there, but is damaged, no binary or for another CPU
  std::vector<Attempt> trail;
  bool may_be_on_library_path = false;

 private:
  const WheelFiles& files_;
  const TagPlatform& platform_;
};

// The rest of a path that starts with the token as a whole folder, after the folder of `file`.
std::optional<std::string> expand_token(std::string_view path, std::string_view token, const File& file);

}  // namespace wheelaudit
