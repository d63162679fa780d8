// Tests the CPU quota on mock trees of /proc and /sys.
#include "Runtime/Cgroups.h"

#include <gmock/gmock.h>

#include <fstream>
#include <limits>
#include <map>
#include <unistd.h>

namespace tnp::test {
namespace {
namespace fs = std::filesystem;

int limitWith(const std::map<std::string, std::string> &files) {
  const fs::path root = testing::TempDir() + "tnp-cgroups-" + std::to_string(getpid());
  for (const auto &[name, text] : files) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const int limit = runtime::cgroupCpuLimit(root);
  fs::remove_all(root);
  return limit;
}

TEST(Cgroups, TheLowestQuotaAboveTheProcessCounts) {
  const auto limit = [](const char *top, const char *slice, const char *own) {
    return limitWith(
        {{"proc/self/cgroup", "0::/a.slice/b:c.service"},
         {"proc/self/mountinfo", "1 0 0:1 / /sys/fs/cgroup rw shared:9 - cgroup2 none rw"},
         {"sys/fs/cgroup/cpu.max", top},
         {"sys/fs/cgroup/a.slice/cpu.max", slice},
         {"sys/fs/cgroup/a.slice/b:c.service/cpu.max", own},
         {"sys/fs/cgroup/a.slice/other/cpu.max", "100 100"}});
  };
  EXPECT_EQ(limit("max 100", "max 100", "250 100"), 3);
  EXPECT_EQ(limit("max 100", "200 100", "400 100"), 2);
  EXPECT_EQ(limit("50 100", "max 100", "400 100"), 1);
  EXPECT_EQ(limit("max 100", "max 100", "max 100"), std::numeric_limits<int>::max());
}

TEST(Cgroups, AContainerOfVersion1MountsItsOwnBranch) {
  EXPECT_EQ(limitWith({{"proc/self/cgroup", "3:cpuset:/\n2:cpu,cpuacct:/docker/1/job\n0::/"},
                       {"proc/self/mountinfo",
                        "1 0 0:1 / /c/set rw - cgroup none rw,cpuset\n"
                        "2 0 0:2 /docker/1 /c/cpu rw - cgroup none rw,cpu,cpuacct\n"
                        "3 0 0:2 /docker/2 /c/other rw - cgroup none rw,cpu"},
                       {"c/cpu/cpu.cfs_quota_us", "-1"},
                       {"c/cpu/cpu.cfs_period_us", "100"},
                       {"c/cpu/job/cpu.cfs_quota_us", "500"},
                       {"c/cpu/job/cpu.cfs_period_us", "100"},
                       {"c/other/cpu.cfs_quota_us", "100"},
                       {"c/other/cpu.cfs_period_us", "100"}}),
            5);
}

TEST(Cgroups, TheUsualPlaceNeedsNoProc) {
  EXPECT_EQ(limitWith({{"sys/fs/cgroup/cpu.max", "400 100"}}), 4);
}

} // namespace
} // namespace tnp::test
