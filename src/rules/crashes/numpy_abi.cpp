#include "rules/crashes/loaded_code.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/releases.hpp"
#include "wheelaudit/rules/culprit.hpp"

namespace wheelaudit::rules {

namespace {

// The NumPys that the input may meet on one Python.
struct NumpyChoice {
  python::PythonInstallation python;
  std::string requirement;                     // empty if the NumPy is known
  std::vector<python::NumpyRelease> releases;  // pip picks the last
};

// pip meets all the lines that apply. One whose marker cannot be told is taken to.
std::optional<NumpyChoice> choice_on(const PlatformContext& context,
                                     const python::PythonInstallation& python) {
  packaging::MarkerValues markers = analysis::markers_for(context.tree, &context.platform);
  markers["python_version"] = python.version.text();
  markers.emplace("python_full_version",
                  python.release.empty() ? python.version.text() + ".99" : python.release.text());
  markers.emplace("platform_python_implementation", "CPython");
  markers.emplace("implementation_name", "cpython");
  Strings specifiers;
  for (const Requirement& requirement : context.tree.wheel()->requirements) {
    if (requirement.project != "numpy" || requirement.is_extra || !packaging::may_apply(requirement, markers))
      continue;
    if (requirement.has_url) return std::nullopt;
    specifiers.push_back(requirement.specifier);
  }
  if (specifiers.empty()) return std::nullopt;
  std::erase(specifiers, "");
  const std::string specifier = join(specifiers, ",");
  NumpyChoice choice{python, "numpy" + specifier};
  for (const python::NumpyRelease& release : python::numpy_releases())
    if (contains(release.pythons, python::series_of(python)) &&
        packaging::ProjectVersion::parse(release.version)->satisfies(specifier))
      choice.releases.push_back(release);
  return choice;
}

std::vector<NumpyChoice> numpy_choices(const PlatformContext& context) {
  if (const std::optional<python::NumpyRelease> known =
          python::numpy_release(context.installation.numpy_version()))
    return {{.releases = {*known}}};
  if (context.tree.wheel() == nullptr) return {};
  std::vector<NumpyChoice> choices;
  for (const python::PythonInstallation& python : pythons_of(context))
    if (auto choice = choice_on(context, python)) choices.push_back(std::move(*choice));
  return choices;
}

bool is_too_new(const python::NumpyRelease& release, const NumpyUse& use) {
  return release.is_numpy_2() && !use.knows_numpy_2;
}

// "1.23" for 0x10.
std::string first_series_with(std::uint32_t api) {
  const auto first = std::ranges::find_if(
      python::numpy_releases(), [&](const python::NumpyRelease& release) { return release.api >= api; });
  return first == python::numpy_releases().end() ? "" : first->version.substr(0, first->version.rfind('.'));
}

Cause cause_of_misfit(const NumpyUse& use, const NumpyChoice& choice, const python::NumpyRelease& release,
                      bool is_picked) {
  const bool is_known = choice.requirement.empty();
  const std::string floor = first_series_with(use.api_version);
  const std::string meeting =
      is_known    ? fmt::format("it is installed with NumPy {}", release.version)
      : is_picked ? fmt::format("its requirement `{}` lets pip pick NumPy {} on Python {}",
                                choice.requirement, release.version, python::series_of(choice.python))
                  : fmt::format("its requirement `{}` admits NumPy {} on Python {}", choice.requirement,
                                release.version, python::series_of(choice.python));
  if (is_too_new(release, use)) {
    const std::string remedy = "install numpy<2, or a release of the project that is built for NumPy 2";
    return {"numpy-1",
            {},
            "built for NumPy 1, but " + meeting,
            is_known ? remedy : "build against NumPy 2, which also serves NumPy 1, or require numpy<2",
            "the import fails, most often with: A module that was compiled using NumPy 1.x cannot be run in "
            "NumPy " +
                release.version,
            remedy};
  }
  const std::string remedy = floor.empty() ? std::string(use_another_build) : "install numpy>=" + floor;
  return {"newer-api",
          {},
          fmt::format("needs the C API of {}, but {}", floor.empty() ? "a later NumPy" : "NumPy " + floor,
                      meeting),
          floor.empty() ? "build against a released NumPy"
          : is_known    ? remedy
                        : fmt::format("require numpy>={}, or set NPY_TARGET_VERSION to an older one", floor),
          fmt::format("with that NumPy, its C API is version {:#x}, and the module asks for {:#x}",
                      release.api, use.api_version),
          remedy};
}

// A package may keep a private module for a newer NumPy than the rest, and import it only there.
bool is_kept_for_newer_numpy(const PlatformContext& context, const File& file,
                             const python::NumpyRelease& release) {
  const auto is_content = [&](const File* other) {
    const Slice* slice = other->package == file.package ? context.platform.slice_of(*other) : nullptr;
    return slice != nullptr && slice->code.numpy && slice->code.numpy->api_version != 0 &&
           slice->code.numpy->api_version <= release.api;
  };
  return file.name().starts_with('_') && std::ranges::any_of(context.tree.binaries, is_content) &&
         context.reach.worst_breakage_of(file).reach != Reach::import;
}

// The installed NumPy is the culprit. Another one is the cure, unless the rest of the installation rules it
// out.
void lay_to_numpy(const PlatformContext& context, const NumpyUse& use, const python::NumpyRelease& installed,
                  Finding& finding) {
  finding.culprit = {"numpy", installed.version};
  const std::string floor = first_series_with(use.api_version);
  const bool is_older = is_too_new(installed, use);
  if (!is_older && floor.empty()) return;
  const std::string specifier = is_older ? "<2" : ">=" + floor;
  const Demands demands(context, analysis::markers_for(context.tree, &context.platform), "numpy");
  std::string obstacle = demands.obstacle_to(specifier);
  for (const python::PythonInstallation& python : cpythons_of(context.tree)) {
    const auto serves = [&](const python::NumpyRelease& each) {
      return contains(each.pythons, python::series_of(python)) && packaging::meets(each.version, specifier);
    };
    if (std::ranges::none_of(python::numpy_releases(), serves))
      obstacle = "it has no wheel for Python " + python::series_of(python);
  }
  if (obstacle.empty())
    finding.cure = demands.cure_within(specifier);
  else
    finding.cause.remedy = fmt::format("numpy{} is ruled out, since {}, so use {} release of the project",
                                       specifier, obstacle, is_older ? "a newer" : "an older");
}

void check_numpy_abi(const PlatformContext& context, Findings& out) {
  std::optional<std::vector<NumpyChoice>> choices;
  for_each_loaded_code(context, [&](const analysis::Load& load, const File& file, const Slice& slice) {
    if (!slice.code.numpy || (file.package != nullptr && file.package->name.project == "numpy")) return;
    if (!choices) choices = numpy_choices(context);
    const NumpyUse& use = *slice.code.numpy;
    const auto misfits = [&](const python::NumpyRelease& each) {
      return is_too_new(each, use) || each.api < use.api_version;
    };
    std::optional<Finding> worst;
    for (const NumpyChoice& choice : *choices) {
      const auto misfit = std::ranges::find_if(choice.releases, misfits);
      if (misfit == choice.releases.end() ||
          python::imports_suffix(choice.python, load.entry()) == Answer::no)
        continue;
      const bool is_picked = misfits(choice.releases.back());
      const python::NumpyRelease& release = is_picked ? choice.releases.back() : *misfit;
      Finding finding{
          .cause = cause_of_misfit(use, choice, release, is_picked),
          .member = file.member,
          .severity = is_picked ? Severity::error : Severity::warning,
          .details = {{"numpy", release.version}, {"api_version", std::int64_t{use.api_version}}}};
      if (!choice.requirement.empty()) finding.details["requirement"] = choice.requirement;
      if (context.tree.is_complete()) lay_to_numpy(context, use, release, finding);
      if (!is_too_new(release, use) && is_kept_for_newer_numpy(context, file, release))
        finding.severity = Severity::note;
      if (!worst || finding.severity < worst->severity) worst = std::move(finding);
    }
    if (worst) out.push_back(std::move(*worst));
  });
}

}  // namespace

extern const Rule numpy_abi{
    .id = "numpy-abi",
    .summary = "the requirement admits a NumPy that a binary cannot use",
    .severity =
        "error if pip would pick that NumPy for the wheel's Python, or it is the one installed; else warning",
    .explanation =
        "A binary that uses NumPy's C API checks the NumPy that it meets. One that was built against NumPy 1 "
        "refuses NumPy 2, and each refuses a NumPy older than the one that it targets. Only releases with a "
        "wheel for the same Python count. In an environment, or with a NumPy wheel that the requirement "
        "admits among the inputs or under `--with`, that release is judged in place of the requirement.",
    .example = {"pandas 1.5.3 was built for NumPy 1, and its requirement lets pip pick NumPy 2.",
                "If you install it, add `numpy<2`. If you build such a wheel, build it against NumPy 2."},
    .label = [](const FindingReport& finding) { return "numpy " + finding.detail("numpy"); },
    .check_platform = check_numpy_abi};

}  // namespace wheelaudit::rules
