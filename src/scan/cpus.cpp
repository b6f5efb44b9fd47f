#include <sched.h>

#include "wheelaudit/bytes/files.hpp"
#include "wheelaudit/model/path.hpp"
#include "wheelaudit/scan/pool.hpp"

namespace wheelaudit {

namespace {

unsigned quota_in(const std::string& folder, bool version_2) {
  const Strings numbers = split_any(version_2 ? try_read_file(folder + "/cpu.max")
                                              : try_read_file(folder + "/cpu.cfs_quota_us") +
                                                    try_read_file(folder + "/cpu.cfs_period_us"));
  if (numbers.size() != 2) return 0;
  const std::uint64_t quota = parse_number(numbers[0]).value_or(0);
  const std::uint64_t period = parse_number(numbers[1]).value_or(0);
  return period == 0 ? 0 : static_cast<unsigned>((quota + period - 1) / period);
}

}  // namespace

unsigned cgroup_cpu_quota(const std::string& root) {
  unsigned lowest = 0;
  for (const std::string& line : split_any(try_read_file(root + "/proc/self/cgroup"), "\n")) {
    const std::vector<std::string_view> fields = split(line, ':');
    if (fields.size() < 3 || (!fields[1].empty() && !contains(split(fields[1], ','), "cpu"))) continue;
    // A limit on any ancestor also holds.
    for (std::string_view group = fields[2];; group = parent_of(group)) {
      const unsigned quota =
          quota_in(fmt::format("{}/sys/fs/cgroup/{}{}", root, fields[1], group), fields[1].empty());
      if (quota > 0 && (lowest == 0 || quota < lowest)) lowest = quota;
      if (group.size() <= 1) break;
    }
  }
  return lowest;
}

unsigned usable_cpus() {
  cpu_set_t set;
  const unsigned allowed = sched_getaffinity(0, sizeof set, &set) == 0
                               ? static_cast<unsigned>(CPU_COUNT(&set))
                               : std::thread::hardware_concurrency();
  const unsigned quota = cgroup_cpu_quota("");
  return std::max(1U, quota > 0 ? std::min(allowed, quota) : allowed);
}

}  // namespace wheelaudit
