// Program in, callable out. Nothing in this header needs LLVM.
#pragma once

#include "Core/Abi.h"
#include "Core/FloatEnvironment.h"
#include "Core/Program.h"
#include "Core/Report.h"
#include "tnp/device.h"

#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tnp::cuda {
class Code;
} // namespace tnp::cuda

namespace tnp::compiler {

/// Machine code in this process, which stays loaded while a copy of this lives.
struct Executable {
  /// The buffers must be on `device`. On a GPU the work is under way when these return.
  void runKernel(void *const *buffers, const std::int64_t *layout) const {
    const core::DefaultFloatEnvironment environment;
    if (kernels)
      runKernelOnGpu(buffers, layout);
    else
      entry(buffers, layout, nullptr);
  }
  /// `symbols` has the value of each open symbol, at its index.
  abi::Failure runFunction(void *const *buffers, const std::int64_t *symbols = nullptr) const;
  /// The size of the arena in such a call. It may be `abi::kUnattainableBytes` or more.
  std::int64_t arenaBytesFor(const std::int64_t *symbols) const {
    return arenaBytes + (openArenaBytes ? openArenaBytes(symbols) : 0);
  }

  abi::Entry entry = nullptr;
  std::int64_t arenaBytes = 0;
  /// Null if the arena has a static size.
  abi::OpenArenaBytes openArenaBytes = nullptr;
  Device device;
  std::shared_ptr<const void> code;
  /// For a GPU: what `entry` launches.
  std::shared_ptr<cuda::Code> kernels;

private:
  void runKernelOnGpu(void *const *buffers, const std::int64_t *layout) const;
};

/// A function on row-major buffers: its inputs, its outputs, then the arena.
Executable compileFunction(const core::Program &program, std::string_view name, Device device = {});

/// The same function, which must run under a `runtime::Stopwatch` for its `kernels`. Their sizes
/// are those of a call with these values of the open `symbols`.
Executable compileTimed(const core::Program &program, std::string_view name, Device device,
                        const core::Dims &symbols, std::vector<core::KernelReport> &kernels);

/// The same function for the calling thread alone. It calls nothing that allocates or locks.
Executable compileStandalone(const core::Program &program, std::string_view name);

/// The same function from the plain pipeline, which optimizes nothing.
Executable compileOracle(const core::Program &program);

/// A stride that is known only when the kernel is called.
inline constexpr std::int64_t kAnyStride = std::numeric_limits<std::int64_t>::min();

/// One loop nest for all shapes: the open extents of `program` come with each launch.
/// `strides` has an entry for each input, and then for each output.
Executable compileKernel(const core::Program &program, std::span<const core::Dims> strides,
                         Device device);

/// The text of `program` after `stage` of `compileFunction`: "ndarray", "linalg" or "llvm"; or
/// "ptx", which for the CPU is what an sm_80 GPU would get. `withLocations` adds MLIR's `loc(...)`
/// to each op, or line tables to LLVM IR and PTX.
std::string printStage(const core::Program &program, std::string_view name, std::string_view stage,
                       Device device = {}, bool withLocations = false);

} // namespace tnp::compiler
