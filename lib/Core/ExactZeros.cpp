// Runs a mask of the elements that a seed reaches beside each linear value.
#include "Core/ExactZeros.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <unordered_set>
#include <utility>

namespace tnp::core {
namespace {

template <class P, class... Kinds>
concept OneOf = (std::same_as<P, Kinds> || ...);

bool isPolynomial(const Primitive &primitive) {
  const auto *arithmetic = std::get_if<Arithmetic>(&primitive);
  return arithmetic
             ? arithmetic->opcode == Opcode::Add || arithmetic->opcode == Opcode::Subtract ||
                   arithmetic->opcode == Opcode::Multiply || arithmetic->opcode == Opcode::Negative
             : std::visit(
                   []<class P>(const P &) {
                     return OneOf<P, Broadcast, Reshape, Transpose, StridedSlice>;
                   },
                   primitive);
}

class Masker {
public:
  explicit Masker(Program &program) : program(program) {}

  void addPrimal(ValueId primal) { finite.insert(primal); }

  void addSeed(ValueId seed) {
    masks[seed] = program.append(Compare{Comparison::Ne}, {seed, zerosLike(seed)});
  }

  /// Appends `step`, and what it takes to mask its result.
  void append(const Instruction &step) {
    const ReplayedLocation replaying(step.location);
    program.body.push_back(step);
    const auto *primitive = std::get_if<Primitive>(&step.operation);
    if (!primitive)
      return;
    const ValueId result = step.results[0];
    if (const auto *constant = std::get_if<Constant>(primitive)) {
      const double size = std::abs(constant->value.as<std::complex<double>>());
      if (size == 0)
        zeros.insert(result);
      if (std::isfinite(size))
        finite.insert(result);
    } else if (isPolynomial(*primitive) &&
               std::ranges::all_of(step.operands, [&](ValueId x) { return finite.contains(x); })) {
      finite.insert(result);
    }
    if (std::ranges::none_of(step.operands, [&](ValueId x) { return masks.contains(x); }))
      return;
    const auto *arithmetic = std::get_if<Arithmetic>(primitive);
    if (arithmetic &&
        (arithmetic->opcode == Opcode::Multiply || arithmetic->opcode == Opcode::Divide))
      maskProduct(step, /*isQuotient=*/arithmetic->opcode == Opcode::Divide);
    else if (const std::optional<ValueId> mask = std::visit(
                 [&](const auto &p) { return maskOfResult(p, step.operands); }, *primitive))
      masks[result] = *mask;
  }

private:
  ValueId zerosLike(ValueId x) { return program.append(Constant{0, program.specs[x]}, {}); }

  /// `step` is the last instruction so far.
  void maskProduct(const Instruction &step, bool isQuotient) {
    const std::size_t linear = isQuotient || masks.contains(step.operands[0]) ? 0 : 1;
    const ValueId tangent = step.operands[linear], slope = step.operands[1 - linear],
                  result = step.results[0];
    if (masks.contains(slope))
      return;
    const ValueId mask = masks.at(tangent);
    masks[result] = mask;
    if (!isQuotient && finite.contains(slope))
      return;
    // The product gets a new id, and its users get the masked one under the id that they know.
    const ValueId product = program.body.back().results[0] =
        program.addValue(program.specs[result]);
    const ValueId zero = zerosLike(result);
    program.body.push_back({Select{}, {mask, product, zero}, {result}, step.weak});
  }

  /// Nothing if any element may be reached. A primitive that is not named here stops the build,
  /// since without its mask a Jacobian would be NaN where it is 0.
  template <class P> std::optional<ValueId> maskOfResult(const P &p, const ValueIds &operands) {
    const Arithmetic either{Opcode::Maximum};
    if constexpr (OneOf<P, Arithmetic>) {
      if (p.opcode == Opcode::Negative)
        return masks.at(operands[0]);
      const bool isSum = p.opcode == Opcode::Add || p.opcode == Opcode::Subtract;
      return isSum ? onMasks(either, operands, 2) : std::nullopt;
    } else if constexpr (OneOf<P, Convert, Copy, Part>) {
      return masks.at(operands[0]);
    } else if constexpr (OneOf<P, MakeComplex>) {
      return onMasks(either, operands, 2);
    } else if constexpr (OneOf<P, Select>) {
      // The operand that is not picked stays reached: its zero is one of the chain rule's.
      return onMasks(either, {operands[1], operands[2]}, 2);
    } else if constexpr (OneOf<P, Broadcast, Reshape, Transpose, StridedSlice, Pad, Gather>) {
      return onMasks(p, operands, 1);
    } else if constexpr (OneOf<P, Concat>) {
      return onMasks(p, operands, operands.size());
    } else if constexpr (OneOf<P, Reduce>) {
      return onMasks(Reduce{Combiner::Max, p.axes, bool_}, operands, 1);
    } else if constexpr (OneOf<P, Cumulative>) {
      return onMasks(Cumulative{Combiner::Max, p.axis}, operands, 1);
    } else if constexpr (OneOf<P, Scatter>) {
      return onMasks(Scatter{Update::Max, p.axes, p.unique}, operands, 2);
    } else {
      static_assert(OneOf<P, Compare, Bitcast, StopGradient, Constant, Iota, ExtentValue, Fourier,
                          Sort, ArgReduce, DotGeneral, Solve>,
                    "say which elements of this primitive's result a tangent reaches");
      return std::nullopt;
    }
  }

  /// `primitive`, with masks in the place of its first `count` operands, if all have one.
  std::optional<ValueId> onMasks(const Primitive &primitive, ValueIds operands, std::size_t count) {
    for (ValueId &operand : std::span(operands.begin(), count)) {
      if (zeros.contains(operand))
        operand = program.append(Constant{false, {program.specs[operand].shape, bool_}}, {});
      else if (masks.contains(operand))
        operand = masks.at(operand);
      else
        return std::nullopt;
    }
    return program.append(primitive, operands);
  }

  Program &program;
  std::unordered_map<ValueId, ValueId> masks;
  /// The constants that are zero, and the values that are finite where the function is.
  std::unordered_set<ValueId> zeros, finite;
};

} // namespace

Program withExactZeros(Program linear, std::size_t seeds, bool arePrimals) {
  const std::vector<Instruction> steps = std::exchange(linear.body, {});
  Masker masker(linear);
  if (arePrimals)
    for (const ValueId primal : std::span(linear.inputs).first(linear.inputs.size() - seeds))
      masker.addPrimal(primal);
  for (const ValueId seed : std::span(linear.inputs).last(seeds))
    masker.addSeed(seed);
  for (const Instruction &step : steps)
    masker.append(step);
  linear.prune(Program::Checks::Keep);
  return linear;
}

} // namespace tnp::core
