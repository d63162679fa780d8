// Runs a program one primitive at a time, and drops each value after its last use.
#include "Eager/Interpreter.h"

#include "Array/Node.h"
#include "Array/Placement.h"
#include "Core/ExtentScope.h"
#include "Core/ProgramExtents.h"
#include "Eager/Call.h"
#include "Eager/Control.h"
#include "Eager/Copies.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace tnp::eager {

/// What the symbols of a program stand for in one run of it.
class Interpreter::Symbols {
public:
  Symbols(const core::Program &program, const Arrays &inputs) {
    for (const core::Atom *symbol : core::freeSymbolsOf(program))
      values.emplace(symbol, extentOf(*symbol));
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const Shape &shape = program.specs[program.inputs[input]].shape;
      for (std::size_t axis = 0; axis < shape.size(); ++axis)
        if (const auto found = values.find(core::asAtom(shape.extent(axis))); found != values.end())
          found->second = inputs[input].shape().extent(axis);
    }
  }

  Extent operator()(Extent extent) {
    return core::substitute(extent, [&](const core::Atom &atom) -> std::optional<Extent> {
      if (const auto found = values.find(&atom); found != values.end())
        return found->second;
      // A loop's body binds it. The trace that takes the loop may have a symbol of that index.
      core::ExtentScope *scope = core::ExtentScope::current();
      if (atom.kind != core::Atom::Kind::Computed || !scope)
        return std::nullopt;
      const Extent lowest = (*this)(atom.lowest), highest = (*this)(atom.highest);
      return values[&atom] = scope->addComputed(lowest, highest);
    });
  }

  std::unordered_map<const core::Atom *, Extent> values;
};

Arrays Interpreter::runProgram(const core::Program &program, Arrays inputs) const {
  if (core::isStatic(program))
    return runWith(program, std::move(inputs), nullptr);
  Symbols symbols(program, inputs);
  return runWith(program, std::move(inputs), &symbols);
}

Arrays Interpreter::runRegion(const core::Control &region, Arrays operands,
                              Symbols &symbols) const {
  for (std::size_t position = 0; position < region.arity; ++position) {
    const core::Atom *symbol = core::asAtom(region.symbols.extent(position));
    const Extent lowest = symbols(symbol->lowest), highest = symbols(symbol->highest);
    symbols.values[symbol] = extentWithin(operands[position], lowest, highest);
  }
  operands.erase(operands.begin(), operands.begin() + static_cast<std::ptrdiff_t>(region.arity));
  Arrays results = runWith(*region.bodies[0], std::move(operands), &symbols);
  for (const Extent symbol : region.symbols.extents())
    symbols.values.erase(core::asAtom(symbol));
  return results;
}

Extent Interpreter::extentWithin(const Array &integer, Extent lowest, Extent highest) const {
  return max(min(Extent(readScalar(integer).as<std::int64_t>()), highest), lowest);
}

Arrays Interpreter::runWith(const core::Program &program, Arrays inputs, Symbols *symbols) const {
  TNP_ASSERT(inputs.size() == program.inputs.size(), "a program gets an array for each input");
  std::vector<int> usesLeft(program.specs.size());
  for (const core::Instruction &step : program.body)
    for (core::ValueId operand : step.operands)
      ++usesLeft[operand];
  for (core::ValueId output : program.outputs)
    ++usesLeft[output];

  // Each value is dropped at its last use, so that its memory can serve the next result.
  Arrays values(program.specs.size());
  for (std::size_t input = 0; input < inputs.size(); ++input)
    if (usesLeft[program.inputs[input]] > 0)
      values[program.inputs[input]] = std::move(inputs[input]);
  inputs.clear();

  const auto valueOf = [&](core::ValueId id) -> Array & { return values[id]; };
  for (const core::Instruction &step : program.body) {
    const auto *control = std::get_if<core::Control>(&step.operation);
    if (!symbols || core::isStatic(step.operation)) {
      runStep(step, valueOf);
    } else if (control && control->kind == core::Control::Kind::WithExtents) {
      Arrays operands;
      for (const core::ValueId operand : step.operands)
        operands.push_back(values[operand]);
      define(step.results, runRegion(*control, std::move(operands), *symbols), valueOf);
    } else {
      core::Instruction instance = step;
      core::mapExtents(instance.operation, std::ref(*symbols));
      runStep(instance, valueOf);
    }
    for (core::ValueId operand : step.operands)
      if (--usesLeft[operand] == 0)
        values[operand] = Array();
  }

  Arrays outputs;
  outputs.reserve(program.outputs.size());
  for (core::ValueId output : program.outputs)
    outputs.push_back(values[output]);
  return outputs;
}

Arrays Interpreter::call(const core::Program &program, Arrays inputs) const {
  Arrays outputs = runProgram(program, std::move(inputs));
  // Only a repeated value gets an alias. One for every result would hide from a tape that one
  // result was computed from another.
  std::vector<bool> seen(program.specs.size());
  for (const core::ValueId input : program.inputs)
    seen[input] = true;
  for (std::size_t position = 0; position < outputs.size(); ++position) {
    Array &output = outputs[position];
    const bool isNew = !seen[program.outputs[position]];
    seen[program.outputs[position]] = true;
    if (isLent(output))
      output = apply(core::Copy{.dense = true}, std::array{&std::as_const(output)}, false);
    else if (!isNew)
      output = apply(core::Reshape{output.shape()}, std::array{&std::as_const(output)},
                     output.is_weak());
  }
  return outputs;
}

Array Interpreter::apply(const core::Primitive &primitive, Operands operands, bool weak) const {
  return run(primitive, operands, placeOf(operands), weak);
}

void Interpreter::apply(const core::Check &check, const Array &x) const { run(check, x); }

Arrays Interpreter::apply(const core::Control &control, Arrays operands) const {
  return run(control, std::move(operands));
}

Arrays Interpreter::apply(const core::Call &foreign, Operands operands) const {
  return run(foreign, operands, placeOf(operands));
}

} // namespace tnp::eager
