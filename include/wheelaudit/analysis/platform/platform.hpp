// What a tree is checked against: a tag, a distribution or a machine. To the loader, it is a source of files.
// Each system derives its own, with the traits of its loader.
#pragma once

#include "wheelaudit/formats/gpu/cards.hpp"
#include "wheelaudit/model/result.hpp"
#include "wheelaudit/packaging/marker.hpp"
#include "wheelaudit/python/installation.hpp"

namespace wheelaudit::analysis {

struct Found {
  enum class Status : std::uint8_t { absent, unknown, folder, file };

  Status status = Status::absent;
  const File* file = nullptr;
};

class FileSource {
 public:
  virtual ~FileSource() = default;
  // One file is always the same File, by whatever path it is reached.
  virtual Found open(const std::string& path) const = 0;
};

// How the loader came to a library.
enum class Via : std::uint8_t {
  entry,
  loaded,  // it was in the process already
  path,    // the name that is needed has a slash
  rpath,
  library_path,
  runpath,
  cache,
  system,
  stand_in,  // the search fails, and the model goes on with the copy that was meant
  install_name,
  lc_rpath,
  fallback,
  own_folder,
  added_folder,
  libs_folder,
};

std::string_view name_of(Via via);

// Where a platform without real files keeps the libraries that it promises.
constexpr std::string_view promised_folder = "<system>";

struct Place {
  bool operator==(const Place&) const = default;

  std::string path;
  Via via;
};

class Platform : public FileSource {
 public:
  enum class Kind : std::uint8_t {
    tag,           // promises what its policy lists, and nothing else
    bare_tag,      // promises only the architecture, as linux_x86_64 does
    distribution,  // supplies the policy's list, and any other library is unknown
    machine,       // this machine, a sysroot or a profile
  };

  // Where the loader looks once the search paths have failed.
  virtual std::vector<Place> default_places(const std::string& library) const = 0;
  // False only if the loader's cache is known, and has no library whose name starts so.
  virtual bool may_list_library(const std::string& /*start*/) const { return true; }
  // The part of a file that is for this platform. Null if the file is for another.
  virtual const Slice* slice_of(const File& file) const = 0;
  // The other ways in which its machines would search this tree. Most trees have none.
  virtual std::vector<std::unique_ptr<Platform>> variants(const Tree& tree) const = 0;

  // The platform tags that pip supports there, best first, without `any`.
  virtual Strings supported_tags() const = 0;
  // True for a tag that would be among those, if the platform's Python did not refuse it.
  virtual bool turns_off(const PlatformTag& tag) const = 0;
  // What those tags rest on: "glibc 2.28 on x86_64".
  virtual std::string summary() const = 0;

  // What environment markers say of its system and CPU.
  virtual packaging::MarkerValues markers() const = 0;

  // For the reports.
  virtual TargetReport describe() const = 0;
  // What to ask its package manager for, to get a library. Empty if that is not known.
  virtual std::string package_with(const std::string& library) const = 0;

  // What the CPU is sure to have if the loader picks the file at that path.
  virtual Extensions extensions_implied_by(std::string_view path) const = 0;

  // Whether installing a wheel loads the file, and fails with it.
  virtual bool loads_on_install(const File& /*file*/) const { return false; }

  // Applies --python-version. What is known of the platform's own Python stays if it is that one.
  void assume_python(const python::PythonInstallation& asked);

  Kind kind = Kind::tag;
  std::string name;
  std::string condition;  // of a variant: "on an x86-64-v3 CPU"
  python::PythonInstallation python;
  Version first_python;  // no older CPython was built for it (cibuildwheel's table of platforms)
  Cpu cpu;
  std::vector<formats::GpuCard> gpus;
  Version gpu_driver;
};

// What is known of the markers where a tree runs: from the platform if there is one, and from the tree's own
// tags.
packaging::MarkerValues markers_for(const Tree& tree, const Platform* platform);

}  // namespace wheelaudit::analysis
