// Follows an integer back through its arithmetic, and gives a symbol to what that starts from.
#include "Tracing/Traces/TracedExtents.h"

#include "Core/Fingerprint.h"
#include "Eager/Copies.h"

#include <algorithm>
#include <numeric>

namespace tnp::tracing {
using core::kMaxExtent;
using core::Opcode;
using core::ValueId;

/// No index that people write is nested deeper, but a counter in an unrolled loop is.
constexpr int kMaxDepth = 64;
/// The same for `and`, `or` and `not`, where each level may double the work.
constexpr int kMaxLogicalDepth = 8;

static core::NumberRange rangeOf(DType dtype) {
  return {core::lowest(dtype).as<std::int64_t>(),
          core::highest(dtype == uint64 ? int64 : dtype).as<std::int64_t>()};
}

static std::int64_t saturated(Scalar number) {
  return number.dtype() == uint64 && number.as<std::int64_t>() < 0 ? rangeOf(int64).highest
                                                                   : number.as<std::int64_t>();
}

/// Whether arithmetic in `dtype` gives `extent`, and has not wrapped.
static bool fits(Extent extent, DType dtype) {
  // Products of open extents count the elements of arrays, whatever their ranges would allow.
  if (dtype == int64 && !core::isComputed(extent))
    return true;
  // This leaves room for the sums that clamp a slice.
  constexpr std::int64_t kLargest = std::int64_t{1} << 60;
  const core::NumberRange values = core::rangeOf(extent), allowed = rangeOf(dtype);
  return values.lowest >= std::max(allowed.lowest, -kLargest) &&
         values.highest <= std::min(allowed.highest, kLargest);
}

static bool staysBelowLimit(Extent extent) {
  const core::NumberRange values = core::rangeOf(extent);
  return -kMaxExtent < values.lowest && values.highest < kMaxExtent;
}

static bool isOneInteger(const Spec &spec) {
  return core::isInteger(spec.dtype) && core::areIdentical(spec.shape.product(), 1);
}

Extent TracedExtents::of(const Array &integer) {
  if (!core::isInteger(integer.dtype()) || integer.shape().product() != 1)
    core::fail<TypeError>("an extent must be one integer, got ", integer.dtype(), integer.shape());
  return expressionOf(integer, 0).extent;
}

std::optional<Extent> TracedExtents::unlessData(const Array &integer) {
  const auto [extent, isExact] = expressionOf(integer, 0);
  std::vector<const core::Atom *> symbols;
  core::collectSymbols(extent, symbols);
  for (Recorder *recorder = Recorder::innermost(); recorder; recorder = recorder->outer()) {
    if (recorder->kind() != Recorder::Kind::Trace)
      continue;
    const TracedExtents &own = static_cast<Trace *>(recorder)->extents();
    std::erase_if(symbols, [&](const core::Atom *symbol) {
      const auto binding = own.bindings.find(symbol);
      return binding != own.bindings.end() && own.ranges.contains(binding->second);
    });
  }
  return isExact && std::ranges::none_of(symbols, &core::Atom::dependsOnComputed)
             ? std::optional(extent)
             : std::nullopt;
}

TracedExtents::Expression TracedExtents::expressionOf(const Array &integer, int depth) {
  const Node &node = nodeOf(integer);
  if (node.trace)
    return Trace::ownerOf(node).extents().expressionOf(node.value, depth);
  const std::int64_t number = saturated(eager::readScalar(integer));
  return {number, number >= -kMaxExtent && number <= kMaxExtent};
}

TracedExtents::Expression TracedExtents::expressionOf(ValueId value, int depth) {
  value = firstEqualTo(value);
  if (const auto found = expressions.find(value); found != expressions.end())
    return found->second;
  std::optional<Expression> expression =
      depth < kMaxDepth ? follow(value, depth + 1) : std::nullopt;
  if (!expression)
    if (const std::optional<Array> known = trace.evaluate(value, Trace::Guards::Refused))
      expression = expressionOf(*known, depth);
  return expressions.emplace(value, expression ? *expression : bind(value)).first->second;
}

std::optional<TracedExtents::Expression> TracedExtents::follow(ValueId value, int depth) {
  if (const core::Instruction *producer = trace.producerOf(value)) {
    // A copy, since a new symbol may add instructions.
    const std::optional<Expression> combined = combine(core::Instruction(*producer), depth);
    if (combined && fits(combined->extent, trace.traced.program.specs[value].dtype))
      return combined;
    return std::nullopt;
  }
  // A function that is kept finds other values in its variables on other calls.
  const Array *outer = std::get_if<Array>(trace.hiddenInputAt(value));
  if (!outer || !isTraced(*outer) || trace.isKept || trace.carriedInputs.contains(value))
    return std::nullopt;
  trace.readInputs.insert(value);
  return expressionOf(*outer, depth);
}

std::optional<TracedExtents::Expression> TracedExtents::combine(const core::Instruction &step,
                                                                int depth) {
  const auto *primitive = std::get_if<core::Primitive>(&step.operation);
  if (const auto *extent = std::get_if<core::ExtentValue>(primitive))
    return Expression{extent->extent, true};
  if (const std::optional<Extent> extent = fromList(step, depth))
    return Expression{*extent, true};
  const auto keepsValue = []<class P>(const P &) {
    return detail::OneOf<P, core::Broadcast, core::Convert, core::Copy, core::Reshape,
                         core::StopGradient>;
  };
  using Function = Extent (*)(Extent, Extent);
  static constexpr auto kFunctions = std::to_array<std::pair<Opcode, Function>>({
      {Opcode::Add, [](Extent a, Extent b) { return a + b; }},
      {Opcode::Subtract, [](Extent a, Extent b) { return a - b; }},
      {Opcode::Multiply, [](Extent a, Extent b) { return a * b; }},
      {Opcode::FloorDivide, [](Extent a, Extent b) { return a / b; }},
      {Opcode::Maximum, [](Extent a, Extent b) { return max(a, b); }},
      {Opcode::Minimum, [](Extent a, Extent b) { return min(a, b); }},
      {Opcode::Negative, [](Extent a, Extent) { return -a; }},
  });
  const auto *arithmetic = std::get_if<core::Arithmetic>(primitive);
  const auto *function = std::ranges::find_if(kFunctions, [&](const auto &entry) {
    return arithmetic && entry.first == arithmetic->opcode;
  });
  const bool isRemainder = arithmetic && arithmetic->opcode == Opcode::Remainder;
  if (function == kFunctions.end() && !isRemainder &&
      !(primitive && std::visit(keepsValue, *primitive)))
    return std::nullopt;

  // The larger or smaller of two integers is on the same side of `kMaxExtent` if they stop there.
  const bool chooses = arithmetic && (arithmetic->opcode == Opcode::Maximum ||
                                      arithmetic->opcode == Opcode::Minimum);
  bool areExact = true;
  Shape operands;
  for (const ValueId operand : step.operands) {
    if (!isOneInteger(trace.traced.program.specs[operand]))
      return std::nullopt;
    const Expression expression = expressionOf(operand, depth);
    if (!expression.isExact && (!chooses || expression.extent.is_static()))
      return std::nullopt;
    areExact &= expression.isExact;
    operands.push_back(expression.extent);
  }
  const Extent first = operands.extent(0), last = operands.extent(operands.size() - 1);
  if (!arithmetic)
    return Expression{first, true};
  // Numbers are left to the kernels, which wrap.
  if (operands.is_static())
    return std::nullopt;
  if (!isRemainder) {
    const Extent extent = function->second(first, last);
    return Expression{extent, areExact || staysBelowLimit(extent)};
  }
  if (!core::surely(core::isBelow(0, last)))
    return std::nullopt;
  return Expression{core::clamped(first % last, 0, last - 1), true};
}

std::optional<Shape> TracedExtents::elementsOf(ValueId value, int depth) {
  const Spec spec = trace.traced.program.specs[value];
  if (spec.dtype != int64 || !spec.shape.is_static() || spec.shape.product() > 2 * core::kMaxRank ||
      depth >= kMaxDepth)
    return std::nullopt;
  if (isOneInteger(spec)) {
    const Expression expression = expressionOf(value, depth);
    return expression.isExact ? std::optional<Shape>(expression.extent) : std::nullopt;
  }
  if (const core::Instruction *producer = trace.producerOf(value)) {
    const auto *primitive = std::get_if<core::Primitive>(&producer->operation);
    const auto *joined = std::get_if<core::Concat>(primitive);
    // These keep the elements of their operands in row-major order.
    if ((joined && joined->axis == 0) || std::get_if<core::Reshape>(primitive) ||
        std::get_if<core::Copy>(primitive)) {
      Shape elements;
      for (const ValueId operand : core::ValueIds(producer->operands)) {
        const std::optional<Shape> own = elementsOf(operand, depth + 1);
        if (!own)
          return std::nullopt;
        elements.append(*own);
      }
      return elements;
    }
  }
  const std::optional<Array> known = trace.evaluate(value, Trace::Guards::Refused);
  if (!known)
    return std::nullopt;
  const Shape numbers = known->to_vector<std::int64_t>();
  const auto isExact = [](std::int64_t number) {
    return number >= -kMaxExtent && number <= kMaxExtent;
  };
  return std::ranges::all_of(numbers, isExact) ? std::optional(numbers) : std::nullopt;
}

std::optional<Extent> TracedExtents::fromList(const core::Instruction &step, int depth) {
  const auto *primitive = std::get_if<core::Primitive>(&step.operation);
  const auto *slice = std::get_if<core::StridedSlice>(primitive);
  const auto *reduce = std::get_if<core::Reduce>(primitive);
  const bool picks = slice && slice->starts.is_static();
  const bool combines = reduce && reduce->combiner <= core::Combiner::Prod;
  if (!picks && !combines)
    return std::nullopt;
  const std::optional<Shape> elements = elementsOf(step.operands[0], depth);
  if (!elements || elements->is_static())
    return std::nullopt;
  if (reduce) {
    const Shape::Extents terms = elements->extents();
    return reduce->combiner == core::Combiner::Prod
               ? elements->product()
               : std::accumulate(terms.begin(), terms.end(), Extent());
  }
  const core::Dims strides = core::denseStrides(trace.traced.program.specs[step.operands[0]].shape);
  return elements->extent(
      std::inner_product(strides.begin(), strides.end(), slice->starts.begin(), std::int64_t{0}));
}

TracedExtents::Expression TracedExtents::bind(ValueId value) {
  core::Program &program = trace.traced.program;
  const DType dtype = program.specs[value].dtype;
  const auto given = ranges.find(value);
  const bool hasRange = given != ranges.end();
  const Extent symbol =
      hasRange ? trace.scope->addComputed(given->second.first, given->second.second)
               : trace.scope->addComputed(std::max(rangeOf(dtype).lowest, -kMaxExtent),
                                          std::min(rangeOf(dtype).highest, kMaxExtent));
  if (!program.specs[value].shape.empty())
    value = program.append(core::Reshape{}, {value});
  if (dtype == uint64)
    value = program.append(core::Arithmetic{Opcode::Minimum},
                           {value, program.append(core::Constant{kMaxExtent, {{}, dtype}}, {})});
  if (dtype != int64)
    value = program.append(core::Convert{int64}, {value});
  bindings.emplace(core::asAtom(symbol), value);
  return {symbol, hasRange || itemsize(dtype) < itemsize(int64)};
}

ValueId TracedExtents::firstEqualTo(ValueId value) {
  const auto firstOf = [&](ValueId id) { return firstByValue.emplace(id, id).first->second; };
  for (const core::Instruction &step : std::span(trace.traced.program.body).subspan(numbered)) {
    const auto *primitive = std::get_if<core::Primitive>(&step.operation);
    if (!primitive)
      continue;
    std::string key = core::keyOf(primitive->index());
    std::visit([&](const auto &p) { core::appendToKey(key, p.fields()); }, *primitive);
    for (const ValueId operand : step.operands)
      core::appendToKey(key, firstOf(operand));
    firstByValue[step.results[0]] = firstByKey.emplace(key, step.results[0]).first->second;
  }
  numbered = trace.traced.program.body.size();
  return firstOf(value);
}

static core::Condition conditionFor(core::Comparison comparison, Extent a, Extent b) {
  switch (comparison) {
  case core::Comparison::Eq:
    return core::isEqual(a, b);
  case core::Comparison::Ne:
    return core::isUnequal(a, b);
  case core::Comparison::Lt:
    return core::isBelow(a, b);
  case core::Comparison::Le:
    return core::isAtMost(a, b);
  case core::Comparison::Gt:
    return core::isBelow(b, a);
  case core::Comparison::Ge:
    break;
  }
  return core::isAtMost(b, a);
}

std::optional<core::Condition> TracedExtents::conditionOf(const core::Instruction &step) {
  const auto *compare = std::get_if<core::Compare>(std::get_if<core::Primitive>(&step.operation));
  if (!compare || !isOneInteger(trace.traced.program.specs[step.operands[0]]))
    return std::nullopt;
  const Expression a = expressionOf(step.operands[0], 0), b = expressionOf(step.operands[1], 0);
  if (!a.isExact || !b.isExact)
    return std::nullopt;
  return conditionFor(compare->comparison, core::simplified(a.extent), core::simplified(b.extent));
}

static std::optional<bool> proofOf(const core::Condition &condition) {
  if (core::surely(condition))
    return true;
  return core::surely(!condition) ? std::optional(false) : std::nullopt;
}

std::optional<bool> TracedExtents::decide(const core::Instruction &step) {
  const std::optional<core::Condition> condition = conditionOf(step);
  if (!condition)
    return std::nullopt;
  // No guard can decide about a computed extent, but a proof can.
  return core::isComputed(condition->extent) ? proofOf(*condition)
                                             : trace.scope->decide(*condition);
}

std::optional<bool> TracedExtents::prove(const Array &flag, int depth) {
  const Node &node = nodeOf(flag);
  return node.trace ? Trace::ownerOf(node).extents().prove(node.value, depth)
                    : eager::readScalar(flag).as<bool>();
}

std::optional<bool> TracedExtents::prove(ValueId flag, int depth) {
  if (const std::optional<Array> known = trace.evaluate(flag, Trace::Guards::Refused))
    return prove(*known, depth);
  if (const core::Instruction *producer = trace.producerOf(flag)) {
    // A copy, since a new symbol may add instructions.
    const core::Instruction step = *producer;
    const std::optional<core::Condition> condition = conditionOf(step);
    return condition ? proofOf(*condition) : proveLogical(step, depth + 1);
  }
  const Array *outer = std::get_if<Array>(trace.hiddenInputAt(flag));
  if (!outer || trace.isKept || trace.carriedInputs.contains(flag))
    return std::nullopt;
  const std::optional<bool> answer = prove(*outer, depth);
  if (answer)
    trace.readInputs.insert(flag);
  return answer;
}

std::optional<bool> TracedExtents::proveLogical(const core::Instruction &step, int depth) {
  const auto *primitive = std::get_if<core::Primitive>(&step.operation);
  if (!primitive || depth > kMaxLogicalDepth)
    return std::nullopt;
  const auto specOf = [&](ValueId id) { return trace.traced.program.specs[id]; };
  const bool converts = std::holds_alternative<core::Convert>(*primitive);
  if (converts && isOneInteger(specOf(step.operands[0])))
    return proofOf(core::isUnequal(core::simplified(expressionOf(step.operands[0], 0).extent), 0));

  std::vector<std::optional<bool>> operands;
  for (const ValueId operand : step.operands) {
    if (specOf(operand).dtype != bool_ || !core::areIdentical(specOf(operand).shape.product(), 1))
      return std::nullopt;
    operands.push_back(prove(operand, depth));
  }
  if (converts || std::holds_alternative<core::Copy>(*primitive) ||
      std::holds_alternative<core::Reshape>(*primitive))
    return operands[0];
  if (const auto *compare = std::get_if<core::Compare>(primitive)) {
    const std::optional<bool> a = operands[0], b = operands[1];
    return a && b ? proofOf(conditionFor(compare->comparison, int{*a}, int{*b})) : std::nullopt;
  }
  const auto *arithmetic = std::get_if<core::Arithmetic>(primitive);
  if (!arithmetic)
    return std::nullopt;
  const Opcode opcode = arithmetic->opcode;
  const bool isOr = opcode == Opcode::Maximum || opcode == Opcode::BitwiseOr;
  if (!isOr && opcode != Opcode::Minimum && opcode != Opcode::BitwiseAnd)
    return std::nullopt;
  // One true operand settles an `or`, and one false an `and`.
  if (operands[0] == isOr || operands[1] == isOr)
    return isOr;
  return operands[0] && operands[1] ? std::optional(!isOr) : std::nullopt;
}

} // namespace tnp::tracing
