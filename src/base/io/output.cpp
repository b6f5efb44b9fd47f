#include "wheelaudit/base/io/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/keep.hpp"

namespace wheelaudit::inline base {

namespace {

// /dev/stderr and /dev/fd/3 are links into /proc/PID/fd. The file behind one belongs to whoever opened it.
std::string descriptor_link_in(const Strings& chain) {
  for (const std::string& path : chain) {
    const std::string folder = real_path(join_path(parent_of(path), "."));
    if (glob_match("/proc/[0-9]*/fd", folder)) return join_path(folder, base_name(path));
  }
  return "";
}

int open_descriptor_link(const std::string& link) {
  const auto number = parse_number(base_name(link));
  return number && *number <= INT_MAX && is_within(link, real_path("/proc/self"))
             ? fcntl(static_cast<int>(*number), F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
             : open(link.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

}  // namespace

void occupy_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

Output::Output(std::string path) : path_(std::move(path)) {
  if (path_.empty() || path_ == "-" || path_ == "/dev/stdout") {
    path_ = "standard output";
    return;
  }
  require_replaceable(path_);
  const Strings chain = chain_of_links(path_);
  const FileType type = type_of(path_);
  if (const std::string link = descriptor_link_in(chain); !link.empty()) {
    descriptor_ = open_descriptor_link(link);
  } else if (type == FileType::regular || type == FileType::absent) {
    // As in `-o dist/*.whl`, where the report's name was forgotten.
    if (type == FileType::regular && path_.ends_with(".whl"))
      throw Failure(path_ + " is a wheel, and a report never replaces one");
    if (access(path_.c_str(), W_OK) != 0 && errno != ENOENT) throw system_failure("cannot write " + path_);
    path_ = chain.back();
    temporary_.emplace(std::string(parent_of(path_)));
    descriptor_ = open(temporary_->file("output").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  } else {  // a device or pipe cannot be replaced by a rename
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  }
  if (descriptor_ < 0) throw system_failure("cannot write " + path_);
}

Output::~Output() {
  if (descriptor_ != STDOUT_FILENO) close(descriptor_);
}

bool Output::is_terminal() const { return isatty(descriptor_) != 0; }

void Output::write(std::string_view text) {
  pending_ += text;
  if (pending_.size() >= 65536) flush();
}

void Output::flush() {
  for (std::string_view rest = pending_; !rest.empty() && !pipe_closed_;) {
    const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
    if (written >= 0)
      rest.remove_prefix(static_cast<size_t>(written));
    else if (errno == EPIPE)
      pipe_closed_ = true;
    else if (errno == EAGAIN)
      usleep(1000);
    else if (errno != EINTR)
      throw system_failure("cannot write " + path_);
  }
  pending_.clear();
}

void Output::commit() {
  flush();
  if (temporary_) temporary_->publish("output", path_);
}

}  // namespace wheelaudit::inline base
