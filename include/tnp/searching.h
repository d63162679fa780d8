// Finding and picking elements.
#pragma once

#include "tnp/index.h"
#include "tnp/numbers.h"

#include <optional>

namespace tnp {

/// The elements at `indices` along `axis`, or of the flattened array. One out of range is an
/// IndexError, unless `mode` is "wrap", or "clip", which takes any negative one for 0.
TNP_API Array take(const Array &a, const Numbers &indices, std::optional<std::int64_t> axis = {},
                   const IndexOptions &options = {});
/// For each position along the other axes, the elements at `indices` along `axis`.
TNP_API Array take_along_axis(const Array &arr, const Array &indices,
                              std::optional<std::int64_t> axis = -1);
/// The keywords of `nonzero`.
struct NonzeroOptions {
  /// A number of results to cut or pad to, so that their shape is static.
  std::optional<std::int64_t> size = std::nullopt;
  /// What it pads with.
  std::int64_t fill_value = 0;
};

/// For each axis, the coordinates of the elements that are not zero.
TNP_API std::vector<Array> nonzero(const Array &a, NonzeroOptions options = {});
/// `nonzero` of the flattened array.
TNP_API Array flatnonzero(const Array &a, NonzeroOptions options = {});
/// The coordinates of `nonzero`, a row for each element.
TNP_API Array argwhere(const Array &a, NonzeroOptions options = {});
/// The elements of `arr` for which `condition` holds, both flattened.
TNP_API Array extract(const Array &condition, const Array &arr);
/// For each element of `a`, that of the choice which it numbers. A number out of range is a
/// ValueError, unless `mode` is "wrap" or "clip".
TNP_API Array choose(const Array &a, const std::vector<Array> &choices,
                     const IndexOptions &options = {});
/// The elements along `axis` for which the vector `condition` holds.
TNP_API Array compress(const Array &condition, const Array &a,
                       std::optional<std::int64_t> axis = {});
/// The choice of the first condition that holds, or else `otherwise`.
TNP_API Array select(const std::vector<Array> &condlist, const std::vector<Array> &choicelist,
                     const Array &otherwise = 0);
/// Where each of `v` would go into the sorted vector `a`: before its equals, or after them for
/// the `side` "right". `sorter` sorts `a` if it is not in order.
TNP_API Array searchsorted(const Array &a, const Numbers &v, std::string_view side = "left",
                           const std::optional<Array> &sorter = {});

/// The keywords of `isin`.
struct IsinOptions {
  /// A hint, which changes no result.
  bool assume_unique = false;
  /// Gives the opposite.
  bool invert = false;
};

/// Whether each of `element` is among `test_elements`.
TNP_API Array isin(const Array &element, const Numbers &test_elements, IsinOptions options = {});
/// `nonzero(condition)`
inline std::vector<Array> where(const Array &condition) { return nonzero(condition); }

} // namespace tnp
