// The CPU quota that a container or a service manager has set.
#pragma once

#include <filesystem>

namespace tnp::runtime {

/// The lowest quota of the process's cgroup and of its ancestors, in CPUs and rounded up; the
/// largest `int` if there is none. `root` is the folder that has `proc` and `sys`.
int cgroupCpuLimit(const std::filesystem::path &root);

} // namespace tnp::runtime
