// What is known of a wheel without reading it again. Its fingerprint is what the file system or the server
// says of it, and the store leads from a fingerprint to the wheel's hash and its listing.
#pragma once

#include "wheelaudit/driver/cache/store.hpp"
#include "wheelaudit/scan/wheel.hpp"

namespace wheelaudit::driver {

// Threads may share it.
class KnownWheels {
 public:
  explicit KnownWheels(Store& store);

  // This very build. Two builds of one version may check differently.
  const std::string& program() const { return program_; }
  // A text that differs for any other content. Empty if there is none to be had.
  std::string content_of(const scan::Input& wheel);
  scan::WheelListing listing_of(const scan::Input& wheel);
  // It is still as it was when it was first asked about.
  bool is_unchanged(const scan::Input& wheel);

 private:
  struct Known {
    std::once_flag fingerprinted;
    std::string fingerprint;
    bool is_lasting = false;  // a later run may go by the fingerprint
    std::once_flag hashed;
    std::string content;
  };

  Known& known(const scan::Input& wheel);

  Store& store_;
  std::mutex mutex_;
  std::map<std::pair<std::string, const net::RemoteFile*>, Known> known_;
  std::string program_;
};

}  // namespace wheelaudit::driver
