// Finds an axis of an input for each open symbol.
#include "Eager/OpenAxes.h"

#include "Core/ProgramExtents.h"
#include "Core/Text.h"
#include "tnp/error.h"

namespace tnp::eager {

OpenAxes::OpenAxes(const core::Program &program) {
  std::vector<const core::Atom *> missing = core::freeSymbolsOf(program);
  if (!missing.empty())
    count = missing.back()->index + 1;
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
}

static bool isUnattainable(const core::Term &term, std::span<const std::int64_t> symbols) {
  auto product = static_cast<double>(term.coefficient);
  for (const core::Atom *factor : term.factors)
    product *=
        static_cast<double>(factor->isSymbol() ? symbols[factor->index]
                                               : core::evaluate(core::extentOf(*factor), symbols));
  return product >= static_cast<double>(abi::kUnattainableBytes);
}

Shape evaluateSaturating(const Shape &shape, std::span<const std::int64_t> symbols) {
  Shape numbers;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const Extent extent = shape.extent(axis);
    // Most are a number or an argument's axis, and a small call waits for this.
    if (const core::Atom *atom = extent.is_static() ? nullptr : core::asAtom(extent);
        extent.is_static() || (atom && atom->isSymbol())) {
      numbers.push_back(atom ? symbols[atom->index] : core::constantOf(extent));
      continue;
    }
    const bool wraps = std::ranges::any_of(core::termsOf(extent), [&](const core::Term &term) {
      return isUnattainable(term, symbols);
    });
    numbers.push_back(wraps ? abi::kUnattainableBytes : core::evaluate(extent, symbols));
  }
  return numbers;
}

} // namespace tnp::eager
