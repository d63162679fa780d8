// cuBLAS is column-major and tnp is row-major, so it computes the transposes: C' = B' A'.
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

void failInBlas(const char *function, int error) {
  const std::string message = core::text(function, ": cuBLAS has failed with status ", error);
  if (error == BlasLibrary::kAllocationFailed)
    throw MemoryError(message);
  throw DeviceError(message);
}

namespace {

/// How cuBLAS reads the transposes of some matrices.
struct Layout {
  static std::optional<Layout> of(const abi::Product::Matrices &matrices, std::int64_t rows,
                                  std::int64_t columns) {
    const bool byRows = matrices.columnStride == 1 && matrices.rowStride >= columns;
    const bool byColumns = matrices.rowStride == 1 && matrices.columnStride >= rows;
    const std::int64_t leading = byRows ? matrices.rowStride : matrices.columnStride;
    if ((!byRows && !byColumns) || !std::in_range<int>(leading) || matrices.batchStride < 0)
      return std::nullopt;
    const auto dtype = static_cast<DType>(matrices.dtype);
    return Layout{std::bit_cast<void *>(matrices.address),
                  dtype == float32   ? BlasLibrary::kFloat32
                  : dtype == float64 ? BlasLibrary::kFloat64
                  : dtype == float16 ? BlasLibrary::kFloat16
                                     : BlasLibrary::kBFloat16,
                  byRows ? BlasLibrary::kPlain : BlasLibrary::kTransposed,
                  static_cast<int>(leading)};
  }

  void *address;
  int type, operation, leadingDimension;
};

} // namespace

bool Blas::canCompute(const abi::Product &p, Gpu &gpu) {
  const std::optional<Layout> result = Layout::of(p.result, p.rows, p.columns);
  if (!std::in_range<int>(std::max({p.batch, p.rows, p.columns, p.depth})) ||
      !Layout::of(p.lhs, p.rows, p.depth) || !Layout::of(p.rhs, p.depth, p.columns) || !result ||
      result->operation != BlasLibrary::kPlain)
    return false;
  std::call_once(started, [&] { start(gpu); });
  return library.has_value();
}

// A release of cuBLAS needs a driver at least as new, so this takes the newest that starts.
void Blas::start(Gpu &gpu) {
  const Gpu::Current current(gpu);
  for (const char *name : {"libcublas.so.13", "libcublas.so.12"}) {
    const BlasLibrary found{dlopen(name, RTLD_NOW | RTLD_LOCAL)};
    try {
      gpu.needingMemory([&] { found.create(&handle); });
    } catch (const DeviceError &) {
      continue;
    }
    found.setMathMode(handle, BlasLibrary::kFullPrecision);
    workspace = gpu.allocate(kWorkspaceBytes);
    library.emplace(found);
    return;
  }
}

void Blas::compute(const abi::Product &p, Stream stream) const {
  const Layout lhs = Layout::of(p.lhs, p.rows, p.depth).value(),
               rhs = Layout::of(p.rhs, p.depth, p.columns).value(),
               result = Layout::of(p.result, p.rows, p.columns).value();
  const auto multiply = [&](auto one, decltype(one) zero, int precision) {
    library.value().gemm(handle, rhs.operation, lhs.operation, static_cast<int>(p.columns),
                         static_cast<int>(p.rows), static_cast<int>(p.depth), &one, rhs.address,
                         rhs.type, rhs.leadingDimension, p.rhs.batchStride, lhs.address, lhs.type,
                         lhs.leadingDimension, p.lhs.batchStride, &zero, result.address,
                         result.type, result.leadingDimension, p.result.batchStride,
                         static_cast<int>(p.batch), precision, BlasLibrary::kDefaultAlgorithm);
  };
  // Setting the stream makes the handle forget its workspace.
  library.value().setStream(handle, stream);
  library.value().setWorkspace(handle, workspace, kWorkspaceBytes);
  if (result.type == BlasLibrary::kFloat64)
    multiply(1.0, 0, BlasLibrary::kCompute64);
  else
    multiply(1.0F, 0, BlasLibrary::kCompute32);
}

} // namespace tnp::cuda
