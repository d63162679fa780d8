// Gives machine code its buffers, and turns its failure into an exception.
#include "Eager/CompiledProgram.h"

#include "Array/Node.h"
#include "Array/Placement.h"
#include "Core/GpuAbi.h"
#include "Core/ProgramExtents.h"
#include "Eager/Copies.h"
#include "Eager/OpenAxes.h"
#include "Runtime/Blocking.h"
#include "Runtime/CallMemory.h"
#include "Runtime/Cuda/Driver.h"
#include "Runtime/Threads.h"

namespace tnp::eager {
namespace {

/// One call of a program whose extents are all numbers.
struct StaticCall {
  static const std::int64_t *layout() { return nullptr; }
  static bool isLong() { return false; }
  static std::int64_t arenaBytesOf(const compiler::Executable &code) { return code.arenaBytes; }
  bool allocateOutput(std::size_t, const Spec &spec, Array &result) const {
    result = allocateArray(spec, device);
    return true;
  }

  Device device;
};

/// One call of a program whose extents follow from those of its inputs.
class OpenCall {
public:
  OpenCall(const OpenAxes &axes, const Arrays &inputs, Device device)
      : axes(axes), symbols(axes.valuesFor(inputs)), place(device) {}

  const std::int64_t *layout() const { return symbols.data(); }
  bool isLong() const { return axes.isLongFor(symbols); }
  std::int64_t arenaBytesOf(const compiler::Executable &code) const {
    const std::int64_t bytes = code.arenaBytesFor(layout());
    runtime::requireAttainable(static_cast<double>(bytes));
    return bytes;
  }
  /// Says false if the output has a computed extent.
  bool allocateOutput(std::size_t output, const Spec &, Array &result) const {
    const std::optional<SpecFormula> &spec = axes.outputs[output];
    if (spec)
      result = allocateChecked(spec->evaluate(symbols));
    return spec.has_value();
  }

  Array allocateChecked(const Spec &spec) const {
    // An empty axis counts as 1, so that no stride overflows either.
    auto bytes = static_cast<double>(itemsize(spec.dtype));
    for (const std::int64_t extent : spec.shape)
      bytes *= static_cast<double>(std::max<std::int64_t>(extent, 1));
    runtime::requireAttainable(bytes);
    return allocateArray(spec, place);
  }

private:
  const OpenAxes &axes;
  const core::Dims symbols;
  const Device place;
};

/// One call of any other. Its code asks for the memory whose size it computes.
class ComputingCall final : public OpenCall, runtime::CallMemory {
public:
  ComputingCall(const OpenAxes &axes, const Arrays &inputs, Device device)
      : OpenCall(axes, inputs, device), CallMemory(device) {}

  bool allocateOutput(std::size_t output, const Spec &spec, Array &result) {
    if (OpenCall::allocateOutput(output, spec, result))
      return true;
    computed.push_back({output, &spec, {}});
    return false;
  }
  void addComputed(Arrays &results) {
    for (Computed &each : computed)
      results[each.output] = std::move(each.array);
  }

private:
  struct Computed {
    std::size_t output;
    const Spec *spec;
    Array array;
  };

  void *makeResult(std::size_t output, const std::int64_t *extents) override {
    const auto found = std::ranges::find(computed, output, &Computed::output);
    TNP_ASSERT(found != computed.end(), "the code asks only for outputs with computed extents");
    found->array =
        allocateChecked({{extents, extents + found->spec->shape.size()}, found->spec->dtype});
    return nodeOf(found->array).data;
  }

  std::vector<Computed> computed;
};

} // namespace

CompiledProgram::CompiledProgram(const core::Program &program, compiler::Executable executable)
    : executable(std::move(executable)) {
  for (const core::ValueId output : program.outputs)
    outputs.push_back({program.specs[output]});
  for (const auto [input, output] : program.ties)
    outputs[output].input = input;
  if (!core::isStatic(program))
    open = std::make_shared<const OpenAxes>(program);
  double elements = 0;
  for (const core::Instruction &step : program.body) {
    isLong |= std::holds_alternative<core::Control>(step.operation);
    for (const core::ValueId operand : step.operands)
      if (const Shape &shape = program.specs[operand].shape; shape.is_static())
        elements += static_cast<double>(core::elementCount(shape));
  }
  isLong |= elements >= runtime::kLongWorkElements || !program.calls().empty();
}

bool CompiledProgram::isReadable(const Array &x, Device device) {
  const Node &node = concreteNodeOf(x);
  return node.device == device && isRowMajor(node) &&
         (!device.is_gpu() || cuda::addressOf(node.data) % abi::kGpuAlignment == 0);
}

Array CompiledProgram::asInput(const Array &x, Device device) {
  const Array there = moveTo(x, device);
  return isReadable(there, device) ? there : eager::copy(there);
}

/// Where the instruction at `position` of `source` is, as seen by the calling thread.
static core::Location locationIn(const core::Program &source, std::int64_t position) {
  const core::Location caller = core::currentLocation();
  core::Location location = source.locations().at(position);
  // The library's own functions have no lines.
  if (!location.file)
    return caller;
  // The scopes of a function's trace start at that function. Those of a loop have the caller's.
  if (caller.scope && location.scope && !std::string_view(location.scope).starts_with(caller.scope))
    location.scope = core::nestScopes(caller.scope, location.scope);
  return location;
}

[[noreturn, gnu::cold]] static void raise(const abi::Failure &failure,
                                          const core::Program *source) {
  try {
    runtime::rethrowDeferred();
    core::raise(failure);
  } catch (...) {
    if (source)
      core::locateException(locationIn(*source, failure.position).forUsers());
    throw;
  }
}

template <class Call>
Arrays CompiledProgram::run(Arrays &inputs, const core::Program *source, Call &call) const {
  const Device device = executable.device;
  detail::SmallVector<void *, 16> buffers;
  for (Array &input : inputs) {
    if (!isReadable(input, device))
      input = asInput(input, device);
    buffers.push_back(nodeOf(input).data);
  }
  // The first output waits apart, and then takes over the inputs' vector, which saves a malloc.
  Array first;
  Arrays others;
  others.reserve(std::max<std::size_t>(outputs.size(), 1) - 1);
  for (const Output &output : outputs) {
    Array &result = &output == outputs.data() ? first : others.emplace_back();
    // The code takes no buffer for a tied output.
    if (output.input)
      result = inputs[*output.input];
    else if (call.allocateOutput(&output - outputs.data(), output.spec, result))
      buffers.push_back(nodeOf(result).data);
  }
  const std::int64_t arenaBytes = call.arenaBytesOf(executable);
  const Array arena = arenaBytes > 0 ? allocateArray({arenaBytes, uint8}, device) : Array();
  buffers.push_back(arenaBytes > 0 ? nodeOf(arena).data : nullptr);
  const bool isLongCall = isLong || call.isLong();
  runtime::prepareThread();
  const abi::Failure failure = [&] {
    const runtime::BlockingSection running(isLongCall);
    return executable.runFunction(buffers.data(), call.layout());
  }();
  if (failure.message)
    raise(failure, source);
  if (isLongCall)
    runtime::rethrowDeferred();
  inputs.clear();
  if (!outputs.empty())
    inputs.push_back(std::move(first));
  std::ranges::move(others, std::back_inserter(inputs));
  if constexpr (std::same_as<Call, ComputingCall>)
    call.addComputed(inputs);
  return std::move(inputs);
}

Arrays CompiledProgram::operator()(Arrays inputs, const core::Program *source) const {
  if (!open) {
    const StaticCall call{executable.device};
    return run(inputs, source, call);
  }
  if (!open->hasComputedSymbol) {
    const OpenCall call(*open, inputs, executable.device);
    return run(inputs, source, call);
  }
  ComputingCall call(*open, inputs, executable.device);
  return run(inputs, source, call);
}

} // namespace tnp::eager
