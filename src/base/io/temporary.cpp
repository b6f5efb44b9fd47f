#include "wheelaudit/base/io/temporary.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/keep.hpp"

namespace wheelaudit::inline base {

namespace {

std::array<std::atomic<const char*>, 8> live_folders;

// Uses only calls that are safe in a signal handler. The folder holds no folders.
void remove_folder(const char* path) {
  const int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  alignas(dirent64) std::array<char, 4096> entries{};
  for (long size = 0; (size = syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
      unlinkat(folder, entry->d_name, 0);
      at += entry->d_reclen;
    }
  }
  close(folder);
  rmdir(path);
}

void clean_up_and_end(int signal_number) {
  for (const auto& folder : live_folders)
    if (const char* path = folder.load()) remove_folder(path);
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

void replace_live_folder(const char* old_path, const char* new_path) {
  for (auto& folder : live_folders)
    if (const char* expected = old_path; folder.compare_exchange_strong(expected, new_path)) return;
}

}  // namespace

void remove_temporaries_on_signal() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP})
    if (std::signal(signal_number, clean_up_and_end) == SIG_IGN) std::signal(signal_number, SIG_IGN);
}

TemporaryFolder::TemporaryFolder(const std::string& parent) : path_(join_path(parent, ".wheelaudit-XXXXXX")) {
  if (mkdtemp(path_.data()) == nullptr)
    throw system_failure("cannot write in " + (parent.empty() ? "." : parent));
  replace_live_folder(nullptr, path_.c_str());
}

TemporaryFolder::~TemporaryFolder() {
  remove_folder(path_.c_str());
  replace_live_folder(path_.c_str(), nullptr);
}

std::string TemporaryFolder::file(std::string_view name) const { return join_path(path_, name); }

void TemporaryFolder::publish(std::string_view name, const std::string& destination) const {
  require_replaceable(destination);
  const InputFile written(file(name), InputFile::Purpose::glance);
  if (struct stat old{}; stat(destination.c_str(), &old) == 0) {
    // Not every user may give a file away, and not every file system has modes.
    if (fchown(written.descriptor(), old.st_uid, old.st_gid) != 0)
      std::ignore = fchown(written.descriptor(), static_cast<uid_t>(-1), old.st_gid);
    fchmod(written.descriptor(), old.st_mode & ACCESSPERMS);
  }
  const bool flushed = fsync(written.descriptor()) == 0 || errno == EINVAL;
  if (!flushed || std::rename(written.path().c_str(), destination.c_str()) != 0)
    throw system_failure("cannot write " + destination);
  keep_file(destination, Kept::result);
}

ScratchFile::ScratchFile() {
  const std::string given = environment_variable("TMPDIR");
  const std::string folder = given.empty() ? "/tmp" : given;
  name_ = "a temporary file in " + folder;
  std::string path = join_path(folder, ".wheelaudit-XXXXXX");
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) throw system_failure("cannot make " + name_);
  unlink(path.c_str());
}

ScratchFile::~ScratchFile() { close(descriptor_); }

void ScratchFile::append(Bytes bytes) {
  if (!write_whole(descriptor_, as_text(bytes))) throw system_failure("cannot write " + name_);
  size_ += bytes.size();
}

void ScratchFile::copy(std::uint64_t offset, std::span<std::uint8_t> out) {
  read_at(descriptor_, offset, out, name_);
}

}  // namespace wheelaudit::inline base
