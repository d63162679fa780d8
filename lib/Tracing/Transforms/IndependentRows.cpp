// First follows the rows through the backward program, which proves most of them independent. If
// that loses track of them, it runs the program on cotangents of which half the rows are zero.
#include "Tracing/Transforms/IndependentRows.h"

#include "Core/ProgramExtents.h"
#include "Tracing/Traces/Trace.h"
#include "tnp/vectorized_map.h"

#include <bit>

namespace tnp::tracing {

using core::Dims;
using core::Opcode;

namespace {

/// The axis of the result that `axis` of an operand becomes, if each index along it stays apart.
struct AxisMap {
  using Axis = std::optional<std::int64_t>;

  template <class P> Axis operator()(const P &) const {
    using namespace core;
    constexpr bool kIsElementwise = std::same_as<P, Arithmetic> || std::same_as<P, Select> ||
                                    std::same_as<P, Convert> || std::same_as<P, Copy> ||
                                    std::same_as<P, Part> || std::same_as<P, MakeComplex> ||
                                    std::same_as<P, StopGradient>;
    return sameIf(kIsElementwise);
  }
  Axis operator()(const core::Broadcast &p) const { return p.axes[axis]; }
  Axis operator()(const core::Transpose &p) const { return positionIn(p.permutation); }
  Axis operator()(const core::StridedSlice &p) const { return throughWindow(p); }
  Axis operator()(const core::Pad &p) const { return throughWindow(p); }
  Axis operator()(const core::Concat &p) const { return sameIf(p.axis != axis); }
  Axis operator()(const core::Cumulative &p) const { return sameIf(p.axis != axis); }
  Axis operator()(const core::Fourier &p) const { return sameIf(p.axis != axis); }
  Axis operator()(const core::Reduce &p) const {
    return positionIn(core::otherAxes(p.axes, core::rankOf(shape)));
  }
  Axis operator()(const core::DotGeneral &p) const {
    const core::DotGeneral::Side &side = operand == 0 ? p.lhs : p.rhs;
    const Dims free = side.freeAxes(core::rankOf(shape));
    const std::int64_t before =
        operand == 0 ? 0 : resultRank - std::ssize(free) - std::ssize(side.batch);
    return positionIn(core::concat(side.batch, core::repeated(-1, before), free));
  }

  Axis sameIf(bool holds) const { return holds ? Axis(axis) : std::nullopt; }
  Axis positionIn(const Dims &axes) const {
    return core::contains(axes, axis) ? Axis(std::ranges::find(axes, axis) - axes.begin())
                                      : std::nullopt;
  }
  Axis throughWindow(const auto &p) const {
    return sameIf(core::surelyEqual(p.shape.extent(axis), shape.extent(axis)) &&
                  p.steps[axis] == 1);
  }

  const Shape &shape;
  std::size_t operand;
  std::int64_t axis, resultRank;
};

bool surelyDivides(Extent divisor, Extent multiple) {
  return core::surelyEqual(multiple % divisor, 0);
}

/// In a value with the stride s, element i in row-major order belongs to row i / s % rows. So a
/// reshape keeps the stride.
std::optional<Extent> strideAfter(const core::Program &program, const core::Instruction &step,
                                  std::size_t operand, Extent stride, Extent rows) {
  const auto *primitive = std::get_if<core::Primitive>(&step.operation);
  if (!primitive)
    return std::nullopt;
  if (std::holds_alternative<core::Reshape>(*primitive))
    return stride;
  const Shape &shape = program.specs[step.operands[operand]].shape,
              &result = program.specs[step.results[0]].shape;
  if (core::surelyEmpty(result))
    return std::nullopt;
  const Dims strides = core::denseStrides(shape);
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis)
    if (const Extent own = strides.extent(axis);
        surelyDivides(own, stride) && surelyDivides(stride * rows, own * shape.extent(axis)))
      if (const auto moved =
              std::visit(AxisMap{shape, operand, axis, std::ssize(result)}, *primitive))
        return stride / own * core::denseStrides(result).extent(*moved);
  return std::nullopt;
}

/// Whether the rows of the first input provably stay apart on their way to the output.
bool keepsRowsApart(const core::Program &program) {
  const Extent rows = program.specs[program.inputs[0]].shape.extent(0);
  const auto rowSizeOf = [&](core::ValueId id) {
    return core::dropFront(program.specs[id].shape, 1).product();
  };
  std::unordered_map<core::ValueId, Extent> strides{
      {program.inputs[0], rowSizeOf(program.inputs[0])}};
  for (const core::Instruction &step : program.body)
    for (std::size_t operand = 0; operand < step.operands.size(); ++operand)
      if (const auto found = strides.find(step.operands[operand]); found != strides.end()) {
        const auto stride = strideAfter(program, step, operand, found->second, rows);
        if (!stride ||
            !core::surelyEqual(strides.emplace(step.results[0], *stride).first->second, *stride))
          return false;
      }
  const auto last = strides.find(program.outputs[0]);
  return last == strides.end() || core::surelyEqual(last->second, rowSizeOf(program.outputs[0]));
}

Array binary(Opcode opcode, const Array &x, const Array &y) {
  return bind(core::Arithmetic{opcode}, x, y);
}
Array binary(Opcode opcode, const Array &x, std::integral auto y) {
  return binary(opcode, x, constant(y, x.spec()));
}

/// Fixed numbers from 1 to 2 with no pattern, so that the slopes of one row do not cancel.
Array irregular(const Spec &spec) {
  constexpr std::int64_t kSteps = 1 << 20;
  const Array counts = bind(core::Iota{spec.shape.product()});
  const Array bits = binary(Opcode::RandomBits, constant(0, counts.spec()), counts);
  const Array steps = bind(core::Convert{float32}, binary(Opcode::BitwiseAnd, bits, kSteps - 1));
  const Array numbers = binary(Opcode::Add, binary(Opcode::Divide, steps, kSteps), 1);
  return bind(core::Reshape{spec.shape}, bind(core::Convert{spec.dtype}, numbers));
}

/// How many bits the numbers below `rows` take.
Extent bitsBelow(Extent rows) {
  const auto bitsBelowNumber = [](std::int64_t number) -> std::int64_t {
    return std::bit_width(static_cast<std::uint64_t>(number - 1));
  };
  if (rows.is_static())
    return bitsBelowNumber(rows.value());
  const std::int64_t most = bitsBelowNumber(core::kMaxExtent);
  const Array last = bind(core::Broadcast{most, {}}, Array(max(rows - 1, 0)));
  const Array isUsed =
      bind(core::Convert{bool_}, binary(Opcode::RightShift, last, bind(core::Iota{most})));
  return extentWithin(
      bind(core::Reduce{core::Combiner::Sum, 0, int64}, bind(core::Convert{int64}, isUsed)), 0,
      most);
}

/// Any two rows differ in some bit of their numbers. There is a probe for each value of each bit,
/// so in one of them the first row has a cotangent, and the second none.
void probe(const Derivative &pullback, const Array &target) {
  const Extent rows = target.extent(0);
  const auto leaks = [&](Arrays number) {
    const Array each = bind(core::Broadcast{rows, {}}, number[0]);
    const Array shifted =
        binary(Opcode::RightShift, bind(core::Iota{rows}), binary(Opcode::RightShift, each, 1));
    const Array isSeeded = bind(core::Convert{bool_},
                                binary(Opcode::BitwiseAnd, binary(Opcode::Add, shifted, each), 1));
    const auto bySeeding = [&](const Array &seeded, const Array &other) {
      return bind(core::Select{}, bind(core::Broadcast{seeded.shape(), 0}, isSeeded), seeded,
                  other);
    };
    const Array back =
        *Derivative(pullback)({bySeeding(irregular(target.spec()), constant(0, target.spec()))})[0];
    // An infinite slope makes NaN of a zero, which is no leak.
    const Array zeros = constant(0, back.spec());
    const Array isNumber = bind(core::Compare{core::Comparison::Eq}, back, back);
    const Array leaked = bySeeding(zeros, bind(core::Select{}, isNumber, back, zeros));
    return Arrays{bind(core::Reduce{core::Combiner::Max, core::range(0, back.ndim()), bool_},
                       bind(core::Convert{bool_}, leaked))};
  };
  const Extent bits = bitsBelow(rows);
  bindCheck({0, 0, abi::ErrorKind::Value,
             "batch_jacobian: each row of the target may depend on the same row of the source "
             "alone, but one depends on another; use jacobian"},
            bind(core::Convert{int64}, detail::map_rows(leaks, {bind(core::Iota{2 * bits})})[0]));
}

} // namespace

void requireIndependentRows(const Derivative &pullback, const Array &target) {
  if (core::surely(core::isBelow(target.extent(0), 2)) || core::surelyEmpty(target.shape()))
    return;
  Trace trace("batch_jacobian");
  const std::optional<Array> back =
      Derivative(pullback)({trace.addArgument(target.spec(), false, target.device())})[0];
  core::Program program = trace.finish(back ? Arrays{*back} : Arrays()).program;
  if (back && !keepsRowsApart(core::withSimplifiedExtents(std::move(program))))
    probe(pullback, target);
}

} // namespace tnp::tracing
