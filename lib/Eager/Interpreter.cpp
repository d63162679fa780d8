// Runs a program one primitive at a time, and drops each value after its last use.
#include "Eager/Interpreter.h"

#include "Array/Node.h"
#include "Array/Placement.h"
#include "Eager/Call.h"
#include "Eager/Control.h"

#include <utility>

namespace tnp::eager {

Arrays Interpreter::runProgram(const core::Program &program, Arrays inputs) const {
  TNP_ASSERT(inputs.size() == program.inputs.size(), "a program gets an array for each input");
  std::vector<int> usesLeft(program.specs.size());
  for (const core::Instruction &step : program.body)
    for (core::ValueId operand : step.operands)
      ++usesLeft[operand];
  for (core::ValueId output : program.outputs)
    ++usesLeft[output];

  // Each value is dropped at its last use, so that its memory can serve the next result.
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
  // Only a repeated value gets an alias. One for every result would hide from a tape that one
  // result was computed from another.
  std::vector<bool> seen(program.specs.size());
  for (const core::ValueId input : program.inputs)
    seen[input] = true;
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    Array &output = outputs[position];
    const bool isNew = !seen[program.outputs[position]];
    seen[program.outputs[position]] = true;
    if (isLent(output))
      output = apply(core::Copy{.dense = true}, std::array{&std::as_const(output)}, false);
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

Arrays Interpreter::apply(const core::Call &foreign, Operands operands) const {
  return run(foreign, operands, placeOf(operands));
}

} // namespace tnp::eager
