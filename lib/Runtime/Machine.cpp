// Reads the CPU's features and the process's share of the machine.
#include "Runtime/Machine.h"

#include "Core/Text.h"
#include "Runtime/Cgroups.h"
#include "Runtime/Mpi/Launcher.h"
#include "tnp/error.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cpuid.h>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sched.h>
#include <string_view>
#include <thread>
#include <unistd.h>
#include <vector>

namespace tnp::runtime {

static std::string_view setting(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

/// Whether CPUID's `leaf` has all these bits set in EBX and in ECX.
static bool hasFeatures(unsigned leaf, unsigned inEbx, unsigned inEcx) {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & inEbx) == inEbx &&
         (ecx & inEcx) == inEcx;
}

/// 0 for x86-64, 1 for x86-64-v3 and 2 for x86-64-v4. A virtual machine can hide any one feature,
/// and LLVM uses all of a level's.
static int highestLevel() {
  constexpr unsigned kBasic = 1, kStructured = 7, kExtended = 0x80000001;
  // The builtin also asks whether the system saves the vector registers.
  __builtin_cpu_init();
  const bool v3 = __builtin_cpu_supports("avx2") &&
                  hasFeatures(kBasic, 0,
                              bit_SSE3 | bit_SSSE3 | bit_SSE4_1 | bit_SSE4_2 | bit_POPCNT |
                                  bit_CMPXCHG16B | bit_AVX | bit_F16C | bit_FMA | bit_MOVBE) &&
                  hasFeatures(kStructured, bit_BMI | bit_BMI2, 0) &&
                  hasFeatures(kExtended, 0, bit_LAHF_LM | bit_LZCNT);
  const bool v4 =
      v3 && __builtin_cpu_supports("avx512f") &&
      hasFeatures(kStructured, bit_AVX512BW | bit_AVX512CD | bit_AVX512DQ | bit_AVX512VL, 0);
  return int{v3} + int{v4};
}

std::string cpuLevel() {
  constexpr std::array<std::string_view, 3> kLevels{"x86-64", "x86-64-v3", "x86-64-v4"};
  // A hypervisor traps each CPUID.
  static const int highest = highestLevel();
  const auto *level = kLevels.begin() + highest;
  if (const std::string_view wanted = setting("TNP_CPU"); !wanted.empty()) {
    const auto *cap = std::ranges::find(kLevels, wanted);
    if (cap == kLevels.end())
      core::fail<ValueError>("TNP_CPU must be x86-64, x86-64-v3 or x86-64-v4, got '", wanted, "'");
    level = std::min(level, cap);
  }
  return std::string(*level);
}

bool profilerIsOn() {
  const std::string_view value = setting("TNP_PROFILER");
  if (!value.empty() && value != "0" && value != "1")
    core::fail<ValueError>("TNP_PROFILER must be 0 or 1, got '", value, "'");
  return value == "1";
}

std::int64_t l2CacheBytes() {
  // The smallest among CPUs with AVX2, for a virtual machine that reports none.
  constexpr std::int64_t kAtLeast = std::int64_t{256} << 10;
  return std::max<std::int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), kAtLeast);
}

static int allowedCpus() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : static_cast<int>(std::thread::hardware_concurrency());
}

/// The CPUs of the whole MPI job on this machine, of which a launcher may have bound this rank to a
/// few. A thread that asks for all CPUs gets just the job's, so a short-lived one does that.
static int cpusOfJob() {
  int count = 0;
  std::thread([&] {
    cpu_set_t all;
    std::memset(&all, 0xFF, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    count = allowedCpus();
  }).join();
  return count;
}

int defaultThreadCount() {
  if (const std::string_view wanted = setting("TNP_NUM_THREADS"); !wanted.empty()) {
    int count = 0;
    if (std::from_chars(wanted.begin(), wanted.end(), count).ptr != wanted.end() || count < 1)
      core::fail<ValueError>("TNP_NUM_THREADS must be a positive integer, got '", wanted, "'");
    return count;
  }
  // The ranks on this machine divide the job's CPUs evenly, and none takes more than it is bound
  // to.
  const int ranks = mpi::launch().localRanks, own = allowedCpus();
  const int shared = std::min(ranks > 1 ? cpusOfJob() : own, cgroupCpuLimit("/"));
  return std::max(1, std::min(own, shared / ranks));
}

std::string cudaToolkit() {
  std::vector<std::string> folders{"/usr/local/cuda", "/usr/lib/cuda"};
  if (const std::string_view chosen = setting("CUDA_HOME"); !chosen.empty())
    folders = {std::string(chosen)};
  for (const std::string &folder : folders)
    if (std::ifstream(folder + "/nvvm/libdevice/libdevice.10.bc"))
      return folder;
  return "";
}

} // namespace tnp::runtime
