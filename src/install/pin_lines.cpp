// All the lines for a project hold together, whether they are requirements or constraints. One that names a
// file or a repository takes the place of the index, and must then meet the specifiers of the others (pip's
// resolution/resolvelib/factory.py).
#include "wheelaudit/install/pins.hpp"

namespace wheelaudit::install {

namespace {

using PinLines = std::vector<const PinLine*>;

std::string quoted_lines(const PinLines& lines) {
  Strings texts;
  for (const PinLine* line : lines)
    texts.push_back(fmt::format("{} ({})", line->requirement.text, base_name(line->where)));
  return listed(texts);
}

class LineCombiner {
 public:
  LineCombiner(const PinList& list, const TargetEnvironment& environment)
      : list_(list), environment_(environment), markers_(environment.markers) {
    markers_["extra"] = "";
  }

  // Empty if no requirement applies.
  std::optional<Choice> combine(const std::vector<PinLine>& all) const {
    PinLines possible;
    PinLines certain;
    for (const PinLine& line : all) {
      const Answer holds = packaging::marker_holds(line.requirement.marker, markers_);
      if (holds != Answer::no) possible.push_back(&line);
      if (holds == Answer::yes) certain.push_back(&line);
    }
    if (first_requirement(possible) == nullptr) return std::nullopt;
    const bool is_certain = first_requirement(certain) != nullptr && leading_line(certain) != nullptr;
    Choice choice = choose(is_certain ? certain : possible);
    if (!is_certain && !choice.contradiction.empty())
      throw undecided(list_, quoted_lines(possible), environment_);
    choice.is_certain = is_certain;
    for (const PinLine* line : possible) append(choice.extras, line->requirement.extras);
    return choice;
  }

 private:
  static const PinLine* first_requirement(const PinLines& lines) {
    const auto found = std::ranges::find(lines, false, &PinLine::is_constraint);
    return found != lines.end() ? *found : nullptr;
  }

  bool has_location(const PinLine* line) const {
    return line->pin && !list_.pins[*line->pin].location.empty();
  }

  // The one whose pin gives the files.
  const PinLine* leading_line(const PinLines& lines) const {
    const auto found = std::ranges::min_element(lines, {}, [&](const PinLine* line) {
      return std::tuple(!has_location(line), !line->pin, line->is_constraint);
    });
    return (*found)->pin ? *found : nullptr;
  }

  Choice choose(const PinLines& lines) const {
    const PinLine* leading = leading_line(lines);
    if (leading == nullptr || !leading->pin)
      throw Failure(fmt::format("{}: {} is not pinned to one version for {}", first_requirement(lines)->where,
                                first_requirement(lines)->requirement.text, environment_.title()));
    Choice choice{&list_, &list_.pins[*leading->pin]};
    bool agree = true;
    for (const PinLine* line : lines) {
      if (line != leading) choice.criteria.specifiers.push_back(line->requirement.specifier);
      if (has_location(line) && line->pin != leading->pin) agree = false;
    }
    const std::vector<OfferedFile>& files = choice.pin->files;
    const auto is_admitted = [&](const OfferedFile& file) { return choice.criteria.admits(file); };
    if (!agree || (!files.empty() && std::ranges::none_of(files, is_admitted)))
      choice.contradiction = quoted_lines(lines);
    add_hashes(has_location(leading) && !leading->is_constraint ? *leading : *first_requirement(lines), lines,
               choice);
    return choice;
  }

  // pip checks those of the first requirement, or else a constraint's. uv checks a constraint's in any case.
  void add_hashes(const PinLine& first, const PinLines& lines, Choice& choice) const {
    Strings& wanted = choice.criteria.wanted_hashes;
    bool has_any = false;
    for (const PinLine* line : lines) {
      if (line->hashes.empty()) continue;
      if (line == &first || line->is_constraint)
        choice.hashes.push_back({line->hashes, std::string(base_name(line->where))});
      if (!std::exchange(has_any, true)) wanted = line->hashes;
      std::erase_if(wanted, [&](const std::string& hash) { return !contains(line->hashes, hash); });
    }
    const Pin& pin = *choice.pin;
    const bool is_hashed = pin.location.empty() ? !choice.hashes.empty()
                                                : !first.hashes.empty() || pin.files.empty() ||
                                                      !pin.files[0].input.hashes.empty();
    if (list_.requires_hashes && !is_hashed) choice.without_hash = quoted_lines({&first});
  }

  const PinList& list_;
  const TargetEnvironment& environment_;
  packaging::MarkerValues markers_;
};

}  // namespace

std::vector<Choice> combine_lines(const PinList& requirements, const TargetEnvironment& environment) {
  const LineCombiner combiner(requirements, environment);
  std::vector<Choice> choices;
  for (const auto& [project, lines] : requirements.lines)
    if (std::optional<Choice> choice = combiner.combine(lines)) choices.push_back(std::move(*choice));
  return choices;
}

}  // namespace wheelaudit::install
