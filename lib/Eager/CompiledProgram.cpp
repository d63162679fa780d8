// Gives machine code its buffers, and turns its failure into an exception.
#include "Eager/CompiledProgram.h"

#include "Array/Node.h"
#include "Array/Placement.h"
#include "Core/GpuAbi.h"
#include "Eager/Copies.h"
#include "Runtime/Blocking.h"
#include "Runtime/Cuda/Driver.h"
#include "Runtime/Threads.h"

namespace tnp::eager {

CompiledProgram::CompiledProgram(const core::Program &program, compiler::Executable executable)
    : executable(std::move(executable)) {
  for (const core::ValueId output : program.outputs)
    outputs.push_back({program.specs[output]});
  for (const auto [input, output] : program.ties)
    outputs[output].input = input;
  double elements = 0;
  for (const core::Instruction &step : program.body) {
    isLong |= std::holds_alternative<core::Control>(step.operation);
    for (const core::ValueId operand : step.operands)
      elements += static_cast<double>(core::elementCount(program.specs[operand].shape));
  }
  isLong |= elements >= runtime::kLongWorkElements || !program.calls().empty();
}

bool CompiledProgram::isReadable(const Array &x, Device device) {
  const Node &node = concreteNodeOf(x);
  return node.device == device && isRowMajor(node) &&
         (!device.is_gpu() || cuda::addressOf(node.data) % abi::kGpuAlignment == 0);
}

Array CompiledProgram::asInput(const Array &x, Device device) {
  const Array there = moveTo(x, device);
  return isReadable(there, device) ? there : eager::copy(there);
}

/// Where the instruction at `position` of `source` is, as seen by the calling thread.
static core::Location locationIn(const core::Program &source, std::int64_t position) {
  const core::Location caller = core::currentLocation();
  core::Location location = source.locations().at(position);
  // The library's own functions have no lines.
  if (!location.file)
    return caller;
  // The scopes of a function's trace start at that function. Those of a loop have the caller's.
  if (caller.scope && location.scope && !std::string_view(location.scope).starts_with(caller.scope))
    location.scope = core::nestScopes(caller.scope, location.scope);
  return location;
}

[[noreturn, gnu::cold]] static void raise(const abi::Failure &failure,
                                          const core::Program *source) {
  try {
    runtime::rethrowDeferred();
    core::raise(failure);
  } catch (...) {
    if (source)
      core::locateException(locationIn(*source, failure.position).forUsers());
    throw;
  }
}

Arrays CompiledProgram::operator()(Arrays inputs, const core::Program *source) const {
  const Device device = executable.device;
  detail::SmallVector<void *, 16> buffers;
  for (Array &input : inputs) {
    if (!isReadable(input, device))
      input = asInput(input, device);
    buffers.push_back(nodeOf(input).data);
  }
  // The first output waits apart, and then takes over the inputs' vector, which saves a malloc.
  Array first;
  Arrays others;
  others.reserve(std::max<std::size_t>(outputs.size(), 1) - 1);
  for (const Output &output : outputs) {
    Array &result = &output == outputs.data() ? first : others.emplace_back();
    // The code takes no buffer for a tied output.
    result = output.input ? inputs[*output.input] : allocateArray(output.spec, device);
    if (!output.input)
      buffers.push_back(nodeOf(result).data);
  }
  const Array arena =
      executable.arenaBytes > 0 ? allocateArray({executable.arenaBytes, uint8}, device) : Array();
  buffers.push_back(executable.arenaBytes > 0 ? nodeOf(arena).data : nullptr);
  runtime::prepareThread();
  const abi::Failure failure = [&] {
    const runtime::BlockingSection running(isLong);
    return executable.runFunction(buffers.data());
  }();
  if (failure.message)
    raise(failure, source);
  if (isLong)
    runtime::rethrowDeferred();
  inputs.clear();
  if (!outputs.empty())
    inputs.push_back(std::move(first));
  std::ranges::move(others, std::back_inserter(inputs));
  return inputs;
}

} // namespace tnp::eager
