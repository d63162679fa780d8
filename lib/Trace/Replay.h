// Runs a program one primitive at a time.
#pragma once

#include "Core/Program.h"
#include "Trace/Bind.h"

#include <vector>

namespace tnp::tracing {

/// Binds one instruction. `valueOf(id)` is the variable that holds a value.
void replayStep(const core::Instruction &step, const auto &valueOf) {
  detail::SmallVector<const Array *, 4> operands;
  for (const core::ValueId operand : step.operands)
    operands.push_back(&valueOf(operand));
  if (const auto *primitive = std::get_if<core::Primitive>(&step.operation)) {
    valueOf(step.results[0]) = bindAll(*primitive, operands, step.weak);
  } else if (const auto *check = std::get_if<core::Check>(&step.operation)) {
    bindCheck(*check, *operands[0]);
  } else {
    Arrays arrays;
    for (const Array *operand : operands)
      arrays.push_back(*operand);
    arrays = bindControl(std::get<core::Control>(step.operation), std::move(arrays));
    for (std::size_t result = 0; result < arrays.size(); ++result)
      valueOf(step.results[result]) = std::move(arrays[result]);
  }
}

/// Going through `bind` makes the program visible to the traces and tapes around the caller.
/// That is all that it takes for transformations to nest in any order.
std::vector<Array> replay(const core::Program &program, std::vector<Array> inputs);

/// The same, for results that a user gets. Each is a new array, even where simplifying has made it
/// equal to an input or to another, so that a tape can watch it by itself. None shows the
/// host's later writes.
std::vector<Array> replayAsCall(const core::Program &program, std::vector<Array> inputs);

} // namespace tnp::tracing
