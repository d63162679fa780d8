// What this machine offers, within the limits that the environment sets.
#pragma once

#include <cstdint>
#include <string>

namespace tnp::runtime {

/// The highest x86-64 level that the CPU has and `TNP_CPU` allows, by LLVM's name for it.
/// Throws a ValueError for an unknown `TNP_CPU`.
std::string cpuLevel();

/// Whether `TNP_PROFILER` is 1. Throws a ValueError unless it is that, 0 or empty.
bool profilerIsOn();

/// The size of one core's second-level cache.
std::int64_t l2CacheBytes();

/// `TNP_NUM_THREADS`, or this rank's share of the CPUs that affinity and the cgroup allow.
/// Throws a ValueError if the variable holds no positive integer.
int defaultThreadCount();

/// The folder of the CUDA toolkit that has libdevice, NVIDIA's math library; empty if there is
/// none. It is `CUDA_HOME` if that is set.
std::string cudaToolkit();

} // namespace tnp::runtime
