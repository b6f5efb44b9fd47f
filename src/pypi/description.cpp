#include "wheelaudit/pypi/description.hpp"

#include "wheelaudit/base/io/programs.hpp"
#include "wheelaudit/formats/archive/digest.hpp"
#include "wheelaudit/python/helper.hpp"

namespace wheelaudit::pypi {

namespace {

// The last line is the answer.
constexpr auto renderer_script = R"(
import io, signal
signal.alarm(int(sys.argv[1]))
try:
    from readme_renderer import rst
except ImportError:
    sys.exit("\nabsent")
said = io.StringIO()
html = rst.render(sys.stdin.buffer.read().decode(errors="replace"), stream=said)
first = said.getvalue().strip().partition("\n")[0].replace("<string>:", "line ")
sys.stdout.buffer.write(b"\nrendered" if html is not None else b"\nrefused " + first.encode())
)";

// One sentence holds no markup, and is not worth a Python.
bool is_one_plain_line(std::string_view text) {
  const std::string_view line = trim(text);
  return !line.empty() && is_letter(text[0]) && std::ranges::all_of(line, [](char c) {
    return is_alphanumeric(c) || c == ' ' || c == '.' || c == ',';
  });
}

Rendering ask_docutils(std::string_view text) {
  using enum Rendering::Outcome;
  if (text.size() > limits::description)
    return {not_checked, "it is larger than " + human_size(limits::description)};
  for (const std::string& python : places_of_helper("python3")) {
    if (find_program(python).empty()) continue;
    const ProcessOutput output =
        python::run_python(python, renderer_script, std::to_string(limits::description_seconds), text);
    const std::string_view answer = split(trim(output.text), '\n').back();
    if (answer == "absent") continue;
    if (output.succeeded && answer == "rendered") return {rendered};
    if (output.succeeded && answer.starts_with("refused "))
      return {refused, std::string(answer.substr(answer.find(' ') + 1))};
    return {not_checked,
            fmt::format("{} failed or took too long{}{}", python, answer.empty() ? "" : ": ", answer)};
  }
  return {not_checked, "no python3 with readme_renderer is on PATH"};
}

}  // namespace

Description::Description(const packaging::Message& metadata)
    : text(metadata.first("Description").value_or(metadata.body)),
      type(lower(trim(before(metadata.first("Description-Content-Type").value_or(""), ";")))) {
  if (trim(text) == "UNKNOWN") text = {};
}

Rendering DescriptionRenderer::render(std::string_view restructured_text) {
  if (is_one_plain_line(restructured_text)) return {};
  const std::string digest = formats::sha256(restructured_text);
  const std::scoped_lock lock(mutex_);
  const auto known = by_digest_.find(digest);
  return known != by_digest_.end() ? known->second : by_digest_[digest] = ask_docutils(restructured_text);
}

}  // namespace wheelaudit::pypi
