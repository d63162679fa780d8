// The contract between the runtime and the code that is generated for a GPU.
//
// That code has the entry of Abi.h and runs on the host, but its buffers are on the GPU. It only
// asks for work there, in order, through the functions named here.
#pragma once

#include <cstdint>
#include <string_view>

namespace tnp::abi {

/// Constant strings beside the entry: the PTX, and the names of its kernels, each before a space.
inline constexpr std::string_view kPtxName = "tnp_ptx", kKernelListName = "tnp_gpu_kernels";

/// `void (int64_t kernel, int64_t blocks, int64_t threads, int64_t sharedBytes,
///        const int64_t *parameters, int64_t count)`. With no blocks it does nothing.
inline constexpr std::string_view kLaunchName = "tnp_gpu_launch";

/// `int64_t (const void *, int64_t bytes)`: waits for an integer. After a failure it gives 0, which
/// ends every loop.
inline constexpr std::string_view kReadName = "tnp_gpu_read";

/// `void *(int64_t slot, int64_t bytes)`: memory that lasts until that slot is asked for again.
inline constexpr std::string_view kScratchName = "tnp_gpu_scratch";

/// `Failure *()`: an empty one on the GPU. The call then waits for it before it returns.
inline constexpr std::string_view kStatusName = "tnp_gpu_status";

/// `int64_t (const Product *)`: has cuBLAS compute it and gives 1, or gives 0 if cuBLAS cannot.
inline constexpr std::string_view kProductName = "tnp_gpu_product";

/// `void (const core::CallSite *, void *const *buffers, const int64_t *extents, int64_t position)`:
/// as `kCallName`, for buffers on the GPU. If it fails, so does the function, with that
/// `Failure::position`.
inline constexpr std::string_view kGpuCallName = "tnp_gpu_call";

/// A batch of matrix products.
struct Product {
  struct Matrices {
    std::int64_t address, dtype;
    /// In elements.
    std::int64_t batchStride, rowStride, columnStride;

    friend bool operator==(const Matrices &, const Matrices &) = default;
  };

  std::int64_t batch, rows, columns, depth;
  Matrices lhs, rhs, result;

  friend bool operator==(const Product &, const Product &) = default;
};

/// The widest access of a thread. Each buffer of a whole function starts on a multiple of it.
inline constexpr std::int64_t kGpuAlignment = 16;

} // namespace tnp::abi
