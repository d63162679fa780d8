// Functions that combine the elements along some axes; along all, by default.
#pragma once

#include "tnp/array.h"

#include <optional>

namespace tnp {

// Among the keywords, `keepdims` leaves each reduced axis in place with extent 1, `where` says
// which elements count, `initial` is one more, and `dtype` is what they are combined in.

/// The keywords of a reduction.
struct ReduceOptions {
  bool keepdims = false;
};

/// The keywords of `all` and `any`.
struct LogicOptions {
  bool keepdims = false;
  std::optional<Array> where = std::nullopt;
};

/// The keywords of `max` and `min`.
struct ExtremeOptions {
  bool keepdims = false;
  std::optional<Array> initial = std::nullopt, where = std::nullopt;
};

/// The keywords of `sum` and `prod`.
struct AccumulateOptions {
  std::optional<DType> dtype = std::nullopt;
  bool keepdims = false;
  std::optional<Array> initial = std::nullopt, where = std::nullopt;
};

/// The sum; in 64 bits for bools and integers. Its rounding error does not grow with the length.
TNP_API Array sum(const Array &a, const Axes &axis = std::nullopt,
                  const AccumulateOptions &options = {});
/// The product; in 64 bits for bools and integers.
TNP_API Array prod(const Array &a, const Axes &axis = std::nullopt,
                   const AccumulateOptions &options = {});
/// `sum`, with NaN as 0.
TNP_API Array nansum(const Array &a, const Axes &axis = std::nullopt,
                     const AccumulateOptions &options = {});
/// `prod`, with NaN as 1.
TNP_API Array nanprod(const Array &a, const Axes &axis = std::nullopt,
                      const AccumulateOptions &options = {});
/// The largest element, or NaN if there is one. Ties share the gradient evenly.
TNP_API Array max(const Array &a, const Axes &axis = std::nullopt,
                  const ExtremeOptions &options = {});
/// The smallest element, or NaN if there is one. Ties share the gradient evenly.
TNP_API Array min(const Array &a, const Axes &axis = std::nullopt,
                  const ExtremeOptions &options = {});
/// `max - min`.
TNP_API Array ptp(const Array &a, const Axes &axis = std::nullopt, ReduceOptions options = {});
/// Whether no element is zero.
TNP_API Array all(const Array &a, const Axes &axis = std::nullopt,
                  const LogicOptions &options = {});
/// Whether some element is not zero.
TNP_API Array any(const Array &a, const Axes &axis = std::nullopt,
                  const LogicOptions &options = {});
/// How many elements are not zero.
TNP_API Array count_nonzero(const Array &a, const Axes &axis = std::nullopt,
                            ReduceOptions options = {});
/// The position of the first largest element or the first NaN; in `ravel(a)` without an axis.
TNP_API Array argmax(const Array &a, std::optional<std::int64_t> axis = {},
                     ReduceOptions options = {});
/// The position of the first smallest element or the first NaN; in `ravel(a)` without an axis.
TNP_API Array argmin(const Array &a, std::optional<std::int64_t> axis = {},
                     ReduceOptions options = {});

/// `max`, without the NaNs; NaN if there is nothing else.
TNP_API Array nanmax(const Array &a, const Axes &axis = std::nullopt,
                     const ExtremeOptions &options = {});
/// `min`, without the NaNs; NaN if there is nothing else.
TNP_API Array nanmin(const Array &a, const Axes &axis = std::nullopt,
                     const ExtremeOptions &options = {});
/// `argmax`, without the NaNs; a ValueError if there is nothing else.
TNP_API Array nanargmax(const Array &a, std::optional<std::int64_t> axis = {},
                        ReduceOptions options = {});
/// `argmin`, without the NaNs; a ValueError if there is nothing else.
TNP_API Array nanargmin(const Array &a, std::optional<std::int64_t> axis = {},
                        ReduceOptions options = {});

} // namespace tnp
