// Traces a function, compiles it on its first call, and gives the machine code its buffers.
#include "Trace/Specialization.h"

#include "Runtime/Blocking.h"
#include "Runtime/Memory.h"
#include "Runtime/Threads.h"
#include "Trace/Eager/Eager.h"
#include "Trace/Replay.h"
#include "Trace/Tape.h"

#include <algorithm>
#include <utility>

namespace tnp::trace {

Specialization::Specialization(std::string name, const std::vector<Array> &arguments,
                               const detail::TraceCache::Body &body)
    : name(std::move(name)) {
  Trace trace(this->name);
  std::vector<Array> standIns;
  standIns.reserve(arguments.size());
  for (const Array &argument : arguments)
    standIns.push_back(trace.addArgument(argument.spec(), argument.weak()));
  traced = trace.finish(body(std::move(standIns), structure));

  kept = traced.hidden;
  for (std::optional<Array> &captured : kept)
    if (captured && isLent(*captured))
      captured = eager::copy(*captured);
  double elements = 0;
  for (const core::Instruction &step : traced.program.body)
    for (const core::ValueId operand : step.operands)
      elements += static_cast<double>(core::elementCount(traced.program.specs[operand].shape));
  isLong = elements >= runtime::kLongWorkElements;
}

static bool anyCaptured(const HiddenInputs &hidden, bool (*predicate)(const Array &)) {
  return std::ranges::any_of(hidden, [&](const auto &input) { return input && predicate(*input); });
}

bool Specialization::capturesTracedValue() const { return anyCaptured(traced.hidden, isTraced); }

bool Specialization::isObserved(const std::vector<Array> &arguments) const {
  return Recorder::innermost() &&
         (Trace::current() || std::ranges::any_of(arguments, Tape::anyFollows) ||
          anyCaptured(traced.hidden, Tape::anyFollows));
}

static Array orFreshKey(const std::optional<Array> &captured) {
  return captured ? *captured : drawKey();
}

std::vector<Array> Specialization::call(std::vector<Array> arguments) {
  if (isObserved(arguments)) {
    // Gradients flow to the array that was captured, and not to its copy.
    for (std::size_t input = 0; input < kept.size(); ++input) {
      const std::optional<Array> &original = traced.hidden[input];
      const bool needsOriginal = original && (Trace::current() || Tape::anyFollows(*original));
      arguments.push_back(orFreshKey(needsOriginal ? original : kept[input]));
    }
    return replayAsCall(traced.program, std::move(arguments));
  }
  for (Array &argument : arguments)
    if (!isRowMajor(concreteNodeOf(argument)))
      argument = eager::rowMajor(argument);
  if (!compiled.load(std::memory_order_acquire)) {
    const runtime::BlockingSection waiting;
    std::call_once(compiling, [&] { compile(); });
  }
  for (const std::optional<Array> &captured : rowMajorHidden)
    arguments.push_back(orFreshKey(captured));
  return execute(arguments);
}

void Specialization::compile() {
  rowMajorHidden = kept;
  for (std::optional<Array> &captured : rowMajorHidden)
    if (captured)
      captured = eager::rowMajor(*captured);
  executable = jit::compileFunction(traced.program, name);
  compiled.store(true, std::memory_order_release);
}

std::vector<Array> Specialization::execute(const std::vector<Array> &inputs) const {
  detail::SmallVector<void *, 16> buffers;
  for (const Array &input : inputs)
    buffers.push_back(nodeOf(input).data);

  std::vector<Array> outputs;
  outputs.reserve(traced.program.outputs.size());
  for (core::ValueId id : traced.program.outputs) {
    const bool weak = traced.weakOutputs[outputs.size()];
    const Array &output = outputs.emplace_back(allocateArray(traced.program.specs[id]));
    setWeak(output, weak);
    buffers.push_back(nodeOf(output).data);
  }

  const runtime::Block arena =
      executable.arenaBytes > 0 ? runtime::allocateBlock(executable.arenaBytes) : nullptr;
  buffers.push_back(arena.get());
  runtime::prepareThread();
  const runtime::BlockingSection running(isLong);
  executable.entry(buffers.data(), nullptr);
  return outputs;
}

} // namespace tnp::trace
