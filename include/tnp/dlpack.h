// Shares memory with other libraries through DLPack. The application brings its own `dlpack.h`.
#pragma once

#include "tnp/array.h"

struct DLManagedTensor;

namespace tnp {

/// The array that `tensor` describes, sharing its memory as `asarray` does. It takes `tensor` over,
/// even if it throws. A GPU's memory must be ready for work on `dlpack_stream`.
TNP_API Array from_dlpack(DLManagedTensor *tensor);

/// The CUDA stream on which tnp works for the GPU `device`.
TNP_API std::intptr_t dlpack_stream(Device device);

/// The elements of `a` in row-major order, for reading. The receiver must call its `deleter`.
/// On a GPU they are ready for work on the CUDA `stream`. As in DLPack, 1 stands for the legacy
/// default stream, 2 for the thread's, and -1 for none.
TNP_API DLManagedTensor *to_dlpack(const Array &a, std::intptr_t stream = 1);

} // namespace tnp
