// A requirements file has a requirement or some of pip's options on each line. A backslash joins lines, a
// comment starts at a `#` after a blank, and `${NAME}` is a variable of the environment. `-r` and `-c` take
// in other files (pip's req_file.py).
#pragma once

#include "wheelaudit/index/fetcher.hpp"

namespace wheelaudit {

struct RequirementsFiles {
  struct Line {
    std::string where;  // FILE:LINE
    Requirement requirement;
    std::string location;  // an address or a path, if it names one. The project may then be unknown
    Strings hashes;
    bool is_constraint = false;
    bool is_remote = false;  // its file came over the network
  };

  // Adds a file, and those that it names. Throws Failure.
  void read(const Location& file, Fetcher& fetcher);

  std::vector<Line> lines;
  // pip's options, in order, for IndexSettings::set.
  PipOptions index_options;
};

}  // namespace wheelaudit
