// Loads PTX, and runs the host code that launches its kernels.
#include "Runtime/Cuda/Code.h"

#include "Core/Text.h"
#include "Runtime/Cuda/Call.h"
#include "tnp/error.h"

#include <array>
#include <bit>
#include <sstream>

namespace tnp::cuda {

static Module load(const char *ptx) {
  std::array<char, 4096> log{};
  std::array options{kErrorLog, kErrorLogBytes};
  std::array<void *, 2> values{log.data(), std::bit_cast<void *>(log.size() - 1)};
  Module module = nullptr;
  try {
    driver().moduleLoadDataEx(&module, ptx, options.size(), options.data(), values.data());
  } catch (const DeviceError &error) {
    core::fail<DeviceError>(error.what(), log[0] != '\0' ? "\n" : "", log.data());
  }
  return module;
}

Code::Code(Gpu &gpu, const char *ptx, std::string_view names) : gpu(gpu), module(nullptr, {&gpu}) {
  const Gpu::Current current(gpu);
  module.reset(gpu.needingMemory([&] { return load(ptx); }));
  std::istringstream list{std::string(names)};
  for (std::string name; list >> name;) {
    Function &kernel = kernels.emplace_back();
    gpu.needingMemory([&] { driver().moduleGetFunction(&kernel, module.get(), name.c_str()); });
  }
}

// The kernels may still be waiting for their turn.
Code::~Code() { gpu.drain(); }

void Code::Unloader::operator()(Module module) const noexcept {
  const Gpu::Current current(*gpu);
  driver().moduleUnload.attempt(module);
}

void Code::runKernel(abi::Entry entry, void *const *buffers, const std::int64_t *layout) {
  Call call(gpu, kernels);
  entry(buffers, layout, nullptr);
  call.finish(nullptr);
}

abi::Failure Code::runFunction(abi::Entry entry, void *const *buffers, const std::int64_t *layout) {
  Call call(gpu, kernels);
  entry(buffers, layout, nullptr);
  return call.finish(&graphs);
}

} // namespace tnp::cuda
