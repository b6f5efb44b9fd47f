// A requirements file has a requirement or some of pip's options on each line. A backslash joins lines, a
// comment starts at a `#` after a blank, and `${NAME}` is a variable of the environment. `-r` and `-c` take
// in other files (pip's req_file.py).
#pragma once

#include "wheelaudit/install/index/fetcher.hpp"

namespace wheelaudit::install {

struct RequirementsFiles {
  struct Line {
    std::string where;  // FILE:LINE
    Requirement requirement;
    std::string location;  // an address or a path, if it names one. The project may then be unknown
    Strings hashes;
    bool is_constraint = false;
    bool is_remote = false;  // its file came over the network
  };

  // It starts with pip's settings, and the constraints that they name. These throw Failure.
  explicit RequirementsFiles(Fetcher& fetcher);
  // Adds a file, and those that it names.
  void read(const std::string& file, Fetcher& fetcher, bool is_constraint = false);

  std::vector<Line> lines;
  IndexSettings settings;
};

}  // namespace wheelaudit::install
