// What is known of a wheel without reading it again. Its stamp is what the file system or the server says of
// it, and the store leads from a stamp to the wheel's hash and its listing.
#pragma once

#include "wheelaudit/cache/store.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit {

// Threads may share it.
class KnownWheels {
 public:
  explicit KnownWheels(Store& store);

  // This very build. Two builds of one version may judge differently.
  const std::string& program() const { return program_; }
  // A text that differs for any other content. Empty if there is none to be had.
  std::string content_of(const Input& wheel);
  WheelListing listing_of(const Input& wheel);
  // It is still as it was when it was first asked about.
  bool is_unchanged(const Input& wheel);

 private:
  struct Known {
    std::once_flag stamped;
    std::string stamp;
    bool is_lasting = false;  // a later run may go by the stamp
    std::once_flag hashed;
    std::string content;
  };

  Known& known(const Input& wheel);

  Store& store_;
  std::mutex mutex_;
  std::map<std::pair<std::string, const RemoteFile*>, Known> known_;
  std::string program_;
};

}  // namespace wheelaudit
