// Finds where the windows of an eager gather or scatter start.
// On the CPU, plain loops take less time than dispatching kernels would. A GPU has only kernels.
#include "Eager/Offsets.h"

#include "Array/Views.h"
#include "Eager/Copies.h"
#include "Eager/Elementwise.h"

#include <numeric>

namespace tnp::eager {

using core::Arithmetic;
using core::Dims;
using core::Opcode;

/// Whether `starts` all lie from 0 to `last`, so that clamping would change none. With no branch in
/// it, the loop is vectorized.
static bool needNoClamp(std::span<const std::uint64_t> starts, std::uint64_t last) {
  std::uint64_t signs = 0;
  for (const std::uint64_t start : starts)
    signs |= start | (last - start);
  return static_cast<std::int64_t>(signs) >= 0;
}

static Array listOnCpu(const Array &x, const Dims &axes, const Shape &window, Operands starts,
                       std::int64_t outerAxes, std::int64_t origin) {
  const Dims &strides = nodeOf(x).strides;
  // Positions in a contiguous vector are their own offsets. Those that are lent could change after
  // the test, and the kernel trusts its list.
  if (starts.size() == 1 && outerAxes == 0 && origin == 0 && strides[axes[0]] == 1 &&
      !isLent(*starts[0]))
    if (Array dense = rowMajor(*starts[0]);
        needNoClamp(elementsOf<const std::uint64_t>(dense), x.shape()[axes[0]] - window[axes[0]]))
      return dense;
  std::int64_t count = starts.empty() ? 1 : starts[0]->size();
  Array list = allocateArray(
      {std::reduce(window.begin(), window.begin() + outerAxes, count, std::multiplies()), int64});
  auto *offsets = reinterpret_cast<std::int64_t *>(nodeOf(list).data);
  std::fill_n(offsets, count, origin);
  for (std::size_t position = 0; position < axes.size(); ++position) {
    const std::int64_t axis = axes[position], extent = x.shape()[axis],
                       last = extent - window[axis], step = strides[axis];
    const Array dense = rowMajor(*starts[position]);
    for (std::int64_t *offset = offsets; const std::int64_t start : elementsOf<std::int64_t>(dense))
      *offset++ += core::clampStart(start, extent, last) * step;
  }
  // Each offset so far turns into one for each index along the next axis.
  for (std::int64_t axis = 0; axis < outerAxes; count *= window[axis++])
    for (std::int64_t pieces = window[axis], whole = pieces > 1 ? count : 0; whole-- > 0;)
      for (std::int64_t piece = pieces; piece-- > 0;)
        offsets[whole * pieces + piece] = offsets[whole] + piece * strides[axis];
  return list;
}

namespace {

/// A value of a program, in the notation that `core::clampStart` is written in.
struct Term {
  friend Term operator<(Term a, Term b) { return a.with(core::Compare{core::Comparison::Lt}, b); }
  friend Term operator+(Term a, Term b) { return a.with(Arithmetic{Opcode::Add}, b); }
  friend Term min(Term a, Term b) { return a.with(Arithmetic{Opcode::Minimum}, b); }
  friend Term max(Term a, Term b) { return a.with(Arithmetic{Opcode::Maximum}, b); }
  friend Term select(Term condition, Term a, Term b) {
    return condition.with(core::Select{}, a, b);
  }

  template <class... Terms> Term with(const core::Primitive &primitive, Terms... others) const {
    return {program, program->append(primitive, {id, others.id...})};
  }

  core::Program *program;
  core::ValueId id;
};

} // namespace

/// Its inputs are the start, the extent and the last start.
static core::ValueId clamp(core::Program &program, const core::ValueIds &in) {
  const core::ValueId zero = program.append(core::Constant{0, program.specs[in[0]]}, {});
  return core::clampStart<Term>({&program, in[0]}, {&program, zero}, {&program, in[1]},
                                {&program, in[2]})
      .id;
}

static core::ValueId addProduct(core::Program &program, const core::ValueIds &in) {
  return program.append(Arithmetic{Opcode::Add},
                        {in[0], program.append(Arithmetic{Opcode::Multiply}, {in[1], in[2]})});
}

static Array listOnGpu(const Array &x, const Dims &axes, const Shape &window, Operands starts,
                       std::int64_t outerAxes, std::int64_t origin) {
  Array list = makeConstant(origin, {starts.empty() ? Shape() : starts[0]->shape(), int64});
  const auto apply = [&](auto *body, const Arrays &operands) {
    const FusedFunction function{
        reinterpret_cast<const void *>(body),
        [body](std::span<const Spec> specs) { return programOf(specs, body); }};
    return runFused(function, pointersTo(operands), int64, x.device());
  };
  const auto number = [&](std::int64_t value) { return makeConstant(value, list.spec()); };
  const auto advance = [&](const Array &indices, std::int64_t axis) {
    list = apply(addProduct, {list, indices, number(nodeOf(x).strides[axis])});
  };
  for (std::size_t position = 0; position < axes.size(); ++position) {
    const std::int64_t axis = axes[position], extent = x.shape()[axis];
    advance(apply(clamp, {*starts[position], number(extent), number(extent - window[axis])}), axis);
  }
  for (std::int64_t axis = 0; axis < outerAxes; ++axis) {
    if (window[axis] == 1)
      continue;
    const Shape grid{list.size(), window[axis]};
    list = makeView(list, grid, {1, 0});
    advance(broadcastView(run(core::Iota{window[axis]}, {}, x.device()), {grid, 1}), axis);
  }
  return moveTo(list, x.device());
}

Array listOffsets(const Array &x, const Dims &axes, const Shape &window, Operands starts,
                  std::int64_t outerAxes, std::int64_t origin) {
  return (x.device().is_gpu() ? listOnGpu : listOnCpu)(x, axes, window, starts, outerAxes, origin);
}

} // namespace tnp::eager
