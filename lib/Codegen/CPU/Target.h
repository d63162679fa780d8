// What the CPU's code generators need to know about the machine.
#pragma once

#include <cstdint>
#include <string_view>

namespace tnp::codegen {

/// For one of LLVM's names. AArch64 has the vectors of plain x86-64.
constexpr std::int64_t vectorBytesOf(std::string_view cpu) {
  return cpu == "x86-64-v4" ? 64 : cpu == "x86-64-v3" ? 32 : 16;
}

struct CpuTarget {
  std::int64_t vectorBytes;
  /// One core's second-level cache.
  std::int64_t cacheBytes;
  /// The most that a kernel may use. It asks how many there are as it runs, and no result depends
  /// on that.
  std::int64_t threads;

  std::int64_t vectorRegisters() const { return vectorBytes == 64 ? 32 : 16; }
};

} // namespace tnp::codegen
