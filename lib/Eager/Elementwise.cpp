// Merges axes, gives the innermost few to a kernel, and loops over any others.
#include "Eager/Elementwise.h"

#include "Array/Node.h"
#include "Eager/Copies.h"
#include "Eager/Launch.h"

#include <algorithm>
#include <array>
#include <complex>

namespace tnp::eager {
namespace {

/// The most axes that a kernel has. On a GPU, each call of it is a launch.
constexpr std::size_t kCpuRank = 2, kGpuRank = 5;
/// Across fewer elements than this, transposing tiles gains nothing.
constexpr std::int64_t kMinTransposedExtent = 8;

/// Kernels have a form for broadcasts, one for vector loads, and one for the rest.
Stride classOf(std::int64_t stride) {
  if (stride == 0)
    return Stride::Zero;
  return stride == 1 ? Stride::Unit : Stride::Any;
}

/// The fewest loops that visit the elements of some arrays of one shape.
class LoopNest {
public:
  LoopNest(Operands operands, const Array &result)
      : result(nodeOf(result)), buffers(operands.size() + 1) {
    for (const Array *operand : operands)
      addBuffer(nodeOf(*operand));
    addBuffer(this->result);
    mergeAxes();
    if (rank > 2)
      bringContiguousAxisIn();
  }

  /// With `as`, the kernel takes every buffer to hold that dtype.
  void run(const auto &function, std::optional<DType> as = {}) const {
    if (size == 0)
      return;
    // With the rank a constant, describing a buffer takes no loop.
    switch (std::min(rank, result.device.is_gpu() ? kGpuRank : kCpuRank)) {
    case 0:
    case 1:
      return launch<1>(function, as);
    case 2:
      return launch<2>(function, as);
    case 3:
      return launch<3>(function, as);
    case 4:
      return launch<4>(function, as);
    default:
      return launch<kGpuRank>(function, as);
    }
  }

private:
  /// One or more neighbouring axes, of which `axis` is the innermost and gives the strides.
  struct Loop {
    std::int64_t extent;
    std::size_t axis;
  };

  struct Buffer {
    void *data;
    const std::int64_t *strides;
    DType dtype;
  };

  void addBuffer(const Node &node) {
    TNP_ASSERT(node.spec.shape == result.spec.shape && node.device == result.device,
               "elementwise operands arrive broadcast, and on the result's device");
    buffers.push({node.data, node.strides.data(), node.spec.dtype});
  }

  std::int64_t strideOf(const Buffer &buffer, std::size_t level) const {
    return buffer.strides[loops[level].axis];
  }

  template <std::size_t KernelRank>
  void launch(const auto &function, std::optional<DType> as) const {
    Launch launch(function, result.device, buffers.values().size(), size);
    for (const Buffer &buffer : buffers.values())
      launch.add(buffer.data, as.value_or(buffer.dtype), axesOf<KernelRank>(buffer));
    if (rank <= KernelRank)
      launch.run();
    else
      launch.run(loopsAround(KernelRank));
  }

  void mergeAxes() {
    const Shape &shape = result.spec.shape;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      const std::int64_t extent = shape[axis];
      if (extent == 1)
        continue;
      size *= extent;
      // An axis joins the loop inside it if, in every array, a step along it is that whole loop.
      const auto continuesLoop = [&](const Buffer &buffer) {
        return buffer.strides[axis] == strideOf(buffer, rank - 1) * loops[rank - 1].extent;
      };
      if (rank > 0 && std::ranges::all_of(buffers.values(), continuesLoop))
        loops[rank - 1].extent *= extent;
      else
        loops[rank++] = {extent, axis};
    }
  }

  /// Gives the kernel the axis along which a transposed operand is contiguous.
  void bringContiguousAxisIn() {
    for (const Buffer &buffer : buffers.values())
      for (std::size_t level = 2; level < rank; ++level)
        if (strideOf(buffer, 0) != 0 && strideOf(buffer, level) == 1 &&
            loops[level].extent >= kMinTransposedExtent)
          return std::swap(loops[1], loops[level]);
  }

  /// Outermost first. Only the last two may have a known stride, so that there are few kernels.
  template <std::size_t KernelRank>
  std::array<Axis, KernelRank> axesOf(const Buffer &buffer) const {
    if (KernelRank == 1 && rank == 0) {
      // A single element takes the kernel that longer arrays of the same layout would.
      const std::size_t axes = result.spec.shape.size();
      const std::int64_t stride = axes > 0 && buffer.strides[axes - 1] == 0 ? 0 : 1;
      return {Axis{1, loop(0), stride, classOf(stride)}};
    }
    std::array<Axis, KernelRank> axes{};
    for (std::size_t axis = 0, level = KernelRank - 1; axis < KernelRank; ++axis, --level)
      axes[axis] = {loops[level].extent, loop(axis), strideOf(buffer, level), Stride::Any};
    Axis &columns = axes.back();
    columns.knownStride = classOf(columns.stride);
    // A kernel that knows an operand to be transposed loads it in tiles.
    if constexpr (KernelRank > 1)
      if (Axis &rows = axes[KernelRank - 2];
          columns.knownStride == Stride::Any && rows.stride == 1 &&
          std::min(rows.extent, columns.extent) >= kMinTransposedExtent)
        rows.knownStride = Stride::Unit;
    return axes;
  }

  OuterLoops loopsAround(std::size_t kernelRank) const {
    OuterLoops outer{.extents = {}, .steps = {}, .elementsPerCall = size};
    for (std::size_t level = kernelRank; level < rank; ++level) {
      outer.extents.push_back(loops[level].extent);
      outer.elementsPerCall /= loops[level].extent;
      for (const Buffer &buffer : buffers.values())
        outer.steps.push_back(strideOf(buffer, level) * core::infoOf(buffer.dtype).bytes);
    }
    return outer;
  }

  const Node &result;
  /// The operands, and then the result.
  BoundedList<Buffer, kInlineBuffers> buffers;
  /// Innermost first. Only the first `rank` are set.
  std::array<Loop, core::kMaxRank> loops;
  std::size_t rank = 0;
  std::int64_t size = 1;
};

/// Where the one element of `number` is to be read as a `dtype`: in place, or converted in `room`.
void *numberAs(const Node &number, DType dtype, std::complex<double> &room) {
  if (number.spec.dtype == dtype)
    return number.data;
  // Handing on the `Scalar` of `loadScalar` stalls the CPU, so literals are read here.
  if (number.spec.dtype == int64)
    core::storeScalar(&room, dtype, *reinterpret_cast<const std::int64_t *>(number.data));
  else if (number.spec.dtype == float64)
    core::storeScalar(&room, dtype, *reinterpret_cast<const double *>(number.data));
  else
    core::storeScalar(&room, dtype, core::loadScalar(number.data, number.spec.dtype));
  return &room;
}

/// The distance between the elements of `node` in row-major order, if one loop can visit them all.
std::optional<std::int64_t> flatStrideOf(const Node &node) {
  if (isRowMajor(node))
    return 1;
  return node.strides.size() == 1 ? std::optional(node.strides[0]) : std::nullopt;
}

/// The operands of a kernel with one loop: arrays of one spec, and numbers beside them. With their
/// count known, a launch compiles to a few stores.
template <std::size_t Arity> class FlatOperands {
public:
  /// Whether all of `operands` have that form, for a result of `shape` and `dtype`.
  [[gnu::always_inline]] bool take(Operands operands, const Shape &shape, DType dtype) {
    for (std::size_t index = 0; index < Arity; ++index)
      if (!take(index, concreteNodeOf(*operands[index]), shape, dtype))
        return false;
    return true;
  }

  [[gnu::always_inline]] bool take(std::size_t index, const Node &node, const Shape &shape,
                                   DType dtype) {
    // A scope may have placed the operation on the CPU all the same.
    if (node.device.is_gpu())
      return false;
    if (node.spec.shape.empty()) {
      // A weak number that becomes another integer dtype needs a check of its range.
      if (node.weak && node.spec.dtype != dtype && !core::isInexact(dtype))
        return false;
      takeNumber(index, numberAs(node, dtype, numbers[index]), shape);
      return true;
    }
    const std::optional<std::int64_t> stride = flatStrideOf(node);
    if (!stride || node.spec.dtype != dtype ||
        (&node.spec.shape != &shape && node.spec.shape != shape))
      return false;
    buffers[index] = node.data;
    strides[index] = *stride;
    return true;
  }

  void takeNumber(std::size_t index, const void *number, const Shape &shape) {
    buffers[index] = const_cast<void *>(number);
    strides[index] = shape.empty() ? 1 : 0;
  }

  /// Only what has passed the type rule has a kernel, so there is nothing else to check.
  [[gnu::always_inline]] bool runIfCompiled(core::Arithmetic primitive, std::int64_t size,
                                            const Node &result, std::int64_t resultStride) const {
    const DType dtype = result.spec.dtype;
    const auto axisOf = [&](std::int64_t stride) {
      return Axis{size, loop(0), stride, classOf(stride)};
    };
    Launch launch(primitive, Device(), Arity + 1, size);
    for (std::size_t index = 0; index < Arity; ++index)
      launch.add(buffers[index], dtype, {axisOf(strides[index])});
    launch.add(result.data, dtype, {axisOf(resultStride)});
    return launch.runIfCompiled();
  }

private:
  /// Room for a number of any dtype.
  std::array<std::complex<double>, Arity> numbers;
  std::array<void *, Arity> buffers{};
  std::array<std::int64_t, Arity> strides{};
};

/// A new array of `shape` and `dtype`, if it is short and `take` finds its operands flat.
template <std::size_t Arity>
[[gnu::always_inline]] inline std::optional<Array>
runFlat(core::Arithmetic primitive, const Shape &shape, DType dtype, const auto &take) {
  const std::int64_t size = core::elementCount(shape);
  FlatOperands<Arity> flat;
  if (size == 0 || size >= runtime::kLongWorkElements || !take(flat))
    return std::nullopt;
  Array result = allocateArray({shape, dtype});
  if (!flat.runIfCompiled(primitive, size, nodeOf(result), 1))
    return std::nullopt;
  return result;
}

template <std::size_t Arity>
std::optional<Array> runFlat(core::Arithmetic primitive, Operands operands, DType dtype) {
  const Shape &shape = (operands[0]->ndim() == 0 ? operands[Arity - 1] : operands[0])->shape();
  return runFlat<Arity>(primitive, shape, dtype, [&](FlatOperands<Arity> &flat) {
    return flat.take(operands, shape, dtype);
  });
}

template <std::size_t Arity>
bool runFlatInto(core::Arithmetic primitive, Operands operands, const Node &target) {
  const std::optional<std::int64_t> stride = flatStrideOf(target);
  FlatOperands<Arity> flat;
  return stride && flat.take(operands, target.spec.shape, target.spec.dtype) &&
         flat.runIfCompiled(primitive, core::elementCount(target.spec.shape), target, *stride);
}

} // namespace

void runElementwise(const core::Primitive &primitive, Operands operands, const Array &result) {
  LoopNest(operands, result).run(primitive);
}

std::optional<Array> runFlat(core::Opcode opcode, Operands operands, DType dtype) {
  TNP_ASSERT(operands.size() == 1 || operands.size() == 2, "arithmetic is unary or binary");
  return operands.size() == 1 ? runFlat<1>({opcode}, operands, dtype)
                              : runFlat<2>({opcode}, operands, dtype);
}

std::optional<Array> runFlatWithNumber(core::Opcode opcode, const Array &x, const void *number,
                                       std::size_t place) {
  return runFlat<2>({opcode}, x.shape(), x.dtype(), [&](FlatOperands<2> &flat) {
    flat.takeNumber(place, number, x.shape());
    return flat.take(1 - place, concreteNodeOf(x), x.shape(), x.dtype());
  });
}

bool runFlatInto(core::Opcode opcode, Operands operands, const Array &target) {
  TNP_ASSERT(target.size() > 0 && !target.device().is_gpu(), "the target has elements on the CPU");
  return (operands.size() == 1 ? runFlatInto<1> : runFlatInto<2>)({opcode}, operands,
                                                                  nodeOf(target));
}

void runOnElements(core::Opcode opcode, DType dtype, const void *a, const void *b, void *result) {
  const core::Arithmetic primitive{opcode};
  Launch launch(primitive, Device(), /*buffers=*/b ? 3 : 2, /*elements=*/1);
  for (void *element : {const_cast<void *>(a), const_cast<void *>(b), result})
    if (element)
      launch.add(element, dtype, {{1, loop(0), 1, Stride::Unit}});
  launch.run();
}

Array runFused(const FusedFunction &function, Operands operands, DType dtype, Device device) {
  for (const Array *operand : operands)
    if (concreteNodeOf(*operand).device != device)
      return runFused(function, pointersTo(moveTo(operands, device)), dtype, device);
  Array result = allocateArray({operands[0]->shape(), dtype}, device);
  LoopNest(operands, result).run(function);
  return result;
}

void copyElements(const Array &from, const Array &to) {
  // All dtypes of one size share their copy kernels. Bool comes first, but would change bytes.
  const DType carrier = std::ranges::find(core::kDTypes.begin() + 1, core::kDTypes.end(),
                                          core::infoOf(from.dtype()).bytes, &core::DTypeInfo::bytes)
                            ->dtype;
  // A `copy` lowers to no loop at all, so the kernel is that of a conversion which changes nothing.
  LoopNest(std::array{&from}, to).run(core::Convert{carrier}, carrier);
}

} // namespace tnp::eager
