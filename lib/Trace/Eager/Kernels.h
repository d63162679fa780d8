// The table of eager kernels. They come from the compiler, on first use.
#pragma once

#include "Jit/Compile.h"
#include "Trace/Operands.h"

#include <cstdint>
#include <vector>

namespace tnp::tracing::eager {

struct KernelKey {
  std::uint64_t bits;
  Device device;

  friend bool operator==(const KernelKey &, const KernelKey &) = default;
};

/// Tells kernels apart: a primitive, the dtype of its last operand, and a layout class. The code
/// that launches a primitive's kernels numbers their layout classes.
KernelKey kernelKey(const core::Primitive &primitive, DType dtype, std::uint32_t layoutClass,
                    Device device);

KernelKey kernelKey(const Composite &composite, DType dtype, std::uint32_t layoutClass,
                    Device device);

/// Null if it has not been compiled yet. This takes no lock.
const compiler::Executable *findKernel(KernelKey key);

/// Stands for the `number`th run-time extent of a kernel. It is long enough that no pass treats
/// it as small.
constexpr std::int64_t placeholderExtent(std::int64_t number) { return 1000 + number; }

/// Compiles the kernel for `key`. `strides` covers the operands and then the result.
const compiler::Executable *addKernel(KernelKey key, const core::Primitive &primitive,
                                      const std::vector<Spec> &operands,
                                      const std::vector<core::Dims> &strides);

const compiler::Executable *addKernel(KernelKey key, const Composite &composite,
                                      const std::vector<Spec> &operands,
                                      const std::vector<core::Dims> &strides);

} // namespace tnp::tracing::eager
