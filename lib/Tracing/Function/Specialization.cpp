// Traces a function, compiles it on its first call, and supplies its hidden inputs.
#include "Tracing/Function/Specialization.h"

#include "Array/Placement.h"
#include "Core/Text.h"
#include "Eager/Copies.h"
#include "Runtime/Interrupts.h"
#include "Tracing/Bind/Replay.h"
#include "Tracing/Function/Explain.h"
#include "Tracing/Keys/Cursors.h"
#include "Tracing/Keys/Keys.h"
#include "Tracing/Recorders/NanChecker.h"
#include "Tracing/Tapes/Tape.h"
#include "tnp/detail/conversions.h"

#include <algorithm>
#include <utility>

namespace tnp::tracing {

Specialization::Specialization(const core::FunctionOrigin &origin, Traced trace,
                               const Arrays &arguments, const std::vector<Stream> &streams)
    : name(origin.name()), traced(std::move(trace)), passed(streams) {
  traced.program.location = origin.location();
  kept = traced.hidden;
  auto operands = pointersTo(arguments);
  for (HiddenInput &input : kept)
    if (auto *captured = std::get_if<Array>(&input)) {
      if (isLent(*captured))
        *captured = eager::copy(*captured);
      operands.push_back(captured);
    }
  place = traced.scope.value_or(placeOf(operands));
}

static bool anyCaptured(const HiddenInputs &hidden, bool (*predicate)(const Array &)) {
  return std::ranges::any_of(hidden, [&](const HiddenInput &input) {
    if (const Stream *stream = streamOf(input))
      return (*stream)->base && predicate(*(*stream)->base);
    return predicate(std::get<Array>(input));
  });
}

static Arrays withCaptures(Arrays arrays, const HiddenInputs &hidden) {
  for (const HiddenInput &input : hidden)
    if (const auto *captured = std::get_if<Array>(&input))
      arrays.push_back(*captured);
  return arrays;
}

bool Specialization::capturesTracedValue() const { return anyCaptured(traced.hidden, isTraced); }

bool Specialization::takesKeyBlocks() const {
  return std::ranges::any_of(
      kept, [](const HiddenInput &input) { return std::holds_alternative<KeyBlock>(input); });
}

std::vector<std::int64_t> Specialization::otherDraws(const std::vector<Stream> &streams) const {
  bool isMixed = false;
  std::vector<std::int64_t> words;
  for (const HiddenInput &input : kept) {
    const Stream *stream = streamOf(input);
    if (!stream)
      continue;
    isMixed |= std::holds_alternative<KeyBlock>(input) && mixesIndices(streamFor(*stream, streams));
    // Draws from a captured stream that is also an argument have to take turns in one block.
    if (const auto found = std::ranges::find(streams, *stream);
        found != streams.end() && std::ranges::count(passed, *stream) == 0)
      words.insert(words.end(),
                   {found - streams.begin(), reinterpret_cast<std::intptr_t>(stream->get())});
  }
  // The sign sets these words apart from those for scalars and for aliasing.
  if (const bool isOneByOne = takesKeysOneByOne(); isOneByOne || isMixed || !words.empty())
    words.insert(words.begin(), isOneByOne ? INT64_MIN : INT64_MIN + 1 + (isMixed ? 1 : 0));
  return words;
}

std::size_t Specialization::capturedBytes() const {
  std::size_t bytes = 0;
  for (const Array &x : withCaptures({}, kept))
    bytes += bytesOf(x.spec());
  return bytes;
}

bool Specialization::isObserved(const Arrays &arguments) const {
  return Recorder::innermost() && (Trace::current() || NanChecker::current() ||
                                   std::ranges::any_of(arguments, Tape::anyFollows) ||
                                   anyCaptured(traced.hidden, Tape::anyFollows));
}

const Stream &Specialization::streamFor(const Stream &stream,
                                        const std::vector<Stream> &streams) const {
  const auto found = std::ranges::find(passed, stream);
  return found == passed.end() ? stream : streams[found - passed.begin()];
}

Array Specialization::hiddenValue(const HiddenInput &input, const std::vector<Stream> &streams,
                                  BlockSupply &blocks) const {
  if (const auto *block = std::get_if<KeyBlock>(&input))
    return blocks.take(streamFor(block->stream, streams), block->count);
  const auto *stream = std::get_if<Stream>(&input);
  return stream ? drawKey(streamFor(*stream, streams)) : std::get<Array>(input);
}

/// The scopes of a function's trace start at that function. Those of its caller go in front.
static Arrays replayInScope(const core::Program &program, Arrays inputs) {
  const char *caller = core::currentLocation().scope;
  if (!caller)
    return replayAsCall(program, std::move(inputs));
  core::Program inlined = program;
  // Runs of instructions share a scope, which is then looked up once.
  const char *own = nullptr, *nested = caller;
  inlined.relocate([&](core::Location location) {
    if (std::exchange(own, location.scope) != location.scope)
      nested = core::nestScopes(caller, own);
    location.scope = nested;
    return location;
  });
  return replayAsCall(inlined, std::move(inputs));
}

Arrays Specialization::call(Arrays arguments, const std::vector<Stream> &streams) {
  if (Recorder::innermost())
    for (const Array &x : traced.converted)
      detail::require_no_gradient(x, name + ", which converts an array that it captures");
  BlockSupply blocks;
  if (isObserved(arguments)) {
    const OperationScope scope(place.is_gpu() ? place : traced.scope);
    // Gradients flow to the array that was captured, and not to its copy.
    for (std::size_t input = 0; input < kept.size(); ++input) {
      const auto *original = std::get_if<Array>(&traced.hidden[input]);
      const bool needsOriginal = original && (Trace::current() || Tape::anyFollows(*original));
      arguments.push_back(needsOriginal ? *original : hiddenValue(kept[input], streams, blocks));
    }
    Arrays outputs = replayInScope(traced.program, std::move(arguments));
    blocks.settle(outputs);
    return outputs;
  }
  if (!isCompiled.load(std::memory_order_acquire))
    compile();
  for (const HiddenInput &input : rowMajorHidden)
    arguments.push_back(hiddenValue(input, streams, blocks));
  const auto runAndPassMarks = [&] {
    const Arrays operands = withCaptures(arguments, traced.hidden);
    Arrays results = (*compiled)(std::move(arguments), &traced.program);
    passMarks(pointersTo(operands), results);
    return results;
  };
  Arrays outputs = recordingTapes.load(std::memory_order_relaxed) > 0
                       ? runAndPassMarks()
                       : (*compiled)(std::move(arguments), &traced.program);
  blocks.settle(outputs);
  for (std::size_t output = 0; output < outputs.size(); ++output)
    setWeak(outputs[output], traced.weakOutputs[output]);
  return outputs;
}

std::string Specialization::explain(Arrays arguments, const std::vector<Stream> &streams) const {
  BlockSupply blocks;
  for (const HiddenInput &input : kept)
    arguments.push_back(hiddenValue(input, streams, blocks));
  return tracing::explain(traced.program, name, std::move(arguments), place);
}

Standalone Specialization::standalone(const std::vector<Stream> &streams) const {
  if (capturesTracedValue())
    core::fail<TracerError>(
        name, ": cannot be compiled by itself, since it uses a value of the trace around it");
  const core::Program &program = traced.program;
  Standalone function{name, program, kept, {}, {}};
  for (HiddenInput &input : function.hidden)
    if (const auto *stream = std::get_if<Stream>(&input))
      input = Stream(streamFor(*stream, streams));
    else if (auto *block = std::get_if<KeyBlock>(&input))
      block->stream = streamFor(block->stream, streams);
    else
      input = eager::CompiledProgram::asInput(std::get<Array>(input), Device());
  for (const core::ValueId id :
       std::span(program.inputs).first(program.inputs.size() - kept.size()))
    function.inputs.push_back(program.specs[id]);
  for (const core::ValueId id : std::span(program.outputs).first(traced.weakOutputs.size()))
    function.outputs.push_back(program.specs[id]);
  return function;
}

void Specialization::compile() {
  const runtime::BlockingSection waiting;
  std::unique_lock lock(compiling, std::defer_lock);
  runtime::waitInterruptibly([&](auto timeout) { return lock.try_lock_for(timeout); });
  if (isCompiled)
    return;
  compiler::Executable executable = compiler::compileFunction(traced.program, name, place);
  // A call from a signal's handler has been quicker.
  if (isCompiled)
    return;
  HiddenInputs inputs = kept;
  for (HiddenInput &input : inputs)
    if (auto *captured = std::get_if<Array>(&input))
      *captured = eager::CompiledProgram::asInput(*captured, place);
  rowMajorHidden = std::move(inputs);
  compiled = std::make_unique<eager::CompiledProgram>(traced.program, std::move(executable));
  isCompiled.store(true, std::memory_order_release);
}

} // namespace tnp::tracing
