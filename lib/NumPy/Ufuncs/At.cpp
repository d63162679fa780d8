// `at`: a function applied in place, once for each time that an index names an element.
#include "NumPy/Indexing/Index.h"
#include "NumPy/Ufuncs/InOrder.h"
#include "tnp/detail/variables.h"

namespace tnp {

using namespace numpy;

/// Whether a scatter, which computes in the dtype of its target, gives what `f` would.
static bool canScatter(const Definition &f, DType target, DType operand) {
  return (!f.isLogical || target == bool_) && core::levelOf(operand) <= core::levelOf(target);
}

static detail::Combine combineOf(core::Combiner combiner) {
  using enum detail::Combine;
  constexpr std::array kByCombiner{add, multiply, max, min};
  return kByCombiner[static_cast<std::size_t>(combiner)];
}

/// The row-major position in `shape` of each element that `indices` select, as one axis.
static Array flatPositions(const Shape &shape, const std::vector<Index> &indices) {
  Array positions = broadcast_to(zeros({}, int64), shape).index(indices);
  for (std::int64_t axis = 0; axis < core::rankOf(shape); ++axis) {
    const Array coordinates = lyingAlong(arange(shape.extent(axis)), axis, core::rankOf(shape));
    positions =
        positions * Array(shape.extent(axis)) + broadcast_to(coordinates, shape).index(indices);
  }
  return ravel(positions);
}

/// What each of the selected elements holds after its turn. `operands` are their old values, and
/// perhaps the second operands. Sorting makes the turns at one position neighbours, so that each
/// starts from the result of the one before it, or from the old value if it is the first.
static Array afterEachTurn(const Definition &f, const Array &positions, const Arrays &operands) {
  const Array order = argsort(positions), sorted = positions(order);
  Arrays rows;
  for (const Array &x : operands)
    rows.push_back(ravel(x)(order));
  rows.push_back(fitted(append(true, sorted(slice(1, {})) != sorted(slice(-1))), sorted.shape()));
  const auto turn = [&](const Array &before, const Arrays &row) {
    Arrays inputs(row.begin(), row.end() - 1);
    inputs[0] = where(row.back(), row[0], before);
    return asarray(f.function(std::move(inputs))[0], before.dtype());
  };
  const Array results = inOrder(f, turn, zeros({}, operands[0].dtype()), rows, Keep::Each);
  return results.at(order).set(results).reshape(operands[0].shape());
}

void ufunc::at(const Variable &a, const std::vector<Index> &indices,
               const std::optional<Array> &b) const {
  const Definition &f = *definition_;
  const std::string function = requireMethod(f, "at", /*minInputs=*/1);
  if (b.has_value() != (f.nin == 2))
    fail<ValueError>(function, b ? ": takes no second operand" : ": needs a second operand");
  if (b && canScatter(f, a.dtype(), b->dtype())) {
    if (f.combiner)
      return detail::scatter(a, combineOf(*f.combiner), indices, asarray(*b));
    // Adding the negative gives the same bits.
    if (f.plain.binary == subtract && a.dtype() != bool_)
      return detail::scatter(a, detail::Combine::add, indices, -astype(asarray(*b), a.dtype()));
  }

  Arrays operands{a.value().index(indices)};
  if (b) {
    checkBroadcastsTo(function, b->shape(), operands[0].shape());
    operands.push_back(broadcast_to(asarray(*b), operands[0].shape()));
  }
  const bool mayRepeat = !surely(isAtMost(countOf(operands[0]), 1)) &&
                         !ParsedIndex(a.shape(), indices, "clip").isUnique;
  Array results = mayRepeat ? afterEachTurn(f, flatPositions(a.shape(), indices), operands)
                            : f.function(operands)[0];
  // While a view of the old values lives, the write would have to copy all of them.
  operands.clear();
  a.set(indices, std::move(results));
}

} // namespace tnp
