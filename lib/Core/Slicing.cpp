// Goes backwards through bodies to find what results need, and then copies just that.
#include "Core/Slicing.h"

#include "Core/Observers.h"

#include <algorithm>
#include <ranges>

namespace tnp::core {
namespace {

using Flags = std::vector<bool>;
using Symbols = std::vector<const Atom *>;

/// Null for an instruction that runs whole or not at all.
const Control *sliceableIn(const Instruction &step) {
  constexpr std::array kKinds{Control::Kind::Cond, Control::Kind::For, Control::Kind::While,
                              Control::Kind::WithExtents};
  const auto *control = std::get_if<Control>(&step.operation);
  return control && std::ranges::count(kKinds, control->kind) > 0 ? control : nullptr;
}

bool isLoop(const Control &control) {
  return control.kind == Control::Kind::For || control.kind == Control::Kind::While;
}

/// The operand that a body takes as that input; or nothing, for the index of a `for`.
std::optional<std::size_t> operandFor(const Control &control, std::size_t input) {
  if (!isLoop(control))
    return control.arity + input;
  if (control.kind == Control::Kind::While || input < control.arity)
    return input;
  return input == control.arity ? std::nullopt : std::optional(input - 1);
}

bool anyIsSet(const Flags &flags) { return std::ranges::count(flags, true) > 0; }

Flags flagsAt(const Flags &flags, const ValueIds &values) {
  Flags picked;
  for (const ValueId value : values)
    picked.push_back(flags[value]);
  return picked;
}

void addIndirectNeeds(const Needs &inner, Needs &outer) {
  for (const Atom *symbol : inner.symbols)
    if (std::ranges::count(outer.symbols, symbol) == 0)
      outer.symbols.push_back(symbol);
  outer.hasEffect |= inner.hasEffect;
}

/// Whether the `wanted` outputs need each value of `body`. Its symbols and effects go to `needs`.
Flags neededValuesOf(const Program &body, const Flags &wanted, Needs &needs) {
  Flags needed(body.specs.size());
  for (std::size_t output = 0; output < wanted.size(); ++output)
    if (wanted[output])
      needed[body.outputs[output]] = true;
  for (const Instruction &step : std::views::reverse(body.body)) {
    const Flags results = flagsAt(needed, step.results);
    if (!anyIsSet(results))
      continue;
    const Needs own = needsOf(step, results);
    for (std::size_t operand = 0; operand < step.operands.size(); ++operand)
      if (own.operands[operand])
        needed[step.operands[operand]] = true;
    addIndirectNeeds(own, needs);
  }
  return needed;
}

Instruction withoutObservers(Instruction step) {
  dropObservers(step);
  return step;
}

/// Copies programs, and leaves out whatever takes a value or a symbol that is not at hand.
class Slicer {
public:
  explicit Slicer(Symbols symbols) : symbols(std::move(symbols)) {}

  /// `step` with the operands and the results that `kept` has. It keeps their ids.
  Instruction sliceControl(const Instruction &step, const Needs &kept) const {
    const auto &whole = std::get<Control>(step.operation);
    Control control{whole.kind, whole.number};
    Instruction sliced{{}, {}, {}, step.weak, step.location};
    Slicer inner = *this;
    for (std::size_t operand = 0; operand < step.operands.size(); ++operand) {
      if (!kept.operands[operand])
        continue;
      sliced.operands.push_back(step.operands[operand]);
      control.arity += operand < whole.arity ? 1 : 0;
      if (operand < whole.symbols.size()) {
        control.symbols.push_back(whole.symbols.extent(operand));
        inner.symbols.push_back(asAtom(whole.symbols.extent(operand)));
      }
    }
    for (std::size_t result = 0; result < step.results.size(); ++result)
      if (kept.results[result]) {
        sliced.results.push_back(step.results[result]);
        control.results.push_back(whole.results[result]);
      }
    for (const auto &body : whole.bodies)
      control.bodies.push_back(inner.sliceBody(whole, *body, kept));
    sliced.operation = std::move(control);
    return sliced;
  }

private:
  /// For each value of a program, that of its copy.
  using Copies = std::vector<std::optional<ValueId>>;

  std::shared_ptr<const Program> sliceBody(const Control &control, const Program &body,
                                           const Needs &kept) const {
    Needs unused;
    const Flags needed = neededValuesOf(body, kept.results, unused);
    auto copy = std::make_shared<Program>();
    copy->location = body.location;
    Copies copies(body.specs.size());
    for (std::size_t position = 0; position < body.inputs.size(); ++position) {
      const ValueId input = body.inputs[position];
      const std::optional<std::size_t> operand = operandFor(control, position);
      if (operand && !kept.operands[*operand])
        continue;
      const ValueId own = copy->addInput(body.specs[input]);
      // A loop takes its index in any case. Unless that is needed, the checks of it go.
      if (operand || needed[input])
        copies[input] = own;
    }
    for (const Instruction &step : body.body)
      copyStep(step, body, needed, copies, *copy);
    for (std::size_t output = 0; output < body.outputs.size(); ++output)
      if (kept.results[output])
        copy->outputs.push_back(copies[body.outputs[output]].value());
    copy->prune(Program::Checks::Keep);
    return copy;
  }

  void copyStep(const Instruction &step, const Program &from, const Flags &needed, Copies &copies,
                Program &to) const {
    const auto append = [&](Instruction copy) {
      for (ValueId &operand : copy.operands)
        operand = copies[operand].value();
      for (ValueId &result : copy.results)
        result = copies[result].emplace(to.addValue(from.specs[result]));
      to.body.push_back(std::move(copy));
    };
    const Flags wanted = flagsAt(needed, step.results);
    Flags atHand;
    for (const ValueId operand : step.operands)
      atHand.push_back(copies[operand].has_value());

    const Control *control = sliceableIn(step);
    if (control && control->kind == Control::Kind::WithExtents) {
      // Even one that gives nothing that is needed may hold a check that matters.
      const Needs kept{withBindableSymbols(*control, std::move(atHand)), wanted};
      Instruction region = sliceControl(step, kept);
      const bool bindsAny = std::get<Control>(region.operation).arity > 0;
      return bindsAny ? append(std::move(region)) : inlineRegion(region, copies, to);
    }
    if (anyIsSet(wanted))
      return append(control ? sliceControl(step, needsOf(step, wanted)) : withoutObservers(step));
    // A check may take a value that no result needs. Pruning drops the others.
    const bool isCheap = std::holds_alternative<Primitive>(step.operation) ||
                         std::holds_alternative<Check>(step.operation);
    if (isCheap && std::ranges::count(atHand, false) == 0 &&
        includes(symbols, freeSymbolsOf(step.operation)))
      append(step);
  }

  /// The `operands` of a `with_extents`, less those of symbols whose ranges are not at hand.
  Flags withBindableSymbols(const Control &region, Flags operands) const {
    Symbols bound = symbols;
    for (std::size_t position = 0; position < region.arity; ++position) {
      Symbols used;
      collectSymbols(region.symbols.extent(position), used, /*inRanges=*/true);
      bound.push_back(asAtom(region.symbols.extent(position)));
      if (!operands[position] || !includes(bound, used)) {
        operands[position] = false;
        bound.pop_back();
      }
    }
    return operands;
  }

  /// Appends the body of a `with_extents` that has no symbol left.
  static void inlineRegion(const Instruction &region, Copies &copies, Program &to) {
    const Program &body = *std::get<Control>(region.operation).bodies[0];
    std::vector<ValueId> own(body.specs.size());
    for (std::size_t input = 0; input < body.inputs.size(); ++input)
      own[body.inputs[input]] = copies[region.operands[input]].value();
    for (Instruction step : body.body) {
      for (ValueId &operand : step.operands)
        operand = own[operand];
      for (ValueId &result : step.results) {
        own[result] = to.addValue(body.specs[result]);
        result = own[result];
      }
      to.body.push_back(std::move(step));
    }
    for (std::size_t output = 0; output < body.outputs.size(); ++output)
      copies[region.results[output]] = own[body.outputs[output]];
  }

  static bool includes(const Symbols &all, const Symbols &some) {
    return std::ranges::all_of(some,
                               [&](const Atom *each) { return std::ranges::count(all, each) > 0; });
  }

  /// Those that the copy may use.
  Symbols symbols;
};

} // namespace

Needs needsOf(const Instruction &step, const std::vector<bool> &wanted) {
  const Control *control = sliceableIn(step);
  if (!control)
    return {Flags(step.operands.size(), true), Flags(wanted.size(), true),
            freeSymbolsOf(step.operation), step.hasEffect() && withoutObservers(step).hasEffect()};
  Needs needs{Flags(step.operands.size()), wanted};
  collectSymbols(control->number, needs.symbols, /*inRanges=*/true);
  if (control->kind == Control::Kind::Cond || control->kind == Control::Kind::While)
    needs.operands[0] = true;
  // A carry that is needed as an input is needed as an output of the iteration before.
  const auto addCarries = [&] {
    bool hasGrown = false;
    for (std::size_t carry = 0; isLoop(*control) && carry < control->arity; ++carry) {
      hasGrown |= needs.operands[carry] && !needs.results[carry];
      if (needs.operands[carry] || needs.results[carry])
        needs.operands[carry] = needs.results[carry] = true;
    }
    return hasGrown;
  };
  addCarries();
  do {
    for (const auto &body : control->bodies) {
      const Flags needed = neededValuesOf(*body, needs.results, needs);
      for (std::size_t input = 0; input < body->inputs.size(); ++input)
        if (const auto operand = operandFor(*control, input);
            operand && needed[body->inputs[input]])
          needs.operands[*operand] = true;
    }
  } while (addCarries());
  for (std::size_t position = 0; position < control->symbols.size(); ++position)
    needs.operands[position] =
        std::erase(needs.symbols, asAtom(control->symbols.extent(position))) > 0;
  return needs;
}

Instruction sliceFor(const Instruction &step, const std::vector<bool> &wanted) {
  if (!sliceableIn(step))
    return withoutObservers(step);
  const Needs needs = needsOf(step, wanted);
  return Slicer(needs.symbols).sliceControl(step, needs);
}

} // namespace tnp::core
