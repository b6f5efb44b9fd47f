#include "wheelaudit/bytes/output.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"

namespace wheelaudit {

Output::Output(std::string path) : path_(std::move(path)) {
  if (path_.empty() || path_ == "-" || path_ == "/dev/stdout") {
    path_ = "standard output";
    return;
  }
  // A device or pipe cannot be replaced by a rename.
  const FileType type = type_of(path_);
  if (type == FileType::regular) path_ = real_path(path_);
  if (type == FileType::regular || type == FileType::absent)
    temporary_.emplace(std::string(parent_of(path_)));
  const std::string opened = temporary_ ? temporary_->file("output") : path_;
  descriptor_ = open(opened.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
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

}  // namespace wheelaudit
