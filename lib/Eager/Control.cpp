// A loop is compiled as a whole. Any other operation interprets one of its bodies.
#include "Eager/Control.h"

#include "Array/Node.h"
#include "Array/Placement.h"
#include "Core/Conditions.h"
#include "Eager/CompiledProgram.h"
#include "Eager/Copies.h"
#include "Eager/Interpreter.h"
#include "Runtime/BoundedCache.h"

namespace tnp::eager {

using Kind = core::Control::Kind;

/// Fetching more from a GPU takes longer than finding their extremes there.
constexpr std::int64_t kMaxFetchedElements = 16 << 10;
/// Each takes some pages of code, however short its key.
constexpr std::size_t kMaxCompiledPrograms = 256;

void run(const core::Check &check, const Array &x) {
  const std::int64_t lowest = check.lowest.value(), highest = check.highest.value();
  // A check that fails needs its first bad element for the message, so then all are fetched.
  if (x.device().is_gpu() && x.size() > kMaxFetchedElements) {
    const auto extreme = [&](core::Combiner combiner) {
      return readScalar(run(core::Reduce{combiner, core::range(0, x.ndim()), int64}, std::array{&x},
                            x.device()))
          .as<std::int64_t>();
    };
    if (extreme(core::Combiner::Min) >= lowest && extreme(core::Combiner::Max) <= highest)
      return;
  }
  const Array dense = rowMajor(moveTo(x, {}));
  for (const std::int64_t element : elementsOf<std::int64_t>(dense))
    if (element < lowest || element > highest)
      core::raise({core::Message::fill(check.message, check.shown).c_str(),
                   static_cast<std::int64_t>(check.error), element});
}

Arrays runCompiled(const core::Operation &operation, std::string_view name, Arrays operands) {
  core::Program program;
  program.location = core::currentLocation();
  core::ValueIds inputs;
  for (const Array &operand : operands)
    inputs.push_back(program.addInput(operand.spec()));
  std::visit([&](const auto &each) { program.append(each, inputs); }, operation);
  const core::ValueIds &results = program.body.back().results;
  program.outputs.assign(results.begin(), results.end());
  const Device device = placeOf(pointersTo(operands));
  const auto compiled = runtime::BoundedCache<CompiledProgram, kMaxCompiledPrograms>::get(
      program.fingerprint() + device.name(), [&] {
        return CompiledProgram(program,
                               compiler::compileFunction(program, std::string(name), device));
      });
  return (*compiled)(std::move(operands), &program);
}

Arrays run(const core::Control &control, Arrays operands) {
  if (control.kind == Kind::For || control.kind == Kind::While)
    return runCompiled(control, "loop", std::move(operands));
  if (control.kind == Kind::Recur || control.kind == Kind::Adjoint)
    core::fail<TracerError>("a custom derivative cannot read the values that it is defining");
  const OperationScope scope(pointersTo(operands));
  // The first body of a `custom` or a `checkpoint` is the function itself.
  if (control.kind != Kind::Cond)
    return Interpreter().call(*control.bodies[0], std::move(operands));
  const bool holds = readScalar(operands[0]).as<bool>();
  operands.erase(operands.begin());
  return Interpreter().call(*control.bodies[holds ? 0 : 1], std::move(operands));
}

} // namespace tnp::eager
