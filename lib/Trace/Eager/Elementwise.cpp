// Merges axes, picks the kernel for the innermost one or two, and loops over any others.
#include "Trace/Eager/Elementwise.h"

#include "Jit/Compile.h"
#include "Runtime/Blocking.h"
#include "Runtime/Threads.h"
#include "Trace/Eager/Kernels.h"
#include "Trace/Node.h"

#include <algorithm>
#include <array>

namespace tnp::tracing::eager {
namespace {

/// The operands of the largest composite, and its result.
constexpr std::size_t kMostBuffers = 5;
constexpr std::size_t kKernelRank = 2;
/// Around a kernel's own axes, a task takes at least this many elements: about 5 us.
constexpr std::int64_t kElementsPerTask = 16 << 10;

/// A buffer's strides are one of these in each kernel, the innermost last.
using Strides = std::array<std::int64_t, kKernelRank>;
constexpr auto kStrideClasses = std::to_array<Strides>({{jit::kAnyStride, 0},
                                                        {jit::kAnyStride, 1},
                                                        {jit::kAnyStride, jit::kAnyStride},
                                                        {1, jit::kAnyStride}});
/// Across fewer elements than this, transposing tiles gains nothing.
constexpr std::int64_t kLeastTransposedExtent = 8;

class Launch {
public:
  Launch(Operands operands, const Array &result) : count(operands.size() + 1) {
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      nodes[buffer] = &nodeOf(buffer < operands.size() ? *operands[buffer] : result);
    mergeAxes(result.shape());
  }

  /// With `as`, the kernel takes every buffer to hold that dtype.
  void run(const auto &function, std::optional<DType> as = {}) const {
    const abi::Entry kernel = kernelFor(function, as);
    // Left unset: this is the path of every small operation.
    std::array<std::int64_t, kMostBuffers * 2 * kKernelRank> layout; // NOLINT(*-member-init)
    auto *word = layout.begin();
    for (std::size_t buffer = 0; buffer < count; ++buffer) {
      for (std::size_t axis = kernelRank(); axis-- > 0;)
        *word++ = axes[axis].extent;
      for (std::size_t axis = kernelRank(); axis-- > 0;)
        *word++ = axes[axis].strides[buffer];
    }

    runtime::prepareThread();
    std::array<void *, kMostBuffers> first{};
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      first[buffer] = nodes[buffer]->data;
    if (rank <= kKernelRank)
      kernel(first.data(), layout.data(), nullptr);
    else
      loopAround(kernel, layout.data());
  }

private:
  void loopAround(abi::Entry kernel, const std::int64_t *layout) const {
    const std::int64_t size = core::elementCount(nodes[0]->spec.shape),
                       inner = axes[0].extent * axes[1].extent;
    const std::int64_t calls = size / inner,
                       callsPerTask = std::max<std::int64_t>(kElementsPerTask / inner, 1);
    runtime::parallelFor((calls + callsPerTask - 1) / callsPerTask, [&](std::int64_t task) {
      for (std::int64_t call = task * callsPerTask;
           call < std::min((task + 1) * callsPerTask, calls); ++call)
        kernel(buffersAt(call).data(), layout, nullptr);
    });
  }

  struct Axis {
    std::int64_t extent;
    std::array<std::int64_t, kMostBuffers> strides;
  };

  std::size_t kernelRank() const { return std::min(rank, kKernelRank); }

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
    if (rank > kKernelRank)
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
      for (std::size_t axis = kKernelRank; axis < rank; ++axis)
        if (axes[0].strides[buffer] != 0 && axes[axis].strides[buffer] == 1 &&
            axes[axis].extent >= kLeastTransposedExtent)
          return std::swap(axes[1], axes[axis]);
  }

  std::uint32_t classOf(std::size_t buffer) const {
    const std::int64_t stride = axes[0].strides[buffer];
    if (stride == 0 || stride == 1)
      return stride;
    return rank > 1 && axes[1].strides[buffer] == 1 &&
                   std::min(axes[0].extent, axes[1].extent) >= kLeastTransposedExtent
               ? 3
               : 2;
  }

  abi::Entry kernelFor(const auto &function, std::optional<DType> as) const {
    std::uint32_t layoutClass = kernelRank();
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      layoutClass = layoutClass * kStrideClasses.size() + classOf(buffer);
    const std::uint64_t key =
        kernelKey(function, as.value_or(nodes[count - 2]->spec.dtype), layoutClass);
    const abi::Entry kernel = findKernel(key);
    return kernel ? kernel : compile(key, function, as);
  }

  [[gnu::cold, gnu::noinline]] abi::Entry compile(std::uint64_t key, const auto &function,
                                                  std::optional<DType> as) const {

    const Shape shape = core::range(placeholderExtent(0),
                                    placeholderExtent(static_cast<std::int64_t>(kernelRank())));
    std::vector<Spec> operands;
    std::vector<core::Dims> strides;
    for (std::size_t buffer = 0; buffer < count; ++buffer) {
      operands.push_back({shape, as.value_or(nodes[buffer]->spec.dtype)});
      const Strides &known = kStrideClasses[classOf(buffer)];
      strides.emplace_back(known.end() - kernelRank(), known.end());
    }
    operands.pop_back();
    return addKernel(key, function, operands, strides);
  }

  std::array<void *, kMostBuffers> buffersAt(std::int64_t call) const {
    std::array<std::int64_t, kMostBuffers> offsets{};
    for (std::size_t axis = kKernelRank; axis < rank; call /= axes[axis++].extent)
      for (std::size_t buffer = 0; buffer < count; ++buffer)
        offsets[buffer] += call % axes[axis].extent * axes[axis].strides[buffer];
    std::array<void *, kMostBuffers> buffers{};
    for (std::size_t buffer = 0; buffer < count; ++buffer)
      buffers[buffer] =
          nodes[buffer]->data + offsets[buffer] * core::infoOf(nodes[buffer]->spec.dtype).bytes;
    return buffers;
  }

  std::size_t count, rank = 0;
  std::array<const Node *, kMostBuffers> nodes{};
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

Array runComposite(const Composite &composite, Operands operands, DType dtype) {
  for (const Array *operand : operands)
    concreteNodeOf(*operand);
  Array result = allocateArray({operands[0]->shape(), dtype});
  const runtime::BlockingSection running(result.size() >= runtime::kLongWorkElements);
  if (result.size() > 0)
    Launch(operands, result).run(composite);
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

} // namespace tnp::tracing::eager
