// The cards and driver that /proc and /sys show under `root`, which is empty for this machine.
#include "wheelaudit/analysis/platform/gpus.hpp"
#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/io/process.hpp"

namespace wheelaudit::analysis {

namespace {

std::vector<formats::GpuCard> nvidia_cards(const std::string& root) {
  const std::string folder = root + "/proc/driver/nvidia/gpus/";
  std::vector<formats::GpuCard> cards;
  bool unknown_model = false;
  for (const FolderEntry& entry : try_list_folder(folder)) {
    for (const std::string& line : split_any(try_read_file(folder + entry.name + "/information"), "\n")) {
      if (!line.starts_with("Model:")) continue;
      const auto card = formats::find_card_in_model(trim(line.substr(6)));
      if (card) cards.push_back(*card);
      unknown_model = unknown_model || !card;
    }
  }
  // nvidia-smi knows every card, but can take seconds to wake them.
  if (unknown_model && root.empty()) {
    for (const std::string& word :
         split_any(run_program({"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"}).text))
      if (const Version capability = Version::parse(word); capability[0] >= 3 && capability[0] < 30)
        cards.push_back({"", fmt::format("sm_{}{}", capability[0], capability[1])});
  }
  return cards;
}

std::vector<formats::GpuCard> amd_cards(const std::string& root) {
  constexpr std::uint64_t sramecc_capability = 0x04000000;
  const std::string folder = root + "/sys/class/kfd/kfd/topology/nodes/";
  std::vector<formats::GpuCard> cards;
  for (const FolderEntry& node : try_list_folder(folder)) {
    std::map<std::string, std::uint64_t> properties;
    const Strings words = split_any(try_read_file(folder + node.name + "/properties"));
    for (size_t i = 0; i + 1 < words.size(); i += 2)
      properties[words[i]] = parse_number(words[i + 1]).value_or(0);
    const auto number = static_cast<std::uint32_t>(properties["gfx_target_version"]);
    if (number == 0) continue;  // a CPU
    Version processor = Version::parse(environment_variable("HSA_OVERRIDE_GFX_VERSION"));
    if (processor.empty()) processor = {number / 10000, number / 100 % 100, number % 100};
    std::string target = fmt::format("gfx{}{:x}{:x}", processor[0], processor[1], processor[2]);
    if (processor[0] == 9)
      target +=
          fmt::format(":sramecc{}:xnack{}", (properties["capability"] & sramecc_capability) != 0 ? '+' : '-',
                      environment_variable("HSA_XNACK") == "1" ? '+' : '-');
    cards.push_back({"", target});
  }
  return cards;
}

}  // namespace

std::vector<formats::GpuCard> find_gpus(const std::string& root) {
  std::vector<formats::GpuCard> all = nvidia_cards(root);
  append(all, amd_cards(root));
  std::vector<formats::GpuCard> distinct;
  for (const formats::GpuCard& card : all)
    if (!contains(distinct, card.target, &formats::GpuCard::target)) distinct.push_back(card);
  return distinct;
}

Version find_gpu_driver(const std::string& root) {
  for (const std::string& word : split_any(before(try_read_file(root + "/proc/driver/nvidia/version"), "\n")))
    if (mentions(word, ".") && !Version::parse(word).empty()) return Version::parse(word);
  return {};
}

}  // namespace wheelaudit::analysis
