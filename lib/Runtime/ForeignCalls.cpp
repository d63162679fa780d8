// Keeps a target's exceptions out of generated code, and copies a GPU's buffers for the host.
#include "Runtime/ForeignCalls.h"

#include "Runtime/Blocking.h"
#include "Runtime/Cuda/Gpu.h"

#include <memory>

namespace tnp::runtime {

SiteOfRun::SiteOfRun(const core::CallSite &site, const std::int64_t *extents) : site(site) {
  if (!extents)
    return;
  const std::size_t count = site.operands.size() + site.results.size();
  if (count > kMaxInlineArrays)
    many.resize(count);
  const std::span<Spec> specs = many.empty() ? std::span(few.emplace()).first(count) : many;
  auto next = specs.begin();
  for (const std::span<const Spec> list : {site.operands, site.results})
    for (const auto &[shape, dtype] : list) {
      *next++ = {{extents, extents + shape.size()}, dtype};
      extents += shape.size();
    }
  sized.emplace(site, specs);
}

std::int64_t callFromCode(const core::CallSite *site, void *const *buffers,
                          const std::int64_t *extents) noexcept {
  try {
    site->call.target->run(SiteOfRun(*site, extents).get(), {*site, buffers});
    return 0;
  } catch (...) {
    deferException();
    return 1;
  }
}

static void callThroughHost(cuda::Gpu &gpu, const core::CallSite &site, core::CallBuffers onGpu) {
  std::vector<std::vector<std::byte>> copies;
  std::vector<void *> addresses;
  for (const std::span<const Spec> specs : {site.operands, site.results})
    for (const Spec &spec : specs)
      addresses.push_back(copies.emplace_back(core::bufferBytes(spec)).data());
  const core::CallBuffers onHost(site, addresses.data());

  for (std::size_t operand = 0; operand < site.operands.size(); ++operand)
    if (const std::size_t bytes = core::bufferBytes(site.operands[operand]); bytes > 0)
      gpu.download(onHost.operands[operand], onGpu.operands[operand], bytes);
  site.call.target->run(site, onHost);
  for (std::size_t result = 0; result < site.results.size(); ++result)
    if (const std::size_t bytes = core::bufferBytes(site.results[result]); bytes > 0)
      gpu.upload(onGpu.results[result], onHost.results[result], bytes);
}

void callOnGpu(cuda::Gpu &gpu, const core::CallSite &site, void *const *buffers) {
  const core::CallBuffers onGpu(site, buffers);
  if (const cuda::Gpu::Current current(gpu); site.call.target->runOnGpu(site, onGpu, gpu.stream))
    return;
  callThroughHost(gpu, site, onGpu);
}

} // namespace tnp::runtime
