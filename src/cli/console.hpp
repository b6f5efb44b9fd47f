// Standard error, for everything that is not the report.
#pragma once

#include <chrono>

#include "wheelaudit/scan/content.hpp"

namespace wheelaudit::cli {

// Writes "wheelaudit: MESSAGE".
void complain(std::string_view message);
// Writes to that file, or else to standard output. Throws Failure.
void print(std::string_view text, const std::string& path = "");

// A bar with bytes, rate and time left. It shows on a terminal only, once the work has taken a second.
class Progress {
 public:
  // `total_bytes` gives the size of all the wheels, and is called only if the bar will show.
  Progress(const scan::ScanContext& context, std::function<std::uint64_t()> total_bytes, bool wanted);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // Clears the bar, and keeps it away while the lock is held.
  std::unique_lock<std::mutex> hide();

 private:
  void draw(std::uint64_t total_bytes, double seconds);

  const scan::ScanContext& context_;
  std::mutex mutex_;
  std::condition_variable stopped_;
  bool stopping_ = false;
  bool visible_ = false;
  std::thread thread_;
};

}  // namespace wheelaudit::cli
