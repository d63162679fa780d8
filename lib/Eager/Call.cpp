// Gives a call's target row-major operands, and new arrays for its results.
#include "Eager/Call.h"

#include "Array/Node.h"
#include "Core/FloatEnvironment.h"
#include "Eager/Copies.h"
#include "Runtime/Blocking.h"
#include "Runtime/Cuda/Gpu.h"
#include "Runtime/ForeignCalls.h"

namespace tnp::eager {

Arrays run(core::Call call, Operands operands, Device device) {
  std::vector<Spec> specs;
  specs.reserve(operands.size());
  for (const Array *operand : operands)
    specs.push_back(concreteNodeOf(*operand).spec);
  const core::CallSite site(std::move(call), std::move(specs));

  // One list keeps the operands' copies alive, and ends as that of the results.
  Arrays arrays;
  arrays.reserve(operands.size() + site.results.size());
  for (const Array *operand : operands)
    arrays.push_back(rowMajor(moveTo(*operand, device)));
  for (const Spec &result : site.results)
    arrays.push_back(allocateArray(result, device));
  detail::SmallVector<void *, 8> buffers;
  for (const Array &array : arrays)
    buffers.push_back(nodeOf(array).data);
  {
    const runtime::BlockingSection running;
    const core::DefaultFloatEnvironment environment;
    if (device.is_gpu())
      runtime::callOnGpu(cuda::Gpu::of(device), site, buffers.data());
    else
      site.call.target->run(site, {site, buffers.data()});
  }
  arrays.erase(arrays.begin(), arrays.begin() + std::ssize(operands));
  return arrays;
}

} // namespace tnp::eager
