// Records on tapes.
#include "Trace/Tape.h"

#include <algorithm>

namespace tnp::tracing {

static Tape *asTape(Recorder *recorder) {
  return recorder && recorder->kind() == Recorder::Kind::Tape ? static_cast<Tape *>(recorder)
                                                              : nullptr;
}

static bool hasTangents(const Array &x) { return core::isInexact(x.dtype()); }

template <class Operation>
void Tape::noteOnAll(const Operation &operation, Operands operands,
                     std::span<const Array> results) {
  if (std::ranges::any_of(results, hasTangents))
    for (Tape *tape = asTape(innermost()); tape; tape = asTape(tape->outer()))
      if (std::ranges::any_of(operands, [&](const Array *x) { return tape->follows(*x); }))
        tape->note(operation, operands, results);
}

template void Tape::noteOnAll(const core::Primitive &, Operands, std::span<const Array>);
template void Tape::noteOnAll(const core::Control &, Operands, std::span<const Array>);

bool Tape::anyFollows(const Array &x) {
  for (const Tape *tape = asTape(innermost()); tape; tape = asTape(tape->outer()))
    if (tape->follows(x))
      return true;
  return false;
}

void Tape::watch(const Array &source) {
  if (hasTangents(source) && !follows(source))
    recorded.followed.emplace(&nodeOf(source), recorded.addInput(source));
}

void Tape::note(core::Operation operation, Operands operands, std::span<const Array> results) {
  core::Instruction step{std::move(operation), {}, {}};
  for (const Array *operand : operands) {
    const std::optional<core::ValueId> id = recorded.find(*operand);
    step.operands.push_back(id ? *id : recorded.addInput(*operand));
  }
  for (const Array &result : results) {
    recorded.values.push_back(result);
    step.results.push_back(recorded.program.addValue(result.spec()));
    if (hasTangents(result))
      recorded.followed.emplace(&nodeOf(result), step.results.back());
  }
  recorded.program.body.push_back(std::move(step));
  if (results.size() > 1 || !isLent(*operands[0]))
    return;
  // This is a copy of what the host may change. Adding an input to it keeps any fold from putting
  // the original in its place. The sum is among the recorded values, so it never runs.
  core::ValueId &copy = recorded.followed[&nodeOf(results[0])];
  const core::ValueIds terms{copy, recorded.addInput(results[0])};
  recorded.values.push_back(results[0]);
  copy = recorded.program.append(core::Arithmetic{core::Opcode::Add}, terms);
}

} // namespace tnp::tracing
