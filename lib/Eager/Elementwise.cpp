// Merges axes, picks the kernel for the innermost few, and loops over any others.
#include "Eager/Elementwise.h"

#include "Array/Node.h"
#include "Eager/Copies.h"
#include "Runtime/Blocking.h"
#include "Runtime/Threads.h"

#include <algorithm>
#include <array>
#include <complex>

namespace tnp::eager {
namespace {

/// The operands of the largest composite, and its result.
constexpr std::size_t kMaxBuffers = 5;
/// The most axes that a kernel has. On a GPU, each call of it is a launch.
constexpr std::size_t kCpuRank = 2, kGpuRank = 5;
/// Around a kernel's own axes, a task takes at least this many elements: about 5 us.
constexpr std::int64_t kElementsPerTask = 16 << 10;

/// A buffer's last two strides are one of these in each kernel.
using Strides = std::array<std::int64_t, 2>;
constexpr auto kStrideClasses =
    std::to_array<Strides>({{compiler::kAnyStride, 0},
                            {compiler::kAnyStride, 1},
                            {compiler::kAnyStride, compiler::kAnyStride},
                            {1, compiler::kAnyStride}});
/// Across fewer elements than this, transposing tiles gains nothing.
constexpr std::int64_t kMinTransposedExtent = 8;

/// Tells apart the kernels of one function and dtype. `classOf(buffer)` indexes `kStrideClasses`.
std::uint32_t numberLayout(std::size_t rank, std::size_t buffers, const auto &classOf) {
  std::uint32_t number = rank;
  for (std::size_t buffer = 0; buffer < buffers; ++buffer)
    number = number * kStrideClasses.size() + classOf(buffer);
  return number;
}

class Launch {
public:
  Launch(Operands operands, const Array &result)
      : device(result.device()), count(operands.size() + 1) {
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      nodes[buffer] = &nodeOf(buffer < operands.size() ? *operands[buffer] : result);
    mergeAxes(result.shape());
  }

  /// With `as`, the kernel takes every buffer to hold that dtype.
  void run(const auto &function, std::optional<DType> as = {}) const {
    const compiler::Executable *kernel = kernelFor(function, as);
    // Left unset: this is the path of every small operation.
    std::array<std::int64_t, kMaxBuffers * 2 * kGpuRank> layout; // NOLINT(*-member-init)
    auto *word = layout.begin();
    for (std::size_t buffer = 0; buffer < count; ++buffer) {
      for (std::size_t axis = kernelRank(); axis-- > 0;)
        *word++ = axes[axis].extent;
      for (std::size_t axis = kernelRank(); axis-- > 0;)
        *word++ = axes[axis].strides[buffer];
    }

    runtime::prepareThread();
    std::array<void *, kMaxBuffers> first{};
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      first[buffer] = nodes[buffer]->data;
    if (rank == kernelRank())
      kernel->runKernel(first.data(), layout.data());
    else
      loopAround(kernel, layout.data());
  }

private:
  void loopAround(const compiler::Executable *kernel, const std::int64_t *layout) const {
    std::int64_t inner = 1;
    for (std::size_t axis = 0; axis < kernelRank(); ++axis)
      inner *= axes[axis].extent;
    const std::int64_t calls = core::elementCount(nodes[0]->spec.shape) / inner;
    const auto runCalls = [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t call = begin; call < end; ++call)
        kernel->runKernel(buffersAt(call).data(), layout);
    };
    if (device.is_gpu())
      return runCalls(0, calls);
    const std::int64_t callsPerTask = std::max<std::int64_t>(kElementsPerTask / inner, 1);
    runtime::parallelFor((calls + callsPerTask - 1) / callsPerTask, [&](std::int64_t task) {
      runCalls(task * callsPerTask, std::min((task + 1) * callsPerTask, calls));
    });
  }

  struct Axis {
    std::int64_t extent;
    std::array<std::int64_t, kMaxBuffers> strides;
  };

  std::size_t kernelRank() const { return std::min(rank, device.is_gpu() ? kGpuRank : kCpuRank); }

  void mergeAxes(const Shape &shape) {
    for (std::size_t source = shape.size(); source-- > 0;) {
      if (shape[source] == 1)
        continue;
      Axis &next = axes[rank];
      next.extent = shape[source];
      bool continues = rank > 0;
      for (std::size_t buffer = 0; buffer < count; ++buffer) {
        next.strides[buffer] = nodes[buffer]->strides[source];
        continues = continues &&
                    next.strides[buffer] == axes[rank - 1].strides[buffer] * axes[rank - 1].extent;
      }
      if (continues)
        axes[rank - 1].extent *= next.extent;
      else
        ++rank;
    }
    if (rank > 2)
      bringContiguousAxisIn();
    if (rank > 0)
      return;
    // A single element takes the kernel that longer arrays of the same layout would.
    axes[rank++].extent = 1;
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      axes[0].strides[buffer] = !shape.empty() && nodes[buffer]->strides.back() == 0 ? 0 : 1;
  }

  /// Gives the kernel the axis along which a transposed operand is contiguous.
  void bringContiguousAxisIn() {
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      for (std::size_t axis = 2; axis < rank; ++axis)
        if (axes[0].strides[buffer] != 0 && axes[axis].strides[buffer] == 1 &&
            axes[axis].extent >= kMinTransposedExtent)
          return std::swap(axes[1], axes[axis]);
  }

  std::uint32_t classOf(std::size_t buffer) const {
    const std::int64_t stride = axes[0].strides[buffer];
    if (stride == 0 || stride == 1)
      return stride;
    return rank > 1 && axes[1].strides[buffer] == 1 &&
                   std::min(axes[0].extent, axes[1].extent) >= kMinTransposedExtent
               ? 3
               : 2;
  }

  const compiler::Executable *kernelFor(const auto &function, std::optional<DType> as) const {
    const std::uint32_t layoutClass =
        numberLayout(kernelRank(), count, [&](std::size_t buffer) { return classOf(buffer); });
    const KernelKey key =
        kernelKey(function, as.value_or(nodes[count - 2]->spec.dtype), layoutClass, device);
    const compiler::Executable *kernel = findKernel(key);
    return kernel ? kernel : compile(key, function, as);
  }

  [[gnu::cold, gnu::noinline]] const compiler::Executable *
  compile(KernelKey key, const auto &function, std::optional<DType> as) const {
    const Shape shape = core::range(placeholderExtent(0),
                                    placeholderExtent(static_cast<std::int64_t>(kernelRank())));
    std::vector<Spec> operands;
    std::vector<core::Dims> strides;
    for (std::size_t buffer = 0; buffer < count; ++buffer) {
      operands.push_back({shape, as.value_or(nodes[buffer]->spec.dtype)});
      const Strides &known = kStrideClasses[classOf(buffer)];
      const core::Dims all = core::concat(core::repeated(compiler::kAnyStride, kGpuRank),
                                          core::Dims(known.begin(), known.end()));
      strides.emplace_back(all.end() - kernelRank(), all.end());
    }
    operands.pop_back();
    return addKernel(key, function, operands, strides);
  }

  std::array<void *, kMaxBuffers> buffersAt(std::int64_t call) const {
    std::array<std::int64_t, kMaxBuffers> offsets{};
    for (std::size_t axis = kernelRank(); axis < rank; call /= axes[axis++].extent)
      for (std::size_t buffer = 0; buffer < count; ++buffer)
        offsets[buffer] += call % axes[axis].extent * axes[axis].strides[buffer];
    std::array<void *, kMaxBuffers> buffers{};
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      buffers[buffer] =
          nodes[buffer]->data + offsets[buffer] * core::infoOf(nodes[buffer]->spec.dtype).bytes;
    return buffers;
  }

  Device device;
  std::size_t count, rank = 0;
  std::array<const Node *, kMaxBuffers> nodes{};
  /// Innermost first. Only the first `rank` are set.
  std::array<Axis, core::kMaxRank> axes;
};

} // namespace

void runElementwise(const core::Primitive &primitive, Operands operands, const Array &result) {
  const std::int64_t size = core::elementCount(result.shape());
  const runtime::BlockingSection running(size >= runtime::kLongWorkElements);
  if (size > 0)
    Launch(operands, result).run(primitive);
}

std::optional<Array> runFlat(core::Opcode opcode, Operands operands, DType dtype) {
  const Shape &shape = (operands[0]->is_weak() ? operands.back() : operands[0])->shape();
  const std::int64_t size = core::elementCount(shape);
  if (size == 0 || size >= runtime::kLongWorkElements)
    return std::nullopt;

  std::array<std::complex<double>, 2> numbers;
  std::array<void *, 3> buffers{};
  std::array<std::int64_t, 2 * buffers.size()> layout{size, 1, size, 1, size, 1};
  const auto strideOf = [&](std::size_t buffer) -> auto & { return layout[2 * buffer + 1]; };
  for (std::size_t index = 0; index < operands.size(); ++index) {
    const Node &node = concreteNodeOf(*operands[index]);
    // A scope may have placed the operation on the CPU all the same.
    if (node.device.is_gpu())
      return std::nullopt;
    if (node.spec.dtype == dtype && node.spec.shape == shape && isRowMajor(node)) {
      buffers[index] = node.data;
    } else if (node.weak && node.spec.shape.empty() &&
               (node.spec.dtype == dtype || core::isInexact(dtype))) {
      buffers[index] = &numbers[index];
      core::storeScalar(&numbers[index], dtype, core::loadScalar(node.data, node.spec.dtype));
      strideOf(index) = shape.empty() ? 1 : 0;
    } else {
      return std::nullopt;
    }
  }

  // Only what has passed the type rule has a kernel.
  const compiler::Executable *kernel = findKernel(kernelKey(
      core::Arithmetic{opcode}, dtype, numberLayout(1, operands.size() + 1, strideOf), {}));
  if (!kernel)
    return std::nullopt;
  Array result = allocateArray({shape, dtype});
  buffers[operands.size()] = nodeOf(result).data;
  runtime::prepareThread();
  kernel->runKernel(buffers.data(), layout.data());
  return result;
}

Array runFused(const FusedFunction &function, Operands operands, DType dtype, Device device) {
  for (const Array *operand : operands)
    if (concreteNodeOf(*operand).device != device)
      return runFused(function, pointersTo(moveTo(operands, device)), dtype, device);
  Array result = allocateArray({operands[0]->shape(), dtype}, device);
  const runtime::BlockingSection running(result.size() >= runtime::kLongWorkElements);
  if (result.size() > 0)
    Launch(operands, result).run(function);
  return result;
}

void copyElements(const Array &from, const Array &to) {
  // All dtypes of one size share their copy kernels.
  const DType carrier = std::ranges::find(core::kDTypes.begin() + 1, core::kDTypes.end(),
                                          core::infoOf(from.dtype()).bytes, &core::DTypeInfo::bytes)
                            ->dtype;
  const runtime::BlockingSection running(to.size() >= runtime::kLongWorkElements);
  if (to.size() > 0)
    Launch(std::array{&from}, to).run(core::Primitive(core::Convert{carrier}), carrier);
}

} // namespace tnp::eager
