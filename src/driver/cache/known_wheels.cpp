#include "wheelaudit/driver/cache/known_wheels.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/programs.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/net/remote_file.hpp"
#include "wheelaudit/packaging/name.hpp"
#include "wheelaudit/packaging/requirement.hpp"

namespace wheelaudit::driver {

namespace {

FileStamp fingerprint_of_input(const scan::Input& wheel) {
  if (!wheel.error.empty() || wheel.source) return {};
  if (!wheel.remote) {
    FileStamp fingerprint = fingerprint_of_file(wheel.path);
    if (!fingerprint.text.empty()) fingerprint.text += " " + real_path(wheel.path);
    return fingerprint;
  }
  try {
    return {wheel.remote->fingerprint(), true};
  } catch (const Failure&) {
    return {};  // its audit will tell
  }
}

}  // namespace

KnownWheels::KnownWheels(Store& store)
    : store_(store), program_(WHEELAUDIT_VERSION " " + content_of({own_program()})) {}

KnownWheels::Known& KnownWheels::known(const scan::Input& wheel) {
  std::unique_lock lock(mutex_);
  Known& found = known_[{wheel.path, wheel.remote.get()}];
  lock.unlock();
  std::call_once(found.fingerprinted, [&] {
    const FileStamp fingerprint = fingerprint_of_input(wheel);
    found.fingerprint = fingerprint.text;
    found.is_lasting = fingerprint.is_settled && !fingerprint.text.empty();
  });
  return found;
}

bool KnownWheels::is_unchanged(const scan::Input& wheel) {
  return known(wheel).fingerprint == fingerprint_of_input(wheel).text;
}

// A local file goes by its hash, so that a copy, as a checkout makes, costs only that.
std::string KnownWheels::content_of(const scan::Input& wheel) {
  Known& file = known(wheel);
  if (wheel.remote || file.fingerprint.empty()) return file.fingerprint;
  std::call_once(file.hashed, [&] {
    const std::string key = key_from({"content", file.fingerprint});
    if (const auto kept = file.is_lasting ? store_.find(key) : std::nullopt) {
      file.content = kept->at(0);
      return;
    }
    try {
      file.content = formats::Digests::of(*wheel.open(), {"sha256"}).at("sha256");
    } catch (const Failure&) {
      return;  // its audit will tell
    }
    if (file.is_lasting && is_unchanged(wheel)) store_.keep(key, {file.content});
  });
  return file.content;
}

scan::WheelListing KnownWheels::listing_of(const scan::Input& wheel) {
  const Known& file = known(wheel);
  if (!file.is_lasting) return scan::list_wheel(wheel);
  const std::string key =
      key_from({"listing", program_, std::string(base_name(wheel.path)), file.fingerprint});
  if (const auto kept = store_.find(key)) {
    scan::WheelListing listing{.input = wheel,
                               .name = packaging::parse_wheel_name(base_name(wheel.path)),
                               .requires_dist = unpacked(kept->at(0)),
                               .requires_python = kept->at(1),
                               .libraries = unpacked(kept->at(2))};
    for (const std::string& line : listing.requires_dist)
      listing.requirements.push_back(packaging::parse_requirement(line));
    return listing;
  }
  scan::WheelListing listing = scan::list_wheel(wheel);
  if (listing.fault.empty() && is_unchanged(wheel))
    store_.keep(key, {packed(listing.requires_dist), listing.requires_python, packed(listing.libraries)});
  return listing;
}

}  // namespace wheelaudit::driver
