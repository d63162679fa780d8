// Shares memory with other libraries through DLPack. The host brings its own `dlpack.h`.
#pragma once

#include "tnp/array.h"

struct DLManagedTensor;

namespace tnp {

/// The array that `tensor` describes, sharing its memory as `asarray` does. It takes `tensor` over,
/// even if it throws.
TNP_API Array from_dlpack(DLManagedTensor *tensor);

/// The elements of `a` in row-major order, for reading. The receiver must call its `deleter`.
TNP_API DLManagedTensor *to_dlpack(const Array &a);

} // namespace tnp
