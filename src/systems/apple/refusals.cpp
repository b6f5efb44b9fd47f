#include "systems/apple/refusals.hpp"

namespace wheelaudit::systems {

namespace {

// The SDKs of one season.
struct Epoch {
  Version macos;
  Version ios;
};

constexpr Epoch fall_2015{{10, 11}, {9, 0}};
constexpr Epoch fall_2019{{10, 15}, {13, 0}};
constexpr Epoch fall_2021{{12, 0}, {15, 0}};
constexpr Epoch spring_2025{{15, 4}, {18, 4}};
constexpr Epoch fall_2025{{26, 0}, {26, 0}};
constexpr Epoch fall_2026{{27, 0}, {27, 0}};

constexpr auto link_again = "link it again with a current linker, and check what edits it afterwards";

// Empty if there is none.
template <class Range, class Name = std::identity>
std::string first_repeated(const Range& items, Name name_of = {}) {
  std::set<std::string_view> seen;
  for (const auto& item : items)
    if (const std::string& name = std::invoke(name_of, item); !seen.insert(name).second) return name;
  return "";
}

class Validation {
 public:
  Validation(const formats::MachOFacts& slice, formats::AppleSystem system)
      : slice_(slice), system_(system) {}

  std::vector<DyldRefusal> run() {
    check_names();
    check_links();
    check_segments();
    // That dyld's source is not public. rust-lang/rust#157750 has the message, the alignment and the SDK.
    if (is_from(fall_2026) && slice_.symbol_names_offset % 8 != 0)
      found_.push_back({"string-pool", "its table of symbol names is not aligned to 8 bytes",
                        "mis-aligned LINKEDIT string pool",
                        "a tool that strips it did this, such as llvm-strip 22 or Cargo's `strip`: leave it "
                        "unstripped, or use a later release of the tool"});
    return std::move(found_);
  }

 private:
  bool is_from(const Epoch& epoch) const {
    return slice_.build_for(system_)->sdk >=
           (system_ == formats::AppleSystem::macos ? epoch.macos : epoch.ios);
  }

  // dyld began to check programs later than libraries.
  bool is_checked_from(const Epoch& epoch) const { return is_from(slice_.is_program() ? fall_2025 : epoch); }

  void check_names() {
    if (slice_.uuid_count == 0 && is_checked_from(fall_2021))
      found_.push_back(
          {"no-uuid", "it has no UUID", "missing LC_UUID load command", "link it without -no_uuid"});
    if (slice_.uuid_count > 1)
      found_.push_back(
          {"several-uuids", "it has several UUIDs", "too many LC_UUID load commands", link_again});
    if (slice_.type == formats::MachOFacts::Type::library && slice_.install_name_count == 0)
      found_.push_back({"no-install-name", "it is a dynamic library without an install name",
                        "MH_DYLIB is missing LC_ID_DYLIB", link_again});
  }

  void check_links() {
    if (const std::string rpath = first_repeated(slice_.rpaths); !rpath.empty())
      found_.push_back({"rpath-twice", fmt::format("it has the run path {} twice", rpath),
                        fmt::format("duplicate LC_RPATH '{}'", rpath),
                        "pass each -rpath once, or remove one with `install_name_tool -delete_rpath`",
                        is_from(fall_2025)});
    if (const std::string name = first_repeated(slice_.dylibs, &formats::MachOFacts::Dylib::name);
        !name.empty() && is_from(fall_2025))
      found_.push_back({"library-twice", fmt::format("it links {} twice", name),
                        fmt::format("duplicate linked dylib '{}'", name),
                        "link it once; `install_name_tool -change` can give two libraries one name"});
    if (slice_.dylibs.empty() && is_from(spring_2025))
      found_.push_back({"no-library", "it links no library",
                        "missing LC_LOAD_DYLIB (must link with at least libSystem.dylib)",
                        "link it with -lSystem"});
  }

  void check_segments() {
    constexpr std::uint32_t read = formats::MachOSegment::readable;
    for (const formats::MachOSegment& segment : slice_.segments) {
      const bool is_data = (segment.name == "__DATA" || segment.name == "__DATA_CONST") && is_from(fall_2025);
      if (segment.name == "__TEXT" && is_from(fall_2019))
        require(segment, read | formats::MachOSegment::executable, "r-x");
      if (segment.name == "__LINKEDIT" && is_checked_from(fall_2015)) require(segment, read, "r--");
      if (is_data) require(segment, read | formats::MachOSegment::writable, "rw-");
      if (is_data && segment.name == "__DATA_CONST" && !segment.becomes_read_only &&
          !slice_.is_for_shared_cache)
        found_.push_back({"data-const", "its __DATA_CONST segment is not marked to become read-only",
                          "__DATA_CONST segment missing SG_READ_ONLY flag", link_again});
    }
    if (const std::string name = first_repeated(slice_.segments, &formats::MachOSegment::name);
        !name.empty() && is_from(fall_2025))
      found_.push_back({"segment-twice", fmt::format("it has two segments named {}", name),
                        fmt::format("duplicate segment name '{}'", name), link_again});
  }

  void require(const formats::MachOSegment& segment, std::uint32_t protection, std::string_view spelt) {
    if (segment.protection != protection)
      found_.push_back({"permissions",
                        fmt::format("its {} segment has other permissions than {}", segment.name, spelt),
                        fmt::format("{} segment permissions is not '{}'", segment.name, spelt),
                        "link it without -segprot"});
  }

  const formats::MachOFacts& slice_;
  formats::AppleSystem system_;
  std::vector<DyldRefusal> found_;
};

}  // namespace

std::vector<DyldRefusal> dyld_refusals(const formats::MachOFacts& slice, formats::AppleSystem system) {
  return Validation(slice, system).run();
}

}  // namespace wheelaudit::systems
