#include "wheelaudit/base/json.hpp"
#include "wheelaudit/report/diff/diff.hpp"
#include "wheelaudit/report/escape.hpp"

namespace wheelaudit::report {

namespace {

std::string title_of(const Comparison& comparison) {
  if (comparison.old_path.empty() || comparison.new_path.empty())
    return comparison.old_path + comparison.new_path;
  return fmt::format("{} -> {}", comparison.old_path, comparison.new_path);
}

// Each item is a label and a text. One without a label goes under the one before.
std::vector<std::pair<std::string, std::string>> items_of(const Comparison& comparison) {
  std::vector<std::pair<std::string, std::string>> items;
  for (const Change& change : comparison.changes) {
    items.emplace_back(change.worse ? "worse" : "better", change.message);
    if (!change.member.empty())
      items.emplace_back("",
                         change.member + (change.symbols.empty() ? "" : ": " + some_symbols(change.symbols)));
  }
  if (!comparison.distributions_lost.empty())
    items.emplace_back("lost", join(comparison.distributions_lost, ", "));
  if (!comparison.distributions_gained.empty())
    items.emplace_back("gained", join(comparison.distributions_gained, ", "));
  if (items.empty()) items.emplace_back("same", "no change in what it asks of a host");
  return items;
}

std::string conclusion(const std::vector<Comparison>& comparisons) {
  const auto worse = std::ranges::count_if(comparisons, &Comparison::is_worse);
  return fmt::format("{} compared: {} worse", counted(comparisons.size(), "wheel"),
                     worse == 0 ? "none is" : fmt::format("{} {}", worse, worse == 1 ? "is" : "are"));
}

std::string as_json(const std::vector<Comparison>& comparisons) {
  Json pairs = Json::array();
  for (const Comparison& comparison : comparisons) {
    Json changes = Json::array();
    for (const Change& change : comparison.changes)
      changes.push_back({{"kind", change.kind},
                         {"worse", change.worse},
                         {"message", change.message},
                         {"old", text_or_null(change.old_value)},
                         {"new", text_or_null(change.new_value)},
                         {"member", text_or_null(change.member)},
                         {"symbols", change.symbols}});
    pairs.push_back({{"old", text_or_null(comparison.old_path)},
                     {"new", text_or_null(comparison.new_path)},
                     {"worse", comparison.is_worse()},
                     {"changes", changes},
                     {"distributions_lost", comparison.distributions_lost},
                     {"distributions_gained", comparison.distributions_gained}});
  }
  return dump_json({{"schema", 1},
                    {"tool", {{"name", "wheelaudit"}, {"version", WHEELAUDIT_VERSION}}},
                    {"comparisons", pairs},
                    {"summary",
                     {{"compared", comparisons.size()},
                      {"worse", std::ranges::count_if(comparisons, &Comparison::is_worse)}}}},
                   2) +
         "\n";
}

}  // namespace

std::string render_comparisons(const std::vector<Comparison>& comparisons, std::string_view format) {
  if (format == "json") return as_json(comparisons);
  const bool markdown = format == "markdown";
  std::string text = markdown ? "## wheelaudit diff\n\n" : "";
  for (const Comparison& comparison : comparisons) {
    text += markdown ? fmt::format("### {}\n", markdown_safe(title_of(comparison)))
                     : log_safe(title_of(comparison));
    for (const auto& [label, item] : items_of(comparison)) {
      if (!markdown)
        text += "\n" + log_safe(fmt::format("  {:<8}{}{}", label, label.empty() ? "  " : "", item));
      else
        text += (label.empty() ? "<br>" : fmt::format("\n- **{}**: ", label)) + markdown_safe(item);
    }
    text += "\n\n";
  }
  return text + conclusion(comparisons) + "\n";
}

}  // namespace wheelaudit::report
