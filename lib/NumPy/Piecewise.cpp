// `piecewise`. Each function gets the elements of its piece, where the piece's size is known.
#include "tnp/functional.h"

#include "Core/Fingerprint.h"
#include "NumPy/Library.h"
#include "Tracing/Traces/Trace.h"

namespace tnp {

using namespace numpy;

/// Whether a result's element may come from other elements of `operand` than the one in its place.
static bool mixesElements(const core::Primitive &primitive, std::size_t operand) {
  if (const auto *slice = std::get_if<core::StridedSlice>(&primitive))
    return std::ranges::any_of(slice->steps, [](std::int64_t step) { return step < 0; });
  if (std::holds_alternative<core::Gather>(primitive))
    return operand == 0;
  // These are elementwise, or else change an extent, which the caller sees. Any other may mix.
  const auto isNoneOf = [&]<class... Kinds> {
    return !(std::holds_alternative<Kinds>(primitive) || ...);
  };
  using namespace core;
  return isNoneOf.
  operator()<Arithmetic, Compare, Select, Convert, Bitcast, Part, MakeComplex, StopGradient, Copy,
             Broadcast, Reshape, Transpose, Pad, Concat, Reduce, ArgReduce, DotGeneral, Solve>();
}

static core::Program traceOn(const ArrayFunction &f, const Spec &vector) {
  tracing::Trace trace("piecewise");
  return trace.finish({f(trace.addArgument(vector, false))}).program;
}

/// The constants of a `program` on a vector; or nothing if it mixes that vector's elements or
/// counts along them. Any reduction, product or slice shows as a value without the vector's extent.
static std::optional<std::string> constantsIfElementwise(const core::Program &program) {
  const std::int64_t length = program.specs[program.inputs[0]].shape[0];
  const auto isLength = [&](Extent extent) { return surelyEqual(extent, length); };
  std::vector<bool> varies(program.specs.size());
  varies[program.inputs[0]] = true;
  // An array of that length which the function has made by other means counts along it.
  for (const core::ValueId captured : program.inputs | std::views::drop(1))
    if (std::ranges::any_of(program.specs[captured].shape.extents(), isLength))
      return std::nullopt;
  std::string constants;
  for (const core::Instruction &step : program.body) {
    const auto *primitive = std::get_if<core::Primitive>(&step.operation);
    if (const auto *constant = std::get_if<core::Constant>(primitive))
      constants += core::keyOf(constant->value);
    if (const auto *iota = std::get_if<core::Iota>(primitive); iota && isLength(iota->size))
      return std::nullopt;
    for (std::size_t operand = 0; operand < step.operands.size(); ++operand) {
      if (!varies[step.operands[operand]])
        continue;
      if (std::holds_alternative<core::Call>(step.operation) ||
          (primitive && mixesElements(*primitive, operand)))
        return std::nullopt;
      for (const core::ValueId result : step.results) {
        if (primitive && !surelyEqual(program.specs[result].shape.product() % length, 0))
          return std::nullopt;
        varies[result] = true;
      }
    }
  }
  return constants;
}

/// The program of `f` on some vector. One that uses the length has other constants for another.
static core::Program traceElementwise(const ArrayFunction &f, DType dtype) {
  // Primes, so that no other extent is likely to be a multiple.
  constexpr std::int64_t kLength = 1009, kOtherLength = 1013;
  core::Program program = traceOn(f, {kLength, dtype});
  const std::optional<std::string> constants = constantsIfElementwise(program);
  if (!constants || constants != constantsIfElementwise(traceOn(f, {kOtherLength, dtype})))
    fail<TracerError>("piecewise: where a condition is traced, its function must work element by "
                      "element; reduce with where=, and choose with where()");
  return program;
}

/// `y`, with `f` of the vector `x` where `holds`. Later pieces leave it where `stays`.
static Array withPiece(const Array &y, const ArrayFunction &f, const Array &x, const Array &holds,
                       const Array &stays) {
  if (tracing::knownValueOf(holds)) {
    const Array positions = flatnonzero(holds);
    return positions.size() == 0 ? y : y.at(positions).set(astype(f(x(positions)), x.dtype()));
  }
  const auto apply = [&](const Array &elsewhere) {
    return where(stays, astype(f(where(stays, x, stop_gradient(elsewhere))), x.dtype()), y);
  };
  // Outside of its piece, a function's infinite slope must not reach the gradient of `x`.
  if (traceElementwise(f, x.dtype()).inputs.size() == 1 || surelyEmpty(x.shape()))
    return apply(x);
  // Nor that of what it captures, so it may see no element from outside at all.
  return cond(
      any(stays), [&] { return apply(nonEmpty(x)(argmax(nonEmpty(stays)))); }, [&] { return y; });
}

Array piecewise(const Array &x, const std::vector<Array> &condlist,
                const std::vector<ArrayFunction> &funclist) {
  if (funclist.size() != condlist.size() && funclist.size() != condlist.size() + 1)
    fail<ValueError>("piecewise: needs ", condlist.size(), " functions or one more, got ",
                     funclist.size());
  const Array elements = ravel(x);
  Arrays holds(condlist.size()), stays(condlist.size());
  Array isLeft = ones_like(elements, bool_);
  for (std::size_t i = condlist.size(); i-- > 0;) {
    checkBroadcastsTo("piecewise", condlist[i].shape(), x.shape());
    holds[i] = ravel(broadcast_to(astype(condlist[i], bool_), x.shape()));
    stays[i] = isLeft & holds[i];
    isLeft = isLeft & ~holds[i];
  }
  holds.push_back(isLeft);
  stays.push_back(isLeft);
  Array y = zeros_like(elements);
  for (std::size_t i = 0; i < funclist.size(); ++i)
    y = withPiece(y, funclist[i], elements, holds[i], stays[i]);
  return y.reshape(x.shape());
}

} // namespace tnp
