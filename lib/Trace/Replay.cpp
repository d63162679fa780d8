// Runs a program one primitive at a time, and drops each value after its last use.
#include "Trace/Replay.h"

#include "Trace/Snapshots.h"

#include <unordered_set>
#include <utility>

namespace tnp::tracing {

std::vector<Array> replay(const core::Program &program, std::vector<Array> inputs) {
  std::vector<int> usesLeft(program.specs.size());
  for (const core::Instruction &step : program.body)
    for (core::ValueId operand : step.operands)
      ++usesLeft[operand];
  for (core::ValueId output : program.outputs)
    ++usesLeft[output];

  std::vector<Array> values(program.specs.size());
  for (std::size_t input = 0; input < inputs.size(); ++input)
    if (usesLeft[program.inputs[input]] > 0)
      values[program.inputs[input]] = std::move(inputs[input]);
  inputs.clear();

  for (const core::Instruction &step : program.body) {
    replayStep(step, [&](core::ValueId id) -> Array & { return values[id]; });
    for (core::ValueId operand : step.operands)
      if (--usesLeft[operand] == 0)
        values[operand] = Array();
  }

  std::vector<Array> outputs;
  outputs.reserve(program.outputs.size());
  for (core::ValueId output : program.outputs)
    outputs.push_back(values[output]);
  return outputs;
}

std::vector<Array> replayAsCall(const core::Program &program, std::vector<Array> inputs) {
  std::vector<Array> outputs = replay(program, std::move(inputs));
  // An alias for each would hide from a tape that one result was computed from another.
  std::unordered_set<core::ValueId> seen(program.inputs.begin(), program.inputs.end());
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    Array &output = outputs[position];
    const bool isNew = seen.insert(program.outputs[position]).second;
    if (isLent(output))
      output = unshared(output);
    else if (!isNew)
      output = alias(output);
  }
  return outputs;
}

} // namespace tnp::tracing
