#include "wheelaudit/install/index/named_inputs.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/secrets.hpp"
#include "wheelaudit/install/index/requirement_pins.hpp"
#include "wheelaudit/packaging/project_version.hpp"
#include "wheelaudit/scan/sdist.hpp"

namespace wheelaudit::install {

namespace {

// An address with a login, whose `https://` was left out.
bool starts_with_login(const std::string& argument) {
  const std::string_view start = before(argument, "@/");
  return mentions(start, ":") && argument.substr(start.size()).starts_with('@') && is_absent(argument);
}

// Likewise, one with a query. A glob has no `=` after its `?`.
bool ends_with_query(const std::string& argument) {
  const size_t mark = argument.find('?');
  return mark != std::string::npos && argument.find('=', mark) != std::string::npos &&
         net::scheme_of(argument).empty() && is_absent(argument);
}

std::string shown_argument(const std::string& argument) {
  if (starts_with_login(argument)) return std::string(before(argument.substr(argument.rfind('@') + 1), "?"));
  if (ends_with_query(argument)) return std::string(before(argument, "?"));
  return net::scheme_of(argument).empty() ? argument : std::string(before(redacted(argument), "?#"));
}

bool names_lock_file(const std::string& argument) {
  return is_lock_file_name(base_name(shown_argument(argument))) &&
         (net::is_web_address(argument) || type_of(argument) != FileType::absent);
}

void add_or_fail(NamedInputs& named, const std::string& argument, const std::function<void()>& add) {
  try {
    add();
  } catch (const Failure& error) {
    named.inputs.push_back({shown_argument(argument), InputKind::wheel, error.what()});
  }
}

// Each pair of them may be tried as a target environment.
void require_few_tags(const PinList& list) {
  std::set<std::pair<std::string_view, std::string_view>> pythons;
  std::set<std::string> machines;
  for (const Pin& pin : list.pins) {
    for (const OfferedFile& file : pin.files) {
      for (const std::string& python : file.name.pythons)
        for (const std::string& abi : file.name.abis) pythons.emplace(python, abi);
      machines.insert(file.name.platforms.begin(), file.name.platforms.end());
    }
  }
  if (std::max(pythons.size(), machines.size()) > limits::pinned_tags)
    throw Failure(fmt::format("{}: its wheels have more than {} Python tags or platform tags", list.name,
                              limits::pinned_tags));
}

void add_list(NamedInputs& named, PinList list) {
  if (list.roots.empty() && list.lines.empty()) throw Failure(list.name + ": it names nothing to install");
  require_few_tags(list);
  for (const std::string& remark : list.remarks) named.passed_over(list.name + ": " + remark);
  for (const Pin& pin : list.pins)
    if (pin.source == Pin::Source::folder && !pin.location.empty())
      named.passed_over(
          fmt::format("{}: the project in {} is built from source; passed over", list.name, pin.location));
  named.lists.push_back(std::move(list));
}

void add_lock_file(NamedInputs& named, const std::string& argument) {
  const Document document =
      named.fetcher.read(named.fetcher.locate(argument, Fetcher::Form::path), limits::lock_file);
  add_list(named, (document.name.ends_with(".toml") ? read_pylock : read_uv_lock)(document, named.choices,
                                                                                  named.fetcher));
}

void add_address(NamedInputs& named, const std::string& argument) {
  const scan::Input input = named.fetcher.input_at(named.fetcher.locate(argument, Fetcher::Form::url));
  if (input.kind != InputKind::wheel)
    throw Failure(input.path + ": an address must end in the name of a wheel, pylock.toml or uv.lock");
  named.inputs.push_back(input);
}

}  // namespace

bool leads_to_network(const std::string& argument) {
  return names_lock_file(argument) || net::is_web_address(argument);
}

void NamedInputs::drop_sdists_with_wheels() {
  const auto release_of = [](const scan::Input& input) {
    const auto [project, version] = scan::release_named_by(base_name(input.path));
    return std::pair(project, packaging::ProjectVersion::parse(version));
  };
  std::set<std::pair<std::string, std::optional<packaging::ProjectVersion>>> with_wheels;
  if (!contains(inputs, InputKind::sdist, &scan::Input::kind)) return;
  for (const scan::Input& input : inputs)
    if (input.kind == InputKind::wheel) with_wheels.insert(release_of(input));
  Strings dropped;
  std::erase_if(inputs, [&](const scan::Input& input) {
    const bool has_wheels = input.kind == InputKind::sdist && with_wheels.contains(release_of(input));
    if (has_wheels) dropped.push_back(input.path);
    return has_wheels;
  });
  if (!dropped.empty()) passed_over(scan::describe_passed_over(dropped));
}

void NamedInputs::add_paths(const Strings& arguments) {
  for (const std::string& argument : arguments) {
    if (starts_with_login(argument) || ends_with_query(argument))
      inputs.push_back({shown_argument(argument), InputKind::wheel,
                        shown_argument(argument) + ": an address must start with https:// or http://"});
    else if (names_lock_file(argument))
      add_or_fail(*this, argument, [&] { add_lock_file(*this, argument); });
    else if (!net::scheme_of(argument).empty() && type_without_following(argument) == FileType::absent)
      add_or_fail(*this, argument, [&] { add_address(*this, argument); });
    else
      append(inputs, scan::collect_inputs({argument}, passed_over, sdists));
  }
}

void NamedInputs::add_requirements(const Strings& files) {
  Strings plain;
  for (const std::string& file : files) names_lock_file(file) ? add_paths({file}) : plain.push_back(file);
  if (plain.empty()) return;
  add_or_fail(*this, plain[0], [&] {
    RequirementsFiles read(fetcher);
    for (const std::string& file : plain) read.read(file, fetcher);
    add_list(*this, pin_requirements(read, shown_argument(plain[0]), fetcher, passed_over));
  });
}

}  // namespace wheelaudit::install
