// Joins the arrays of a tree into one vector, and takes such a vector apart.
#include "NumPy/Library.h"

namespace tnp {
using namespace numpy;

std::pair<Array, std::function<Arrays(const Array &)>> detail::ravel_leaves(const Arrays &leaves) {
  std::vector<Spec> specs;
  Arrays rows;
  for (const Array &leaf : leaves) {
    specs.push_back(leaf.spec());
    rows.push_back(ravel(leaf));
  }
  const Array vector = rows.empty() ? zeros(0) : concatenate(rows);
  const auto cut = [specs, shape = vector.shape()](const Array &given) {
    agreedShape(shape, given.shape(), "unravel: needs shape ", shape, ", got ", given.shape());
    Arrays parts;
    for (Extent end = 0; const Spec &spec : specs) {
      const Extent begin = std::exchange(end, end + spec.shape.product());
      parts.push_back(
          astype(partAlong(given, 0, begin, end - begin), spec.dtype).reshape(spec.shape));
    }
    return parts;
  };
  return {vector, cut};
}

} // namespace tnp
