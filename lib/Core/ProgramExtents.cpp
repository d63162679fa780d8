// Finds and replaces the extents in operations and programs.
#include "Core/ProgramExtents.h"

#include "Core/ExtentScope.h"

#include <algorithm>

namespace tnp::core {

/// Calls `visit` with each field that is an `Extent` or a `Shape`.
static void visitFields(const auto &holder, const auto &visit) {
  const auto visitOne = [&]<class T>(const T &field) {
    if constexpr (std::same_as<T, Spec>)
      visit(field.shape);
    else if constexpr (std::same_as<T, Shape> || std::same_as<T, Extent>)
      visit(field);
  };
  std::apply([&](const auto &...fields) { (visitOne(fields), ...); }, holder.fields());
}

static void visitFields(const Primitive &primitive, const auto &visit) {
  std::visit([&](const auto &p) { visitFields(p, visit); }, primitive);
}

/// Not those of a control's bodies, nor those that follow from them.
static void visitFields(const Operation &operation, const auto &visit) {
  if (const auto *primitive = std::get_if<Primitive>(&operation))
    visitFields(*primitive, visit);
  else if (const auto *check = std::get_if<Check>(&operation))
    visitFields(*check, visit);
  else if (const auto *call = std::get_if<Call>(&operation)) {
    for (const auto &[name, attribute] : call->attributes)
      if (const auto *extents = std::get_if<Dims>(&attribute))
        visit(*extents);
  } else if (const auto *control = std::get_if<Control>(&operation)) {
    visit(control->number);
    visit(control->symbols);
    if (control->bodies.empty())
      for (const Spec &result : control->results)
        visit(result.shape);
  }
}

static bool areFieldsStatic(const auto &holder) {
  bool result = true;
  visitFields(holder, [&](const auto &field) { result &= field.is_static(); });
  return result;
}

bool isStatic(const Primitive &primitive) { return areFieldsStatic(primitive); }

bool isStatic(const Operation &operation) {
  const auto *control = std::get_if<Control>(&operation);
  return areFieldsStatic(operation) &&
         (!control ||
          std::ranges::all_of(control->bodies, [](const auto &body) { return isStatic(*body); }));
}

bool isStatic(const Program &program) {
  return std::ranges::all_of(program.inputs,
                             [&](ValueId id) { return program.specs[id].shape.is_static(); }) &&
         std::ranges::all_of(program.body,
                             [](const Instruction &step) { return isStatic(step.operation); });
}

using Symbols = std::vector<const Atom *>;

static void addSymbols(const Shape &shape, Symbols &symbols) {
  if (!shape.is_static())
    for (const Extent extent : shape.extents())
      collectSymbols(extent, symbols, /*inRanges=*/true);
}

static void addSymbols(const Symbols &more, Symbols &symbols) {
  for (const Atom *symbol : more)
    if (std::ranges::find(symbols, symbol) == symbols.end())
      symbols.insert(std::ranges::upper_bound(symbols, symbol->index, {}, &Atom::index), symbol);
}

Symbols freeSymbolsOf(const Operation &operation) {
  Symbols symbols;
  visitFields(operation, [&](const Shape &field) { addSymbols(field, symbols); });
  if (const auto *control = std::get_if<Control>(&operation)) {
    for (const auto &body : control->bodies)
      addSymbols(freeSymbolsOf(*body), symbols);
    for (const Extent bound : control->symbols.extents())
      std::erase(symbols, asAtom(bound));
  }
  return symbols;
}

Symbols freeSymbolsOf(const Program &program) {
  Symbols symbols;
  for (const ValueId input : program.inputs)
    addSymbols(program.specs[input].shape, symbols);
  for (const Instruction &step : program.body)
    addSymbols(freeSymbolsOf(step.operation), symbols);
  return symbols;
}

Shape mapExtents(const Shape &shape, const ExtentMap &map) {
  if (shape.is_static())
    return shape;
  Shape mapped;
  for (const Extent extent : shape.extents())
    mapped.push_back(extent.is_static() ? extent : map(extent));
  return mapped;
}

/// `fields()` gives constant references, but `holder` is not constant.
static void mapFields(auto &holder, const ExtentMap &map) {
  visitFields(holder, [&]<class T>(const T &field) {
    if constexpr (std::same_as<T, Shape>)
      const_cast<Shape &>(field) = mapExtents(field, map);
    else if (!field.is_static())
      const_cast<Extent &>(field) = map(field);
  });
}

void mapExtents(Primitive &primitive, const ExtentMap &map) { mapFields(primitive, map); }

void mapExtents(Operation &operation, const ExtentMap &map) {
  mapFields(operation, map);
  auto *control = std::get_if<Control>(&operation);
  if (!control || control->bodies.empty())
    return;
  for (Spec &result : control->results)
    result.shape = mapExtents(result.shape, map);
  // Other programs share the bodies.
  for (std::shared_ptr<const Program> &body : control->bodies)
    if (!isStatic(*body)) {
      auto copy = std::make_shared<Program>(*body);
      mapExtents(*copy, map);
      body = std::move(copy);
    }
}

void mapExtents(Program &program, const ExtentMap &map) {
  for (Spec &spec : program.specs)
    spec.shape = mapExtents(spec.shape, map);
  for (Instruction &step : program.body)
    mapExtents(step.operation, map);
}

Program withSimplifiedExtents(Program program) {
  if (const ExtentScope *scope = ExtentScope::current(); scope && scope->hasEquations())
    mapExtents(program, simplified);
  return program;
}

} // namespace tnp::core
