// Which library a call of ctypes or cffi opens. A name with a slash is a path, and the loader searches for
// any other (dlopen(3)), which does not lead into the package.
#include "python/binary_strings.hpp"
#include "python/evaluation/evaluator.hpp"
#include "wheelaudit/python/module_name.hpp"

namespace wheelaudit::python {

namespace {

// Whether what is known of a file's name is more than the customary prefix and suffix.
bool tells_libraries_apart(std::string_view name, const StandardLibrary& system) {
  if (name.starts_with("lib")) name.remove_prefix(3);
  name = name.substr(0, std::min(name.find(".so"), name.find(system.library_suffix())));
  return std::ranges::count_if(name, is_letter) > 0;
}

// The whole path, for a call that takes a name and a folder, as numpy.ctypeslib.load_library does.
Value path_by_name(const Value& name) {
  if (!name.is(Kind::text) || mentions(name.text, "/")) return name;
  return Value::of(fmt::format("{0}/{1}{0}", gap, name.text));
}

// ctypes hands `winmode` to LoadLibraryExW in place of its own flags (Lib/ctypes/__init__.py).
DllSearch search_for(const Value& winmode) {
  constexpr std::int64_t altered_search_path = 0x8;
  constexpr std::int64_t dll_load_dir = 0x100;
  constexpr std::int64_t user_dirs = 0x400;
  constexpr std::int64_t default_dirs = 0x1000;
  return {has_flag(winmode, altered_search_path | dll_load_dir) != Answer::no,
          has_flag(winmode, user_dirs | default_dirs) != Answer::no};
}

}  // namespace

Answer has_flag(const Value& flags, std::int64_t flag) {
  return flags.is(Kind::number) ? answer_of((flags.number & flag) != 0) : Answer::unknown;
}

std::vector<const File*> Evaluator::libraries_matching(const std::string& path) {
  const Tree& tree = workspace_.modules.tree();
  if (path.find(gap) == std::string::npos) {
    const File* file = path.starts_with('/') ? tree.find(normal_path(path)) : nullptr;
    if (file != nullptr) return {file};
    return {};
  }
  std::vector<const File*> matches;
  if (!tells_libraries_apart(base_name(path), workspace_.library) || fuel_ <= 0) return matches;
  fuel_ -= static_cast<std::int64_t>(tree.binaries.size());
  const std::string pattern = replace_all(base_name(path), {&gap, 1}, "*");
  for (const File* file : tree.binaries)
    if (file->package == own_file_->package && file->is_native() &&
        glob_match(pattern, std::string(file->name())))
      matches.push_back(file);
  return matches;
}

// A library registers its operators as it loads. So code that uses `package::name` needs the library with
// that name in it, however well its loading was guarded.
void Evaluator::need_operator(const Value& name, int line) {
  constexpr size_t most_searches = 4;
  const Tree& tree = workspace_.modules.tree();
  const Module* user = frame_.scope->module;
  auto& known = workspace_.operator_libraries;
  if (user == nullptr || doubts_ > 0 || is_trying_functions_ ||
      !name.text.starts_with(fmt::format("{}::", before(user->name, "."))) ||
      (known.size() >= most_searches && !known.contains(name.text)))
    return;
  const auto [libraries, is_new] = known.try_emplace(name.text);
  for (const File* file : is_new ? std::span(tree.binaries) : std::span<const File* const>())
    if (file->package == user->owner() && file->is_native() && may_mention(tree, *file, {name.text}))
      libraries->second.push_back(file);
  if (!libraries->second.empty())
    emit({.kind = Step::Kind::open, .at = at(line), .libraries = libraries->second});
}

// Only the replay knows what is in the process or on the machine, so the answer is the outcome of a `try`.
Value Evaluator::outcome_of(Step search, const Value& if_found, const Value& otherwise) {
  SourceLine attempt = attempt_at(search.at.line);
  attempt.call ^= std::hash<std::string>()(search.name);
  emit({.kind = Step::Kind::try_,
        .at = attempt,
        .body = {std::move(search)},
        .otherwise = {{.kind = Step::Kind::handler, .errors = other_error}}});
  return by_outcome(attempt, if_found, otherwise);
}
Value Evaluator::is_mapped(const std::string& part_of_path, bool is_asked_as_in, int line) {
  const std::vector<const File*>& binaries = workspace_.modules.tree().binaries;
  fuel_ -= std::ssize(binaries);
  const auto matches = [&](const File* binary) { return mentions(binary->path, part_of_path); };
  if (fuel_ <= 0 || std::ranges::none_of(binaries, matches)) return {};
  for (const File* binary : binaries | std::views::filter(matches))
    workspace_.new_names_sought.emplace_back(binary->name());
  return outcome_of({.kind = Step::Kind::find_mapped, .at = at(line), .name = part_of_path},
                    Value::truth(is_asked_as_in), Value::truth(!is_asked_as_in));
}

// Some packages make their library on the first import. A call is known by its dotted name, or its last.
void Evaluator::note_call(std::string_view function) {
  static const Strings makers = split_any(
      "makedirs mkdir symlink symlink_to link hardlink_to rename write_bytes extract extractall urlretrieve");
  may_have_made_files_ = may_have_made_files_ || function.starts_with("subprocess.") ||
                         function.starts_with("shutil.") || function == "os.system" ||
                         contains(makers, function.substr(function.rfind('.') + 1));
  may_have_fetched_ = may_have_fetched_ || function.starts_with("urllib.") ||
                      function.starts_with("requests.") || mentions(function, "download") ||
                      mentions(function, "build") || mentions(function, "compile");
}

// Code tries several places, and adds those that exist. With only one, os.add_dll_directory raises if it is
// absent.
void Evaluator::add_library_folder(std::string_view adder, const Arguments& arguments, int line) {
  const Value* folder = arguments.find(0, "path");
  const Values options = options_of(folder != nullptr ? *folder : Value());
  for (const Value& option : options) {
    const std::string path = option.is_exact_text() ? normal_path(option.text) : "";
    const bool fails = adder == "add_dll_directory" && options.size() == 1 && !may_have_made_files_ &&
                       workspace_.library.surely_lacks(path);
    emit({.kind = Step::Kind::add_folder,
          .at = at(line),
          .searches_path = adder == "SetDllDirectoryW",
          .is_absent = fails,
          .may_be_fetched = may_have_fetched_,
          .errors = fails ? errors_raised_as(Value::named("FileNotFoundError")) : 0,
          .name = path});
  }
}

void Evaluator::open_library(std::string_view dlopen_model, const Arguments& arguments, int line) {
  if (is_windows_opener(dlopen_model) && !workspace_.library.is_on("win32")) return;
  if (is_folder_adder(dlopen_model)) return add_library_folder(dlopen_model, arguments, line);
  const bool is_wrapper = dlopen_model.starts_with("load_");
  const Value* name = arguments.find(0, is_wrapper ? "libname" : "name");
  const Value* mode = is_wrapper ? nullptr : arguments.find(1, dlopen_model == "dlopen" ? "flags" : "mode");
  const Answer is_global = mode != nullptr      ? has_flag(*mode, rtld_global)
                           : arguments.has_more ? Answer::unknown
                                                : Answer::no;
  Step step{.kind = Step::Kind::open,
            .at = at(line),
            .is_global = is_global,
            .is_lazy = mode != nullptr && has_flag(*mode, rtld_lazy) == Answer::yes,
            .searches_path = workspace_.library.is_on("win32") &&
                             (dlopen_model == "dlopen" || dlopen_model.ends_with("W") ||
                              arguments.keywords.contains("winmode"))};
  step.is_by_other_project = dlopen_model == "load_library" && name == nullptr && !arguments.has_more;
  if (const Value* winmode = find_in(arguments.keywords, "winmode"); winmode != nullptr && step.searches_path)
    step.search = search_for(*winmode);

  std::vector<const File*>& own = step.libraries;
  Strings others;
  bool may_be_any = false;
  for (const Value& option : options_of(name != nullptr ? *name : Value())) {
    const Value path = is_wrapper ? path_by_name(option) : option;
    const std::vector<const File*> matches =
        path.is(Kind::text) ? libraries_matching(path.text) : std::vector<const File*>();
    for (const File* match : matches) add_unique(own, match);
    if (!matches.empty() || path.is(Kind::none)) continue;
    const bool is_elsewhere =
        path.is(Kind::outside) ||
        (path.is(Kind::text) && tells_libraries_apart(base_name(path.text), workspace_.library));
    // cffi looks for a name such as "m" with ctypes.util.find_library too (cffi/api.py, _load_backend_lib).
    const bool is_searched_for =
        dlopen_model == "dlopen" && !mentions(path.text, "/") && !mentions(path.text, ".so");
    if (path.is_exact_text() || is_elsewhere) {
      step.is_also_sought = is_searched_for && workspace_.library.is_on("linux");
      others.push_back(path.is_exact_text() && (!is_searched_for || step.is_also_sought) ? path.text : "");
    } else {
      step.name = may_be_any ? "" : path.text.substr(0, path.text.find(gap));
      may_be_any = true;
    }
  }
  // Of what a folder holds, code picks a library.
  const auto is_library = [](const File* file) { return file->is_native() && !is_extension_module(*file); };
  if (std::ranges::any_of(own, is_library)) std::erase_if(own, std::not_fn(is_library));
  // Code that tries several places finds the one that exists.
  if (own.empty() && !may_be_any && others.empty()) return;
  // What find_library comes to on Windows may be anything on PATH.
  if (workspace_.library.is_on("win32") && name != nullptr && name->is(Kind::outside)) may_be_any = true;
  if (own.empty()) step.kind = may_be_any ? Step::Kind::open_unknown : Step::Kind::open_outside;
  if (step.kind == Step::Kind::open_outside && others.size() == 1) step.name = others[0];
  // Windows adds the suffix to a name that has none.
  const auto is_lacking = [&](std::string_view suffix) {
    return workspace_.library.surely_lacks(normal_path(fmt::format("{}{}", step.name, suffix)));
  };
  if (step.kind == Step::Kind::open_outside && step.name.starts_with('/') && is_lacking("") &&
      (!workspace_.library.is_on("win32") || is_lacking(".dll"))) {
    step.is_absent = !may_have_made_files_;
    step.may_be_fetched = may_have_fetched_;
    if (may_have_made_files_) step.name.clear();
  }
  emit(std::move(step));
}

}  // namespace wheelaudit::python
