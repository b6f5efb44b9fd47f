#pragma once

#include "wheelaudit/base/io/temporary.hpp"

namespace wheelaudit::inline base {

// A file opened later would take the number of a closed stderr, and get its messages. This fills each closed
// standard descriptor with one on which reads and writes still fail.
void occupy_standard_descriptors();

// An open descriptor, or a file that appears whole or not at all. A failed write throws Failure.
// A closed pipe only ends the output, so that `| head` cannot change the exit status.
class Output {
 public:
  // An empty path, or `-`, means standard output.
  explicit Output(std::string path = "");
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  bool is_terminal() const;
  void write(std::string_view text);
  void flush();
  void commit();

 private:
  std::string path_;
  std::optional<TemporaryFolder> temporary_;
  int descriptor_ = 1;
  std::string pending_;
  bool pipe_closed_ = false;
};

}  // namespace wheelaudit::inline base
