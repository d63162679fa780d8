// Declares the part of the CUDA driver and of cuBLAS that the stand-in offers.
#pragma once

#include "Error.h"

#include <cstddef>
#include <cstdint>

namespace standin {

/// A context, stream, event, module, function, graph or cuBLAS handle. These are pointers in
/// NVIDIA's headers; here they are numbers that are never reused, so a stale one is recognized.
using Handle = uintptr_t;
using Address = uint64_t;

// Values from cuda.h.
constexpr int kMultiprocessorCount = 16, kCapabilityMajor = 75, kCapabilityMinor = 76;
constexpr int kInfoLog = 3, kInfoLogSize = 4, kErrorLog = 5, kErrorLogSize = 6;
constexpr int kCaptureGlobal = 0, kCaptureThreadLocal = 1, kCaptureRelaxed = 2;
constexpr int kTopologyChanged = 2, kNodeTypeChanged = 3;
constexpr unsigned kNonBlocking = 1;
constexpr Handle kLegacyStream = 1, kPerThreadStream = 2;

// Values from cublas_api.h and library_types.h.
constexpr int kBlasNotInitialized = 1, kBlasInvalidValue = 7, kBlasExecutionFailed = 13,
              kBlasNotSupported = 15;
constexpr int kReal32 = 0, kReal64 = 1, kReal16 = 2, kRealBrain16 = 14;
constexpr int kCompute32 = 68, kCompute32Pedantic = 69, kCompute64 = 70, kCompute64Pedantic = 71;
constexpr int kPedanticMath = 2, kNoReducedPrecisionReduction = 16;

struct UpdateResult {
  int result;
  Handle errorNode, errorFromNode;
};

extern "C" {

Status cuInit(unsigned flags);
Status cuGetErrorName(Status status, const char **name);
/// Describes the latest failure that had this status.
Status cuGetErrorString(Status status, const char **text);
Status cuDeviceGetCount(int *count);
Status cuDeviceGet(int *device, int ordinal);
Status cuDeviceGetAttribute(int *value, int attribute, int device);
Status cuDeviceTotalMem_v2(size_t *bytes, int device);
Status cuDevicePrimaryCtxRetain(Handle *context, int device);
Status cuCtxPushCurrent_v2(Handle context);
Status cuCtxPopCurrent_v2(Handle *context);
Status cuCtxGetCurrent(Handle *context);

Status cuStreamCreate(Handle *stream, unsigned flags);
Status cuStreamSynchronize(Handle stream);
Status cuCtxSynchronize();
Status cuStreamWaitEvent(Handle stream, Handle event, unsigned flags);
Status cuEventCreate(Handle *event, unsigned flags);
Status cuEventRecord(Handle event, Handle stream);
Status cuEventDestroy_v2(Handle event);

Status cuMemAlloc_v2(Address *address, size_t bytes);
Status cuMemFree_v2(Address address);
Status cuMemcpyHtoDAsync_v2(Address to, const void *from, size_t bytes, Handle stream);
Status cuMemcpyDtoHAsync_v2(void *to, Address from, size_t bytes, Handle stream);
Status cuMemcpyPeerAsync(Address to, Handle toContext, Address from, Handle fromContext,
                         size_t bytes, Handle stream);
Status cuMemsetD8Async(Address to, unsigned char value, size_t bytes, Handle stream);

Status cuModuleLoadDataEx(Handle *module, const void *image, unsigned count, int *options,
                          void **values);
Status cuModuleUnload(Handle module);
Status cuModuleGetFunction(Handle *function, Handle module, const char *name);
Status cuLaunchKernel(Handle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                      unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                      Handle stream, void **arguments, void **extra);

Status cuStreamBeginCapture_v2(Handle stream, int mode);
Status cuStreamEndCapture(Handle stream, Handle *graph);
Status cuGraphInstantiateWithFlags(Handle *executable, Handle graph, unsigned long long flags);
Status cuGraphExecUpdate_v2(Handle executable, Handle graph, UpdateResult *result);
Status cuGraphLaunch(Handle executable, Handle stream);
Status cuGraphDestroy(Handle graph);
Status cuGraphExecDestroy(Handle executable);

int cublasCreate_v2(Handle *handle);
int cublasSetStream_v2(Handle handle, Handle stream);
int cublasSetWorkspace_v2(Handle handle, Address workspace, size_t bytes);
int cublasSetMathMode(Handle handle, int mode);
/// Describes the latest failure that had this status.
const char *cublasGetStatusString(int status);
int cublasGemmStridedBatchedEx(Handle handle, int transposeA, int transposeB, int m, int n, int k,
                               const void *alpha, Address a, int typeA, int leadingA,
                               long long strideA, Address b, int typeB, int leadingB,
                               long long strideB, const void *beta, Address c, int typeC,
                               int leadingC, long long strideC, int batches, int computeType,
                               int algorithm);

/// How often the function that is exported as `name` was called. The name "kernels run" counts
/// the kernels that were executed.
long standInCount(const char *name);
/// Clears faults and drops pending work and captures. Memory, handles and counts stay.
void standInReset();
}

} // namespace standin
