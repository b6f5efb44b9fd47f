// A platform of which nothing is known but its tag. No Mac, Windows machine or phone can be a target, so
// every system but Linux has only these. It holds no files, and its loader says which libraries are promised.
#pragma once

#include "wheelaudit/analysis/platform/platform.hpp"

namespace wheelaudit::systems {

// Why a binary needs a release of its system.
struct OsDemand {
  enum class Cause : std::uint8_t {
    declared,  // it was built for that release, which no loader holds against it
    symbol,
    feature,
  };

  Version release;
  Cause cause = Cause::declared;
  std::string what;  // the symbol or the feature
};

class TagPlatform : public analysis::Platform {
 public:
  // The tag has one CPU. `cpu_name` is how binaries spell that, and `machine` how Python does, if that is
  // known.
  TagPlatform(PlatformTag own_tag, std::string cpu_name, std::string machine);

  const Slice* slice_of(const File& file) const override;
  virtual std::vector<OsDemand> demands_of(const Slice& /*slice*/) const { return {}; }
  // Whether the loader turns down one of this platform's slices.
  virtual bool refuses(const Slice& /*slice*/) const { return false; }
  // Whether it starts a program for another CPU all the same.
  virtual bool emulates(const Slice& /*program*/) const { return false; }
  // "a macOS file for x86_64".
  virtual std::string kind_of(const Binary& binary) const;

  // The file that stands for one of the system's libraries.
  const File& promise(const std::string& library) const;

  std::string summary() const override { return cpu_in_binaries; }
  packaging::MarkerValues markers() const override;
  Strings supported_tags() const override { return {tag.text}; }
  TargetReport describe() const override { return {.name = name, .architecture = cpu_in_binaries}; }
  analysis::Found open(const std::string& /*path*/) const override { return {}; }
  std::vector<analysis::Place> default_places(const std::string& /*library*/) const override { return {}; }
  std::vector<std::unique_ptr<analysis::Platform>> variants(const Tree& /*tree*/) const override {
    return {};
  }
  bool turns_off(const PlatformTag& /*tag*/) const override { return false; }
  std::string package_with(const std::string& /*library*/) const override { return ""; }
  Extensions extensions_implied_by(std::string_view /*path*/) const override { return {}; }

  PlatformTag tag;
  std::string cpu_in_binaries;

 protected:
  // The slice has the right format and CPU.
  virtual bool takes(const Slice& /*slice*/) const { return true; }

 private:
  std::string machine_;
  mutable std::map<std::string, File> promises_;
};

}  // namespace wheelaudit::systems
