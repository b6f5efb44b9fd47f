#include "wheelaudit/base/pool.hpp"

#include <catch2/catch_test_macros.hpp>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <future>

#include "wheelaudit/base/errors.hpp"
#include "wheelaudit/base/io/temporary.hpp"

namespace wheelaudit {
namespace {

unsigned quota_with(const std::vector<std::pair<std::string, std::string>>& files) {
  const TemporaryFolder folder(std::filesystem::temp_directory_path());
  const std::filesystem::path root = folder.file("root");
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }
  const unsigned quota = cgroup_cpu_quota(root);
  std::filesystem::remove_all(root);
  return quota;
}

}  // namespace

TEST_CASE("a cgroup's quota caps the threads") {
  CHECK(quota_with({{"proc/self/cgroup", "0::/user/job\n"},
                    {"sys/fs/cgroup/user/job/cpu.max", "max 100000\n"},
                    {"sys/fs/cgroup/user/cpu.max", "250000 100000\n"}}) == 3);
  CHECK(quota_with({{"proc/self/cgroup", "4:cpu,cpuacct:/\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
                    {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}) == 2);
  CHECK(quota_with({{"proc/self/cgroup", "0::/\n"}}) == 0);
}

TEST_CASE("nested batches all run, and the earliest failure is the one thrown") {
  Pool pool(4);
  std::atomic<size_t> sum = 0;
  pool.for_each(
      20, [&](size_t) { pool.for_each(50, [&](size_t inner) { sum += inner; }); }, Pool::Level::outer);
  CHECK(sum == size_t{20} * 1225);
  const auto fail_from_three = [](size_t index) {
    if (index == 3) throw Failure("first");
    if (index > 3) throw Malformed("later");
  };
  CHECK_THROWS_AS(pool.for_each(50, fail_from_three), Failure);
}

TEST_CASE("brief tasks start no thread, and use those that there are") {
  Pool pool(2);
  std::set<std::thread::id> threads;
  pool.for_each_brief(1000, [&](size_t) { threads.insert(std::this_thread::get_id()); });
  CHECK(threads == std::set{std::this_thread::get_id()});

  pool.for_each(2, [](size_t) {});
  std::promise<void> second;
  const std::future<void> has_run = second.get_future();
  std::future_status seen_by_first = std::future_status::timeout;
  pool.for_each_brief(2, [&](size_t index) {
    if (index == 1) return second.set_value();
    seen_by_first = has_run.wait_for(std::chrono::minutes(1));
  });
  CHECK(seen_by_first == std::future_status::ready);
}

}  // namespace wheelaudit
