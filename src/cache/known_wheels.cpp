#include "wheelaudit/cache/known_wheels.hpp"

#include "wheelaudit/archive/digest.hpp"
#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/bytes/programs.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/net/remote_file.hpp"
#include "wheelaudit/wheel/name.hpp"
#include "wheelaudit/wheel/requirement.hpp"

namespace wheelaudit {

namespace {

FileStamp stamp_of_input(const Input& wheel) {
  if (!wheel.error.empty() || wheel.source) return {};
  if (!wheel.remote) {
    FileStamp stamp = stamp_of_file(wheel.path);
    if (!stamp.text.empty()) stamp.text += " " + real_path(wheel.path);
    return stamp;
  }
  try {
    return {wheel.remote->stamp(), true};
  } catch (const Failure&) {
    return {};  // its audit will tell
  }
}

}  // namespace

KnownWheels::KnownWheels(Store& store)
    : store_(store), program_(WHEELAUDIT_VERSION " " + content_of({own_program()})) {}

KnownWheels::Known& KnownWheels::known(const Input& wheel) {
  std::unique_lock lock(mutex_);
  Known& found = known_[{wheel.path, wheel.remote.get()}];
  lock.unlock();
  std::call_once(found.stamped, [&] {
    const FileStamp stamp = stamp_of_input(wheel);
    found.stamp = stamp.text;
    found.is_lasting = stamp.is_settled && !stamp.text.empty();
  });
  return found;
}

bool KnownWheels::is_unchanged(const Input& wheel) {
  return known(wheel).stamp == stamp_of_input(wheel).text;
}

// A local file goes by its hash, so that a copy, as a checkout makes, costs only that.
std::string KnownWheels::content_of(const Input& wheel) {
  Known& file = known(wheel);
  if (wheel.remote || file.stamp.empty()) return file.stamp;
  std::call_once(file.hashed, [&] {
    const std::string key = key_from({"content", file.stamp});
    if (const auto kept = file.is_lasting ? store_.find(key) : std::nullopt) {
      file.content = kept->at(0);
      return;
    }
    try {
      file.content = Digests::of(*wheel.open(), {"sha256"}).at("sha256");
    } catch (const Failure&) {
      return;  // its audit will tell
    }
    if (file.is_lasting && is_unchanged(wheel)) store_.keep(key, {file.content});
  });
  return file.content;
}

WheelListing KnownWheels::listing_of(const Input& wheel) {
  const Known& file = known(wheel);
  if (!file.is_lasting) return list_wheel(wheel);
  const std::string key = key_from({"listing", program_, std::string(base_name(wheel.path)), file.stamp});
  if (const auto kept = store_.find(key)) {
    WheelListing listing{.input = wheel,
                         .name = parse_wheel_name(base_name(wheel.path)),
                         .requires_dist = unpacked(kept->at(0)),
                         .requires_python = kept->at(1),
                         .libraries = unpacked(kept->at(2))};
    for (const std::string& line : listing.requires_dist)
      listing.requirements.push_back(parse_requirement(line));
    return listing;
  }
  WheelListing listing = list_wheel(wheel);
  if (listing.fault.empty() && is_unchanged(wheel))
    store_.keep(key, {packed(listing.requires_dist), listing.requires_python, packed(listing.libraries)});
  return listing;
}

}  // namespace wheelaudit
