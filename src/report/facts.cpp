#include "report/facts.hpp"

#include "wheelaudit/formats/gpu/cards.hpp"
#include "wheelaudit/report/columns.hpp"

namespace wheelaudit::report {

namespace {

void add_version_lines(const Result& result, Strings& lines) {
  std::map<std::string, std::string> behind;
  for (const BinaryReport& binary : result.binaries) {
    for (const VersionReport& need : binary.versions) {
      const SymbolVersion version(need.version);
      const auto highest = result.needs.find(version.family);
      if (highest != result.needs.end() && Version::parse(highest->second) != version.number) continue;

      behind.emplace(need.version, need.symbols.empty()
                                       ? binary.member
                                       : fmt::format("{} in {}", some_symbols(need.symbols), binary.member));
    }
  }
  Strings rows;
  for (const auto& [version, cause] : behind)
    rows.push_back(fmt::format("{}\t{}", spoken_version(version), cause));
  const char* label = "needs";
  for (const std::string& row : align_columns(rows))
    lines.push_back(fmt::format("{}\t{}", std::exchange(label, ""), row));
}

void add_gpu_lines(const Result& result, Strings& lines) {
  if (!result.gpu.empty()) lines.push_back("GPU code\t" + join(result.gpu, " "));
  if (const Strings cards = formats::cards_served(result.gpu); !cards.empty())
    lines.push_back("serves\t" + join(cards, ", "));
  size_t shown = 0;
  for (const BinaryReport& binary : result.binaries) {
    Strings partial;
    for (const GpuTargetReport& target : binary.gpu)
      if (target.containers < binary.gpu_containers)
        partial.push_back(
            fmt::format("{} in {} of {}", target.target, target.containers, binary.gpu_containers));
    if (binary.gpu_containers > 0 && ++shown <= 20)
      lines.push_back(fmt::format("\t{}: {}{}{}", binary.member, counted(binary.gpu_containers, "container"),
                                  binary.role == "static archive" ? ", for linking only" : "",
                                  partial.empty() ? "" : "; " + listed(partial, 6)));
    if (!binary.gpu_unreadable.empty())
      lines.push_back(
          fmt::format("GPU code\t{}: targets unknown, because {}", binary.member, binary.gpu_unreadable));
  }
  if (shown > 20) lines.push_back(fmt::format("\tand {} more files", shown - 20));
}

std::string reach_of(const BinaryReport* binary) {
  return binary != nullptr && binary->reach ? fmt::format(" reach: {}", name_of(*binary->reach)) : "";
}

// `own` is the input's file that serves for it, if there is one.
std::string describe_library(const LibraryReport& library, const BinaryReport* own = nullptr) {
  if (library.path.empty())
    return fmt::format("{} ({})", library.name, library.source == "missing" ? "not found" : library.source);
  return fmt::format("{} => {} ({}{}){}", library.name, library.path,
                     library.source == "sibling" ? "sibling wheel, " : "", library.via, reach_of(own));
}

class TreePrinter {
 public:
  explicit TreePrinter(const Result& result) {
    for (const auto* list : {&result.binaries, &result.outside_binaries})
      for (const BinaryReport& binary : *list) by_path_.emplace(binary.member, &binary);
  }

  void add_root(const BinaryReport& binary) {
    lines.push_back(fmt::format(
        "{} ({}, {}{}){}", binary.member, binary.role, binary.architecture,
        binary.isa_level > 1 ? fmt::format(", needs x86-64-v{}", binary.isa_level) : "", reach_of(&binary)));
    add_children(binary, "", 0);
  }

  Strings lines;

 private:
  const BinaryReport* find(std::string_view path) const { return value_or(by_path_, path, nullptr); }

  void add_children(const BinaryReport& binary, const std::string& indent, int depth) {
    constexpr int deepest = 24;
    expanded_.insert(&binary);
    std::vector<std::pair<std::string, const LibraryReport*>> children;
    Strings promised;
    for (const LibraryReport& library : binary.libraries) {
      if (library.source == "system" && library.path.empty() && library.lost.empty())
        promised.push_back(library.name);
      else
        children.emplace_back(describe_library(library, find(library.path)), &library);
    }
    for (const LibraryReport& library : binary.opens)
      children.emplace_back("opens, by inference: " + describe_library(library), nullptr);
    for (const std::string& name : binary.optional)
      if (std::ranges::count(binary.libraries, name, &LibraryReport::name) == 0)
        children.emplace_back(name + " (not needed to load)", nullptr);
    if (!promised.empty()) children.emplace_back("system: " + join(promised, " "), nullptr);
    for (const auto& child : children) {
      const auto& [text, library] = child;
      const bool last = &child == &children.back();
      lines.push_back(fmt::format("{}{}{}", indent, last ? "└── " : "├── ", text));
      if (library == nullptr) continue;
      const std::string deeper = indent + (last ? "    " : "│   ");
      for (const std::string& loser : library->lost)
        lines.push_back(fmt::format("{}wins over {}", deeper, loser));
      const BinaryReport* next = find(library->path);
      if (next == nullptr || expanded_.contains(next)) continue;
      if (depth < deepest)
        add_children(*next, deeper, depth + 1);
      else
        lines.push_back(deeper + "(the tree goes deeper; --format json has all of it)");
    }
  }

  std::unordered_map<std::string_view, const BinaryReport*> by_path_;
  std::unordered_set<const BinaryReport*> expanded_;
};

}  // namespace

Strings fact_lines(const Result& result) {
  Strings lines;
  if (!result.tags.empty()) lines.push_back("tags\t" + join(result.tags, " "));
  if (!result.lowest_tag.empty())
    lines.push_back(fmt::format(
        "meets\t{}{}", result.lowest_tag,
        result.symbol_tag != result.lowest_tag ? "; by its versions alone, " + result.symbol_tag : ""));
  if (const auto& repair = result.repair)
    lines.push_back(repair->tag.empty()
                        ? "repair\twould refuse it here: " + repair->refusal
                        : fmt::format("repair\twould give {} here, and bundle {}", repair->tag,
                                      repair->bundled.empty() ? "nothing" : listed(repair->bundled, 8)));
  add_version_lines(result, lines);
  if (!result.cpu_level.empty())
    lines.push_back(
        fmt::format("CPU\t{}{}", result.cpu_level,
                    result.cpu_extensions.empty() ? "" : ", for " + listed(result.cpu_extensions, 12)));
  add_gpu_lines(result, lines);
  if (!result.distributions.empty())
    lines.push_back("holds\t" + counted(result.distributions.size(), "distribution"));
  return align_columns(lines);
}

Strings library_tree_lines(const Result& result) {
  TreePrinter printer(result);
  for (const BinaryReport& binary : result.binaries)
    if (!contains(std::array{"dependency", "gpu code", "static archive"}, binary.role))
      printer.add_root(binary);
  return std::move(printer.lines);
}

}  // namespace wheelaudit::report
