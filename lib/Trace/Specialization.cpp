// Traces a function, compiles it on its first call, and gives the machine code its buffers.
#include "Trace/Specialization.h"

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

static void appendHidden(std::vector<Array> &inputs, const HiddenInputs &hidden) {
  for (const std::optional<Array> &captured : hidden)
    inputs.push_back(captured ? *captured : drawKey());
}

std::vector<Array> Specialization::call(std::vector<Array> arguments) {
  if (isObserved(arguments)) {
    appendHidden(arguments, traced.hidden);
    return replay(traced.program, std::move(arguments));
  }
  for (Array &argument : arguments)
    if (!isRowMajor(concreteNodeOf(argument)))
      argument = eager::rowMajor(argument);
  std::call_once(compiled, [&] { compile(); });
  appendHidden(arguments, rowMajorHidden);
  return execute(arguments);
}

void Specialization::compile() {
  rowMajorHidden = traced.hidden;
  for (std::optional<Array> &captured : rowMajorHidden)
    if (captured)
      captured = eager::rowMajor(*captured);
  executable = jit::compileFunction(traced.program, name);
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
  executable.entry(buffers.data(), nullptr);
  return outputs;
}

} // namespace tnp::trace
