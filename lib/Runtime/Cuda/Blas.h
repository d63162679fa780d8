// Matrix products by cuBLAS, where it is installed. A test holds this against `cublas_api.h`.
#pragma once

#include "Core/GpuAbi.h"
#include "Runtime/Cuda/Driver.h"

#include <mutex>
#include <optional>

struct cublasContext;

namespace tnp::cuda {

class Gpu;

[[noreturn]] void failInBlas(const char *function, int error);

struct BlasLibrary {
  template <class... Parameters> using Call = Import<failInBlas, Parameters...>;
  using Handle = cublasContext *;

  static constexpr int kAllocationFailed = 3;
  static constexpr int kPlain = 0, kTransposed = 1;
  static constexpr int kFloat32 = 0, kFloat64 = 1, kFloat16 = 2, kBFloat16 = 14;
  static constexpr int kCompute32 = 68, kCompute64 = 70, kDefaultAlgorithm = -1;
  /// The default mode, which has no TF32, with partial sums kept in float32 too.
  static constexpr int kFullPrecision = 16;

  void *library;

  Call<Handle *> create{library, "cublasCreate_v2"};
  Call<Handle, Stream> setStream{library, "cublasSetStream_v2"};
  Call<Handle, void *, std::size_t> setWorkspace{library, "cublasSetWorkspace_v2"};
  Call<Handle, int> setMathMode{library, "cublasSetMathMode"};
  Call<Handle, int, int, int, int, int, const void *, const void *, int, int, long long,
       const void *, int, int, long long, const void *, void *, int, int, long long, int, int, int>
      gemm{library, "cublasGemmStridedBatchedEx"};
};

/// One GPU's handle.
class Blas {
public:
  /// Whether a cuBLAS is installed that works with this driver, and takes these extents and
  /// strides. The first time, it starts that.
  bool canCompute(const abi::Product &product, Gpu &gpu);
  void compute(const abi::Product &product, Stream stream) const;

private:
  void start(Gpu &gpu);

  std::once_flag started;
  std::optional<BlasLibrary> library;
  BlasLibrary::Handle handle = nullptr;
  void *workspace = nullptr;
};

} // namespace tnp::cuda
