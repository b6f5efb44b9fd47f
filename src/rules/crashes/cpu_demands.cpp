#include "wheelaudit/rules/cpu_demands.hpp"

#include "wheelaudit/base/io/source.hpp"
#include "wheelaudit/model/architecture.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::rules {

namespace {

// What a build may use if a word of its path names a CPU, a level or an extension.
Extensions extensions_named_in(std::string_view path) {
  using enum Extension;
  struct Words {
    Extensions allow;
    std::string_view words;
  };
  static const std::array<Words, 3> by_age{{
      {Extensions::between(sse3, pclmul), "sse ssse popcnt clmul pclmul aesni nehalem westmere v2"},
      {Extensions::between(sse3, xop),
       "avx avxvnni fma bmi sandybridge ivybridge haswell broadwell skylake alderlake piledriver zen v3"},
      {Extensions::between(sse3, sve),
       "avx512 avx10 amx skylakex skx cascadelake cooperlake cannonlake icelake sapphirerapids zen4 zen5 v4 "
       "sve lse dotprod neoverse armv8 armv9"},
  }};
  Extensions allowed;
  // Only in a level does a bare `v2` speak of the CPU.
  const bool names_level = mentions(path, "64_v") || mentions(path, "64-v") || mentions(path, "64v");
  for (const std::string& word : split_any(lower(path), "/._-")) {
    for (const auto& [allow, words] : by_age) {
      for (const std::string_view name : split(words, ' ')) {
        // As in libfooavx2, avx512f and sse42, but not in zenoh.
        const size_t at = name.starts_with("avx") || name[0] == 'v' ? word.find(name) : word.rfind(name, 0);
        if (at == std::string::npos || (name[0] == 'v' && !names_level)) continue;
        if (at + name.size() == word.size() || is_digit(word[at + name.size()]) || is_digit(name.back()))
          allowed |= allow;
      }
    }
  }
  return allowed;
}

// CPUID, or the name of the function that asks the kernel.
std::string_view sign_of_cpu_test(const Slice& code, Binary::Format format) {
  if (usual_spelling_of(code.architecture_name()) == "x86_64") return "\x0F\xA2";
  if (format == Binary::Format::elf) return {"\0getauxval", 10};
  return format == Binary::Format::pe ? "IsProcessorFeaturePresent" : "_sysctl";
}

class DemandFinder {
 public:
  DemandFinder(const Tree& tree, const analysis::Platform& platform, const analysis::Reachability& reach)
      : tree_(tree), platform_(platform), reach_(reach) {
    for (const File* binary : tree.binaries) size_of_binaries_ += binary->size;
  }

  void add(const analysis::Load& load) {
    std::optional<analysis::Reachability::Exposure> followed;
    for (const analysis::LoadedObject& object : load.added()) {
      const Slice* code =
          object.file->origin == File::Origin::input ? platform_.slice_of(*object.file) : nullptr;
      if (code == nullptr || code->code.extensions.empty()) continue;
      Extensions extensions = unguarded_in(load, object, *code) -
                              platform_.extensions_implied_by(object.file->path) -
                              platform_.extensions_implied_by(load.entry().path);
      if (extensions.empty()) continue;
      const bool is_followed = is_worth_following(load, extensions);
      if (is_followed && !followed) followed = reach_.exposure_of(load);
      const analysis::Reachability::Exposure exposure =
          is_followed ? *followed : analysis::Reachability::Exposure{reach_.breakage_without_python(load)};
      extensions = extensions - allowance_of(load.entry(), exposure);
      if (extensions.empty()) continue;
      analysis::Breakage breakage = exposure.breakage;
      if (!breakage.chain.empty()) append(breakage.chain, load.way_to(object));
      CpuDemand& demand =
          demands_.try_emplace(object.file, object.file, code, extensions, breakage).first->second;
      demand.extensions |= extensions;
      demand.breakage.merge(breakage);
    }
  }

  std::vector<CpuDemand> take() {
    std::vector<CpuDemand> all;
    for (const File* file : tree_.binaries)
      if (const auto found = demands_.find(file); found != demands_.end())
        all.push_back(std::move(found->second));
    return all;
  }

 private:
  // Following Python can take longer than all the rest. A note is not worth that, nor is a warning on a large
  // input, unless the name says that the build is one of several, or only Python can tell if it is loaded at
  // all.
  bool is_worth_following(const analysis::Load& load, Extensions extensions) const {
    const Cpu& cpu = platform_.cpu;
    if (cpu.has.has(extensions)) return false;
    if (!(cpu.lacks & extensions).empty() || rarity_of(extensions) == Rarity::most) return true;
    return rarity_of(extensions) == Rarity::some &&
           (size_of_binaries_ <= limits::binaries_followed_for_cpu || !named_by(load.entry()).empty() ||
            (tree_.is_complete() && load.role == analysis::Role::library));
  }

  Extensions named_by(const File& file) const {
    if (!platform_.extensions_implied_by(file.path).empty()) return {};
    return extensions_named_in(tree_.kind == InputKind::elf ? "" : file.member);
  }

  // The test that guards a kernel may be in another binary. Only start code is sure to run all the same.
  Extensions unguarded_in(const analysis::Load& load, const analysis::LoadedObject& object,
                          const Slice& code) const {
    const bool is_entry = object.file == &load.entry();
    const auto is_of_the_site = [&](const analysis::MissingLibrary& each) {
      return reach_.providers().left_to_site(std::string(base_name(each.name))) != nullptr;
    };
    const bool stands_alone =
        is_entry && load.role != analysis::Role::library &&
        std::ranges::all_of(load.missing_libraries, is_of_the_site) &&
        std::ranges::count(load.added(), true, &analysis::LoadedObject::comes_with_input) == 1;
    const auto is_kernel = [&](const ExtensionUse& use) {
      if (use.evidence == ExtensionUse::Evidence::untested) return !stands_alone;
      if (use.evidence < ExtensionUse::Evidence::throughout) return false;
      if (use.extension > Extension::xop && asks_for_avx512(*object.file, code)) return true;
      if (is_entry) return false;
      return named_by(*object.file).has(use.extension) ||
             (use.evidence == ExtensionUse::Evidence::all_of_a_few &&
              may_test_cpu(*load.at(object.parent).file));
    };
    Extensions unguarded;
    for (const ExtensionUse& use : code.code.extensions)
      if (!is_kernel(use)) unguarded |= use.extension;
    return unguarded;
  }

  bool may_test_cpu(const File& binary) const {
    const auto [known, is_new] = tests_cpu_.try_emplace(&binary);
    bool& tests = known->second;
    if (const Slice* code = platform_.slice_of(binary);
        is_new && code != nullptr && binary.origin == File::Origin::input)
      tree_.read_at_random(binary, [&](Source& source) {
        tests = source_mentions(source, sign_of_cpu_test(*code, binary.binary->format));
      });
    return tests;
  }

  // Kernels can be most of a small library. One that has a function to ask for AVX-512 does not assume it.
  bool asks_for_avx512(const File& binary, const Slice& code) const {
    if (usual_spelling_of(code.architecture_name()) != "x86_64" || !may_test_cpu(binary)) return false;
    const auto [known, is_new] = asks_for_avx512_.try_emplace(&binary);
    bool& asks = known->second;
    if (is_new)
      tree_.read_at_random(binary, [&](Source& source) {
        asks = std::ranges::any_of(std::array{"has", "have", "supports"}, [&](const char* verb) {
          return source_mentions(source, fmt::format("{}{}_avx512", '\0', verb));
        });
      });
    return asks;
  }

  // No Python opens the library, but a binary that may have tested the CPU has its name.
  bool is_opened_after_test(const File& library) const {
    return std::ranges::any_of(tree_.binaries, [&](const File* other) {
      return other != &library && other->is_native() && other->native()->opens_libraries() &&
             std::ranges::binary_search(other->binary->library_names, library.name()) && may_test_cpu(*other);
    });
  }

  // A name excuses nothing if the file is loaded whatever the CPU.
  Extensions allowance_of(const File& entry, const analysis::Reachability::Exposure& exposure) const {
    if (exposure.is_unconditional) return {};
    if (const Extensions named = named_by(entry); !named.empty()) return named;
    const bool is_chosen =
        std::ranges::any_of(
            exposure.choosers,
            [&](const File* script) { return reach_.evidence().may_ask_about_cpu(*script); }) ||
        (exposure.choosers.empty() && !python::is_extension_module(entry) && is_opened_after_test(entry));
    return is_chosen ? Extensions::between(Extension::sse3, Extension::sve) : Extensions();
  }

  const Tree& tree_;
  const analysis::Platform& platform_;
  const analysis::Reachability& reach_;
  std::uint64_t size_of_binaries_ = 0;
  mutable std::unordered_map<const File*, bool> tests_cpu_;
  mutable std::unordered_map<const File*, bool> asks_for_avx512_;
  std::unordered_map<const File*, CpuDemand> demands_;
};

}  // namespace

std::vector<CpuDemand> find_cpu_demands(const Tree& tree, const analysis::Platform& platform,
                                        const analysis::Reachability& reach) {
  DemandFinder finder(tree, platform, reach);
  for (const analysis::Load& load : reach.graph().loads)
    if (load.role != analysis::Role::copy) finder.add(load);
  return finder.take();
}

}  // namespace wheelaudit::rules
