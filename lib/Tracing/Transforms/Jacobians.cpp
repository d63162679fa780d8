// `jacfwd` and `jacrev`, and what a tape's Jacobians share with them.
#include "Tracing/Transforms/Jacobians.h"

#include "tnp/jacobians.h"
#include "tnp/vectorized_map.h"

namespace tnp {

using namespace tracing;

static Array identity(Extent size, DType dtype) {
  core::checkSpec("jacobian", {{size, size}, dtype});
  const Array counts = bind(core::Iota{size});
  const auto along = [&](std::int64_t axis) {
    return bind(core::Broadcast{{size, size}, axis}, counts);
  };
  const Array rows = along(0);
  return bind(core::Convert{dtype}, bind(core::Compare{core::Comparison::Eq}, rows, along(1)));
}

/// A real result has room for one part of a complex seed, so it takes the other from a second
/// application.
static std::vector<std::optional<Array>> applyToBothParts(const Derivative &derivative,
                                                          Array unit) {
  std::vector<std::optional<Array>> results = Derivative(derivative)({unit});
  const auto isReal = [](const std::optional<Array> &x) { return x && core::isFloat(x->dtype()); };
  if (!core::isComplex(unit.dtype()) || std::ranges::none_of(results, isReal))
    return results;
  unit = bind(core::Arithmetic{core::Opcode::Multiply}, unit,
              constant(std::complex(0.0, 1.0), unit.spec()));
  const std::vector<std::optional<Array>> imaginary = Derivative(derivative)({unit});
  for (std::size_t position = 0; position < results.size(); ++position) {
    std::optional<Array> &result = results[position];
    if (const std::optional<Array> &other = imaginary[position];
        result && other && isReal(result)) {
      const core::Convert widen{core::computedAs(result->dtype())};
      result = bind(core::MakeComplex{}, bind(widen, *result), bind(widen, *other));
    }
  }
  return results;
}

std::vector<std::optional<Array>>
tracing::applyToBasis(const Derivative &derivative, const Array &seed, std::int64_t sharedAxes) {
  const Spec &spec = seed.spec();
  const core::Dims own = core::range(sharedAxes, core::rankOf(spec.shape));
  const Shape basis = core::pick(spec.shape, own);
  // The seed of a scalar has no zeros.
  const Derivative exact = basis.empty() ? derivative : derivative.withExactZeros();
  std::vector<std::optional<Array>> results;
  const auto applyToRow = [&](Arrays unit) {
    results = applyToBothParts(
        exact, bind(core::Broadcast{spec.shape, own}, bind(core::Reshape{basis}, unit[0])));
    Arrays present;
    for (const std::optional<Array> &result : results)
      if (result)
        present.push_back(*result);
    return present;
  };
  const Arrays stacked = detail::map_rows(applyToRow, {identity(basis.product(), spec.dtype)});
  auto next = stacked.begin();
  for (std::optional<Array> &result : results)
    if (result)
      result = bind(core::Reshape{core::concat(basis, result->shape())}, *next++);
  return results;
}

Array tracing::moveLeadingAxes(const Array &x, std::int64_t count, std::int64_t past) {
  return bind(core::Transpose{core::concat(core::range(count, count + past), core::range(0, count),
                                           core::range(count + past, x.ndim()))},
              x);
}

std::vector<Arrays> detail::jacobians(const FlatFunction &f, Arrays arrays, Mode mode) {
  auto [sources, targets, record] = Recording(f, std::move(arrays));
  const bool isForward = mode == Mode::forward;
  const Arrays &seeds = isForward ? sources : targets, &others = isForward ? targets : sources;
  std::vector<Arrays> blocks(targets.size(), Arrays(sources.size()));
  for (std::size_t seed = 0; seed < seeds.size(); ++seed) {
    // Each has a derivative of its own, since zeros for the others could meet an infinite slope.
    Record own = seed + 1 < seeds.size() ? record : std::exchange(record, {});
    const Derivative derivative = isForward
                                      ? Derivative::forward(std::move(own), targets, {seeds[seed]})
                                      : Derivative::reverse(std::move(own), {seeds[seed]}, sources);
    const std::vector<std::optional<Array>> results = applyToBasis(derivative, seeds[seed]);
    for (std::size_t other = 0; other < others.size(); ++other) {
      const std::optional<Array> &result = results[other];
      const Array block =
          result ? *result
                 : constant(0, {core::concat(seeds[seed].shape(), others[other].shape()),
                                others[other].dtype()});
      if (isForward)
        blocks[other][seed] = moveLeadingAxes(block, seeds[seed].ndim(), others[other].ndim());
      else
        blocks[seed][other] = block;
    }
  }
  return blocks;
}

} // namespace tnp
