#include "wheelaudit/python/installation.hpp"

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/keep.hpp"
#include "wheelaudit/python/helper.hpp"

namespace wheelaudit::python {

namespace {

// What it asks of _manylinux is laid down in PEP 600.
constexpr auto python_questions = R"(
import _imp

def refuses(minor):
    if hasattr(_manylinux, 'manylinux_compatible'):
        answer = _manylinux.manylinux_compatible(2, minor, sys.argv[1])
        return answer is not None and not answer
    alias = {5: '1', 12: '2010', 17: '2014'}.get(minor)
    return alias and not getattr(_manylinux, 'manylinux%s_compatible' % alias, True)

print()
print('name=' + sys.implementation.name)
print('release=%d.%d.%d' % sys.version_info[:3])
print('suffix=' + _imp.extension_suffixes()[0])
print('prefix=' + sys.prefix)
print('executable=' + sys.executable, flush=True)
try:
    import _manylinux
except ImportError:
    pass
else:
    print('module=%s' % getattr(_manylinux, '__file__', ''))
    print('refused=' + ' '.join('2.%d' % minor for minor in range(100) if refuses(minor)))
)";

// `.pypy311-pp73-x86_64-linux-gnu.so` gives pypy311_pp73.
std::string abi_of_suffix(std::string_view suffix) {
  Strings words = split_any(suffix, ".-");
  if (words.size() < 3) return "";
  if (words[0] == "cpython") return "cp" + words[1];
  words.resize(words[0].starts_with("graalpy") ? 3 : words[0].starts_with("pypy") ? 2 : words.size() - 1);
  return join(words, "_");
}

}  // namespace

Strings PythonInstallation::abi_tags() const {
  const std::string number = fmt::format("{}{}", version[0], version[1]);
  if (implementation != "cp") return {abi.empty() ? fmt::format("pypy{}_pp73", number) : abi};
  // From 3.8 on, a debug build takes release wheels too.
  if (abi.ends_with('d') && version >= Version{3, 8}) return {abi, abi.substr(0, abi.size() - 1)};
  if (!abi.empty()) return {abi};
  if (version < Version{3, 3}) return {"cp" + number + "mu", "cp" + number + "m"};
  return {"cp" + number + (free_threaded ? "t" : version < Version{3, 8} ? "m" : "")};
}

PythonInstallation ask_python(const std::string& executable, std::string_view architecture) {
  const ProcessOutput output = run_python(executable, python_questions, std::string(architecture));
  std::map<std::string, std::string> answers;
  for (const auto& answer : split_assignments(output.text, "\n")) answers.insert(answer);
  const Version release = Version::parse(answers["release"]);
  if (release.empty()) return {};
  if (!output.succeeded)
    throw Failure(
        fmt::format("{}: its _manylinux module fails: {}", executable, split_any(output.text, "\n").back()));

  keep_file(answers["prefix"] + "/pyvenv.cfg");
  keep_file(answers["module"]);

  const std::string& name = answers["name"];
  PythonInstallation python{.executable = real_path(answers["executable"]),
                            .implementation = name == "cpython" ? "cp"
                                              : name == "pypy"  ? "pp"
                                                                : name,
                            .version = {release[0], release[1]},
                            .release = release,
                            .abi = abi_of_suffix(answers["suffix"])};
  python.free_threaded = name == "cpython" && mentions(python.abi, "t");
  python.refused_glibcs = transformed(split_any(answers["refused"]), Version::parse);
  return python;
}

PythonInstallation parse_python_version(const std::string& text) {
  if (text.empty()) return {};
  const Version number = Version::parse(before(text, "t"));
  if (number.empty() || !mentions(text, "."))
    throw Failure(fmt::format("--python-version takes a version such as 3.12 or 3.14t, not '{}'", text));
  return {.version = {number[0], number[1]},
          .free_threaded = text.ends_with('t'),
          .release = number.size() > 2 ? number : Version()};
}

}  // namespace wheelaudit::python
