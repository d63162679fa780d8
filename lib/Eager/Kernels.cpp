// Compiles the kernels that the table lacks.
#include "Eager/Kernels.h"

#include "Core/Assert.h"
#include "Core/ExtentScope.h"
#include "Runtime/Blocking.h"

namespace tnp::eager {

const compiler::Executable &KernelTable::add(KernelKey key, const FusedFunction &function) {
  // The compiler is told only what the key holds, so the kernel suits every launch that finds it.
  // Its symbols are its own, and mean nothing to a trace that may be under way.
  const core::ExtentScope::Suspension apart;
  std::vector<Spec> specs;
  std::vector<core::Dims> strides;
  for (const BufferType type : key.buffers) {
    specs.push_back(type.spec());
    strides.push_back(type.strides());
  }
  const core::Program program = function.programFor(std::span(specs).first(specs.size() - 1));
  TNP_ASSERT(program.outputs.size() == 1 && program.specs[program.outputs[0]] == specs.back(),
             "the last buffer of a launch has the type of its function's result");

  const runtime::BlockingSection compiling;
  auto *entry = new Entry{.kernel = compiler::compileKernel(program, strides, key.device),
                          .function = {key.function.begin(), key.function.end()},
                          .buffers = {key.buffers.begin(), key.buffers.end()}};
  TNP_ASSERT(entry->key == key, "a kernel is found by the key that it was compiled for");
  // An exchange that fails sets `next` to the bucket's first entry, for the next try.
  while (!bucketOf(key).compare_exchange_weak(entry->next, entry)) {
  }
  return entry->kernel;
}

const compiler::Executable &KernelTable::add(KernelKey key, const core::Primitive &primitive) {
  const auto apply = [&](core::Program &program, const core::ValueIds &inputs) {
    return program.append(primitive, inputs);
  };
  const auto programFor = [&](std::span<const Spec> specs) { return programOf(specs, apply); };
  return add(key, FusedFunction{nullptr, programFor});
}

} // namespace tnp::eager
