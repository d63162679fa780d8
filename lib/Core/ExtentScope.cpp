// Answers questions about extents by the present call, and records the guards that this takes.
#include "Core/ExtentScope.h"

#include "Core/Assert.h"
#include "Core/Polynomial.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

namespace tnp {
using namespace core;
using Relation = Condition::Relation;

static constinit thread_local ExtentScope *currentScope = nullptr;

[[noreturn]] static void failToKnow(Extent extent) {
  if (isComputed(extent))
    fail<TracerError>("an extent is needed as a number here, but it is known only at run time, "
                      "since it comes from a traced slice, a mask or a traced size; use a static "
                      "shape here, as where() and dynamic_slice() give");
  fail<TracerError>(
      "the open extent ", spell(extent),
      " is needed as a number here, and only a call of a traced function gives it one");
}

static ExtentScope &scopeFor(Extent extent) {
  if (!currentScope)
    failToKnow(extent);
  return *currentScope;
}

std::int64_t Extent::read() const { return scopeFor(*this).read(*this); }

bool Extent::are_equal(Extent a, Extent b) {
  const auto isPlaceholder = [](Extent extent) { return OpenAxis::of(extent).has_value(); };
  return currentScope && !isPlaceholder(a) && !isPlaceholder(b) &&
         currentScope->decide(isEqual(a, b));
}

bool Extent::is_less(Extent a, Extent b) {
  const Condition condition = isBelow(a, b);
  return surely(condition) || (!surely(!condition) && scopeFor(a - b).decide(condition));
}

namespace core {

ExtentScope::ExtentScope(Checker &checker)
    : outer(std::exchange(currentScope, this)), checker(checker) {}
ExtentScope::~ExtentScope() { currentScope = outer; }
ExtentScope *ExtentScope::current() { return currentScope; }

ExtentScope::Suspension::Suspension() : hidden(std::exchange(currentScope, nullptr)) {}
ExtentScope::Suspension::~Suspension() { currentScope = hidden; }

Extent ExtentScope::addOpen(std::int64_t example, std::int64_t estimate, std::int64_t bound) {
  TNP_ASSERT(symbols == examples.size(), "the open symbols come first");
  examples.push_back(example);
  return openSymbol(symbols++, estimate, bound);
}

Extent ExtentScope::addComputed(Extent lowest, Extent highest) {
  return computedSymbol(symbols++, lowest, highest);
}

// Each equation was solved in the terms that the earlier ones had left, so they apply in order.
Extent ExtentScope::simplify(Extent extent) const {
  for (const auto &[atom, value] : equations)
    if (!extent.is_static())
      extent = substitute(extent, [&](const Atom &found) {
        return &found == atom ? std::optional(value) : std::nullopt;
      });
  return extent;
}

Extent simplified(Extent extent) { return currentScope ? currentScope->simplify(extent) : extent; }

static bool mentions(Extent extent, const Atom &atom) {
  bool isFound = false;
  substitute(extent, [&](const Atom &each) {
    isFound |= &each == &atom;
    return std::nullopt;
  });
  return isFound;
}

/// Adds an equation that makes `zero` simplify to 0, if it can be solved for one of its atoms.
bool ExtentScope::solve(Extent zero) {
  std::int64_t divisor = constantOf(zero);
  for (const Term &term : termsOf(zero))
    divisor = std::gcd(divisor, term.coefficient);
  zero = zero / divisor;
  std::optional<std::pair<const Atom *, Extent>> best;
  for (const Term &term : std::views::reverse(termsOf(zero))) {
    const Atom &atom = *term.factors[0];
    const Extent value = extentOf(atom) - term.coefficient * zero;
    if (term.factors.size() > 1 || std::abs(term.coefficient) > 1 || mentions(value, atom))
      continue;
    // A value within the atom's range keeps every proof that the atom allowed.
    const NumberRange range = rangeOf(value);
    const bool isWithin = range.lowest >= atom.range.lowest && range.highest <= atom.range.highest;
    if (!best || isWithin)
      best.emplace(&atom, value);
    if (isWithin)
      break;
  }
  if (best)
    equations.push_back(*best);
  return best.has_value();
}

void ExtentScope::addGuard(ExtentGuard guard) {
  if (std::ranges::none_of(guards, [&](const ExtentGuard &earlier) {
        return earlier.condition.relation == guard.condition.relation &&
               areIdentical(earlier.condition.extent, guard.condition.extent);
      }))
    guards.push_back(std::move(guard));
}

bool ExtentScope::decide(const Condition &asked) {
  const Condition condition{asked.relation, simplify(asked.extent)};
  if (surely(condition) || surely(!condition))
    return surely(condition);
  const bool holds = condition.holdsFor(exampleOf(condition.extent));
  const Condition fact = holds ? condition : !condition;
  addGuard({fact});
  // From here on two extents count as equal, so they need one form. Where no equation gives them
  // that, their symbols become numbers.
  for (Extent zero = fact.extent; fact.relation == Relation::Zero && !zero.is_static();
       zero = simplify(zero))
    if (!solve(zero)) {
      std::vector<const Atom *> open;
      collectSymbols(zero, open);
      read(extentOf(*open.back()));
    }
  return holds;
}

std::int64_t ExtentScope::exampleOf(Extent extent) const {
  std::vector<const Atom *> used;
  collectSymbols(extent, used);
  if (!extent.is_static() &&
      (used.empty() || isComputed(extent) || used.back()->index >= examples.size()))
    failToKnow(extent);
  return evaluate(extent, examples);
}

std::int64_t ExtentScope::read(Extent extent) {
  extent = simplify(extent);
  const std::int64_t example = exampleOf(extent);
  if (mode == Mode::Abstract && !extent.is_static())
    failToKnow(extent);
  decide(isEqual(extent, example));
  return example;
}

bool ExtentScope::require(const Condition &asked, abi::ErrorKind error, const Message &message) {
  const Condition condition{asked.relation, simplify(asked.extent)};
  // An extent that depends on a loop's index is no error unless the loop runs.
  if (isComputed(condition.extent) || isComputed(message.shown)) {
    checker.check(condition, error, message);
    return true;
  }
  if (mode == Mode::Abstract ? surely(!condition)
                             : !condition.holdsFor(exampleOf(condition.extent)))
    return false;
  // The traced code might have caught the error, which only another trace can tell.
  addGuard({condition, mode == Mode::Automatic ? std::nullopt : std::optional(error), message});
  if (condition.relation == Relation::Zero && !condition.extent.is_static())
    solve(condition.extent);
  return true;
}

const std::int64_t *ExtentScope::keep(std::vector<std::int64_t> numbers) {
  const auto found = std::ranges::find(kept, numbers);
  return found != kept.end() ? found->data() : kept.emplace_back(std::move(numbers)).data();
}

bool requireLater(const Condition &condition, abi::ErrorKind error, const Message &message) {
  // The ops that a pass sees were traced with their tests.
  return currentScope ? currentScope->require(condition, error, message) : !surely(!condition);
}

bool mayBroadcast(Extent extent) {
  extent = simplified(extent);
  return extent.is_static() || (currentScope && !isComputed(extent) &&
                                currentScope->mode == ExtentScope::Mode::Automatic);
}

} // namespace core
} // namespace tnp
