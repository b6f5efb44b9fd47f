#include "wheelaudit/base/phrases.hpp"

#include <array>
#include <numeric>

namespace wheelaudit::inline base {

namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

std::string listed(const Strings& items, size_t most, std::string_view conjunction) {
  if (items.size() <= 1) return items.empty() ? "" : items[0];
  const size_t leading = std::min(most, items.size() - 1);
  const Strings first(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(leading));
  const std::string last = items.size() > most ? fmt::format("{} more", items.size() - most) : items.back();
  return fmt::format("{} {} {}", join(first, ", "), conjunction, last);
}

std::string some_symbols(const Strings& symbols) {
  constexpr size_t room = 60;
  std::string text;
  size_t shown = 0;
  for (const std::string& symbol : symbols) {
    const bool too_long = symbol.size() > room && mentions(symbol, "(");
    size_t parameters = symbol.find('(');
    if (too_long && symbol.substr(0, parameters).ends_with("operator")) parameters += 2;
    const std::string name = too_long ? symbol.substr(0, parameters) + "(...)" : symbol;
    if (shown > 0 && text.size() + name.size() > room) break;
    text += (shown++ > 0 ? ", " : "") + name;
  }
  return shown == symbols.size() ? text : fmt::format("{} and {} more", text, symbols.size() - shown);
}

std::string spoken_version(std::string_view version) {
  const bool is_of_system = contains(std::array{"macOS", "iOS", "Android"}, before(version, "_"));
  return is_of_system ? replace_all(version, "_", " ") : std::string(version);
}

std::string shell_word(const std::string& word) {
  const bool is_plain =
      std::ranges::all_of(word, [](char c) { return is_alphanumeric(c) || mentions(".+-_:/=", {&c, 1}); });
  return is_plain ? word : "'" + replace_all(word, "'", R"('\'')") + "'";
}

std::string human_size(std::uint64_t bytes) {
  if (bytes < 1024) return counted(bytes, "byte");
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{:.1f} {}", size, units[unit]);
}

std::string did_you_mean(std::string_view word, const Strings& choices, const std::string& otherwise) {
  const std::string wanted = lower(word.substr(0, 100));
  size_t best = std::max<size_t>(2, wanted.size() / 3);
  Strings nearest;
  for (const std::string& choice : choices) {
    const std::string known = lower(choice);
    const bool begun = wanted.size() >= 3 && known.starts_with(wanted);
    const size_t distance = begun ? 1 : edit_distance(wanted, known);
    if (distance < best) nearest.clear();
    best = std::min(best, distance);
    if (distance == best && nearest.size() < 5) add_unique(nearest, choice);
  }
  return nearest.empty() ? otherwise : fmt::format("; did you mean {}?", listed(nearest, 5, "or"));
}

}  // namespace wheelaudit::inline base
