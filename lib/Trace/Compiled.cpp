// Gives machine code its buffers, and turns its failure into an exception.
#include "Trace/Compiled.h"

#include "Runtime/Blocking.h"
#include "Runtime/Memory.h"
#include "Runtime/Threads.h"
#include "Trace/Eager/Eager.h"
#include "Trace/Node.h"

namespace tnp::tracing {

Compiled::Compiled(const core::Program &program, jit::Executable executable)
    : executable(std::move(executable)) {
  for (const core::ValueId output : program.outputs)
    outputSpecs.push_back(program.specs[output]);
  double elements = 0;
  for (const core::Instruction &step : program.body) {
    isLong |= std::holds_alternative<core::Control>(step.operation);
    for (const core::ValueId operand : step.operands)
      elements += static_cast<double>(core::elementCount(program.specs[operand].shape));
  }
  isLong |= elements >= runtime::kLongWorkElements;
}

Arrays Compiled::operator()(Arrays inputs) const {
  detail::SmallVector<void *, 16> buffers;
  for (Array &input : inputs) {
    if (!isRowMajor(concreteNodeOf(input)))
      input = eager::copy(input);
    buffers.push_back(nodeOf(input).data);
  }
  Arrays outputs;
  outputs.reserve(outputSpecs.size());
  for (const Spec &spec : outputSpecs)
    buffers.push_back(nodeOf(outputs.emplace_back(allocateArray(spec))).data);
  const runtime::Block arena =
      executable.arenaBytes > 0 ? runtime::allocateBlock(executable.arenaBytes) : nullptr;
  buffers.push_back(arena.get());
  runtime::prepareThread();
  abi::Failure failure;
  {
    const runtime::BlockingSection running(isLong);
    executable.entry(buffers.data(), nullptr, &failure);
  }
  if (failure.message)
    core::raise(failure);
  return outputs;
}

} // namespace tnp::tracing
