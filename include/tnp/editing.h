// Arrays with elements put in or taken out. Without an axis, each works on the flattened array.
#pragma once

#include "tnp/numbers.h"

#include <optional>
#include <string_view>

namespace tnp {

/// `arr`, with `values` before the positions `obj` along `axis`.
TNP_API Array insert(const Array &arr, const Numbers &obj, const Array &values,
                     std::optional<std::int64_t> axis = {});
/// `arr` without the positions `obj` along `axis`. Several, or a mask, must be readable.
TNP_API Array delete_(const Array &arr, const Numbers &obj, std::optional<std::int64_t> axis = {});
/// The elements of `a`, cut off or repeated to fill `new_shape`.
TNP_API Array resize(const Array &a, const Shape &new_shape);
/// `filt` without the zeros at the front ("f") and the back ("b") of each of `axis`; of all, by
/// default. It must be readable.
TNP_API Array trim_zeros(const Array &filt, std::string_view trim = "fb",
                         const Axes &axis = std::nullopt);

} // namespace tnp
