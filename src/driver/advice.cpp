#include "driver/advice.hpp"

#include "wheelaudit/driver/install_command.hpp"
#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/packaging/requirement.hpp"
#include "wheelaudit/systems/registry.hpp"

namespace wheelaudit::driver {

namespace {

using Installer = Package::Installer;

// Source that could not be read excuses nothing, so the reader is told that it might have.
std::string with_doubt(const Finding& finding, const std::string& advice) {
  if (finding.unread_code.empty()) return advice;
  return advice.empty() ? finding.unread_code
                        : fmt::format("{}; if it does not, {}", finding.unread_code, advice);
}

// auditwheel and delvewheel add a hash to what they bundle, and delocate has a folder for it.
bool was_copied_in(const std::string& member) {
  return has_repair_hash(base_name(member)) || mentions(member, ".dylibs/");
}

std::string remedy_of(const Finding& finding) {
  const std::string& own = finding.cause.remedy;
  return own.empty() ? std::string(systems::rule_named(finding.rule)->remedy) : own;
}

std::string detail_of(const Finding& finding, const std::string& name) {
  const std::string* text = std::get_if<std::string>(find_in(finding.details, name));
  return text != nullptr ? *text : "";
}

}  // namespace

Advisor::Advisor(const Tree* input, std::string path, bool is_installation)
    : input_(input), path_(std::move(path)), is_installation_(is_installation) {
  if (input == nullptr) return;
  for (const auto& package : input->packages)
    projects_.emplace(normal_project_name(package->name.project), package.get());
}

const Package* Advisor::installed(std::string_view project) const {
  return value_or(projects_, normal_project_name(project), nullptr);
}

const Package* Advisor::holder_of(const Finding& finding) const {
  if (input_ == nullptr || !input_->is_complete()) return input_ != nullptr ? input_->wheel() : nullptr;
  if (!finding.distribution.empty()) return installed(finding.distribution);
  const File* file = rules::member_of(*input_, finding);
  return file != nullptr ? file->package : nullptr;
}

std::string Advisor::for_builder(const Finding& finding) const {
  const std::string_view for_copy = systems::rule_named(finding.rule)->help_for_copy;
  const bool is_copy =
      !for_copy.empty() && input_ != nullptr && input_->wheel() != nullptr && was_copied_in(finding.member);
  // `repair` takes nothing but a wheel.
  const bool is_unpacked = input_ != nullptr && input_->is_on_disk();
  if (const std::string remedy = remedy_of(finding);
      is_unpacked && !remedy.empty() && mentions(finding.cause.help, "`wheelaudit repair"))
    return with_doubt(finding, remedy);
  return with_doubt(finding, is_copy ? std::string(for_copy) : finding.cause.help);
}

// conda-meta has a NAME-VERSION-BUILD.json for each package, which lists its files. PyPI's name may differ.
std::string Advisor::conda_package_with(const std::string& member) {
  const auto [known, is_new] = conda_packages_.try_emplace(member);
  if (!is_new || !input_->folders.contains(join_path(input_->root, "conda-meta"))) return known->second;
  for (const File& file : input_->files) {
    if (!file.member.starts_with("conda-meta/") || !file.member.ends_with(".json") ||
        !mentions(input_->read_source(file).value_or(""), fmt::format("\"{}\"", member)))
      continue;
    const std::string_view name = file.name();
    return known->second = name.substr(0, name.rfind('-', name.rfind('-') - 1));
  }
  return "";
}

// A project is changed by the tool that installed it, and an absent one is added by that of its user.
std::string Advisor::how_to_install(const std::string& requirement, const Package* holder) {
  if (input_ == nullptr || !input_->is_on_disk()) return "install " + requirement;
  const Requirement parsed = packaging::parse_requirement(requirement);
  const Package* present = installed(parsed.project);
  const Package* like = present != nullptr ? present : holder;
  const Installer installer = like != nullptr ? like->installer : Installer::pip;
  if (installer == Installer::system)
    return fmt::format("install {} with the system's package manager, or in a venv", requirement);
  std::string wanted = requirement;
  if (installer == Installer::conda) {
    const std::string name = present != nullptr ? conda_package_with(present->dist_info + "/METADATA") : "";
    wanted = (name.empty() ? parsed.project : name) + parsed.specifier;
  }
  return fmt::format("run `{}`", install_command(installer, *input_, path_, {wanted}));
}

// conda keeps its libraries in the environment, in packages of their own. Empty if this is no matter for
// conda.
std::string Advisor::by_conda(const Finding& finding) {
  if (input_ == nullptr || !input_->is_complete()) return "";
  if (const std::string provider = detail_of(finding, "provider");
      !provider.empty() && finding.culprit && finding.culprit->project.empty())
    if (const std::string package = conda_package_with(provider); !package.empty())
      return fmt::format("run `conda update -p {} {}`", shell_word(path_), shell_word(package));
  return is_library_of_conda(finding) ? "install the conda package that has " + detail_of(finding, "library")
                                      : "";
}

bool Advisor::is_library_of_conda(const Finding& finding) const {
  const Package* holder = holder_of(finding);
  return holder != nullptr && holder->installer == Installer::conda &&
         finding.details.contains("system_library") && !finding.details.contains("supplier");
}

// Where the way out is another release, this names the project and the command that finds one.
std::string Advisor::with_search(std::string remedy, const Finding& finding, const Package* holder) const {
  if (holder == nullptr) return remedy;
  const bool seeks_release =
      remedy == rules::use_another_build ||
      (finding.culprit && !finding.culprit->project.empty() && mentions(remedy, "release"));
  remedy = replace_all(remedy, "release of the project", "release of " + holder->name.project);
  if (!seeks_release || finding.severity != Severity::error) return remedy;
  const Package* culprit = finding.culprit ? installed(finding.culprit->project) : nullptr;
  const Installer installer = (culprit != nullptr ? culprit : holder)->installer;
  if (installer == Installer::conda) return "with conda, " + remedy;
  if (installer == Installer::system) return remedy;
  return remedy + (is_installation_ ? " (`wheelaudit constrain` searches for a pin)"
                                    : " (`wheelaudit newest` searches for one)");
}

std::string Advisor::for_installer(const Finding& finding) {
  const Cause& cause = finding.cause;
  const Package* holder = holder_of(finding);
  if (const std::string wanted = finding.cure.empty() ? detail_of(finding, "install") : finding.cure;
      !wanted.empty())
    return with_doubt(finding, how_to_install(wanted, holder));
  if (const std::string advice = by_conda(finding); !advice.empty()) return with_doubt(finding, advice);
  const std::string remedy = remedy_of(finding);
  if (remedy.empty() || remedy == cause.help)
    return with_doubt(finding, with_search(cause.help, finding, holder));
  if (finding.severity == Severity::note && cause.remedy.empty()) return "";
  if (finding.impact == Impact::promise) return "report this to the project's maintainers";
  return with_doubt(finding, with_search(remedy, finding, holder));
}

}  // namespace wheelaudit::driver
