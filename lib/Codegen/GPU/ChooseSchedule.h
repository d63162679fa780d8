// Every choice of how a kernel runs on a GPU.
#pragma once

#include "Codegen/Kernels/KernelGraph.h"

namespace tnp::codegen {

/// For a GPU of that `capability`, as in `sm_80`.
kernel::GpuAttr chooseGpuSchedule(const KernelGraph &graph, int capability);

} // namespace tnp::codegen
