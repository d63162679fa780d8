// Records on tapes.
#include "Tracing/Tapes/Tape.h"

#include <algorithm>

namespace tnp::tracing {

static Tape *asTape(Recorder *recorder) {
  return recorder && recorder->kind() == Recorder::Kind::Tape ? static_cast<Tape *>(recorder)
                                                              : nullptr;
}

Tape::Tape(bool isPrivate, bool isPersistent)
    : Recorder(Kind::Tape), mark(newMark(isPrivate)), persists(isPersistent) {
  resume();
}

Tape::~Tape() { finish(); }

void Tape::resume() {
  start();
  if (!std::exchange(isRecording, true))
    ++recordingTapes;
  // An array has room for one mark, which must do for all the tapes that follow it.
  if (const Tape *around = asTape(outer()); around && recorded.followed.empty())
    mark.serial = around->mark.serial;
  // A tape may resume on another thread. From then on, it is the earlier one that it cannot see.
  if (const TapeMark earlier = std::exchange(mark, onThisThread(mark)); earlier != mark)
    for (const auto &[node, id] : recorded.followed)
      if (node->follower.load(std::memory_order_relaxed) == earlier)
        node->follower.store(mark, std::memory_order_relaxed);
}

void Tape::pause() {
  stop();
  if (std::exchange(isRecording, false))
    --recordingTapes;
}

Record Tape::finish() {
  pause();
  // Each array that carries this tape's mark gets that of another tape that follows it, or none.
  for (const auto &[node, id] : recorded.followed)
    if (node->follower.load(std::memory_order_relaxed).serial == mark.serial) {
      const Tape *heir = followerOf(recorded.values[id]);
      node->follower.store(heir ? heir->mark : TapeMark{}, std::memory_order_relaxed);
    }
  return std::exchange(recorded, {});
}

template <class Operation>
void Tape::noteOnAll(const Operation &operation, Operands operands,
                     std::span<const Array> results) {
  passMarks(operands, results);
  if (std::ranges::any_of(results, hasTangents))
    for (Tape *tape = asTape(innermost()); tape; tape = asTape(tape->outer()))
      if (std::ranges::any_of(operands, [&](const Array *x) { return tape->follows(*x); }))
        tape->note(operation, operands, results);
}

template void Tape::noteOnAll(const core::Primitive &, Operands, std::span<const Array>);
template void Tape::noteOnAll(const core::Control &, Operands, std::span<const Array>);
template void Tape::noteOnAll(const core::Call &, Operands, std::span<const Array>);

bool Tape::anyFollows(const Array &x) {
  for (const Tape *tape = asTape(innermost()); tape; tape = asTape(tape->outer()))
    if (tape->follows(x))
      return true;
  return false;
}

const Tape *Tape::followerOf(const Array &x) {
  for (Recorder *recorder = innermost(); recorder; recorder = recorder->outer())
    if (const Tape *tape = asTape(recorder); tape && tape->follows(x))
      return tape;
  return nullptr;
}

void Tape::follow(const Array &x, core::ValueId id) {
  recorded.followed.emplace(&nodeOf(x), id);
  std::atomic<TapeMark> &follower = nodeOf(x).follower;
  // A private mark wins, since only that one makes a use on another thread an error at once.
  if (mark.isPrivate != 0 || follower.load(std::memory_order_relaxed).serial == 0)
    follower.store(mark, std::memory_order_relaxed);
}

void Tape::watch(const Array &source) {
  if (hasTangents(source) && !follows(source))
    follow(source, recorded.addInput(source));
}

bool Tape::missed(const Array &x) const {
  return nodeOf(x).missedBy.load(std::memory_order_relaxed).serial == mark.serial;
}

void Tape::note(core::Operation operation, Operands operands, std::span<const Array> results) {
  TNP_ASSERT(recorded.values.size() == recorded.program.specs.size(),
             "a record holds an array for each value of its program");
  core::Instruction &step = recorded.program.body.emplace_back(std::move(operation));
  for (const Array *operand : operands) {
    const std::optional<core::ValueId> id = recorded.find(*operand);
    step.operands.push_back(id ? *id : recorded.addInput(*operand));
  }
  for (const Array &result : results) {
    recorded.values.push_back(result);
    step.results.push_back(recorded.program.addValue(result.spec()));
    if (hasTangents(result))
      follow(result, step.results.back());
  }
  if (results.size() > 1 || !isLent(*operands[0]))
    return;
  // This is a copy of what the user may change. Adding an input to it keeps any fold from putting
  // the original in its place. The sum is among the recorded values, so it never runs.
  core::ValueId &copy = recorded.followed[&nodeOf(results[0])];
  const core::ValueIds terms{copy, recorded.addInput(results[0])};
  recorded.values.push_back(results[0]);
  copy = recorded.program.append(core::Arithmetic{core::Opcode::Add}, terms);
}

} // namespace tnp::tracing
