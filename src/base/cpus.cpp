#include <sched.h>
#include <sys/resource.h>

#include "wheelaudit/base/io/files.hpp"
#include "wheelaudit/base/pool.hpp"

namespace wheelaudit::inline base {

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

std::uint64_t limit_on(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

std::uint64_t address_space() { return std::min(limit_on(RLIMIT_AS), limit_on(RLIMIT_DATA)); }

}  // namespace

std::uint64_t spare_open_files() {
  constexpr std::uint64_t for_the_program = 16;
  return std::max(limit_on(RLIMIT_NOFILE), for_the_program) - for_the_program;
}

std::string out_of_memory() {
  const std::uint64_t space = address_space();
  return space == RLIM_INFINITY
             ? "out of memory"
             : fmt::format("out of memory: `ulimit -v` or `-d` allows only {}", human_size(space));
}

unsigned threads_that_fit(unsigned wanted) {
  // Each may have a wheel open, a sibling, and a library of the machine.
  wanted = static_cast<unsigned>(std::clamp<std::uint64_t>(spare_open_files() / 3, 1, wanted));
  const std::uint64_t space = address_space();
  if (space == RLIM_INFINITY) return wanted;
  // Whether or not it uses them, a thread holds its stack, its buffers and one of glibc's arenas.
  constexpr std::uint64_t buffers_and_arena = 96 * limits::mib;
  const std::uint64_t stack = limit_on(RLIMIT_STACK) == RLIM_INFINITY ? 0 : limit_on(RLIMIT_STACK);
  // The facts of a large wheel come first, and the threads get half of what is left.
  const std::uint64_t for_threads = (space - std::min(space, 256 * limits::mib)) / 2;
  return static_cast<unsigned>(
      std::min<std::uint64_t>(wanted, 1 + for_threads / (buffers_and_arena + stack)));
}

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

}  // namespace wheelaudit::inline base
