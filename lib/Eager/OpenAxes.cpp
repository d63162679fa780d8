// Finds an axis of an input for each open symbol.
#include "Eager/OpenAxes.h"

#include "Core/ProgramExtents.h"
#include "Core/Text.h"
#include "Runtime/Blocking.h"
#include "tnp/error.h"

namespace tnp::eager {

static bool bindsSymbols(const core::Program &program) {
  return std::ranges::any_of(program.body, [](const core::Instruction &step) {
    const auto *control = std::get_if<core::Control>(&step.operation);
    return control && (control->kind == core::Control::Kind::WithExtents ||
                       std::ranges::any_of(control->bodies,
                                           [](const auto &body) { return bindsSymbols(*body); }));
  });
}

OpenAxes::OpenAxes(const core::Program &program) : hasComputedSymbol(bindsSymbols(program)) {
  std::vector<const core::Atom *> missing = core::freeSymbolsOf(program);
  if (!missing.empty())
    zeros.resize(missing.back()->index + 1);
  for (std::size_t input = 0; input < program.inputs.size(); ++input) {
    const Shape &shape = program.specs[program.inputs[input]].shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis)
      if (const core::Atom *symbol = core::asAtom(shape.extent(axis));
          symbol && std::erase(missing, symbol) > 0)
        sources.push_back({symbol->index, input, axis});
  }
  if (!missing.empty())
    core::fail<ValueError>("the program uses the symbol ",
                           core::spell(core::extentOf(*missing.front())),
                           ", which is the extent of no axis of its arguments");
  for (const core::Instruction &step : program.body)
    for (const core::ValueId operand : step.operands)
      if (const Shape &shape = program.specs[operand].shape; !core::isComputed(shape))
        elements += shape.product();
  for (std::int64_t size = 1; size < runtime::kLongWorkElements; size *= 2) {
    core::Dims values;
    values.resize(zeros.size(), size);
    if (hasManyElements(values))
      break;
    shortUpTo = size;
  }
  for (const core::ValueId output : program.outputs) {
    const Spec &spec = program.specs[output];
    outputs.push_back(core::isComputed(spec.shape) ? std::nullopt
                                                   : std::optional(SpecFormula(spec)));
  }
}

bool OpenAxes::hasManyElements(const core::Dims &values) const {
  return core::evaluate(elements, values) >= runtime::kLongWorkElements;
}

static bool isUnattainable(const core::Term &term, std::span<const std::int64_t> symbols) {
  auto product = static_cast<double>(term.coefficient);
  for (const core::Atom *factor : term.factors)
    product *=
        static_cast<double>(factor->isSymbol() ? symbols[factor->index]
                                               : core::evaluate(core::extentOf(*factor), symbols));
  return product >= static_cast<double>(abi::kUnattainableBytes);
}

SpecFormula::SpecFormula(const Spec &spec) : numbers{{}, spec.dtype} {
  for (const Extent extent : spec.shape.extents()) {
    if (const core::Atom *atom = core::asAtom(extent); !extent.is_static())
      open.push_back({numbers.shape.size(), extent,
                      atom && atom->isSymbol() ? std::optional(atom->index) : std::nullopt});
    numbers.shape.push_back(core::staticValueOf(extent).value_or(0));
  }
}

std::int64_t SpecFormula::evaluateSaturating(Extent extent, std::span<const std::int64_t> symbols) {
  const bool wraps = std::ranges::any_of(
      core::termsOf(extent), [&](const core::Term &term) { return isUnattainable(term, symbols); });
  return wraps ? abi::kUnattainableBytes : core::evaluate(extent, symbols);
}

} // namespace tnp::eager
