// Searches a value's ancestors depth first, and stops at the first that is data.
#include "Tracing/Traces/Dependences.h"

#include "Core/Slicing.h"
#include "Tracing/Traces/TracedExtents.h"

#include <algorithm>

namespace tnp::tracing {
using core::ValueId;

Dependence Dependences::of(const Array &x) {
  const Node &node = nodeOf(x);
  return node.trace ? Trace::ownerOf(node).dependences().of(node.value) : Dependence::constants;
}

Dependence Dependences::of(Extent extent) {
  std::vector<const core::Atom *> symbols;
  core::collectSymbols(core::simplified(extent), symbols, /*inRanges=*/true);
  return of(symbols);
}

Dependence Dependences::of(std::span<const core::Atom *const> symbols) {
  const auto ofComputed = [](const core::Atom *symbol) {
    for (Trace *owner = Trace::current(); owner; owner = owner->around()) {
      const Bindings &bindings = owner->extents().bindings;
      // Only a run of the program binds the symbol, whatever its value follows from.
      if (const auto found = bindings.find(symbol); found != bindings.end())
        return std::max(Dependence::counters, owner->dependences().of(found->second));
    }
    return Dependence::data;
  };
  Dependence found = Dependence::constants;
  for (const core::Atom *symbol : symbols)
    found = std::max(found, symbol->dependsOnComputed ? ofComputed(symbol) : Dependence::open_axes);
  return found;
}

Dependence Dependences::of(ValueId value) {
  if (std::exchange(guards, trace.scope->guards.size()) != trace.scope->guards.size())
    open = {};
  if (const std::optional<Dependence> found = recall(value))
    return *found;
  std::vector path{startVisit(value)};
  while (true) {
    Visit &visit = path.back();
    if (visit.found != Dependence::data && !visit.operands.empty()) {
      if (const std::optional<Dependence> found = recall(visit.operands.back())) {
        visit.found = std::max(visit.found, *found);
        visit.operands.pop_back();
      } else {
        path.push_back(startVisit(visit.operands.back()));
      }
      continue;
    }
    if (visit.found == Dependence::open_axes)
      open.insert(visit.value);
    else
      settled.emplace(visit.value, visit.found);
    if (path.size() == 1)
      return visit.found;
    path.pop_back();
  }
}

std::optional<Dependence> Dependences::recall(ValueId value) const {
  if (trace.known.contains(value))
    return Dependence::constants;
  if (open.contains(value))
    return Dependence::open_axes;
  const auto found = settled.find(value);
  return found == settled.end() ? std::nullopt : std::optional(found->second);
}

Dependences::Visit Dependences::startVisit(ValueId value) const {
  const core::Instruction *step = trace.producerOf(value);
  if (!step)
    return {value, ofInput(value)};
  std::optional<core::Instruction> simplified;
  if (trace.scope->hasEquations()) {
    core::mapExtents(simplified.emplace(*step).operation, core::simplified);
    step = &*simplified;
  }
  std::vector<bool> wanted;
  for (const ValueId result : step->results)
    wanted.push_back(result == value);
  const core::Needs needs = core::needsOf(*step, wanted);
  Visit visit{value, needs.hasEffect ? Dependence::data : of(needs.symbols)};
  for (std::size_t operand = 0; operand < step->operands.size(); ++operand)
    if (needs.operands[operand])
      visit.operands.push_back(step->operands[operand]);
  return visit;
}

Dependence Dependences::ofInput(ValueId input) const {
  const HiddenInput *hidden = trace.hiddenInputAt(input);
  if (!hidden)
    return trace.counters.contains(input) ? Dependence::counters : Dependence::data;
  const Array *capture = std::get_if<Array>(hidden);
  return capture && !trace.carriedInputs.contains(input) ? of(*capture) : Dependence::data;
}

} // namespace tnp::tracing
