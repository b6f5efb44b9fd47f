#include "python/evaluation/standard_library.hpp"

#include "python/syntax/tree.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return contains(names, name);
}

Value folder_of(const Value& path) {
  if (!path.is(Kind::text) || path.text.ends_with(gap)) return {};
  return Value::of(std::string(parent_of(path.text)));
}

Value name_in(const Value& path) {
  return path.is(Kind::text) ? Value::of(std::string(base_name(path.text))) : Value();
}

Value joined_path(const Value& first, std::span<const Value> others) {
  std::string path = first.as_text();
  for (const Value& part : others) path = join_paths(path, part.as_text());
  return Value::of(path);
}

// `any`, or else `all`.
Value fold_truths(const Value& sequence, bool is_any) {
  bool is_known = sequence.items->is_exact;
  for (const Value& item : sequence.parts()) {
    const Value truth = truth_of(item);
    if (is_known && truth.is(Kind::number) && (truth.number != 0) == is_any) return truth;
    is_known = is_known && truth.is(Kind::number);
  }
  return is_known ? Value::truth(!is_any) : Value();
}

Value zipped(const Values& sequences) {
  if (sequences.empty()) return {};
  size_t shortest = Items::most;
  for (const Value& each : sequences) {
    // `zip(iterator, iterator)` takes turns.
    if (!each.is_exact_sequence() || std::ranges::count(sequences, each.items, &Value::items) > 1) return {};
    shortest = std::min(shortest, each.parts().size());
  }
  Values tuples;
  for (size_t at = 0; at < shortest; ++at) {
    Values parts;
    for (const Value& each : sequences) parts.push_back(each.parts()[at]);
    tuples.push_back(Value::sequence(std::move(parts)));
  }
  return Value::sequence(std::move(tuples));
}

Value call_dictionary_method(const Value& dictionary, std::string_view name, const Values& arguments) {
  if (name == "get" && !arguments.empty()) {
    const Value has = apply_operator("in", arguments[0], dictionary);
    const Value otherwise = arguments.size() > 1 ? arguments[1] : Value{Kind::none};
    if (has.is(Kind::number)) return has.number != 0 ? item_of(dictionary, arguments[0]) : otherwise;
    return one_of(item_of(dictionary, arguments[0]), otherwise);
  }
  if (!is_one_of(name, {"keys", "values", "items"})) return {};
  const Values& parts = dictionary.parts();
  Values listed;
  for (size_t at = 0; at + 1 < parts.size(); at += 2)
    listed.push_back(name == "items" ? Value::sequence({parts[at], parts[at + 1]})
                                     : parts[name == "keys" ? at : at + 1]);
  return Value::sequence(std::move(listed), dictionary.items->is_exact);
}

}  // namespace

bool StandardLibrary::has_module(std::string_view name) {
  return is_one_of(before(name, "."),
                   {"contextlib", "ctypes", "functools", "glob", "importlib", "logging", "nt", "os",
                    "pathlib", "platform", "re", "sys", "sysconfig", "typing", "warnings"});
}

Value StandardLibrary::marker(std::string_view name) const {
  const auto found = markers_.find(name);
  return found == markers_.end() ? Value() : Value::of(found->second);
}

Value StandardLibrary::version_info() const {
  has_told_version_ = true;
  const Version version = Version::parse(marker("python_version").text);
  const Value minor = version.size() > 1 ? Value::of(std::int64_t{version[1]}) : Value();
  return Value::sequence({Value::of(std::int64_t{version.empty() ? 3 : version[0]}), minor, {}, {}, {}});
}

Value StandardLibrary::value_of(std::string name) const {
  const std::string_view last = std::string_view(name).substr(name.rfind('.') + 1);
  if (name == "None") return {Kind::none};
  if (name == "True" || name == "False" || last == "TYPE_CHECKING") return Value::truth(name == "True");
  if (name == "sys.platform") return marker("sys_platform");
  if (name == "os.name") return marker("os_name");
  if (name == "sys.implementation.name") return marker("implementation_name");
  if (name == "os.environ" && is_on("win32")) return Value::named("nt.environ");
  if (name == "sys.version_info") return version_info();
  if (name == "sys.prefix" || name == "sys.exec_prefix") return Value::of(modules_.tree().root);
  if (name == "os.sep" || name == "os.path.sep") return Value::of("/");
  if (name == "os.pardir" || name == "os.path.pardir") return Value::of("..");
  if (last == "RTLD_GLOBAL") return Value::of(rtld_global);
  if (last == "RTLD_LAZY") return Value::of(rtld_lazy);
  if (last == "RTLD_NOW") return Value::of(rtld_now);
  if (last.starts_with("RTLD_") || last == "DEFAULT_MODE") return Value::of(std::int64_t{0});
  return Value::named(std::move(name));
}

Value StandardLibrary::attribute_of(const Value& receiver, std::string_view name) const {
  constexpr size_t longest_dotted_name = 256;
  if (receiver.is(Kind::outside) && receiver.text.size() < longest_dotted_name) {
    Value value = value_of(fmt::format("{}.{}", receiver.text, name));
    value.is_imported = receiver.is_imported && value.is(Kind::outside);
    return value;
  }
  if (name.starts_with("RTLD_")) return value_of(std::string(name));  // cffi has them on its FFI objects
  if (receiver.is(Kind::sequence) && (name == "major" || name == "minor"))
    return item_of(receiver, Value::of(std::int64_t{name == "major" ? 0 : 1}));
  if (name == "parent") return folder_of(receiver);
  if (name == "name") return name_in(receiver);
  if (name == "origin" && receiver.is_exact_text()) return receiver;  // see find_spec
  if (name != "parents" || !receiver.is_exact_text()) return {};
  Values parents;
  for (Value folder = folder_of(receiver); folder.text.size() > 1; folder = folder_of(folder))
    parents.push_back(folder);
  return Value::sequence(std::move(parents));
}

Value StandardLibrary::call(std::string_view name, const Values& arguments) {
  Value first = arguments.empty() ? Value() : arguments[0];
  const std::span<const Value> others = std::span(arguments).subspan(arguments.empty() ? 0 : 1);
  const std::string_view last = name.substr(name.rfind('.') + 1);
  if (name == "platform.system") return marker("platform_system");
  if (name == "platform.machine") return marker("platform_machine");
  if (name == "platform.platform")
    return Value::of(fmt::format("{0}-{1}{0}", gap, marker("platform_machine").as_text()));
  if (name == "platform.python_implementation") return marker("platform_python_implementation");
  if (name == "sys.getdlopenflags") return Value::of(rtld_now);
  if (name == "os.getenv" || name == "os.environ.get" || name == "nt.environ.get")
    return environment_variable_value(first, others.empty() ? Value{Kind::none} : others[0], is_on("win32"));
  if (name == "getattr" && first.text == "os" && !others.empty() && is_folder_adder(others[0].text) &&
      is_on("win32"))
    return Value::named("os." + others[0].text);
  if (name == "hasattr" && first.text == "os" && !others.empty() && others[0].text == "add_dll_directory" &&
      is_off_windows())
    return Value::truth(false);
  // Tools such as PyInstaller set the first two, and only Android has the third.
  if ((name == "hasattr" || name == "getattr") && first.text == "sys" && !others.empty() &&
      (is_one_of(others[0].text, {"frozen", "_MEIPASS"}) ||
       (others[0].text == "getandroidapilevel" && !is_on("android"))))
    return others.size() > 1 ? others[1] : Value::truth(false);
  if (name == "sys.modules.get") return Value::named(std::string(entry_of_sys_modules));
  if ((name == "open" && first.text == process_maps) || (last == "read" && name.starts_with(process_maps)))
    return Value::named(std::string(process_maps));
  if (last == "find_library") return Value::named("a library of the system, or None");
  if (name == "glob.glob" || name == "glob.iglob") return first.is(Kind::text) ? glob(first.text) : Value();
  if (name.starts_with("os.") || name.starts_with("pathlib.")) return call_on_path(last, first, others);
  if (name.starts_with("importlib") && (last == "as_file" || last == "FileFinder")) return first;
  if (name == "importlib.util.find_spec") return find_spec(first);
  if ((name.starts_with("importlib") && (last == "files" || last == "path")) || last == "resource_filename")
    return joined_path(folder_of_package(first), others);
  return call_builtin(name, arguments);
}

Value StandardLibrary::call_builtin(std::string_view name, const Values& arguments) const {
  if (name == "zip") return zipped(arguments);
  if (arguments.size() != 1) return {};
  const Value& value = arguments[0];
  if (name == "str") return value.is(Kind::outside) ? value : Value::of(value.as_text());
  if (name == "bool") return truth_of(value);
  if (name == "int" && value.is_exact_text() && value.text.size() == 1 && is_digit(value.text[0]))
    return Value::of(std::int64_t{value.text[0] - '0'});
  if (name == "len" && value.is_exact_sequence())
    return Value::of(static_cast<std::int64_t>(value.parts().size()));
  if (!value.is(Kind::sequence)) return {};
  if (name == "all" || name == "any") return fold_truths(value, name == "any");
  if (name == "next" || name == "min" || name == "max") return item_of(value, {});
  if (!is_one_of(name, {"list", "tuple", "set", "iter", "sorted", "reversed"})) return {};
  Values items = value.parts();
  if (name == "sorted") std::ranges::stable_sort(items, {}, &Value::text);
  if (name == "reversed") std::ranges::reverse(items);
  return Value::sequence(std::move(items), value.items->is_exact);
}

// The functions of os.path, and the methods of pathlib.Path.
Value StandardLibrary::call_on_path(std::string_view name, const Value& path, std::span<const Value> others) {
  if (is_one_of(name, {"join", "joinpath", "Path", "PurePath", "PosixPath"}))
    return joined_path(path, others);
  if (is_one_of(name, {"abspath", "realpath", "normpath", "resolve", "absolute"}) && path.is_exact_text())
    return Value::of(normal_path(path.text));
  if (is_one_of(name, {"abspath", "realpath", "normpath", "resolve", "absolute", "fspath", "fsencode",
                       "fsdecode", "as_posix", "expanduser"}))
    return path;
  if (name == "read_text" && path.text == process_maps) return Value::named(path.text);
  if (name == "dirname") return folder_of(path);
  if (name == "basename") return name_in(path);
  if (name == "split" && others.empty()) return Value::sequence({folder_of(path), name_in(path)});
  if (name == "with_name") return joined_path(folder_of(path), others);
  if (name == "exists") return exists(path, true, true);
  if (name == "isfile" || name == "is_file") return exists(path, true, false);
  if (name == "isdir" || name == "is_dir") return exists(path, false, true);
  if (name == "iterdir") return glob(path.as_text() + "/*");
  if ((name == "glob" || name == "rglob") && others.size() == 1)
    return glob(path.as_text() + (name == "glob" ? "/" : "/**/") + others[0].as_text());
  if (name == "walk") return walk(path);
  if (name == "find_spec" && others.size() == 1) {  // of a FileFinder, which is known by its folder
    const Value files = glob(fmt::format("{}/{}.*", path.as_text(), others[0].as_text()));
    return files.parts().size() == 1 ? files.parts()[0] : Value();
  }
  if (name != "listdir") return {};
  Value listing = glob(path.as_text() + "/*");
  if (listing.items)
    for (Value& entry : listing.items->values) entry = name_in(entry);
  return listing;
}

Value StandardLibrary::call_method(const Value& receiver, std::string_view name, const Values& arguments) {
  if (receiver.is(Kind::dictionary)) return call_dictionary_method(receiver, name, arguments);
  if (name == "joinpath") return joined_path(receiver, arguments);
  if (!receiver.is(Kind::text)) return {};
  const Value result = call_string_method(receiver.text, name, arguments);
  const bool is_of_paths = result.is(Kind::unknown) && name != "join" && name != "split";
  return is_of_paths ? call_on_path(name, receiver, arguments) : result;
}

Value StandardLibrary::folder_of_package(const Value& package) {
  const auto [module, absent] =
      package.is_exact_text() ? modules_.look_up(package.text, nullptr) : ModuleIndex::Lookup{package.module};
  if (module == nullptr || !absent.empty()) return {};
  return Value::of(module->is_package() ? module->folder : std::string(parent_of(module->file->path)));
}

// A module's spec is known by the path of its file.
Value StandardLibrary::find_spec(const Value& name) {
  if (!name.is_exact_text() || modules_.tree().may_have_unread(before(name.text, "."))) return {};
  if (modules_.absent_part(name.text) == name.text) return {Kind::none};
  const auto [module, absent] = modules_.look_up(name.text, nullptr);
  return module != nullptr && absent.empty() && module->file != nullptr ? Value::of(module->file->path)
                                                                        : Value();
}

bool StandardLibrary::surely_lacks(const std::string& path) const {
  const Tree& tree = modules_.tree();
  const std::vector<std::string_view> sites = tree.site_folders();
  const auto site = std::ranges::find_if(
      sites, [&](std::string_view each) { return is_within(path, each) && path != each; });
  if (site == sites.end() || tree.find(path) != nullptr || tree.folders.contains(path)) return false;
  // A tree on disk has no entries for links.
  if (tree.is_on_disk()) return tree.is_complete() && (is_absent(path) || tree.is_uninstalled(path));
  // Other distributions fill site-packages too.
  const size_t top_end = path.find('/', site->size() + 1);
  const bool is_in_package =
      top_end != std::string::npos && tree.find(path.substr(0, top_end) + "/__init__.py") != nullptr;
  if (!is_in_package && (!tree.is_complete() || tree.has_unknown_modules)) return false;
  return !(is_on("win32") || is_on("darwin")) || !modules_.has_in_any_case(path);
}

Value StandardLibrary::exists(const Value& path, bool as_file, bool as_folder) const {
  if (!path.is_exact_text() || !path.text.starts_with('/')) return {};
  const Tree& tree = modules_.tree();
  const std::string normal = normal_path(path.text);
  if (tree.find(normal) != nullptr) return Value::truth(as_file);
  if (tree.folders.contains(normal)) return Value::truth(as_folder);
  return surely_lacks(normal) ? Value::truth(false) : Value();
}

// As `os.walk`, though it tells of each file apart, and of no subfolders.
Value StandardLibrary::walk(const Value& top) {
  const Value paths = glob(top.as_text() + "/**/*");
  Values entries;
  for (const Value& path : paths.parts())
    if (modules_.tree().find(path.text) != nullptr)
      entries.push_back(Value::sequence({folder_of(path), {}, Value::sequence({name_in(path)})}));
  return paths.items ? Value::sequence(std::move(entries)) : Value();
}

Value StandardLibrary::glob(const std::string& pattern) {
  if (pattern.find(gap) != std::string::npos) return {};
  const std::string normal = normal_path(pattern);
  const std::string folder(parent_of(before(normal, "*?[")));
  const bool any_depth = mentions(normal, "**");
  if (modules_.tree().is_complete() && surely_lacks(folder)) return Value::sequence({});
  if (!modules_.tree().folders.contains(folder) || paths_listed_ > limits::python_paths_listed) return {};
  const Strings paths = modules_.list(folder, parent_of(normal) != folder);
  work_ += paths.size();
  paths_listed_ += paths.size();
  const std::string wildcards = replace_all(normal, "**/", "*");
  Values found;
  for (const std::string& path : paths)
    if (glob_match(wildcards, path) &&
        (any_depth || std::ranges::count(path, '/') == std::ranges::count(normal, '/')))
      found.push_back(Value::of(path));
  const bool is_shared = is_within(modules_.tree().site_packages, folder);
  return found.empty() && is_shared ? Value() : Value::sequence(std::move(found));
}

}  // namespace wheelaudit::python
