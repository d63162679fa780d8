// Holds tnp's declarations of the CUDA driver and of cuBLAS against NVIDIA's headers.
#include "Runtime/Cuda/Blas.h"

#include <gtest/gtest.h>

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>
#include <cuda.h>

namespace tnp::cuda {
namespace {

/// tnp passes an enum as an int, and has its own name for one struct.
template <class T> struct Plain : std::conditional<std::is_enum_v<T>, int, T> {};
template <> struct Plain<CUjit_option *> : std::type_identity<int *> {};
template <> struct Plain<CUgraphExecUpdateResultInfo *> : std::type_identity<GraphUpdate *> {};

template <auto Fail, class... Ours, class Status, class... Theirs>
void expectSame(const Import<Fail, Ours...> &ours, Status (**)(Theirs...), const char *symbol) {
  EXPECT_STREQ(ours.name, symbol);
  EXPECT_TRUE(
      (std::is_same_v<int(Ours...), typename Plain<Status>::type(typename Plain<Theirs>::type...)>))
      << symbol;
}

// The headers' macros turn a function's name into that of its current version.
#define SPELLED(function) #function
#define EXPECT_IMPORTS(member, function)                                                           \
  expectSame(member, static_cast<decltype(&(function)) *>(nullptr), SPELLED(function))

TEST(Signatures, OfTheDriver) {
  const Driver ours{.library = nullptr};
  EXPECT_IMPORTS(ours.init, cuInit);
  EXPECT_IMPORTS(ours.getErrorName, cuGetErrorName);
  EXPECT_IMPORTS(ours.getErrorString, cuGetErrorString);
  EXPECT_IMPORTS(ours.deviceGetCount, cuDeviceGetCount);
  EXPECT_IMPORTS(ours.deviceGet, cuDeviceGet);
  EXPECT_IMPORTS(ours.deviceGetAttribute, cuDeviceGetAttribute);
  EXPECT_IMPORTS(ours.primaryCtxRetain, cuDevicePrimaryCtxRetain);
  EXPECT_IMPORTS(ours.ctxPushCurrent, cuCtxPushCurrent);
  EXPECT_IMPORTS(ours.ctxPopCurrent, cuCtxPopCurrent);
  EXPECT_IMPORTS(ours.ctxSynchronize, cuCtxSynchronize);
  EXPECT_IMPORTS(ours.deviceTotalMem, cuDeviceTotalMem);
  EXPECT_IMPORTS(ours.streamCreate, cuStreamCreate);
  EXPECT_IMPORTS(ours.streamSynchronize, cuStreamSynchronize);
  EXPECT_IMPORTS(ours.streamWaitEvent, cuStreamWaitEvent);
  EXPECT_IMPORTS(ours.eventCreate, cuEventCreate);
  EXPECT_IMPORTS(ours.eventRecord, cuEventRecord);
  EXPECT_IMPORTS(ours.memAlloc, cuMemAlloc);
  EXPECT_IMPORTS(ours.memFree, cuMemFree);
  EXPECT_IMPORTS(ours.memcpyHtoDAsync, cuMemcpyHtoDAsync);
  EXPECT_IMPORTS(ours.memcpyDtoHAsync, cuMemcpyDtoHAsync);
  EXPECT_IMPORTS(ours.memcpyPeerAsync, cuMemcpyPeerAsync);
  EXPECT_IMPORTS(ours.memsetD8Async, cuMemsetD8Async);
  EXPECT_IMPORTS(ours.moduleLoadDataEx, cuModuleLoadDataEx);
  EXPECT_IMPORTS(ours.moduleUnload, cuModuleUnload);
  EXPECT_IMPORTS(ours.moduleGetFunction, cuModuleGetFunction);
  EXPECT_IMPORTS(ours.launchKernel, cuLaunchKernel);
  EXPECT_IMPORTS(ours.streamBeginCapture, cuStreamBeginCapture);
  EXPECT_IMPORTS(ours.streamEndCapture, cuStreamEndCapture);
  EXPECT_IMPORTS(ours.graphInstantiate, cuGraphInstantiateWithFlags);
  EXPECT_IMPORTS(ours.graphExecUpdate, cuGraphExecUpdate);
  EXPECT_IMPORTS(ours.graphLaunch, cuGraphLaunch);
  EXPECT_IMPORTS(ours.graphDestroy, cuGraphDestroy);
  EXPECT_IMPORTS(ours.graphExecDestroy, cuGraphExecDestroy);
}

TEST(Signatures, OfCuBlas) {
  const BlasLibrary ours{.library = nullptr};
  EXPECT_IMPORTS(ours.create, cublasCreate);
  EXPECT_IMPORTS(ours.setStream, cublasSetStream);
  EXPECT_IMPORTS(ours.setWorkspace, cublasSetWorkspace);
  EXPECT_IMPORTS(ours.setMathMode, cublasSetMathMode);
  // C++ has an overload of this one, for an older kind of code.
  using Gemm =
      cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                         const void *, const void *, cudaDataType, int, long long, const void *,
                         cudaDataType, int, long long, const void *, void *, cudaDataType, int,
                         long long, int, cublasComputeType_t, cublasGemmAlgo_t);
  expectSame(ours.gemm,
             static_cast<decltype(static_cast<Gemm>(cublasGemmStridedBatchedEx)) *>(nullptr),
             "cublasGemmStridedBatchedEx");
}

TEST(Signatures, AndConstants) {
  using Blas = BlasLibrary;
  const std::vector<std::pair<int, int>> pairs{
      {kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY},
      {Driver::Call<>::kMissing, CUDA_ERROR_NOT_FOUND},
      {kCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {kCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {kErrorLog, CU_JIT_ERROR_LOG_BUFFER},
      {kErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES},
      {kCaptureThreadLocal, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL},
      {kNonBlockingStream, CU_STREAM_NON_BLOCKING},
      {kUntimedEvent, CU_EVENT_DISABLE_TIMING},
      {sizeof(GraphUpdate), sizeof(CUgraphExecUpdateResultInfo)},
      {Blas::kAllocationFailed, CUBLAS_STATUS_ALLOC_FAILED},
      {Blas::kPlain, CUBLAS_OP_N},
      {Blas::kTransposed, CUBLAS_OP_T},
      {Blas::kFloat32, CUDA_R_32F},
      {Blas::kFloat64, CUDA_R_64F},
      {Blas::kFloat16, CUDA_R_16F},
      {Blas::kBFloat16, CUDA_R_16BF},
      {Blas::kCompute32, CUBLAS_COMPUTE_32F},
      {Blas::kCompute64, CUBLAS_COMPUTE_64F},
      {Blas::kDefaultAlgorithm, CUBLAS_GEMM_DEFAULT},
      {Blas::kFullPrecision,
       CUBLAS_DEFAULT_MATH | CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION}};
  for (const auto &[ours, theirs] : pairs)
    EXPECT_EQ(ours, theirs);
}

} // namespace
} // namespace tnp::cuda
#else
TEST(Signatures, NeedTheToolkit) { GTEST_SKIP() << "the CUDA toolkit's headers are not installed"; }
#endif
