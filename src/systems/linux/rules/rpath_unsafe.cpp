#include "wheelaudit/formats/elf/facts.hpp"
#include "wheelaudit/rules/binary_kind.hpp"
#include "wheelaudit/rules/rule.hpp"
#include "wheelaudit/systems/linux/platform/search_path.hpp"

namespace wheelaudit::systems {

namespace {

void check_search_paths(const rules::InputContext& input, Findings& out) {
  for (const File* file : input.tree.binaries) {
    const std::string list = formats::is_native_elf(*file) && !rules::is_for_no_elf_system(*file)
                                 ? formats::elf_of(*file)->search_path().value_or("")
                                 : "";
    if (list.empty()) continue;
    Strings relative;
    Strings absolute;
    Strings customary;
    for (const std::string_view entry : split(list, ':')) {
      const SearchEntry kind = kind_of_search_entry(entry);
      if (kind == SearchEntry::from_origin) continue;
      if (kind == SearchEntry::relative)
        add_unique(relative, entry.empty() ? "an empty entry" : std::string(entry));
      else if (!input.tree.is_on_disk())  // what is installed may well name its own place
        add_unique(kind == SearchEntry::customary ? customary : absolute, std::string(entry));
    }
    const auto add = [&](Severity severity, std::string_view name, const Strings& entries,
                         const std::string& headline) {
      if (entries.empty()) return;
      out.push_back(
          {.cause = {.name = name,
                     .message = fmt::format("{}: {}", headline, listed(entries)),
                     .help = "keep only entries that start with $ORIGIN; `patchelf --set-rpath` can do that",
                     .headline = headline},
           .member = file->member,
           .severity = severity,
           .evidence = {listed(entries, 3)},
           .details = {{"entries", entries}},
           .is_for_builder = name == "absolute"});
    };
    add(Severity::warning, "relative", relative,
        "its search path includes the working directory, where anyone could plant a library");
    add(Severity::warning, "absolute", absolute, "the search path names a folder of the build machine");
    add(Severity::note, "customary", customary, "the search path names a folder under /opt or /usr");
  }
}

}  // namespace

extern const rules::Rule rpath_unsafe{
    .id = "rpath-unsafe",
    .summary = "a search path is empty, relative to the working directory, or absolute",
    .severity = "warning; note under /opt or /usr, and for an absolute folder if you only install the wheel",
    .explanation =
        "The loader tries such a folder on every user's machine, and loads whatever it finds there under the "
        "needed name. It also hides a missing library on the build machine. Absolute entries are accepted in "
        "files that are already installed.",
    .example = {"A module has the search path `/home/builder/deps/lib`.",
                "Replace it, as with `patchelf --set-rpath '$ORIGIN/lib' FILE`."},
    .remedy = "do not run it in a folder to which others can write, such as /tmp",
    .impact = Impact::none,
    .check_input = check_search_paths};

}  // namespace wheelaudit::systems
