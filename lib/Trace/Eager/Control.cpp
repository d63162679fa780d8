// A loop is compiled as a whole. Any other operation replays one of its bodies.
#include "Trace/Eager/Control.h"

#include "Core/Text.h"
#include "Trace/BoundedCache.h"
#include "Trace/Eager/Eager.h"
#include "Trace/Node.h"
#include "Trace/Placement.h"
#include "Trace/Recorder.h"
#include "Trace/Replay.h"
#include "Trace/Routine.h"

namespace tnp::tracing::eager {

using Kind = core::Control::Kind;

/// Fetching more from a GPU takes longer than finding their extremes there.
constexpr std::int64_t kMaxFetchedElements = 16 << 10;
/// Each takes some pages of code, however short its key.
constexpr std::size_t kMaxRoutines = 256;

void run(const core::Check &check, const Array &x) {
  if (x.device().is_gpu() && x.size() > kMaxFetchedElements) {
    const auto extreme = [&](core::Combiner combiner) {
      return run(core::Reduce{combiner, core::range(0, x.ndim()), int64}, std::array{&x},
                 x.device())
          .item<std::int64_t>();
    };
    if (extreme(core::Combiner::Min) >= check.lowest &&
        extreme(core::Combiner::Max) <= check.highest)
      return;
  }
  const Array dense = rowMajor(moveTo(x, {}));
  for (const std::int64_t element : dense.span<std::int64_t>())
    if (element < check.lowest || element > check.highest)
      core::raise({check.message.c_str(), static_cast<std::int64_t>(check.error), element});
}

Arrays runCompiled(const core::Operation &operation, std::string_view name, Arrays operands) {
  core::Program program;
  core::ValueIds inputs;
  for (const Array &operand : operands)
    inputs.push_back(program.addInput(operand.spec()));
  std::visit([&](const auto &each) { program.append(each, inputs); }, operation);
  const core::ValueIds &results = program.body.back().results;
  program.outputs.assign(results.begin(), results.end());
  const Device device = placeOf(pointersTo(operands));
  const auto compiled =
      BoundedCache<Routine, kMaxRoutines>::get(program.fingerprint() + device.name(), [&] {
        return Routine(program, compiler::compileFunction(program, std::string(name), device));
      });
  return (*compiled)(std::move(operands));
}

Arrays run(const core::Control &control, Arrays operands) {
  const Recorder::Suspension unobserved;
  if (control.kind == Kind::For || control.kind == Kind::While)
    return runCompiled(control, "loop", std::move(operands));
  if (control.kind == Kind::Recur || control.kind == Kind::Adjoint)
    core::fail<TracerError>("a custom derivative cannot read the values that it is defining");
  const OperationScope scope(pointersTo(operands));
  if (control.kind != Kind::Cond)
    return replayAsCall(*control.bodies[0], std::move(operands));
  const bool holds = operands[0].item<bool>();
  operands.erase(operands.begin());
  return replayAsCall(*control.bodies[holds ? 0 : 1], std::move(operands));
}

} // namespace tnp::tracing::eager
