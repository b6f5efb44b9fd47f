#include "wheelaudit/formats/gpu/cards.hpp"

#include "wheelaudit/base/table.hpp"

namespace wheelaudit::formats {

namespace {

const std::vector<GpuCard>& known_cards() {
  static const std::vector<GpuCard> cards = [] {
    std::vector<GpuCard> all;
    for (const Row& row : read_table("gpu-cards.tsv"))
      for (const std::string_view name : split(row[1], ','))
        all.push_back({std::string(name), std::string(row[0])});
    return all;
  }();
  return cards;
}

const Row* find_processor(std::string_view name) {
  static const std::vector<Row> processors = read_table("amd-processors.tsv");
  const auto row = std::ranges::find(processors, name, [](const Row& each) { return each[0]; });
  return row == processors.end() ? nullptr : &*row;
}

Strings words_of(std::string_view name) { return split_any(lower(name), " -_"); }

std::uint64_t sm_number(std::string_view target) {
  return parse_number(before(target.substr(target.find('_') + 1), "af")).value_or(0);
}

Answer runs_on_nvidia(std::string_view target, std::uint64_t card) {
  const std::uint64_t code = sm_number(target);
  if (code == card) return Answer::yes;
  if (target.ends_with('a') || code > card) return Answer::no;
  if (is_ptx(target) && !target.ends_with('f')) return Answer::yes;
  if (code / 10 != card / 10) return Answer::no;
  // NVIDIA's own linkers disagree on whether these cards take their neighbours' cubins.
  return !is_ptx(target) && (card == 87 || card == 88 || card == 107) ? Answer::unknown : Answer::yes;
}

Answer runs_on_amd(std::string_view target, std::string_view card) {
  if (target == "amdgcnspirv") return Answer::yes;
  const std::string_view processor = before(target, ":");
  const Row* row = find_processor(before(card, ":"));
  if (processor != before(card, ":") && (row == nullptr || processor != (*row)[2])) return Answer::no;
  // Unless told otherwise, a card runs with xnack off. Its sramecc may be either way.
  const bool xnack = mentions(card, "xnack+");
  const bool clash = mentions(target, xnack ? "xnack-" : "xnack+") ||
                     (mentions(target, "sramecc+") && mentions(card, "sramecc-")) ||
                     (mentions(target, "sramecc-") && mentions(card, "sramecc+"));
  if (!clash) return Answer::yes;
  return !mentions(card, "xnack") && !mentions(target, "sramecc") ? Answer::unknown : Answer::no;
}

bool is_amd_target(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  return find_processor(parts[0]) != nullptr &&
         std::all_of(parts.begin() + 1, parts.end(), [](std::string_view feature) {
           return feature == "xnack+" || feature == "xnack-" || feature == "sramecc+" ||
                  feature == "sramecc-";
         });
}

}  // namespace

GpuContainer::Vendor GpuCard::vendor() const {
  return target.starts_with("gfx") ? GpuContainer::Vendor::amd : GpuContainer::Vendor::nvidia;
}

std::string GpuCard::label() const { return name.empty() ? target : fmt::format("{} ({})", name, target); }

GpuCard parse_gpu_card(std::string_view text) {
  const std::string given = lower(trim(text));
  if (is_amd_target(given)) return {"", given};
  const Version capability = Version::parse(given);
  const std::uint64_t sm = given.starts_with("sm_") ? sm_number(given)
                           : mentions(given, ".")   ? capability[0] * 10 + capability[1]
                                                    : 0;
  if (sm >= 30 && sm < 300) return {"", fmt::format("sm_{}", sm)};
  Strings names;
  for (const GpuCard& card : known_cards()) {
    if (join(words_of(card.name), "") == join(words_of(given), "")) return card;
    names.push_back(card.name);
    add_unique(names, card.target);
  }
  if (const auto card = find_card_in_model(given)) return *card;
  throw Failure(
      fmt::format("unknown GPU '{}' (give a card such as A100, or a target such as sm_80 or gfx90a){}", text,
                  did_you_mean(before(given, ":"), names)));
}

std::optional<GpuCard> find_card_in_model(std::string_view model) {
  const std::string words = " " + join(words_of(model), " ") + " ";
  std::optional<GpuCard> longest;
  for (const GpuCard& card : known_cards())
    if (mentions(words, " " + lower(card.name) + " ") &&
        (!longest || card.name.size() > longest->name.size()))
      longest = card;
  return longest;
}

Strings cards_served(const Strings& targets) {
  Strings names;
  std::string_view previous;
  for (const GpuCard& card : known_cards()) {
    // The first card of each target stands for the others.
    if (std::exchange(previous, card.target) == card.target) continue;
    if (std::ranges::any_of(targets,
                            [&](const std::string& target) { return runs_on(target, card) == Answer::yes; }))
      names.push_back(card.name);
  }
  return names;
}

Answer runs_on(std::string_view target, const GpuCard& card) {
  const bool nvidia_code = target.starts_with("sm_") || is_ptx(target);
  if (nvidia_code != (card.vendor() == GpuContainer::Vendor::nvidia)) return Answer::no;
  return nvidia_code ? runs_on_nvidia(target, sm_number(card.target)) : runs_on_amd(target, card.target);
}

Version driver_for(std::string_view what, const Version& version) {
  static const std::vector<Row> drivers = read_table("gpu-drivers.tsv");
  Version driver;
  for (const Row& row : drivers)
    if (row[0] == what && Version::parse(row[1]) <= version) driver = Version::parse(row[2]);
  return driver;
}

Version driver_for(const GpuImage& image) {
  return std::max(driver_for("ptx", image.ptx_isa), image.zstd ? driver_for("zstd", {1}) : Version());
}

}  // namespace wheelaudit::formats
