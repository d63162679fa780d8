// The part of the CUDA driver API that tnp uses. A test holds it against `cuda.h`.
#pragma once

#include "Runtime/Cuda/Library.h"

#include <cstddef>
#include <cstdint>

struct CUctx_st;
struct CUevent_st;
struct CUfunc_st;
struct CUgraph_st;
struct CUgraphExec_st;
struct CUgraphNode_st;
struct CUmod_st;
struct CUstream_st;

namespace tnp::cuda {

using Address = unsigned long long;
using Context = CUctx_st *;
using Event = CUevent_st *;
using Function = CUfunc_st *;
using Graph = CUgraph_st *;
using GraphExec = CUgraphExec_st *;
using Module = CUmod_st *;
using Stream = CUstream_st *;

struct GraphUpdate {
  int result;
  CUgraphNode_st *node, *fromNode;
};

inline constexpr int kOutOfMemory = 2;
inline constexpr int kCapabilityMajor = 75, kCapabilityMinor = 76;
inline constexpr int kErrorLog = 5, kErrorLogBytes = 6;
inline constexpr int kCaptureThreadLocal = 1;
inline constexpr unsigned kNonBlockingStream = 1, kUntimedEvent = 2;

inline Address addressOf(const void *pointer) { return reinterpret_cast<Address>(pointer); }

/// Throws a MemoryError or a DeviceError, with the driver's own words for `error`.
[[noreturn]] void failInDriver(const char *function, int error);

struct Driver {
  template <class... Parameters> using Call = Import<failInDriver, Parameters...>;

  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);

  Call<unsigned> init{library, "cuInit"};
  Call<int, const char **> getErrorName{library, "cuGetErrorName"};
  Call<int, const char **> getErrorString{library, "cuGetErrorString"};

  Call<int *> deviceGetCount{library, "cuDeviceGetCount"};
  Call<int *, int> deviceGet{library, "cuDeviceGet"};
  Call<int *, int, int> deviceGetAttribute{library, "cuDeviceGetAttribute"};
  Call<std::size_t *, int> deviceTotalMem{library, "cuDeviceTotalMem_v2"};
  Call<Context *, int> primaryCtxRetain{library, "cuDevicePrimaryCtxRetain"};
  Call<Context> ctxPushCurrent{library, "cuCtxPushCurrent_v2"};
  Call<Context *> ctxPopCurrent{library, "cuCtxPopCurrent_v2"};
  Call<> ctxSynchronize{library, "cuCtxSynchronize"};

  Call<Stream *, unsigned> streamCreate{library, "cuStreamCreate"};
  Call<Stream> streamSynchronize{library, "cuStreamSynchronize"};
  Call<Stream, Event, unsigned> streamWaitEvent{library, "cuStreamWaitEvent"};
  Call<Event *, unsigned> eventCreate{library, "cuEventCreate"};
  Call<Event, Stream> eventRecord{library, "cuEventRecord"};

  Call<Address *, std::size_t> memAlloc{library, "cuMemAlloc_v2"};
  Call<Address> memFree{library, "cuMemFree_v2"};
  Call<Address, const void *, std::size_t, Stream> memcpyHtoDAsync{library, "cuMemcpyHtoDAsync_v2"};
  Call<void *, Address, std::size_t, Stream> memcpyDtoHAsync{library, "cuMemcpyDtoHAsync_v2"};
  Call<Address, Context, Address, Context, std::size_t, Stream> memcpyPeerAsync{
      library, "cuMemcpyPeerAsync"};
  Call<Address, unsigned char, std::size_t, Stream> memsetD8Async{library, "cuMemsetD8Async"};

  Call<Module *, const void *, unsigned, int *, void **> moduleLoadDataEx{library,
                                                                          "cuModuleLoadDataEx"};
  Call<Module> moduleUnload{library, "cuModuleUnload"};
  Call<Function *, Module, const char *> moduleGetFunction{library, "cuModuleGetFunction"};
  Call<Function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Stream,
       void **, void **>
      launchKernel{library, "cuLaunchKernel"};

  Call<Stream, int> streamBeginCapture{library, "cuStreamBeginCapture_v2"};
  Call<Stream, Graph *> streamEndCapture{library, "cuStreamEndCapture"};
  Call<GraphExec *, Graph, unsigned long long> graphInstantiate{library,
                                                                "cuGraphInstantiateWithFlags"};
  Call<GraphExec, Graph, GraphUpdate *> graphExecUpdate{library, "cuGraphExecUpdate_v2"};
  Call<GraphExec, Stream> graphLaunch{library, "cuGraphLaunch"};
  Call<Graph> graphDestroy{library, "cuGraphDestroy"};
  Call<GraphExec> graphExecDestroy{library, "cuGraphExecDestroy"};
};

/// The first call loads it.
const Driver &driver();
/// Initializes it, for this process and none of its forked children.
void startDriver();

} // namespace tnp::cuda
