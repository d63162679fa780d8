// cuBLAS has columns where tnp has rows, so it computes the transposes: C' = B' A'.
#include "Runtime/Cuda/Blas.h"

#include "Core/Text.h"
#include "Runtime/Cuda/Gpu.h"
#include "tnp/dtype.h"
#include "tnp/error.h"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

namespace tnp::cuda {

/// What NVIDIA recommends for Hopper. With its own workspace, cuBLAS would allocate inside graphs.
constexpr std::size_t kWorkspaceBytes = std::size_t{32} << 20;

static const BlasLibrary &blas() {
  static const BlasLibrary loaded{[] {
    void *newest = dlopen("libcublas.so.13", RTLD_NOW | RTLD_LOCAL);
    return newest ? newest : dlopen("libcublas.so.12", RTLD_NOW | RTLD_LOCAL);
  }()};
  return loaded;
}

void failInBlas(const char *function, int error) {
  const auto describe =
      reinterpret_cast<const char *(*)(int)>(dlsym(blas().library, "cublasGetStatusString"));
  core::fail<DeviceError>(function, ": ", describe ? describe(error) : "error", " (", error, ")");
}

namespace {

/// How cuBLAS reads the transposes of some matrices.
struct Layout {
  static std::optional<Layout> of(const abi::Product::Matrices &matrices, std::int64_t rows,
                                  std::int64_t columns) {
    const bool byRows = matrices.columnStride == 1 && matrices.rowStride >= columns;
    const bool byColumns = matrices.rowStride == 1 && matrices.columnStride >= rows;
    const std::int64_t pitch = byRows ? matrices.rowStride : matrices.columnStride;
    if ((!byRows && !byColumns) || !std::in_range<int>(pitch) || matrices.batchStride < 0)
      return std::nullopt;
    const auto dtype = static_cast<DType>(matrices.dtype);
    return Layout{std::bit_cast<void *>(matrices.address),
                  dtype == float32   ? BlasLibrary::kFloat32
                  : dtype == float64 ? BlasLibrary::kFloat64
                  : dtype == float16 ? BlasLibrary::kFloat16
                                     : BlasLibrary::kBFloat16,
                  byRows ? BlasLibrary::kPlain : BlasLibrary::kTransposed, static_cast<int>(pitch)};
  }

  void *address;
  int type, operation, pitch;
};

} // namespace

bool Blas::canCompute(const abi::Product &p) {
  const std::optional<Layout> result = Layout::of(p.result, p.rows, p.columns);
  return std::in_range<int>(std::max({p.batch, p.rows, p.columns, p.depth})) &&
         Layout::of(p.lhs, p.rows, p.depth) && Layout::of(p.rhs, p.depth, p.columns) && result &&
         result->operation == BlasLibrary::kPlain && blas().library;
}

void Blas::prepare(Gpu &gpu) {
  if (!workspace)
    workspace = gpu.allocate(kWorkspaceBytes);
  if (handle)
    return;
  BlasLibrary::Handle made = nullptr;
  blas().create(&made);
  blas().setMathMode(made, BlasLibrary::kFullPrecision);
  handle = made;
}

void Blas::compute(const abi::Product &p, Stream stream) const {
  const Layout lhs = Layout::of(p.lhs, p.rows, p.depth).value(),
               rhs = Layout::of(p.rhs, p.depth, p.columns).value(),
               result = Layout::of(p.result, p.rows, p.columns).value();
  const auto multiply = [&](auto one, decltype(one) zero, int precision) {
    blas().gemm(handle, rhs.operation, lhs.operation, static_cast<int>(p.columns),
                static_cast<int>(p.rows), static_cast<int>(p.depth), &one, rhs.address, rhs.type,
                rhs.pitch, p.rhs.batchStride, lhs.address, lhs.type, lhs.pitch, p.lhs.batchStride,
                &zero, result.address, result.type, result.pitch, p.result.batchStride,
                static_cast<int>(p.batch), precision, BlasLibrary::kDefaultAlgorithm);
  };
  // Setting the stream makes the handle forget its workspace.
  blas().setStream(handle, stream);
  blas().setWorkspace(handle, workspace, kWorkspaceBytes);
  if (result.type == BlasLibrary::kFloat64)
    multiply(1.0, 0, BlasLibrary::kCompute64);
  else
    multiply(1.0F, 0, BlasLibrary::kCompute32);
}

} // namespace tnp::cuda
