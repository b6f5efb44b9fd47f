// Linux's part in the rules that all systems share.

#include "systems/linux/rules/shared_rules.hpp"

#include "systems/linux/loader/mapping.hpp"
#include "systems/linux/rules/misfit.hpp"
#include "systems/linux/rules/refusals.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/systems/linux/platform/tokens.hpp"

namespace wheelaudit::systems {

namespace {

const LoaderTraits& traits_of(const analysis::Platform& platform) {
  return dynamic_cast<const LinuxPlatform&>(platform).traits;
}

std::string describe_mismatch(const File& file, const LoaderTraits& traits) {
  const formats::ElfFacts& elf = *formats::partial_elf_of(*file.binary);
  switch (mismatch_of(file, traits)) {
    case Mismatch::none:
      break;
    case Mismatch::word_size:
      return fmt::format("it is {}-bit", elf.header.is_64_bit ? 64 : 32);
    case Mismatch::cpu:
      return "it is for " + elf.architecture_name();
    case Mismatch::cpu_abi:
      return "it is for another ABI of this CPU";
    case Mismatch::other_kernel:
      return "its ABI note names another system";
    case Mismatch::newer_kernel:
      return "it needs Linux " + elf.kernel_needed.text();
  }
  return "";
}

class LinuxRules final : public rules::SystemRules {
 public:
  std::vector<Check> checks() const override {
    return {{"architecture-mismatch", on_linux<check_linux_architecture>},
            {"elf-unloadable", on_linux<check_refusals<RefusalRule::unloadable>>},
            {"library-clash", on_linux<check_linux_clashes>},
            {"page-alignment", on_linux<check_refusals<RefusalRule::page_alignment>>},
            {"symbol-undefined", on_linux<check_linux_symbols>}};
  }

  std::string not_found_message(const analysis::Platform& platform, const analysis::MissingLibrary& library,
                                const File& requester) const override {
    const LoaderTraits& traits = traits_of(platform);
    if (traits.libc == Libc::musl)
      return fmt::format("Error loading shared library {}: No such file or directory (needed by {})",
                         library.name, requester.member);
    const auto has_other_class = [&](const analysis::Attempt& attempt) {
      return attempt.passed_over != nullptr &&
             mismatch_of(*attempt.passed_over, traits) == Mismatch::word_size;
    };
    if (std::ranges::any_of(library.trail, has_other_class))
      return fmt::format("{}: wrong ELF class: ELFCLASS{}", library.name,
                         traits.architecture->is_64_bit ? 32 : 64);
    return library.name + ": cannot open shared object file: No such file or directory";
  }

  std::string describe_outcome(const analysis::Platform& platform,
                               const analysis::Attempt& attempt) const override {
    using enum analysis::Attempt::Outcome;
    switch (attempt.outcome) {
      case absent:
      case ignored:
        break;
      case unknown:
        return "unknown";
      case passed_over:
        return "passed over: " + describe_mismatch(*attempt.passed_over, traits_of(platform));
      case needs_working_directory:
        return "depends on the working directory";
      case varies_by_machine:
        return "differs between machines";
      case unknown_folder:
        return "what it stands for is unknown";
      case list_dropped:
        return "musl drops a list that has a token other than $ORIGIN";
    }
    return "";
  }

  std::string how_to_bundle(const analysis::Platform& /*platform*/) const override {
    return "bundle it with `wheelaudit repair`";
  }

  std::string how_to_reach(const analysis::MissingLibrary& library, const File& requester) const override {
    const std::string entry = origin_entry(requester.path, parent_of(library.stand_in->path));
    const std::string_view name = base_name(library.name);
    if (name != library.name)
      return fmt::format("make the DT_NEEDED entry {}, and put {} on the RPATH", name, entry);
    if (name != library.stand_in->name())
      return fmt::format("name the file {}, and put {} on the RPATH", name, entry);
    return fmt::format("add {} to the RPATH", entry);
  }

  std::vector<std::string_view> left_to_python(const analysis::Load& load,
                                               const analysis::LoadedObject& object) const override {
    if (static_cast<const LinuxLoad&>(load).has_bound_python || !formats::is_native_elf(*object.file))
      return {};
    std::vector<std::string_view> symbols;
    for (const formats::Import& import : formats::elf_of(*object.file)->imports)
      if (import.relocated && !import.weak && import.need < 0 && is_python_symbol(import.name))
        symbols.emplace_back(import.name);
    return symbols;
  }

  std::string undefined_message(const analysis::Platform& platform, const File& file,
                                std::string_view symbol) const override {
    return undefined_symbol_message(file, symbol, traits_of(platform).libc);
  }
};

}  // namespace

std::string undefined_symbol_message(const File& file, std::string_view symbol, Libc libc) {
  return libc == Libc::musl ? fmt::format("Error relocating {}: {}: symbol not found", file.member, symbol)
                            : fmt::format("{}: undefined symbol: {}", file.member, symbol);
}

const rules::SystemRules& linux_rules() {
  static const LinuxRules rules;
  return rules;
}

}  // namespace wheelaudit::systems
