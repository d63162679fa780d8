// Program in, callable out. Nothing in this header needs LLVM.
#pragma once

#include "Core/Abi.h"
#include "Core/Program.h"
#include "Core/Report.h"

#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace tnp::jit {

/// Machine code in this process, which stays loaded while a copy of this lives.
struct Executable {
  abi::Entry entry = nullptr;
  std::int64_t arenaBytes = 0;
  std::shared_ptr<const void> code;
};

/// A function on row-major buffers: its inputs, its outputs, then the arena.
Executable compileFunction(const core::Program &program, std::string_view name);

/// The same function, which must run under a `runtime::Stopwatch` for its `kernels`.
Executable compileTimed(const core::Program &program, std::string_view name,
                        std::vector<core::KernelReport> &kernels);

/// The same function from the plain pipeline, which optimizes nothing.
Executable compileOracle(const core::Program &program);

/// A stride that is known only when the kernel is called.
inline constexpr std::int64_t kAnyStride = std::numeric_limits<std::int64_t>::min();

/// One loop nest for all shapes: each extent of `program` other than 1 is a placeholder.
/// `strides` has an entry for each input, and then for each output.
Executable compileKernel(const core::Program &program, std::span<const core::Dims> strides);

/// The text of `program` after `stage` of `compileFunction`: "ndarray", "linalg" or "llvm".
std::string printStage(const core::Program &program, std::string_view name, std::string_view stage);

} // namespace tnp::jit
