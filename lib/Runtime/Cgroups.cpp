// Finds the process's cgroup in both versions of the file system, and walks down to it.
#include "Runtime/Cgroups.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

namespace tnp::runtime {
namespace fs = std::filesystem;
namespace {

constexpr std::int64_t kNoLimit = std::numeric_limits<int>::max();

/// Version 2 has one hierarchy for all controllers. In version 1, `cpu` is in one of several.
struct Hierarchy {
  fs::path mountPoint;
  /// The cgroup that the mount point shows, which in a container need not be the top one.
  fs::path mounted = "/";
  fs::path own = "/";
};

bool listsCpu(const std::string &list) {
  return ("," + list + ",").find(",cpu,") != std::string::npos;
}

/// Each line is "ID:CONTROLLERS:PATH", without controllers for version 2.
void readOwnCgroups(std::ifstream file, Hierarchy &v1, Hierarchy &v2) {
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);)
    if (controllers.empty() || listsCpu(controllers))
      (controllers.empty() ? v2 : v1).own = path;
}

/// Each line is "ID PARENT DEVICE ROOT MOUNT-POINT ... - TYPE SOURCE OPTIONS".
std::vector<Hierarchy> readMounts(std::ifstream file, const Hierarchy &v1, const Hierarchy &v2) {
  std::vector<Hierarchy> mounts;
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string field, mounted, mountPoint, type, options;
    fields >> field >> field >> field >> mounted >> mountPoint;
    while (fields >> field && field != "-") {
    }
    fields >> type >> field >> options;
    if (type == "cgroup2" || (type == "cgroup" && listsCpu(options)))
      mounts.push_back({mountPoint, mounted, (type == "cgroup2" ? v2 : v1).own});
  }
  return mounts;
}

/// Without a quota, version 2 writes "max" and version 1 writes -1.
std::int64_t limitOf(const fs::path &cgroup) {
  std::int64_t quota = 0, period = 0;
  if (!(std::ifstream(cgroup / "cpu.max") >> quota >> period)) {
    std::ifstream(cgroup / "cpu.cfs_quota_us") >> quota;
    std::ifstream(cgroup / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : kNoLimit;
}

} // namespace

int cgroupCpuLimit(const fs::path &root) {
  Hierarchy v1{"/sys/fs/cgroup/cpu"}, v2{"/sys/fs/cgroup"};
  readOwnCgroups(std::ifstream(root / "proc/self/cgroup"), v1, v2);
  std::vector<Hierarchy> mounts = readMounts(std::ifstream(root / "proc/self/mountinfo"), v1, v2);
  // A sandbox may show the files in their usual places, and no mount of their type.
  for (const Hierarchy &usual : {v1, v2})
    if (std::ranges::find(mounts, usual.mountPoint, &Hierarchy::mountPoint) == mounts.end())
      mounts.push_back(usual);

  std::int64_t limit = kNoLimit;
  for (const auto &[mountPoint, mounted, own] : mounts) {
    const fs::path below = own.lexically_relative(mounted);
    // This mount shows another branch.
    if (below.empty() || *below.begin() == "..")
      continue;
    fs::path cgroup = root / mountPoint.relative_path();
    limit = std::min(limit, limitOf(cgroup));
    for (const fs::path &child : below)
      limit = std::min(limit, limitOf(cgroup /= child));
  }
  return static_cast<int>(limit);
}

} // namespace tnp::runtime
