#include "cli/console.hpp"

#include <unistd.h>

#include <cstdio>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/output.hpp"
#include "wheelaudit/base/secrets.hpp"
#include "wheelaudit/report/escape.hpp"

namespace wheelaudit::cli {

void complain(std::string_view message) {
  std::fputs((report::log_safe(fmt::format("wheelaudit: {}", redacted(message))) + "\n").c_str(), stderr);
}

void print(std::string_view text, const std::string& path) {
  Output output(path);
  output.write(text);
  output.commit();
}

Progress::Progress(const scan::ScanContext& context, std::function<std::uint64_t()> total_bytes, bool wanted)
    : context_(context) {
  if (!wanted || isatty(STDERR_FILENO) == 0 || environment_variable("TERM") == "dumb") return;
  thread_ = std::thread([this, total_bytes = std::move(total_bytes)] {
    using namespace std::chrono;
    const auto start = steady_clock::now();
    const auto is_stopping = [this] { return stopping_; };
    std::unique_lock lock(mutex_);
    if (stopped_.wait_for(lock, seconds(1), is_stopping)) return;
    const std::uint64_t total = total_bytes();
    for (bool done = false; !done; done = stopped_.wait_for(lock, milliseconds(100), is_stopping))
      draw(total, duration<double>(steady_clock::now() - start).count());
  });
}

Progress::~Progress() {
  if (!thread_.joinable()) return;
  {
    const auto lock = hide();
    stopping_ = true;
  }
  stopped_.notify_one();
  thread_.join();
}

std::unique_lock<std::mutex> Progress::hide() {
  std::unique_lock lock(mutex_);
  if (std::exchange(visible_, false)) std::fputs("\r\x1b[K", stderr);
  return lock;
}

void Progress::draw(std::uint64_t total_bytes, double seconds) {
  constexpr int width = 24;
  const std::uint64_t done = context_.bytes_done;
  std::string text = fmt::format("{}  {}/s", human_size(done),
                                 human_size(static_cast<std::uint64_t>(static_cast<double>(done) / seconds)));
  if (total_bytes > 0 && done > 0 && context_.packed_bytes_known > 0) {
    // Wheels that are not open yet are taken to unpack as the others did.
    const double expected = static_cast<double>(context_.bytes_known) /
                            static_cast<double>(context_.packed_bytes_known) *
                            static_cast<double>(total_bytes);
    const double share = std::min(1.0, static_cast<double>(done) / expected);
    text = fmt::format("[{:<{}}] {:3.0f}%  {}  {:.0f} s left",
                       std::string(static_cast<size_t>(share * width), '='), width, share * 100, text,
                       seconds / share - seconds);
  }
  std::fputs(("\r" + text + "\x1b[K").c_str(), stderr);
  visible_ = true;
}

}  // namespace wheelaudit::cli
