// A hash table that only grows, so that it needs no lock. Threads that miss the same
// kernel at once each compile it.
#include "Eager/Kernels.h"

#include "Runtime/Blocking.h"

#include <array>
#include <atomic>

namespace tnp::eager {
namespace {

struct Kernel {
  KernelKey key;
  compiler::Executable executable;
  const Kernel *next;
};

/// A process seldom uses more kernels than there are buckets.
constexpr int kBucketBits = 10;
std::array<std::atomic<const Kernel *>, 1 << kBucketBits> buckets;

std::atomic<const Kernel *> &bucketOf(KernelKey key) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return buckets[key.bits * kGoldenRatio >> (64 - kBucketBits)];
}

} // namespace

KernelKey kernelKey(const core::Primitive &primitive, DType dtype, std::uint32_t layoutClass,
                    Device device) {
  std::uint64_t key = layoutClass;
  // Dispatch has brought axes and extents into one form, so only a primitive's enums vary.
  const auto add = [&]<class Field>(const Field &field) {
    if constexpr (std::is_enum_v<Field>)
      key = key << 8 | static_cast<std::uint8_t>(field);
  };
  std::visit(
      [&](const auto &p) {
        std::apply([&](const auto &...fields) { (add(fields), ...); }, p.fields());
      },
      primitive);
  add(dtype);
  return {key << 8 | primitive.index(), device};
}

KernelKey kernelKey(const FusedFunction &function, DType dtype, std::uint32_t layoutClass,
                    Device device) {
  // They all lie in this library, so the low bits of their addresses tell them apart.
  const auto address =
      static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(function.identity));
  return {std::uint64_t{address} << 32 | layoutClass << 16 |
              static_cast<std::uint32_t>(dtype) << 8 | std::variant_size_v<core::Primitive>,
          device};
}

static const compiler::Executable *insert(KernelKey key, const core::Program &program,
                                          const std::vector<core::Dims> &strides) {
  const runtime::BlockingSection compiling;
  auto *kernel =
      new Kernel{key, compiler::compileKernel(program, strides, key.device), bucketOf(key)};
  while (!bucketOf(key).compare_exchange_weak(kernel->next, kernel)) {
  }
  return &kernel->executable;
}

const compiler::Executable *findKernel(KernelKey key) {
  for (const Kernel *kernel = bucketOf(key).load(std::memory_order_acquire); kernel;
       kernel = kernel->next)
    if (kernel->key == key)
      return &kernel->executable;
  return nullptr;
}

const compiler::Executable *addKernel(KernelKey key, const core::Primitive &primitive,
                                      const std::vector<Spec> &operands,
                                      const std::vector<core::Dims> &strides) {
  core::Program program;
  program.location = core::currentLocation();
  core::ValueIds ids;
  for (const Spec &operand : operands)
    ids.push_back(program.addInput(operand));
  program.outputs = {program.append(primitive, ids)};
  return insert(key, program, strides);
}

const compiler::Executable *addKernel(KernelKey key, const FusedFunction &function,
                                      const std::vector<Spec> &operands,
                                      const std::vector<core::Dims> &strides) {
  return insert(key, function.programFor(operands), strides);
}

} // namespace tnp::eager
