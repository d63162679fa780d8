// Makes an array of braces whose items differ in type.
#include "NumPy/Library.h"

namespace tnp {
using namespace numpy;

void detail::Braced::add_leaves(Arrays &leaves) const {
  if (leaf_)
    leaves.push_back(*leaf_);
  for (const Braced &item : items_)
    item.add_leaves(leaves);
}

Array detail::Braced::stacked(DType dtype) const {
  if (leaf_)
    return asarray(*leaf_, dtype);
  Arrays rows;
  for (const Braced &item : items_) {
    const Shape &shape = rows.emplace_back(item.stacked(dtype)).shape();
    agreedShape(rows[0].shape(), shape, "asarray: the list is ragged: it has items of both shape ",
                rows[0].shape(), " and ", shape);
  }
  return rows.empty() ? zeros(0, dtype) : stack(rows);
}

Array detail::Braced::finish(std::optional<DType> dtype) const {
  if (dtype)
    return stacked(*dtype);
  Arrays leaves;
  add_leaves(leaves);
  const DType common = leaves.empty() ? float64 : result_type(leaves);
  return stacked(std::ranges::all_of(leaves, &Array::is_weak) ? core::literalDType(common)
                                                              : common);
}

} // namespace tnp
