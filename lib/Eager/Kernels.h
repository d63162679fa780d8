// The table of eager kernels. They come from the compiler, on first use.
#pragma once

#include "Eager/Dispatch.h"
#include "Jit/Compile.h"

#include <cstdint>
#include <functional>
#include <vector>

namespace tnp::eager {

/// An elementwise function of several primitives, which runs as one kernel.
struct FusedFunction {
  /// An address in this library that stands for the function, and for no other.
  const void *identity;
  /// Its program for operands of those specs. It is asked only when a kernel is missing.
  std::function<core::Program(std::span<const Spec>)> programFor;
};

/// The program whose output is `body(program, inputs)`.
core::Program programOf(std::span<const Spec> specs, const auto &body) {
  core::Program program;
  core::ValueIds inputs;
  for (const Spec &spec : specs)
    inputs.push_back(program.addInput(spec));
  program.outputs = {body(program, inputs)};
  return program;
}

struct KernelKey {
  std::uint64_t bits;
  Device device;

  friend bool operator==(const KernelKey &, const KernelKey &) = default;
};

/// Tells kernels apart: a primitive, the dtype of its last operand, and a layout class. The code
/// that launches a primitive's kernels numbers their layout classes.
KernelKey kernelKey(const core::Primitive &primitive, DType dtype, std::uint32_t layoutClass,
                    Device device);

KernelKey kernelKey(const FusedFunction &function, DType dtype, std::uint32_t layoutClass,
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

const compiler::Executable *addKernel(KernelKey key, const FusedFunction &function,
                                      const std::vector<Spec> &operands,
                                      const std::vector<core::Dims> &strides);

} // namespace tnp::eager
