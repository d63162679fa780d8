// The kernels of one compiled module, on one GPU.
#pragma once

#include "Core/Abi.h"
#include "Runtime/Cuda/Commands.h"

#include <string_view>

namespace tnp::cuda {

class Code {
public:
  /// Has the driver compile `ptx`. `names` is the module's `abi::kKernelListName`.
  Code(Gpu &gpu, const char *ptx, std::string_view names);
  Code(const Code &) = delete;
  ~Code();

  /// Each of these calls the module's `entry`, and submits the work that it asks for.
  void runKernel(abi::Entry entry, void *const *buffers, const std::int64_t *layout);
  abi::Failure runFunction(abi::Entry entry, void *const *buffers, const std::int64_t *layout);

private:
  struct Unloader {
    void operator()(Module module) const noexcept;
    Gpu *gpu;
  };

  Gpu &gpu;
  std::unique_ptr<CUmod_st, Unloader> module;
  std::vector<Function> kernels;
  Graphs graphs;
};

} // namespace tnp::cuda
