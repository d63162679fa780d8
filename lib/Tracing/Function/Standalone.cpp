// What a function needs to run outside tnp.
#include "Tracing/Function/Standalone.h"

#include "Core/Bounds.h"
#include "Core/CallTarget.h"
#include "Core/Requirements.h"
#include "Core/Text.h"

#include <utility>

namespace tnp::tracing {

void Standalone::requireCalls(bool (*allowed)(const core::Call &)) const {
  for (const core::Call &call : program.calls())
    if (const std::string_view remedy = call.target->traits.standaloneRemedy; !allowed(call))
      core::fail<ValueError>(name, ": cannot be compiled by itself, since it calls ",
                             call.target->library(), remedy.empty() ? "" : "; ", remedy);
}

void Standalone::readInputsAs(std::span<const DType> dtypes) {
  for (std::size_t input = 0; input < dtypes.size(); ++input) {
    const DType traced = std::exchange(inputs[input].dtype, dtypes[input]);
    if (traced == dtypes[input])
      continue;
    const core::ValueId buffer = program.addValue(inputs[input]);
    const core::ValueId converted = std::exchange(program.inputs[input], buffer);
    program.body.insert(
        program.body.begin(),
        {core::Convert{traced}, {buffer}, {converted}, /*weak=*/false, program.location});
  }
}

void Standalone::checkGuards() {
  const auto count = std::ssize(program.body);
  // No other trace can take over from this one, so every guard is an error.
  const core::Message unfit =
      core::Message::of(name, ": was not compiled for the extents ",
                        Shape(symbols.begin(), symbols.end()), " of its open axes");
  for (const core::ExtentGuard &guard : std::exchange(guards, {}))
    core::appendCheck(program, guard.condition, guard.error.value_or(abi::ErrorKind::Value),
                      guard.error ? guard.message : unfit);
  for (core::Instruction &step : std::span(program.body).subspan(count))
    step.location = program.location;
  std::ranges::rotate(program.body, program.body.begin() + count);
}

void Standalone::requireBoundedOutputs() const {
  for (const Spec &output : outputs)
    if (!core::upperBoundsOf(output.shape))
      core::fail<ValueError>(name, ": ", core::whyUnbounded(output.shape));
}

compiler::HiddenBytes Standalone::hiddenBytes() const {
  compiler::HiddenBytes all(hidden.size());
  for (std::size_t input = 0; input < hidden.size(); ++input)
    if (const auto *captured = std::get_if<Array>(&hidden[input]))
      all[input].emplace(reinterpret_cast<const char *>(nodeOf(*captured).data),
                         bytesOf(captured->spec()));
  return all;
}

} // namespace tnp::tracing
