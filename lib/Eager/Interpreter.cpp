// Runs a program one primitive at a time, and drops each value after its last use.
#include "Eager/Interpreter.h"

#include "Array/Node.h"
#include "Array/Placement.h"
#include "Eager/Control.h"

#include <unordered_set>
#include <utility>

namespace tnp::eager {

Arrays Interpreter::runProgram(const core::Program &program, Arrays inputs) const {
  std::vector<int> usesLeft(program.specs.size());
  for (const core::Instruction &step : program.body)
    for (core::ValueId operand : step.operands)
      ++usesLeft[operand];
  for (core::ValueId output : program.outputs)
    ++usesLeft[output];

  Arrays values(program.specs.size());
  for (std::size_t input = 0; input < inputs.size(); ++input)
    if (usesLeft[program.inputs[input]] > 0)
      values[program.inputs[input]] = std::move(inputs[input]);
  inputs.clear();

  for (const core::Instruction &step : program.body) {
    runStep(step, [&](core::ValueId id) -> Array & { return values[id]; });
    for (core::ValueId operand : step.operands)
      if (--usesLeft[operand] == 0)
        values[operand] = Array();
  }

  Arrays outputs;
  outputs.reserve(program.outputs.size());
  for (core::ValueId output : program.outputs)
    outputs.push_back(values[output]);
  return outputs;
}

Arrays Interpreter::call(const core::Program &program, Arrays inputs) const {
  Arrays outputs = runProgram(program, std::move(inputs));
  // An alias for each would hide from a tape that one result was computed from another.
  std::unordered_set<core::ValueId> seen(program.inputs.begin(), program.inputs.end());
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    Array &output = outputs[position];
    const bool isNew = seen.insert(program.outputs[position]).second;
    if (isLent(output))
      output = apply(core::Convert{output.dtype()}, std::array{&std::as_const(output)}, false);
    else if (!isNew)
      output = apply(core::Reshape{output.shape()}, std::array{&std::as_const(output)},
                     output.is_weak());
  }
  return outputs;
}

Array Interpreter::apply(const core::Primitive &primitive, Operands operands, bool weak) const {
  return run(primitive, operands, placeOf(operands), weak);
}

void Interpreter::apply(const core::Check &check, const Array &x) const { run(check, x); }

Arrays Interpreter::apply(const core::Control &control, Arrays operands) const {
  return run(control, std::move(operands));
}

} // namespace tnp::eager
