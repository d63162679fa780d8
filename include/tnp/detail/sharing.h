// What a language binding needs, beyond the public API, to lend arrays out and to take them back.
#pragma once

#include "tnp/dlpack.h"

namespace tnp::detail {

/// A row-major copy of the values of `a` on its device. No scope, trace or tape sees it.
TNP_API Array copy_for_export(const Array &a);

/// An array on elements that lie in the memory of `owner`, whose values have been read. It keeps
/// that memory alive and not `owner`, so taking back what was lent out makes no chain of owners.
TNP_API Array view_at(const Array &owner, const void *data, const Spec &spec, const Shape &strides);

/// As `to_dlpack`, but the tensor has the strides of `a`.
TNP_API DLManagedTensor *to_strided_dlpack(const Array &a, std::intptr_t stream);

/// The array that `tensor` describes if tnp exported it, and else null.
TNP_API const Array *exporter_of(const DLManagedTensor &tensor);

} // namespace tnp::detail
