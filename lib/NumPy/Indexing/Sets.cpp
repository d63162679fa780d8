// Set operations, on `unique` and `isin`.
#include "tnp/sets.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

Array union1d(const Array &ar1, const Array &ar2) {
  return unique(concatenate({ar1, ar2}, std::nullopt));
}

Array intersect1d(const Array &ar1, const Array &ar2) {
  const Array first = astype(unique(ar1), resultType("intersect1d", ravel(ar1), ravel(ar2)));
  return first(isin(first, ar2));
}

std::tuple<Array, Array, Array> intersect1d_indices(const Array &ar1, const Array &ar2) {
  const Array shared = intersect1d(ar1, ar2);
  const auto positionsIn = [&](const Array &x) {
    const UniqueAllResult found = unique_all(x);
    return found.indices(searchsorted(found.values, shared));
  };
  return {shared, positionsIn(ar1), positionsIn(ar2)};
}

Array setdiff1d(const Array &ar1, const Array &ar2, bool assume_unique) {
  const Array first = assume_unique ? ravel(ar1) : unique(ar1);
  return first(isin(first, ar2, {.invert = true}));
}

Array setxor1d(const Array &ar1, const Array &ar2) {
  return sort(append(setdiff1d(ar1, ar2), setdiff1d(ar2, ar1)));
}

} // namespace tnp
