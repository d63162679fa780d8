// Layouts whose extents or starts are known only at run time, and so are kept as steps.
#pragma once

#include "Array/Layout.h"

#include <functional>

namespace tnp::arrays {

/// Whether a view primitive holds nothing but numbers.
bool isStatic(const core::Primitive &primitive);
/// Whether the slice surely gives an array of `shape` as it is.
bool takesAll(const core::StridedSlice &slice, const Shape &shape);

/// `view.after(primitive)`, where either is not static. A reshape is a view if it is one whatever
/// the extents, and so `x.T.reshape(-1)` is a copy even in a call where `x` has one row.
std::optional<Layout> afterStep(const Layout &view, const core::Primitive &primitive);
/// `view.isRowMajor()`, by the same rule.
bool isAlwaysRowMajor(const Layout &view);

/// The layout at which the steps to `view` start: a static one, or all of its root.
const Layout &baseOf(const Layout &view);

using ExtentMap = std::function<Extent(Extent)>;
/// What the steps to `view` give if they start at `base`, with `map` applied to their extents.
Layout replayed(const Layout &view, const Layout &base, const ExtentMap &map = {});
/// With `map` applied to each extent. If that gives numbers, the result is static.
Layout mapped(const Layout &view, const ExtentMap &map);
Shape mapped(Shape shape, const ExtentMap &map);

/// Appends numbers that are equal only for equal layouts. It asks for no extent's value.
void appendKey(const Layout &view, std::vector<std::int64_t> &key);

} // namespace tnp::arrays
