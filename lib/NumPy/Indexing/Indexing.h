// Updates of what an index selects, for the writes of variables.
#pragma once

#include "NumPy/Arguments.h"
#include "Tracing/Variables/Writing.h"

namespace tnp::numpy {

/// `values` as an array of `spec`, by the rules of item assignment: any cast, and a broadcast that
/// may also drop leading axes of one element.
Array conformValues(std::string_view function, Array values, const Spec &spec);

/// `x.at(items).set(values)` and its kin.
Array updated(std::string_view function, core::Update update, const Array &x,
              std::span<const Index> items, Array values, const IndexOptions &options);

/// The same in the elements of a variable.
void updateInPlace(std::string_view function, core::Update update, const tracing::InPlaceWrite &to,
                   std::span<const Index> items, Array values, const IndexOptions &options);

} // namespace tnp::numpy
