// Building, pruning and fingerprinting programs.
#include "Core/Program.h"

#include "Core/Fingerprint.h"

#include <ranges>
#include <utility>

namespace tnp::core {

ValueId Program::addValue(Spec spec) {
  specs.push_back(std::move(spec));
  return static_cast<ValueId>(specs.size() - 1);
}

ValueId Program::addInput(Spec spec) { return inputs.emplace_back(addValue(std::move(spec))); }

ValueId Program::append(const Primitive &primitive, const ValueIds &operands, bool weak) {
  detail::SmallVector<const Spec *, 4> operandSpecs;
  for (ValueId operand : operands)
    operandSpecs.push_back(&specs[operand]);
  const ValueId result = addValue(inferSpec(primitive, operandSpecs));
  body.push_back({primitive, operands, result, weak});
  return result;
}

std::vector<bool> Program::prune() {
  std::vector<bool> given(specs.size()), needed(specs.size());
  for (ValueId input : inputs)
    given[input] = true;
  for (ValueId output : outputs)
    needed[output] = true;
  const auto isDead = [&](const Instruction &step) {
    return given[step.result] || !needed[step.result];
  };
  for (const Instruction &step : std::views::reverse(body))
    if (!isDead(step))
      for (ValueId operand : step.operands)
        needed[operand] = true;
  std::erase_if(body, isDead);
  return needed;
}

std::string Program::fingerprint() const {
  std::string key = keyOf(inputs, outputs, body.size());
  for (ValueId input : inputs)
    appendToKey(key, specs[input]);
  for (const Instruction &step : body) {
    appendToKey(key, std::tie(step.operands, step.result, step.weak));
    appendToKey(key, static_cast<std::uint8_t>(step.primitive.index()));
    std::visit([&](const auto &primitive) { appendToKey(key, primitive.fields()); },
               step.primitive);
  }
  return key;
}

} // namespace tnp::core
