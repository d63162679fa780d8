// Records on tapes, has the passes differentiate a record, and replays the result.
#include "Trace/Tape.h"

#include "Core/Fingerprint.h"
#include "Jit/Transform.h"
#include "Trace/BoundedCache.h"
#include "Trace/Replay.h"

#include <algorithm>
#include <utility>

namespace tnp::trace {
using core::Program;
using core::ValueId;

static Tape *asTape(Recorder *recorder) {
  return recorder && recorder->kind() == Recorder::Kind::Tape ? static_cast<Tape *>(recorder)
                                                              : nullptr;
}

void Tape::noteOnAll(const core::Primitive &primitive, Operands operands, const Array &result) {
  if (core::isFloat(result.dtype()))
    for (Tape *tape = asTape(innermost()); tape; tape = asTape(tape->outer()))
      tape->note(primitive, operands, result);
}

bool Tape::anyFollows(const Array &x) {
  for (const Tape *tape = asTape(innermost()); tape; tape = asTape(tape->outer()))
    if (tape->follows(x))
      return true;
  return false;
}

ValueId Tape::addInput(const Array &x) {
  values.push_back(x);
  return program.addInput(x.spec());
}

void Tape::watch(const Array &source) {
  if (core::isFloat(source.dtype()) && !follows(source))
    followed.emplace(&nodeOf(source), addInput(source));
}

void Tape::note(const core::Primitive &primitive, Operands operands, const Array &result) {
  if (std::ranges::none_of(operands, [&](const Array *operand) { return follows(*operand); }))
    return;
  core::ValueIds ids;
  for (const Array *operand : operands)
    ids.push_back(follows(*operand) ? followed.at(&nodeOf(*operand)) : addInput(*operand));
  values.push_back(result);
  followed.emplace(&nodeOf(result), program.append(primitive, ids));
}

/// The position of the input whose gradient is that of each source. For a value that was computed
/// on the tape, it is a new input that gets added to that value. The sum is among the recorded
/// values, so it never runs.
std::vector<unsigned> Tape::inputsFor(const std::vector<ValueId> &sources) {
  std::unordered_map<ValueId, ValueId> inputOf;
  for (const ValueId source : sources)
    inputOf.emplace(source, source);
  for (core::Instruction &step : std::exchange(program.body, {})) {
    const ValueId result = step.result;
    program.body.push_back(std::move(step));
    if (!inputOf.contains(result))
      continue;
    const Array value = values[result];
    const ValueId nudge = inputOf[result] = addInput(value);
    values.push_back(value);
    const ValueId plain = program.body.back().result = program.addValue(value.spec());
    program.body.push_back({core::Arithmetic{core::Opcode::Add}, {plain, nudge}, result});
  }
  std::vector<unsigned> positions;
  positions.reserve(sources.size());
  for (const ValueId source : sources)
    positions.push_back(std::ranges::lower_bound(program.inputs, inputOf[source]) -
                        program.inputs.begin());
  return positions;
}

/// Differentiates `record`, whose outputs are the target and then every value that it computes.
/// The forward part takes those values as further inputs, so it computes only what is new.
static jit::Pullback pullbackOf(const Program &record, std::span<const unsigned> sources) {
  jit::Pullback pullback = jit::differentiate(record, sources);
  Program &forward = pullback.forward;
  const auto residuals = forward.outputs.begin() + std::ssize(record.outputs);
  forward.inputs.insert(forward.inputs.end(), forward.outputs.begin(), residuals);
  forward.outputs.erase(forward.outputs.begin(), residuals);
  forward.prune();
  return pullback;
}

std::vector<Array> Tape::pullBack(const std::vector<unsigned> &positions, const Spec &target) {
  for (const core::Instruction &step : program.body)
    program.outputs.push_back(step.result);
  const auto pullback =
      BoundedCache<jit::Pullback>::get(program.fingerprint() + core::keyOf(positions),
                                       [&] { return pullbackOf(program, positions); });

  std::vector<Array> recorded;
  for (const std::vector<ValueId> *ids : {&program.inputs, &program.outputs})
    for (ValueId id : *ids)
      recorded.push_back(values[id]);
  values.clear();
  std::vector<Array> residuals = replay(pullback->forward, std::move(recorded));
  residuals.push_back(constant(1, target));
  return replayAsCall(pullback->backward, std::move(residuals));
}

std::vector<std::optional<Array>> Tape::gradient(const Array &target,
                                                 const std::vector<Array> &sources) {
  stop();
  // Each distinct source that the target depends on gets one slot among the cotangents.
  std::vector<ValueId> connected;
  std::unordered_map<const Node *, std::size_t> slots;
  if (follows(target)) {
    program.outputs = {followed.at(&nodeOf(target))};
    const std::vector<bool> needed = program.prune();
    for (const Array &source : sources)
      if (const auto found = followed.find(&nodeOf(source));
          found != followed.end() && needed[found->second] &&
          slots.emplace(found->first, connected.size()).second)
        connected.push_back(found->second);
  }
  const std::vector<Array> cotangents =
      connected.empty() ? std::vector<Array>() : pullBack(inputsFor(connected), target.spec());
  values.clear();

  std::vector<std::optional<Array>> gradients;
  gradients.reserve(sources.size());
  for (const Array &source : sources) {
    const auto slot = slots.find(&nodeOf(source));
    gradients.push_back(slot == slots.end() ? std::nullopt
                                            : std::optional(cotangents[slot->second]));
  }
  return gradients;
}

} // namespace tnp::trace
