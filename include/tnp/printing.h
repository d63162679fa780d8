// Arrays as text, in NumPy's layout.
#pragma once

#include "tnp/array.h"

#include <iosfwd>
#include <optional>
#include <string>

namespace tnp {

/// The keywords of `set_printoptions`. The defaults are NumPy's.
struct PrintOptions {
  /// The most digits after the point.
  std::optional<std::int64_t> precision = {};
  /// An array of more elements is summarized.
  std::optional<std::int64_t> threshold = {};
  /// The items that a summary shows at each end of an axis.
  std::optional<std::int64_t> edgeitems = {};
  /// The characters of a line.
  std::optional<std::int64_t> linewidth = {};
  /// Keeps small numbers from turning an array to scientific notation.
  std::optional<bool> suppress = {};
  /// The words for NaN and for infinity.
  std::optional<std::string> nanstr = {}, infstr = {};
  /// What a positive number starts with: "+", " ", or "-" for nothing.
  std::optional<std::string> sign = {};
  /// The digits after the point. "fixed": `precision` of them. "unique": those that identify the
  /// value. "maxprec": those, up to `precision`. "maxprec_equal": the same, but as many for all.
  std::optional<std::string> floatmode = {};
};

/// Sets how arrays print, in every thread. An option that is not given keeps its value.
TNP_API void set_printoptions(const PrintOptions &options);
/// The value of every option of `set_printoptions`.
TNP_API PrintOptions get_printoptions();

/// While one lives, arrays print with its options, in every thread.
class printoptions { // NOLINT(readability-identifier-naming): NumPy's name
public:
  explicit printoptions(const PrintOptions &options) { set_printoptions(options); }
  printoptions(const printoptions &) = delete;
  printoptions &operator=(const printoptions &) = delete;
  ~printoptions() { set_printoptions(before_); }

private:
  PrintOptions before_ = get_printoptions();
};

/// The text of Python's `str(a)`. A traced array without a known value gives its shape and dtype.
TNP_API std::string array_str(const Array &a);
/// The text of Python's `repr(a)`: `array([1., 2.], dtype=float32)`.
TNP_API std::string array_repr(const Array &a);

/// The keywords of `array2string`.
struct TextOptions {
  /// For this call, in the place of those that `set_printoptions` has set.
  PrintOptions print = {};
  /// What goes between elements.
  std::string separator = " ";
  /// What the caller will put before and after the text, whose lines leave room for it.
  std::string prefix = {}, suffix = {};
};

/// The elements of `a` in nested brackets.
TNP_API std::string array2string(const Array &a, const TextOptions &options = {});

namespace detail {
/// `array_str` and `array_repr`, with options for this call alone.
TNP_API std::string str_with(const Array &a, const PrintOptions &options);
TNP_API std::string repr_with(const Array &a, const PrintOptions &options);
} // namespace detail

/// Writes `array_str(a)`.
TNP_API std::ostream &operator<<(std::ostream &out, const Array &a);

} // namespace tnp
