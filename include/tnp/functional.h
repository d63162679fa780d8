// NumPy's ways to apply a function to the parts of an array.
#pragma once

#include "tnp/detail/callable.h"

#include <functional>
#include <string>

namespace tnp {

/// A function of one array.
using ArrayFunction = std::function<Array(const Array &)>;

/// The results of `func1d` on each vector along `axis`, in its place. It is mapped as by
/// `vectorize`.
TNP_API Array apply_along_axis(const ArrayFunction &func1d, std::int64_t axis, const Array &arr);
/// `a = func(a, axis)` for each of `axes`. An axis that it drops comes back with extent 1.
TNP_API Array apply_over_axes(const std::function<Array(const Array &, std::int64_t)> &func,
                              const Array &a, const Axes &axes);
/// `function` of the coordinates of each element of `shape`, an array for each axis.
TNP_API Array fromfunction(const std::function<Array(std::vector<Array>)> &function,
                           const Shape &shape, DType dtype = float64);
/// For each element, the function of the last condition that holds; else that of one more function,
/// or 0. Each gets the elements for which its condition holds. If that is traced, it gets all, and
/// must then work element by element.
TNP_API Array piecewise(const Array &x, const std::vector<Array> &condlist,
                        const std::vector<ArrayFunction> &funclist);

namespace detail {
/// A map runs the caller's code once for all rows, so a function with effects must be called in
/// turn.
enum class Calls : bool { mapped, in_turn };
TNP_API Array apply_to_vectors(const ArrayFunction &f, std::int64_t axis, const Array &arr,
                               Calls calls);
TNP_API std::vector<Array> map_elements(const FlatFunction &f, const std::vector<Array> &arguments,
                                        std::string_view signature, Calls calls);
} // namespace detail

/// `f`, broadcast over the elements of its arguments; or with a `signature` such as
/// "(m,n),(n)->(m)", over their leading axes. It is mapped as by `vmap`, or called for each element
/// if it reads values.
template <class F> auto vectorize(F f, std::string signature = {}) {
  return [f = std::move(f), signature = std::move(signature)](const auto &...arguments) {
    detail::Flattened one(f, Array(arguments)...);
    return one.rebuild(detail::map_elements(std::ref(one), tree::leaves(one.arguments()), signature,
                                            detail::Calls::mapped));
  };
}

} // namespace tnp
