#include "wheelaudit/rules/helpers.hpp"

#include <set>

#include "wheelaudit/model/path.hpp"
#include "wheelaudit/python/guesses.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/wheel/layout.hpp"

namespace wheelaudit {

void report_problems(const Tree& tree, Problem::Kind kind, Findings& out) {
  for (const Problem& problem : tree.problems) {
    if (problem.kind != kind) continue;
    out.push_back({.member = problem.member, .message = problem.message, .help = problem.help});
    if (!problem.stops_reading || kind != Problem::Kind::ambiguous) continue;
    out.back().details["unread"] = true;
    out.back().consequence = "it could not be read, so this finding cannot be ignored";
  }
}

Strings libraries_of(const Findings& findings, const std::vector<size_t>& chosen) {
  Strings names;
  names.reserve(chosen.size());
  for (const size_t index : chosen) names.push_back(findings[index].detail("library"));
  sort_unique(names);
  return names;
}

void quote_loader(Finding& finding, const std::string& message) {
  finding.details["loader_says"] = message;
  finding.consequence = "the loader says: " + message;
}

void for_each_loaded(const Resolution& resolution,
                     const std::function<void(const Load&, const Object&)>& visit) {
  std::unordered_set<const File*> seen;
  for (const bool imports : {true, false}) {
    for (const Load& load : resolution.loads) {
      if ((load.role == Role::extension) != imports) continue;
      for (const Object& object : load.added())
        if (object.file->origin == File::Origin::input && object.file->is_native() &&
            seen.insert(object.file).second)
          visit(load, object);
    }
  }
}

void report_refusals(const Judgement& judgement, Refusal::Cause cause, bool only_imports_fail,
                     Findings& out) {
  const Platform::Kind platform = judgement.platform.kind;
  // These depend on the machine, of which a linux_* tag promises nothing. A distribution names no CPU.
  const bool unpromised = (platform == Platform::Kind::any_linux &&
                           cause >= Refusal::Cause::executable_stack && cause <= Refusal::Cause::isa_level) ||
                          (platform == Platform::Kind::distribution && cause == Refusal::Cause::isa_level);
  std::set<std::pair<const File*, Role>> seen;
  for (const Load& load : judgement.resolution.loads) {
    for (const Object& object : load.added()) {
      const File& file = *object.file;
      const auto refusal = std::ranges::find(object.refusals, cause, &Refusal::cause);
      if (refusal == object.refusals.end() || !seen.emplace(&file, load.role).second) continue;
      const bool own = file.origin == File::Origin::input;
      // The archive's rules, and the input's own check of its ELF files, have told these.
      if (own && cause == Refusal::Cause::corrupt &&
          (file.damaged || (file.binary && !file.binary->fault.empty())))
        continue;
      if (file.origin == File::Origin::sibling && cause != Refusal::Cause::corrupt) continue;
      const bool fails =
          refusal->certain && !unpromised && (!only_imports_fail || load.role == Role::extension);
      Finding finding{
          .severity = fails ? Severity::error : Severity::warning,
          .member = load.blame(object).member,
          .message = own ? refusal->reason : fmt::format("needs {}, but {}", where_is(file), refusal->reason),
          .help = refusal->help};
      if (!refusal->loader_says.empty())
        quote_loader(finding, fmt::format("{}: {}", base_name(object.path), refusal->loader_says));
      out.push_back(std::move(finding));
    }
  }
}

bool are_alternatives(const Load& a, const Load& b) {
  return a.role == Role::extension && b.role == Role::extension &&
         are_builds_of_one_module(a.entry(), b.entry());
}

std::string project_of(const File& file) {
  return file.package != nullptr
             ? fmt::format("{} {}", file.package->name.project, file.package->name.version)
             : file.member;
}

std::string where_is(const File& file) {
  return file.origin == File::Origin::sibling ? fmt::format("{} of {}", file.member, project_of(file))
                                              : file.member;
}

Finding describe_foreign(const Judgement& judgement, const File& file, std::string message) {
  const std::vector<Load>& loads = judgement.resolution.loads;
  const bool has_twin = std::ranges::any_of(loads, [&](const Load& load) {
    return load.role == Role::extension && ModuleName(load.entry().path).name == ModuleName(file.path).name;
  });
  const bool wanted = std::ranges::any_of(loads, [&](const Load& load) {
    return std::ranges::any_of(load.missing_libraries, [&](const MissingLibrary& library) {
      return library.name == file.name() && library.stand_in == nullptr;
    });
  });
  const bool spare = !loads.empty() && !wanted && data_scheme_of(file.member) != "scripts" &&
                     (has_twin || !is_extension_module(file));
  if (spare)
    return {.severity = Severity::warning,
            .member = file.member,
            .message = message + "; nothing loads it",
            .help = "leave it out"};
  return {.member = file.member,
          .message = std::move(message),
          .help = judgement.tree.is_on_disk() ? "use a build for this machine"
                                              : "build it for this platform, or correct the tag"};
}

bool is_meant_for(const Judgement& judgement) {
  const Package* wheel = judgement.tree.wheel();
  const LoaderTraits& traits = judgement.platform.traits;
  return wheel == nullptr || wheel->name.platforms.empty() ||
         std::ranges::any_of(wheel->name.platform_tags(), [&](const PlatformTag& tag) {
           return tag.is_linux() && find_architecture(tag.architecture) == traits.architecture &&
                  (tag.libc == Libc::none || tag.libc == traits.libc);
         });
}

}  // namespace wheelaudit
