#include "wheelaudit/python/evidence.hpp"

#include "wheelaudit/model/library_name.hpp"
#include "wheelaudit/python/import_lines.hpp"
#include "wheelaudit/python/syntax/tokenizer.hpp"

namespace wheelaudit::python {

namespace {

constexpr std::array<std::string_view, 3> library_path_variables{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH",
                                                                 "PATH"};

template <class Key>
std::optional<SourceLine> place_of(const std::map<Key, SourceLine>& places, Key key) {
  const auto found = places.find(key);
  return found == places.end() ? std::nullopt : std::optional(found->second);
}

// The line of a shell script that assigns the variable, or 0.
int line_setting(std::string_view variable, std::string_view script) {
  const std::string assignment = fmt::format("{}=", variable);
  int number = 0;
  for (const std::string_view line : split(script, '\n')) {
    ++number;
    const std::string_view code = before(line, "#");
    for (size_t at = 0; (at = code.find(assignment, at)) != std::string_view::npos; ++at)
      if (at == 0 || (!is_alphanumeric(code[at - 1]) && code[at - 1] != '_')) return number;
  }
  return 0;
}

bool is_docstring(const LogicalLine& line) {
  return line.tokens.size() == 1 && line.tokens[0].kind == Token::Kind::string;
}

// Whether a name or a string of the code holds one of the words, in any case. What cannot be read may.
bool code_mentions(const std::string& source, std::initializer_list<std::string_view> words) try {
  const auto has_any = [&](std::string_view text) {
    return std::ranges::any_of(words, [&](std::string_view word) { return long_text_mentions(text, word); });
  };
  const std::string in_lower_case = lower(source);
  if (!has_any(in_lower_case)) return false;
  Tokenizer tokenizer(in_lower_case);
  for (LogicalLine line; tokenizer.read(line);)
    if (line.is_cut || (!is_docstring(line) && std::ranges::any_of(line.tokens, has_any, &Token::text)))
      return true;
  return false;
} catch (const Malformed&) {
  return true;
}

std::string python_source_of(const Tree& tree, const File& file) {
  return file.path.ends_with(".py") ? tree.read_source(file).value_or("") : "";
}

}  // namespace

bool names_python(std::string_view script) {
  return script.starts_with("#!") && mentions(before(script, "\n"), "python");
}

bool is_python_script(const Tree& tree, const File& file) {
  return file.has_shebang && names_python(tree.read_source(file).value_or(""));
}

Evidence::Openings Evidence::find_openings(std::vector<const File*> files) {
  std::erase_if(files, std::not_fn(&File::may_open_libraries));
  code_.read_functions(files);
  Openings found;
  for (const File* file : files) {
    for_each_step(code_.steps_of(*file), [&](const Step& step, bool /*is_guarded*/) {
      for (const File* library : step.libraries) found.of_library.emplace(library, step.at);
      if (step.searches_path) found.along_path.insert(step.libraries.begin(), step.libraries.end());
      if (step.kind == Step::Kind::open_unknown && !found.unknown) found.unknown = step.at;
    });
    for_each_step(code_.steps_of(*file).steps, [&](const Step& step, bool is_guarded) {
      if (step.kind == Step::Kind::open_unknown && !is_guarded)
        found.blind.try_emplace(parent_of(step.name), &step);
    });
  }
  return found;
}

const Evidence::Openings& Evidence::openings_in(const Package* package) {
  if (const Openings* known = find_in(openings_, package)) return *known;
  const std::span<const File* const> files = code_.files_of(package);
  return openings_[package] = find_openings({files.begin(), files.end()});
}

const Evidence::Openings& Evidence::all_openings() {
  if (!all_openings_)
    all_openings_ = find_openings(transformed(tree_.files, [](const File& file) { return &file; }));
  return *all_openings_;
}

std::optional<SourceLine> Evidence::opening_of(const File& library) {
  return place_of(all_openings().of_library, &library);
}

bool Evidence::is_opened_along_path(const File& library) {
  return all_openings().along_path.contains(&library);
}

std::optional<SourceLine> Evidence::unknown_opening(const Package* package) {
  return openings_in(package).unknown;
}

const Step* Evidence::blind_opening(const File& library) {
  const auto& blind = openings_in(library.package).blind;
  return value_or(blind, parent_of(library.path), value_or(blind, "", nullptr));
}

bool Evidence::may_be_opened_unguarded(const File& library) {
  bool found = false;
  if (const auto opening = place_of(openings_in(library.package).of_library, &library);
      opening && opening->file->package == library.package)
    for_each_step(code_.steps_of(*opening->file), [&](const Step& step, bool is_guarded) {
      found = found || (step.kind == Step::Kind::open_unknown && !is_guarded);
    });
  return found;
}

bool Evidence::may_import_by_path(const Package* package, std::string_view module) {
  const auto [words, is_new] = words_of_importers_.try_emplace(package);
  for (const File* file : is_new ? code_.files_of(package) : std::span<const File* const>())
    if (const std::string source = python_source_of(tree_, *file);
        code_mentions(source, {"spec_from_file_location", "extensionfileloader"}))
      for (std::string& word : split_any(source, "\"'.")) words->second.insert(std::move(word));
  return words->second.contains(module);
}

bool Evidence::may_change_modes(const Package* package) {
  return std::ranges::any_of(code_.files_of(package), [&](const File* file) {
    return code_mentions(python_source_of(tree_, *file), {"chmod"});
  });
}

bool Evidence::may_ask_about_cpu(const File& file) {
  const auto [known, is_new] = asks_about_cpu_.try_emplace(parent_of(file.path));
  if (is_new)
    known->second = std::ranges::any_of(
        code_.modules().list(std::string(known->first), false), [&](const std::string& path) {
          const File* other = tree_.find(path);
          return other != nullptr && code_mentions(python_source_of(tree_, *other),
                                                   {"cpuinfo", "cpuid", "cpu_feature", "cpufeature",
                                                    "cpu_flag", "cpu_supports", "hwcap"});
        });
  return known->second ||
         (!file.binary && code_mentions(tree_.read_source(file).value_or(""), {"avx", "sse4"}));
}

void Evidence::read_strings(const File& file, std::string_view source) {
  Tokenizer tokenizer(source);
  for (LogicalLine line; tokenizer.read(line);) {
    if (is_docstring(line)) continue;
    for (const Token& token : line.tokens) {
      const bool is_string = token.kind == Token::Kind::string;
      const std::string_view text = is_string ? StringLiteral(token.text).body : token.text;
      if (const auto* variable = std::ranges::find(library_path_variables, text);
          variable != library_path_variables.end())
        library_path_settings_.try_emplace({file.package, *variable}, &file, token.line);
      if (!is_string) continue;
      // A library is also named without its suffix, and to ctypes' helpers without its prefix.
      const std::string_view name = base_name(text);
      const std::string stem(before(name, ".*{"));
      for (const std::string& key : {std::string(name), stem, file.may_open_libraries ? "lib" + stem : ""})
        if (const auto named = unnamed_.extract({file.package, key}))
          for (const File* binary : named.mapped()) namings_.try_emplace(binary, &file, token.line);
    }
  }
}

void Evidence::read_strings(const Package* package) {
  if (!with_strings_.insert(package).second) return;
  for (const File* binary : code_.files_of(package)) {
    if (!binary->binary) continue;
    unnamed_[{binary->package, std::string(binary->name())}].push_back(binary);
    if (const std::string_view stem = before(library_stem(binary->name()), ".");
        stem.starts_with("lib") && stem != "lib")
      unnamed_[{binary->package, std::string(stem)}].push_back(binary);
  }
  for (const File* script : code_.files_of(package)) {
    const File& file = *script;
    const bool is_module = file.path.ends_with(".py");
    if (!is_module && !file.has_shebang) continue;
    const std::string source = tree_.read_source(file).value_or("");
    try {
      if (is_module || names_python(source))
        read_strings(file, source);
      else
        for (const std::string_view variable : library_path_variables)
          if (const int line = line_setting(variable, source); line > 0)
            library_path_settings_.try_emplace({file.package, variable}, &file, line);
    } catch (const Malformed&) {
      continue;  // unread_code_naming speaks for it
    }
  }
}

std::optional<SourceLine> Evidence::naming_of(const File& binary) {
  read_strings(binary.package);
  return place_of(namings_, &binary);
}

std::optional<SourceLine> Evidence::library_path_setting(const Package* package, std::string_view variable) {
  read_strings(package);
  return place_of(library_path_settings_, std::pair(package, variable));
}

const File* Evidence::unread_code_naming(const File& binary) {
  constexpr size_t most_searched = 64;
  const std::string_view name = before(library_stem(binary.name()), ".");
  const std::vector<const File*>& unread = code_.unread_files(binary.package);
  const auto found = std::ranges::find_if(unread, [&](const File* file) {
    return unread.size() > most_searched ||
           (file->package == binary.package && code_.may_mention(*file, name));
  });
  return found == unread.end() ? nullptr : *found;
}

std::string Evidence::describe_unread_code(const File& binary) {
  const File* file = unread_code_naming(binary);
  if (file == nullptr) return "";
  return fmt::format("{} may guard or preload it, but could not be followed ({})", file->member,
                     code_.steps_of(*file).fault);
}

bool Evidence::imports(std::string_view top_level) {
  if (!imported_) {
    imported_.emplace();
    for (const File& file : tree_.files)
      for (const ImportLine& line : split_import_lines(file.import_lines))
        imported_->insert(before(line.module, "."));
  }
  return imported_->contains(top_level);
}

}  // namespace wheelaudit::python
