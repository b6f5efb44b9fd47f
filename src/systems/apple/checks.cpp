// The checks that only macOS and iOS have.
#include "systems/common/checks.hpp"

#include "systems/apple/platform.hpp"
#include "systems/apple/refusals.hpp"
#include "systems/apple/system.hpp"
#include "wheelaudit/analysis/platform/site_libraries.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::systems {

namespace {

constexpr auto sign_it = "sign it after its last edit: `codesign --force --sign - FILE` needs no key";
constexpr CauseType<> not_signed{"absent", "its arm64 code is not signed", sign_it};
constexpr CauseType<> signature_damaged{"damaged", "the signature of its arm64 code is damaged", sign_it};
constexpr CauseType<> signature_too_short{
    "too-short", "the signature of its arm64 code does not cover all of it", sign_it};
constexpr CauseType<> signature_stale{"stale", "its arm64 code was changed after it was signed", sign_it,
                                      "macOS kills the process with SIGKILL when it reads that page"};
constexpr CauseType<Text, Text> flat_symbols{
    .name = "flat",
    .message = "{}: {}",
    .help = "link the library that defines them; `-undefined dynamic_lookup` hides this from the linker",
    .headline = "{}"};
constexpr CauseType<Text, Text, Text> symbols_of_thin_library{
    .name = "flat",
    .message = "uses symbols of {0}, which has no code for {1}: {2}",
    .help = "bundle a {0} that is built for both CPUs and link again, or make a wheel for each CPU",
    .headline = "uses symbols of {0}, which has no code for {1}"};
constexpr CauseType<Subject> link_between_frameworks{
    "framework-link",
    "needs {}, a link that may break when an app moves each binary into a framework of its own",
    "link the library statically"};
constexpr CauseType<> bundle_on_ios{"bundle",
                                    "it is a bundle, but on iOS a module must be a dynamic library (PEP 730)",
                                    "link it with -dynamiclib in place of -bundle"};

const ApplePlatform& apple_of(const rules::PlatformContext& context) {
  return dynamic_cast<const ApplePlatform&>(context.platform);
}

std::optional<Cause> fault_of(const formats::CodeSignature& signature) {
  using enum formats::CodeSignature::State;
  switch (signature.state) {
    case unchecked:
    case sound:
      break;
    case absent:
      return not_signed();
    case unreadable:
      return signature_damaged();
    case too_short:
      return signature_too_short();
    case stale:
      return signature_stale();
  }
  return {};
}

// On macOS, every file that Python opens offers its symbols to later ones.
class FlatNamespace {
 public:
  explicit FlatNamespace(const rules::PlatformContext& context) : context_(context) {}

  bool defines(const std::string& symbol, const analysis::Load& load) {
    const auto is_in = [&](const File* file) { return may_define(*file, symbol); };
    if (std::ranges::any_of(load.objects, [&](const analysis::LoadedObject& each) {
          return each.comes_with_input && is_in(each.file);
        }))
      return true;
    const auto [known, is_new] = is_defined_elsewhere_.try_emplace(symbol);
    if (!is_new) return known->second;
    const auto is_offered_by = [&](const File* file) {
      return is_in(file) && context_.reach.worst_breakage_of(*file).reach != Reach::plugin;
    };
    return known->second = std::ranges::any_of(context_.tree.binaries, is_offered_by) ||
                           std::ranges::any_of(context_.installation.siblings(), [&](const auto& sibling) {
                             return std::ranges::any_of(sibling->binaries, is_in);
                           });
  }

 private:
  bool may_define(const File& file, const std::string& symbol) {
    if (++searches_ > limits::flat_searches)
      throw LimitExceeded(
          fmt::format("its symbols that name no library take more than {} searches, which is the limit",
                      limits::flat_searches));
    const auto* facts = static_cast<const formats::MachOFacts*>(context_.platform.slice_of(file));
    return facts != nullptr && (!facts->exports || facts->exports->has(symbol));
  }

  const rules::PlatformContext& context_;
  std::unordered_map<std::string, bool> is_defined_elsewhere_;
  std::uint64_t searches_ = 0;
};

// Python links CoreFoundation, which brings the runtimes of Objective-C and C++.
bool is_of_every_process(std::string_view name) {
  if (name.starts_with("_Z")) return is_of_cpp_runtime(name);
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  constexpr std::array prefixes{"CF", "kCF", "NS", "objc_", "OBJC_", "cxa_", "gxx_"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

// As in CGColorCreate and kSecClass, or as in the few frameworks whose names are in lower case.
bool is_named_as_in_frameworks(const std::string& name) {
  static const Strings lower_case = split_any(
      "gl[A-Z]* cl[A-Z]* cblas_* catlas_* [sdcz]*_ vImage* vDSP_* vv* sparse_* nw_* _nw_* sec_* gss_*");
  return glob_match_any(lower_case, name) ||
         (!mentions(name, "_") && (glob_match("[A-Z]*", name) || glob_match("k[A-Z]*", name)));
}

// The linker binds what any linked library has, the system's too, so what it left is in none of them. But a
// library that cannot be read loads others, which the linker did not look at.
bool may_come_with_unseen_library(const analysis::Load& load, const std::string& name) {
  const auto is_framework = [](const analysis::LoadedObject& each) {
    return each.file->member.starts_with("/System/");
  };
  const auto may_have_it = [&](const analysis::MissingLibrary& each) {
    return each.stand_in == nullptr && analysis::may_export(each.name, name);
  };
  return std::ranges::any_of(load.missing_libraries, may_have_it) ||
         (std::ranges::any_of(load.objects, is_framework) && is_named_as_in_frameworks(name));
}

Strings flat_symbols_without_definition(FlatNamespace& flat, const analysis::Load& load,
                                        const formats::MachOFacts& facts) {
  Strings symbols;
  for (const formats::MachOFacts::Import& import : facts.imports) {
    if (import.library != formats::MachOFacts::Import::from_anywhere || import.is_weak || import.name.empty())
      continue;
    const std::string name = import.name.substr(1);
    if (!is_python_symbol(name) && !is_of_every_process(name) &&
        !python::is_private_to_interpreter(name, load.entry().path) &&
        !may_come_with_unseen_library(load, name) && !flat.defines(import.name, load))
      symbols.push_back(name);
  }
  return symbols;
}

// The linker passes over a library that lacks the CPU. With `-undefined dynamic_lookup`, it says nothing
// more.
const File* thin_library_with(const rules::PlatformContext& context, const std::string& name) {
  for (const File* file : context.tree.binaries) {
    const auto* facts = dynamic_cast<const formats::MachOFacts*>(file->native());
    if (facts != nullptr && context.platform.slice_of(*file) == nullptr && facts->exports &&
        facts->exports->has("_" + name))
      return file;
  }
  return nullptr;
}

}  // namespace

// What lies with a thin library whose symbols are missed is no spare, and that finding tells of it.
void check_apple_cpus(const rules::PlatformContext& context, Findings& out) {
  check_cpus(context, out);
  if (!contains(out, Impact::optional, &Finding::impact)) return;
  Findings missed;
  check_flat_symbols(context, missed);
  for (const Finding& each : missed)
    if (const auto* library = std::get_if<std::string>(find_in(each.details, "provider")))
      std::erase_if(out, [&](const Finding& misfit) {
        return misfit.impact == Impact::optional && parent_of(misfit.member) == parent_of(*library);
      });
}

void check_signatures(const rules::PlatformContext& context, Findings& out) {
  for_each_slice<formats::MachOFacts>(context, [&](const File& file, const formats::MachOFacts& facts) {
    const std::optional<Cause> fault = fault_of(facts.signature);
    if (!fault) return;
    Finding& finding = out.emplace_back(Finding{*fault, file.member});
    if (facts.signature.state != formats::CodeSignature::State::stale) return;
    finding.evidence = {fmt::format("page {} differs from its hash", facts.signature.stale_page)};
    finding.details["page"] = static_cast<std::int64_t>(facts.signature.stale_page);
  });
}

void check_load_commands(const rules::PlatformContext& context, Findings& out) {
  for_each_slice<formats::MachOFacts>(context, [&](const File& file, const formats::MachOFacts& facts) {
    for (const DyldRefusal& refusal : dyld_refusals(facts, apple_of(context).system)) {
      out.push_back({.cause = {refusal.name,
                               {},
                               fmt::format("{}, which dyld {}", refusal.fault,
                                           refusal.is_certain ? "refuses" : "may refuse from macOS 15.4 on"),
                               refusal.help},
                     .member = file.member,
                     .severity = refusal.is_certain ? Severity::error : Severity::warning,
                     .loader_says = {refusal.dyld_says}});
    }
  });
}

void check_flat_symbols(const rules::PlatformContext& context, Findings& out) {
  FlatNamespace flat(context);
  analysis::for_each_own_binary(
      context.graph, [&](const analysis::Load& load, const analysis::LoadedObject& object) {
        const auto& facts = static_cast<const formats::MachOFacts&>(*context.platform.slice_of(*object.file));
        if (load.role != analysis::Role::extension || !facts.has_two_level_names) return;
        const Strings names = flat_symbols_without_definition(flat, load, facts);
        if (names.empty()) return;
        const Strings symbols = transformed(names, demangle);
        constexpr auto headline =
            "needs symbols that no loaded file of the wheel defines; it loads only if another in the process "
            "does";
        out.push_back({.cause = flat_symbols(headline, some_symbols(symbols)),
                       .member = object.file->member,
                       .severity = Severity::warning,
                       .evidence = {some_symbols(symbols)},
                       .details = {{"symbols", symbols}},
                       .loader_says = {fmt::format("symbol not found in flat namespace '_{}'", names[0])}});
        if (const File* thin = thin_library_with(context, names[0])) {
          out.back().cause =
              symbols_of_thin_library(thin->name(), apple_of(context).cpu_in_binaries, some_symbols(symbols));
          out.back().severity = Severity::error;
          out.back().details["provider"] = thin->member;
        }
      });
}

void check_framework_links(const rules::PlatformContext& context, Findings& out) {
  if (apple_of(context).system == formats::AppleSystem::macos) return;
  analysis::for_each_own_binary(
      context.graph, [&](const analysis::Load& load, const analysis::LoadedObject& object) {
        for (const analysis::Dependency& dependency : object.dependencies)
          if (dependency.object >= 0 && load.at(dependency.object).comes_with_input &&
              dependency.via != analysis::Via::stand_in)
            out.push_back({.cause = link_between_frameworks(dependency.name),
                           .member = object.file->member,
                           .severity = Severity::warning,
                           .details = {{"library", std::string(dependency.name)}}});
      });
}

void check_framework_types(const rules::PlatformContext& context, Findings& out) {
  if (apple_of(context).system == formats::AppleSystem::macos) return;
  for_each_slice<formats::MachOFacts>(context, [&](const File& file, const formats::MachOFacts& facts) {
    if (facts.type == formats::MachOFacts::Type::bundle && python::is_extension_module(file))
      out.push_back({bundle_on_ios(), file.member, Severity::warning, Impact::promise});
  });
}

extern const rules::Rule signature_invalid{
    .id = "signature-invalid",
    .summary = "an arm64 macOS binary's signature is absent or stale",
    .severity = "error",
    .explanation =
        "On Apple silicon, all code must be signed, though a signature without a key is enough. Linkers add "
        "one, and a later edit, such as a changed library path, spoils it unless the tool signs again. The "
        "hash of every page is checked. Who signed is not, and x86_64 and iOS files need no signature here.",
    .example = {"A script changed a library's path in an arm64 module after it was linked.",
                "Run `codesign --force --sign - FILE` after the last edit."},
    .remedy = "sign the installed file with `codesign --force --sign - FILE`, or use another release"};

}  // namespace wheelaudit::systems
