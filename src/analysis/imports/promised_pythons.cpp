#include "wheelaudit/analysis/imports/promised_pythons.hpp"

#include "wheelaudit/python/module_name.hpp"
#include "wheelaudit/python/releases.hpp"
#include "wheelaudit/python/syntax/grammar.hpp"

namespace wheelaudit::analysis {

namespace {

using python::is_python_source;
using python::Minors;
using SyntaxFaults = std::vector<std::pair<const File*, std::vector<python::SyntaxFault>>>;

bool has_little_python(const Tree& wheel) {
  std::uint64_t all = 0;
  std::uint64_t source = 0;
  for (const File& file : wheel.files) {
    all += file.size;
    source += is_python_source(file) ? file.size : 0;
  }
  return source <= std::max(limits::python_always_walked, all / limits::bytes_per_python_walked);
}

bool starts_top_level_package(const Tree& wheel, const File& file) {
  return file.name() == "__init__.py" && parent_of(parent_of(file.path)) == wheel.site_packages;
}

SyntaxFaults compile(const Tree& wheel, bool takes_all, Pool* pool) {
  SyntaxFaults files;
  for (const File& file : wheel.files)
    if (is_python_source(file) && (takes_all || starts_top_level_package(wheel, file)))
      files.emplace_back().first = &file;
  const auto compile_one = [&](size_t i) {
    files[i].second = python::find_syntax_faults(wheel.read_source(*files[i].first).value_or(""));
  };
  Pool alone(1);
  (takes_all && pool != nullptr ? *pool : alone).for_each(files.size(), compile_one);
  std::erase_if(files, [](const auto& file) { return file.second.empty(); });
  return files;
}

// Those that lie on the same side of each division as the one Python does.
Minors treated_alike(Minors python, const std::set<Minors>& divisions) {
  Minors alike = python::known_minors();
  for (const Minors each : divisions) alike &= (each & python) != 0 ? each : ~each;
  return alike;
}

class FaultsByPython {
 public:
  explicit FaultsByPython(std::vector<ImportFault>& found) : found_(found) {
    for (size_t place = 0; place < found.size(); ++place) places_.emplace(key_of(found[place]), place);
  }

  void add(ImportFault fault, Minors minors) {
    const auto [place, is_new] = places_.try_emplace(key_of(fault), found_.size());
    fault.minors = minors;
    if (is_new) return found_.push_back(std::move(fault));
    ImportFault& known = found_[place->second];
    if (fault.is_reached && !known.is_reached)
      known = std::move(fault);
    else if (fault.is_reached == known.is_reached && known.minors != 0)
      known.minors |= minors;
  }

 private:
  using Key = std::tuple<std::string, int, std::string>;
  static Key key_of(const ImportFault& fault) { return {fault.member, fault.line, fault.name}; }

  std::vector<ImportFault>& found_;
  std::map<Key, size_t> places_;
};

}  // namespace

PromisedPythons::PromisedPythons(const Tree& tree, packaging::MarkerValues known)
    : wheel(tree), markers(std::move(known)) {
  const auto add = [&](const Version& python) {
    if (python[0] == 3) minors |= python::minors_between(python[1], python[1]) & python::known_minors();
  };
  if (const std::string* version = find_in(markers, "python_version"))
    add(Version::parse(*version));
  else
    for (const python::PythonInstallation& python : python::cpythons_served_by(*wheel.wheel()))
      add(python.version);
}

void PromisedPythons::add_faults(std::vector<ImportFault>& found, python::Code& skimmed, bool compiles_all,
                                 Pool* pool) const {
  const bool walks_all = compiles_all || has_little_python(wheel);
  const SyntaxFaults uncompilable = minors != 0 ? compile(wheel, walks_all, pool) : SyntaxFaults();
  python::Code::Scrutiny scrutiny;
  std::set<Minors> by_grammar;
  Minors refusing = 0;
  for (const auto& [file, faults] : uncompilable) {
    scrutiny.uncompilable.insert(file);
    for (const python::SyntaxFault& fault : faults) refusing |= *by_grammar.insert(fault.minors).first;
  }
  const Minors walked = walks_all ? minors : minors & refusing;
  const std::set<Minors>& lacking = skimmed.standard_modules().lacking();
  const Minors suspected = markers.contains("python_version") ? 0 : minors & ~treated_alike(0, lacking);
  FaultsByPython by_python(found);
  for (Minors left = walked | suspected; left != 0;) {
    Minors alike = left & -left;
    packaging::MarkerValues there = markers;
    there["python_version"] = fmt::format("3.{}", std::countr_zero(left));
    python::Code code(wheel, there, pool, (walked & alike) != 0 ? &scrutiny : nullptr);
    std::vector<ImportFault> faults = (walked & alike) != 0
                                          ? find_reached_faults(code, dlopen_model)
                                          : find_suspected_faults(code, dlopen_model, Extent::reached);
    const auto is_of_requirement = [](const ImportFault& fault) {
      return fault.lack == python::Step::Lack::project;
    };
    // Any other fault is confirmed on each Python by itself.
    if (walks_all && std::ranges::all_of(faults, is_of_requirement))
      alike = left & treated_alike(alike, code.divisions()) & treated_alike(alike, by_grammar);
    if ((walked & alike) == 0 && std::ranges::none_of(faults, &ImportFault::is_reached))
      alike = treated_alike(alike, lacking) & ~walked;
    for (ImportFault& fault : faults)
      if (fault.is_reached) by_python.add(std::move(fault), alike);
    left &= ~alike;
  }
  for (const auto& [file, faults] :
       compiles_all ? std::span(uncompilable) : std::span<const SyntaxFaults::value_type>())
    for (const python::SyntaxFault& fault : faults)
      if ((fault.minors & minors) != 0)
        by_python.add({.lack = python::Step::Lack::syntax,
                       .name = fault.reason,
                       .owner = file->package,
                       .member = file->member,
                       .line = fault.line,
                       .breakage = {Reach::module, Impact::import}},
                      fault.minors & minors);
}

}  // namespace wheelaudit::analysis
