// Tells the parameters among a body's constants from those that the compiler gains by knowing.
#include "Tracing/Regions/Parameters.h"

#include "Core/Powers.h"

namespace tnp::tracing {

using core::Program;
using core::ValueId;

/// Whether `constant` is one that a caller may well change from call to call, such as a step size.
static bool isParameter(const core::Constant &constant) {
  // `zeros`, `ones` and most masks are made from these two integers, and many folds look for them.
  const auto whole = constant.value.as<std::complex<double>>();
  return core::isInexact(constant.spec.dtype) &&
         (core::isInexact(constant.value.dtype()) || (whole != 0.0 && whole != 1.0));
}

/// The exponents of `program`'s powers.
static std::unordered_set<ValueId> exponentsIn(const Program &program) {
  std::unordered_set<ValueId> exponents;
  for (const core::Instruction &step : program.body)
    if (const auto *arithmetic =
            std::get_if<core::Arithmetic>(std::get_if<core::Primitive>(&step.operation));
        arithmetic && arithmetic->opcode == core::Opcode::Power)
      exponents.insert(step.operands[1]);
  return exponents;
}

/// Gives `program` one more input for each of its parameters, and returns their values.
static std::vector<Array> extractParameters(Program &program) {
  std::vector<Array> values;
  const auto inputFor = [&](const Array &value) {
    return program.addInput(values.emplace_back(value).spec());
  };
  const std::unordered_set<ValueId> exponents = exponentsIn(program);
  for (core::Instruction &step : program.body) {
    // Any other body has had its turn, when it was traced.
    if (auto *region = std::get_if<core::Control>(&step.operation);
        region && region->kind == core::Control::Kind::WithExtents) {
      auto inner = std::make_shared<Program>(*region->bodies[0]);
      for (const Array &value : extractParameters(*inner))
        step.operands.push_back(inputFor(value));
      region->bodies[0] = std::move(inner);
    }
    const auto *found = std::get_if<core::Constant>(std::get_if<core::Primitive>(&step.operation));
    if (!found || !isParameter(*found))
      continue;
    const auto [value, spec] = *found;
    if (exponents.contains(step.results[0]) && core::leadsToCheapPower(value.as<double>()))
      continue;
    step.operands = {inputFor(makeConstant(value, {{}, spec.dtype}))};
    step.operation = core::Broadcast{spec.shape, {}};
  }
  return values;
}

void captureParameters(Traced &body) {
  for (Array &value : extractParameters(body.program))
    body.hidden.emplace_back(std::move(value));
}

} // namespace tnp::tracing
