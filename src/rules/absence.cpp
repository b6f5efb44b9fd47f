#include "wheelaudit/rules/absence.hpp"

#include <map>
#include <set>
#include <tuple>

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/model/phrases.hpp"
#include "wheelaudit/model/table.hpp"
#include "wheelaudit/platform/site_libraries.hpp"
#include "wheelaudit/python/guesses.hpp"
#include "wheelaudit/python/interpreter_names.hpp"
#include "wheelaudit/rules/helpers.hpp"

namespace wheelaudit {

namespace {

using AbsenceKind = Absence::Kind;

class AbsenceJudge {
 public:
  AbsenceJudge(const Subject& subject, Platform::Kind platform, const Resolution& resolution,
               const Load& load, const MissingLibrary& library)
      : subject_(subject),
        platform_(platform),
        resolution_(resolution),
        load_(load),
        library_(library),
        requester_(*load.at(library.requester).file),
        name_(base_name(library.name)),
        site_(find_site_library(name_)) {
    if (site_ != nullptr && site_->kind == SiteLibrary::Kind::package) site_ = nullptr;
  }

  Absence judge() const {
    const bool in_wheel = subject_.tree.kind == InputKind::wheel;
    if (requester_.origin == File::Origin::sibling ||
        (is_libpython(name_) && library_.stand_in == nullptr && in_wheel))
      return {};
    if (glob_match_any(subject_.settings.exclude, name_) ||
        glob_match_any(subject_.settings.exclude, library_.name))
      return external(Severity::note, "which --exclude leaves to the site");
    // A copy under another file name was bundled for other members, and the requirement serves this one.
    const File* copy = library_.stand_in;
    const bool left_to_requirement = in_wheel && copy != nullptr && copy->name() != name_ &&
                                     requirement_for(name_, requester_.package) != nullptr;
    if (copy != nullptr && !left_to_requirement)
      return copy->package == requester_.package
                 ? unreachable(*copy)
                 : external(Severity::note,
                            fmt::format("which {} supplies if it is loaded first", project_of(*copy)));
    if (const File* installed = preloadable_copy(load_, library_))
      return external(Severity::warning,
                      fmt::format("which Python code may load first, from {}", installed->member));
    if (requester_.origin == File::Origin::input && !mentions(library_.name, "/"))
      if (auto absence = left_to_a_package()) return *absence;
    if (site_ != nullptr) return left_to_the_site();
    if (platform_ == Platform::Kind::any_linux) return {};
    if (auto absence = comes_with_a_promised_library()) return *absence;
    if (platform_ != Platform::Kind::tag && library_.uncertain && !has_repair_hash(name_) &&
        !mentions(library_.name, "/"))
      return unknown();
    return missing(in_wheel ? "bundle it with `wheelaudit repair`; if users must supply it, pass --exclude " +
                                  name_
                            : "install it, or put its folder on the library path");
  }

 private:
  static Absence external(Severity severity, std::string reason, std::string help = "") {
    return {AbsenceKind::external, severity, std::move(reason), std::move(help)};
  }

  Absence missing(std::string help) const {
    if (!library_.nearby.empty())
      help = fmt::format("it is in {0}, but the path names {1}; add {0}",
                         subject_.scene.display(library_.nearby),
                         subject_.scene.display(twin_folder(library_.nearby)));
    return {AbsenceKind::missing, Severity::error, "", std::move(help)};
  }

  Absence unknown() const {
    if (!library_.nearby.empty()) return missing("");
    return {AbsenceKind::missing, Severity::warning, "",
            platform_ == Platform::Kind::distribution
                ? "to be sure, run `wheelaudit host` on the machine and pass that profile as --target"
                : "to be sure, capture the unknown folders with `wheelaudit host --library-path`"};
  }

  std::optional<Absence> comes_with_a_promised_library() const {
    static const std::vector<Row> implied = read_table("implied-libraries.tsv");
    const auto row = std::ranges::find(implied, library_.name, [](const Row& each) { return each[0]; });
    if (row == implied.end() || platform_ != Platform::Kind::tag || subject_.needs.libc != Libc::glibc)
      return std::nullopt;
    return Absence{AbsenceKind::missing, Severity::warning,
                   fmt::format("which the policy does not list, though it comes with {}", (*row)[1]),
                   "bundle it with `wheelaudit repair`, for systems without " + std::string((*row)[1])};
  }

  std::optional<Absence> left_to_a_package() const {
    const Requirement* requirement = requirement_for(name_, requester_.package);
    if (subject_.tree.kind == InputKind::environment) {
      if (requirement == nullptr || (site_ != nullptr && library_.uncertain)) return std::nullopt;
      Absence absence = missing("install " + requirement->text);
      if (requirement->is_extra && site_ == nullptr) absence.severity = Severity::warning;
      return absence;
    }
    if (subject_.tree.kind != InputKind::wheel) return std::nullopt;
    const bool site_must_supply = site_ != nullptr && platform_ == Platform::Kind::machine;
    if (requirement != nullptr && !(requirement->is_extra && site_must_supply)) {
      if (const auto given = subject_.unsuitable_versions.find(requirement->project);
          given != subject_.unsuitable_versions.end())
        return external(Severity::warning,
                        fmt::format("but {} {} breaks the requirement {}", requirement->project,
                                    given->second, requirement->text),
                        "supply a version that meets the requirement");
      return external(Severity::note, fmt::format("which is left to the requirement {}", requirement->text),
                      fmt::format("to check it too, pass the {} wheel with --with", requirement->project));
    }
    return site_must_supply ? std::nullopt : leads_into_another_package();
  }

  std::optional<Absence> leads_into_another_package() const {
    const Tree& tree = subject_.tree;
    for (const Attempt& attempt : library_.trail) {
      const std::string folder = normal_path(attempt.place);
      if (!is_within(folder, tree.site_packages) || folder == tree.site_packages) continue;
      const std::string top(before(relative_path(folder, tree.site_packages), "/"));
      // These are left over from a build tree, or are the wheel's own folder of bundled libraries.
      const bool leftover = top.starts_with("_solib") || top.ends_with(".runfiles") ||
                            contains(std::array{"lib", "lib64", "libs", "bin", "build", "src"}, top);
      const bool own_bundle =
          top.ends_with(".libs") &&
          std::ranges::count(tree.wheel()->requirements, normal_project_name(before(top, ".")),
                             &Requirement::project) == 0;
      if (!leftover && !own_bundle && !tree.folders.contains(join_path(tree.site_packages, top)) &&
          (top.ends_with(".libs") || !has_repair_hash(name_)))
        return external(Severity::note,
                        fmt::format("which its search path seeks in another package, {}", top));
    }
    const bool has_requirements =
        std::ranges::count(tree.wheel()->requirements, false, &Requirement::is_extra) > 0;
    const bool seeks_shared_folder = std::ranges::any_of(library_.trail, [&](const Attempt& attempt) {
      return normal_path(attempt.place) == join_path(Tree::wheel_prefix, "lib");
    });
    if (!has_requirements || !seeks_shared_folder || has_repair_hash(name_)) return std::nullopt;
    return external(Severity::warning,
                    "which it seeks in the environment's lib folder, where a requirement may put it");
  }

  Absence left_to_the_site() const {
    if (platform_ != Platform::Kind::machine) {
      if (site_->kind == SiteLibrary::Kind::driver)
        return external(Severity::note, "which comes with the GPU driver");
      return external(Severity::warning,
                      fmt::format("which it leaves to {} without declaring it", site_->supplier()),
                      "declare the wheel that supplies it, or accept this with --exclude; --target checks a "
                      "real machine");
    }
    if (const File* other = working_alternative())
      return external(Severity::note,
                      fmt::format("which is absent, but {} serves in its place", other->member));
    const std::string help = fmt::format(
        "load the module that provides {}, or put its folder on the library path", site_->supplier());
    return library_.uncertain && library_.nearby.empty() ? unknown() : missing(help);
  }

  // In an environment, a package that opens libraries itself may take one that it does not declare.
  const File* preloadable_copy(const Load& load, const MissingLibrary& library) const {
    const Package* package = load.entry().package;
    if (subject_.tree.kind != InputKind::environment || load.role == Role::program || package == nullptr)
      return nullptr;
    for (const File* copy : subject_.scene.named(library.name))
      if (parent_of(copy->member) == "lib" && script_using_ctypes(subject_.tree, package) != nullptr)
        return copy;
    return nullptr;
  }

  // A package may ship one build of a module for each MPI, and pick one as it is imported.
  const File* working_alternative() const {
    for (const Load& other : resolution_.loads)
      if (&other != &load_ && are_alternatives(load_, other) &&
          std::ranges::all_of(other.missing_libraries, [&](const MissingLibrary& library) {
            return preloadable_copy(other, library) != nullptr;
          }))
        return &other.entry();
    return nullptr;
  }

  Absence unreachable(const File& copy) const {
    const std::string way = relative_path(parent_of(copy.path), parent_of(requester_.path));
    const std::string entry = way == "." ? "$ORIGIN" : "$ORIGIN/" + way;
    Absence absence{AbsenceKind::unreachable, Severity::error,
                    fmt::format("but no search path leads to {}", copy.member),
                    fmt::format("add {} to the RPATH", entry)};
    if (copy.name() != name_)
      absence.help = fmt::format("name the file {}, and put {} on the RPATH", name_, entry);
    if (mentions(library_.name, "/"))
      absence.help = fmt::format("make the DT_NEEDED entry {}, and put {} on the RPATH", name_, entry);
    if (load_.role == Role::copy) return {};
    const std::string excuse =
        load_.role == Role::library ? "it loads only if that is loaded first" : preloaded_by(copy);
    if (excuse.empty()) return absence;
    absence.severity = Severity::warning;
    absence.reason += "; " + excuse;
    return absence;
  }

  // How the library might be in the process anyway. The files cannot show the order of imports.
  std::string preloaded_by(const File& copy) const {
    if (load_.role == Role::program) {
      const File* script = script_setting_library_path(subject_.tree, requester_.package);
      return script != nullptr ? fmt::format("{} may set LD_LIBRARY_PATH for it", script->member) : "";
    }
    const bool by_soname = elf_of(copy)->soname == library_.name && subject_.needs.libc == Libc::glibc;
    if (const File* script = by_soname ? script_opening(subject_.tree, copy) : nullptr)
      return fmt::format("{} seems to load it first", script->member);
    for (const Load& other : resolution_.loads) {
      if (&other == &load_ || other.role == Role::program || !reaches(other, copy, by_soname)) continue;
      if (other.role == Role::extension || script_opening(subject_.tree, other.entry()) != nullptr)
        return fmt::format("it loads only after {}", other.entry().member);
    }
    return "";
  }

  bool reaches(const Load& load, const File& copy, bool by_soname) const {
    if (std::ranges::count(load.missing_libraries, &copy, &MissingLibrary::stand_in) > 0) return false;
    return std::ranges::any_of(load.added(), [&](const Object& object) {
      return object.file == &copy &&
             (by_soname || (object.parent > 0 && base_name(object.path) == library_.name));
    });
  }

  const Subject& subject_;
  Platform::Kind platform_;
  const Resolution& resolution_;
  const Load& load_;
  const MissingLibrary& library_;
  const File& requester_;
  std::string name_;
  const SiteLibrary* site_;
};

std::string missing_reason(const Judgement& judgement, Severity severity) {
  const std::string& platform = judgement.platform.name;
  if (severity == Severity::warning) return fmt::format("and whether {} has it is unknown", platform);
  if (judgement.platform.kind != Platform::Kind::tag)
    return fmt::format("which will not be found on {}", platform);
  return fmt::format("which is not bundled and which {} does not promise", platform);
}

Strings describe_trail(const Judgement& judgement, const MissingLibrary& library) {
  Strings lines;
  for (const Attempt& attempt : library.trail) {
    const std::string outcome = attempt.outcome.empty() ? "" : ": " + attempt.outcome;
    const std::string place =
        attempt.place.starts_with('/') ? judgement.scene.display(attempt.place) : attempt.place;
    add_unique(lines, attempt.place == "<system>"
                          ? fmt::format("the libraries of {}{}", judgement.platform.name, outcome)
                          : fmt::format("{} ({}){}", place, name_of(attempt.via), outcome));
  }
  return lines;
}

std::string not_found_message(const Judgement& judgement, const MissingLibrary& library,
                              const File& requester) {
  const LoaderTraits& traits = judgement.platform.traits;
  if (traits.libc == Libc::musl)
    return fmt::format("Error loading shared library {}: No such file or directory (needed by {})",
                       library.name, requester.member);
  if (library.wrong_class)
    return fmt::format("{}: wrong ELF class: ELFCLASS{}", library.name,
                       traits.architecture->is_64_bit ? 32 : 64);
  return library.name + ": cannot open shared object file: No such file or directory";
}

Finding describe_absence(const Judgement& judgement, const Load& load, const MissingLibrary& library,
                         Absence absence) {
  const Object& requester = load.at(library.requester);
  const File& blamed = load.blame(requester);
  constexpr size_t longest_chain = 32;
  Strings needed_by;
  for (const Object* object = &requester;; object = &load.at(object->parent)) {
    needed_by.push_back(object->file->member);
    if (object->file == &load.entry() || object->parent < 0) break;
    if (needed_by.size() < longest_chain) continue;
    append(needed_by, {"...", load.entry().member});
    break;
  }
  Finding finding{.severity = absence.severity,
                  .member = blamed.member,
                  .message = fmt::format("needs {}, {}", library.name, absence.reason),
                  .help = std::move(absence.help),
                  .details = {{"library", library.name}, {"needed_by", needed_by}}};
  if (needed_by.size() > 1) finding.evidence.push_back("needed by " + join(needed_by, " <- "));
  if (absence.kind == AbsenceKind::external) return finding;

  const Strings tried = describe_trail(judgement, library);
  for (const std::string& line : tried) finding.evidence.push_back("tried " + line);
  finding.details["tried"] = tried;
  if (library.stand_in != nullptr) finding.details["found"] = library.stand_in->member;
  quote_loader(finding, not_found_message(judgement, library, *requester.file));
  return finding;
}

// Each missing library has its own search to show, but dozens of them, as in a Qt wheel, are one paragraph.
void tell_together(Absence::Kind kind, const std::string& reason, const std::vector<size_t>& findings,
                   Findings& out) {
  constexpr size_t most_apart = 4;
  const Strings libraries = libraries_of(out, findings);
  if (kind != AbsenceKind::external && libraries.size() <= most_apart) return;
  const std::string headline =
      fmt::format("needs {}, {}{}", listed(libraries, 16),
                  kind != AbsenceKind::external && reason.starts_with("which") ? "each of " : "", reason);
  for (const size_t index : findings) {
    Finding& finding = out[index];
    finding.headline = headline;
    if (kind == AbsenceKind::external) continue;
    finding.evidence = {finding.detail("library")};
    finding.help =
        replace_all(finding.help, "--exclude " + finding.detail("library"), "--exclude with its name");
  }
}

}  // namespace

Absence classify_absence(const Subject& subject, Platform::Kind platform, const Resolution& resolution,
                         const Load& load, const MissingLibrary& library) {
  return AbsenceJudge(subject, platform, resolution, load, library).judge();
}

void report_absences(const Judgement& judgement, Absence::Kind kind, Findings& out) {
  std::set<std::tuple<const File*, std::string, Role>> seen;
  std::map<std::pair<const Package*, std::string>, std::vector<size_t>> by_reason;
  for (const Load& load : judgement.resolution.loads) {
    for (const MissingLibrary& library : load.missing_libraries) {
      if (!seen.emplace(load.at(library.requester).file, library.name, load.role).second) continue;
      Absence absence =
          classify_absence(judgement, judgement.platform.kind, judgement.resolution, load, library);
      if (absence.kind != kind) continue;
      if (absence.reason.empty()) absence.reason = missing_reason(judgement, absence.severity);
      by_reason[{load.blame(load.at(library.requester)).package, absence.reason}].push_back(out.size());
      out.push_back(describe_absence(judgement, load, library, std::move(absence)));
    }
  }
  for (const auto& [key, findings] : by_reason) tell_together(kind, key.second, findings, out);
}

}  // namespace wheelaudit
