// What each primitive does eagerly: make a view, or bring its operands into the form of a kernel.
#include "Eager/Dispatch.h"

#include "Array/Placement.h"
#include "Array/Views.h"
#include "Core/Decompose.h"
#include "Eager/Call.h"
#include "Eager/Copies.h"
#include "Eager/Elementwise.h"
#include "Eager/FixedRank.h"
#include "Eager/Fourier.h"
#include "Eager/Indexed.h"
#include "Eager/ProductBlocks.h"
#include "Eager/RowBlocks.h"
#include "Eager/Sort.h"

#include <cstring>
#include <utility>

namespace tnp::eager {
using core::concat;
using core::Dims;
using core::elementCount;
using core::pick;

static Array reshape(const Array &x, const Shape &shape) {
  if (std::optional<Dims> strides = stridesAfterReshape(concreteNodeOf(x), shape))
    return makeView(x, shape, std::move(*strides));
  return makeView(rowMajor(x), shape, core::denseStrides(shape));
}

/// `x` with three axes, each made of the given ones.
static Array regroup(const Array &x, const Dims &first, const Dims &second, const Dims &third) {
  if (first.size() <= 1 && second.size() <= 1 && third.size() <= 1) {
    Shape shape;
    Dims strides;
    for (const Dims *axis : {&first, &second, &third}) {
      shape.push_back(axis->empty() ? 1 : x.shape()[(*axis)[0]]);
      strides.push_back(axis->empty() ? 1 : nodeOf(x).strides[(*axis)[0]]);
    }
    return makeView(x, shape, std::move(strides));
  }
  const auto extentOf = [&](const Dims &axes) { return elementCount(pick(x.shape(), axes)); };
  return reshape(transposeView(x, concat(first, second, third)),
                 {extentOf(first), extentOf(second), extentOf(third)});
}

/// `x` with three axes: those before `begin`, those up to `end`, and the rest.
static Array aroundRun(const Array &x, std::int64_t begin, std::int64_t end) {
  // Listing the axes would add a fifteenth to the reduction of a short vector.
  if (x.ndim() == 1 && end > begin)
    return makeView(x, {1, x.shape()[0], 1}, {1, nodeOf(x).strides[0], 1});
  return regroup(x, core::range(0, begin), core::range(begin, end), core::range(end, x.ndim()));
}

/// Applies `primitive`, which reduces axis 1 of three, to the axes from `begin` up to `end`.
static Array reduceRun(const core::Primitive &primitive, const Array &x, std::int64_t begin,
                       std::int64_t end, DType dtype) {
  const Array terms = aroundRun(x, begin, end);
  Shape shape;
  for (std::int64_t axis = 0; axis < x.ndim(); ++axis)
    if (axis < begin || axis >= end)
      shape.push_back(x.shape()[axis]);
  if (std::holds_alternative<core::Reduce>(primitive) && gainsByRowBlocks(terms))
    return reshape(reduceRun(primitive, reduceRowBlocks(primitive, terms, dtype), 0, 1, dtype),
                   shape);
  Array result = allocateArray({shape, dtype}, x.device());
  reduceMiddleAxis(primitive, terms, result);
  return result;
}

/// `lhs @ rhs`, as `spec`. Each has three axes.
static Array multiply(const Array &lhs, const Array &rhs, const Spec &spec) {
  if (runsTransposed(Matrices::of(lhs), Matrices::of(rhs)))
    return multiply(transposeView(rhs, {0, 2, 1}), transposeView(lhs, {0, 2, 1}), spec);
  const auto sumOf = [&](const Array &partials) {
    const core::Reduce sum{core::Combiner::Sum, 1, spec.dtype};
    return reshape(reduceRun(sum, partials, 0, 1, spec.dtype), spec.shape);
  };
  if (lhs.shape()[1] == 1 && gainsByRowBlocks(rhs))
    return sumOf(multiplyRowBlocks(lhs, rhs));
  if (gainsByDepthBlocks(lhs, rhs))
    return sumOf(multiplyDepthBlocks(lhs, rhs));
  if (gainsBySymmetry(lhs, rhs))
    return reshape(multiplySymmetric(lhs, rhs), spec.shape);
  Array result = allocateArray(spec, lhs.device());
  multiplyMatrices(Matrices::of(lhs), Matrices::of(rhs), result);
  return result;
}

namespace {
/// One `operator()` for each primitive.
struct Dispatch {
  Array operator()(const core::Arithmetic &) const { return elementwise(); }
  Array operator()(const core::Compare &) const { return elementwise(); }
  Array operator()(const core::Select &) const { return elementwise(); }
  Array operator()(const core::Convert &) const { return elementwise(); }
  Array operator()(const core::MakeComplex &) const { return elementwise(); }
  Array operator()(const core::Bitcast &p) const { return bitcastView(x(), p.dtype); }
  Array operator()(const core::Part &p) const { return partView(x(), p.imaginary); }
  Array operator()(const core::StopGradient &) const { return wholeView(x()); }

  /// `run` has brought the operand to the device.
  Array operator()(const core::Copy &p) const {
    if (!p.dense)
      return wholeView(x());
    // The user's true may be any byte but 0. A conversion writes 1 for it.
    return spec.dtype == bool_ ? run(core::Convert{bool_}, operands, device) : copy(x());
  }

  Array operator()(const core::Constant &p) const { return filled(p.value); }

  Array operator()(const core::ExtentValue &p) const { return filled(p.extent.value()); }

  Array operator()(const core::Iota &) const {
    Array result = allocateArray(spec, device);
    fillWithIota(result);
    return result;
  }

  Array operator()(const core::Broadcast &p) const { return broadcastView(x(), p); }
  Array operator()(const core::Reshape &p) const { return reshape(x(), p.shape); }
  Array operator()(const core::Transpose &p) const { return transposeView(x(), p.permutation); }
  Array operator()(const core::StridedSlice &p) const { return sliceView(x(), p); }

  Array operator()(const core::Pad &p) const {
    Array result = copy(filled(0));
    copyElements(x(), sliceView(result, {x().shape(), p.starts, p.steps}));
    return result;
  }

  Array operator()(const core::Concat &p) const {
    Array result = allocateArray(spec, device);
    std::int64_t offset = 0;
    for (const Array *piece : operands) {
      copyElements(*piece, makeView(result, piece->shape(), nodeOf(result).strides, offset));
      offset += piece->shape()[p.axis] * nodeOf(result).strides[p.axis];
    }
    return result;
  }

  Array operator()(const core::Gather &p) const { return gather(p, operands, spec); }
  Array operator()(const core::Scatter &p) const { return scatter(p, operands); }

  Array operator()(const core::Cumulative &p) const {
    const Array terms = aroundRun(x(), p.axis, p.axis + 1);
    Array result = allocateArray(spec, device);
    scanMiddleAxis(p.combiner, terms, result);
    return result;
  }

  Array operator()(const core::Fourier &p) const { return fourier(p, x()); }
  Array operator()(const core::Sort &p) const { return sort(p, x(), spec); }

  /// Each run of neighbouring axes is one pass, the innermost first.
  Array operator()(const core::Reduce &p) const {
    if (x().size() == 0)
      return filled(core::identityOf(p.combiner, p.accumulator));
    const core::Primitive pass = core::Reduce{p.combiner, 1, p.accumulator};
    std::size_t left = p.axes.size();
    const auto reduceNextRun = [&](const Array &terms) {
      const std::int64_t end = left == 0 ? 0 : p.axes[left - 1] + 1;
      std::int64_t begin = end;
      for (; left > 0 && p.axes[left - 1] == begin - 1; --begin)
        --left;
      return reduceRun(pass, terms, begin, end, p.accumulator);
    };
    Array partial = reduceNextRun(x());
    while (left > 0)
      partial = reduceNextRun(partial);
    return partial;
  }

  Array operator()(const core::ArgReduce &p) const {
    return reduceRun(core::ArgReduce{p.combiner, 1}, x(), p.axis, p.axis + 1, int64);
  }

  Array operator()(const core::DotGeneral &p) const {
    const Array &y = *operands[1];
    if (x().size() == 0 || y.size() == 0)
      return filled(0);
    const Array lhs = regroup(x(), p.lhs.batch, p.lhs.freeAxes(x().ndim()), p.lhs.contracting);
    const Array rhs = regroup(y, p.rhs.batch, p.rhs.contracting, p.rhs.freeAxes(y.ndim()));
    return multiply(lhs, rhs, spec);
  }

  Array operator()(const core::Solve &p) const {
    detail::SmallVector<const Array *, 4> inputs;
    for (const std::int64_t position : p.operandsOfCall())
      inputs.push_back(operands[position]);
    return std::move(run(p.call(), inputs, device)[0]);
  }

  const Array &x() const { return *operands[0]; }
  Array filled(Scalar value) const { return moveTo(makeConstant(value, spec), device); }

  Array elementwise() const {
    Array result = allocateArray(spec, device);
    runElementwise(primitive, operands, result);
    return result;
  }

  const core::Primitive &primitive;
  Operands operands;
  const Spec &spec;
  Device device;
};
} // namespace

Array run(const core::Primitive &primitive, Operands operands, Device device, bool weak) {
  detail::SmallVector<const Spec *, 4> specs;
  for (const Array *operand : operands) {
    if (operand->device() != device)
      return run(primitive, pointersTo(moveTo(operands, device)), device, weak);
    specs.push_back(&concreteNodeOf(*operand).spec);
  }
  const Spec spec = core::inferSpec(primitive, specs);
  const auto apply = [&](const core::Primitive &step, const auto &...arrays) {
    return run(step, std::array{&arrays...}, device);
  };
  // A GPU's kernels multiply 16-bit floats as they are, on tensor cores.
  const bool isWhole = operands.empty() || (device.is_gpu() && core::isHalf(spec.dtype) &&
                                            std::holds_alternative<core::DotGeneral>(primitive));
  std::optional<Array> parts;
  if (!isWhole)
    parts = core::decompose(primitive, spec.dtype, *operands.front(), *operands.back(), apply);
  Array result = parts ? std::move(*parts)
                       : std::visit(Dispatch{primitive, operands, spec, device}, primitive);
  setWeak(result, weak);
  return result;
}

} // namespace tnp::eager
