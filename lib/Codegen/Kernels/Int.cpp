// Folds index arithmetic where it can, and emits it where it cannot.
#include "Codegen/Kernels/Int.h"

#include "Core/Assert.h"
#include "Core/Conditions.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <algorithm>
#include <numeric>

using namespace mlir;

namespace tnp::codegen {

/// An axis is open because it varies, so a first call with one row says little about the next.
/// Code that suits this many loses nanoseconds on fewer, where the reverse would lose its vectors.
constexpr int64_t kMinEstimate = 64;
/// Short of the largest integer, so that a few such products can still be added.
constexpr int64_t kSaturated = int64_t{1} << 56;

Int Int::opaque() {
  Int value;
  value.exact.reset();
  return value;
}

std::optional<int64_t> Int::known() const {
  return exact ? core::staticValueOf(*exact) : std::nullopt;
}

bool Int::isAtMost(int64_t limit) const {
  return exact && (exact->is_static() ? *exact <= limit : core::rangeOf(*exact).highest <= limit);
}

bool Int::isAtLeast(int64_t limit) const {
  return exact && core::surely(core::isAtMost(limit, *exact));
}

bool surelyEqual(Int a, Int b) {
  return a.exact && b.exact && core::areIdentical(*a.exact, *b.exact);
}

std::optional<bool> decideLess(Int a, Int b) {
  if (!a.exact || !b.exact)
    return std::nullopt;
  if (core::surely(core::isBelow(*a.exact, *b.exact)))
    return true;
  if (core::surely(core::isAtMost(*b.exact, *a.exact)))
    return false;
  return std::nullopt;
}

std::optional<int64_t> Int::bound() const {
  return exact && !exact->is_static() ? core::staticBoundOf(*exact) : known();
}

int64_t Int::divisor() const {
  if (!exact)
    return 1;
  int64_t common = std::abs(core::constantOf(*exact));
  for (const core::Term &term : core::termsOf(*exact))
    common = std::gcd(common, term.coefficient);
  return common;
}

int64_t typicalValueOf(Extent extent, int64_t least) {
  if (extent.is_static())
    return extent.value();
  return core::estimateOf(
      core::substitute(extent, [&](const core::Atom &atom) -> std::optional<Extent> {
        if (atom.kind != core::Atom::Kind::Open)
          return std::nullopt;
        return std::min(std::max(atom.estimate, least), atom.range.highest);
      }));
}

double Int::estimate() const {
  if (!exact)
    return std::numeric_limits<double>::infinity();
  if (const std::optional<int64_t> number = known())
    return static_cast<double>(*number);
  // The two ends of `x[a:b]` have one estimate, so each factor and the whole need the floor too.
  const auto raised = [](double value, Extent extent) {
    return std::min(std::max<double>(value, kMinEstimate),
                    static_cast<double>(core::rangeOf(extent).highest));
  };
  auto sum = static_cast<double>(core::constantOf(*exact));
  for (const core::Term &term : core::termsOf(*exact)) {
    auto product = static_cast<double>(term.coefficient);
    for (const core::Atom *atom : term.factors) {
      const Extent factor = core::extentOf(*atom);
      product *= raised(static_cast<double>(typicalValueOf(factor, kMinEstimate)), factor);
    }
    sum += product;
  }
  return raised(sum, *exact);
}

Value Int::materialize(ImplicitLocOpBuilder &b) const {
  TNP_ASSERT(ssa || exact, "an opaque value stays in the analysis that made it");
  if (const std::optional<int64_t> number = known())
    return arith::ConstantIntOp::create(b, *number, 64);
  return exact ? kernel::materialize(b, *exact) : ssa;
}

Int Int::derived(Int a, Int b, Extent result) {
  ImplicitLocOpBuilder *builder = a.builder ? a.builder : b.builder;
  return builder ? Int(*builder, result) : Int(result);
}

Int Int::emit(ArrayRef<Int> operands, auto create) {
  const auto *withBuilder = llvm::find_if(operands, [](Int each) { return each.builder; });
  if (withBuilder == operands.end() ||
      llvm::any_of(operands, [](Int each) { return !each.ssa && !each.exact; }))
    return opaque();
  ImplicitLocOpBuilder &b = *withBuilder->builder;
  return {b,
          create(b, llvm::map_to_vector(operands, [&](Int each) { return each.materialize(b); }))};
}

template <class Op> Int Int::emit(Int a, Int b) {
  return emit({a, b}, [](ImplicitLocOpBuilder &builder, ArrayRef<Value> values) -> Value {
    return Op::create(builder, values[0], values[1]);
  });
}

Int operator+(Int a, Int b) {
  if (a.is(0) || b.is(0))
    return a.is(0) ? b : a;
  return a.exact && b.exact ? Int::derived(a, b, *a.exact + *b.exact)
                            : Int::emit<arith::AddIOp>(a, b);
}

Int operator-(Int a, Int b) {
  if (b.is(0))
    return a;
  return a.exact && b.exact ? Int::derived(a, b, *a.exact - *b.exact)
                            : Int::emit<arith::SubIOp>(a, b);
}

static int64_t largestCoefficientOf(Extent extent) {
  int64_t largest = std::abs(core::constantOf(extent));
  for (const core::Term &term : core::termsOf(extent))
    largest = std::max(largest, std::abs(term.coefficient));
  return largest;
}

Int operator*(Int a, Int b) {
  if (a.is(0) || b.is(1))
    return a;
  if (b.is(0) || a.is(1))
    return b;
  int64_t product = 0;
  if (const auto x = a.known(), y = b.known(); x && y)
    return llvm::MulOverflow(*x, *y, product) ? kSaturated : product;
  if (a.exact && b.exact &&
      !llvm::MulOverflow(largestCoefficientOf(*a.exact), largestCoefficientOf(*b.exact), product) &&
      product <= kSaturated)
    return Int::derived(a, b, *a.exact * *b.exact);
  return Int::emit<arith::MulIOp>(a, b);
}

/// `a % b`, if `b` is a number that divides all of `a` but its constant.
static std::optional<int64_t> remainderOf(Int a, Int b) {
  const std::optional<Extent> dividend = a.expression();
  const std::optional<int64_t> divisor = b.known();
  if (!dividend || !divisor || (a - core::constantOf(*dividend)).divisor() % *divisor != 0)
    return std::nullopt;
  return llvm::mod(core::constantOf(*dividend), *divisor);
}

// Quotients and minima stay symbolic only where they fold. As expressions they would nest, and each
// use would compute all of them again.
Int operator/(Int a, Int b) {
  TNP_ASSERT(a.is(0) || !b.is(0), "no extent is divided by zero");
  if (a.is(0) || b.is(1))
    return a;
  if (const auto x = a.known(), y = b.known(); x && y)
    return *x / *y;
  if (a.exact && b.exact && remainderOf(a, b))
    return Int::derived(a, b, *a.exact / *b.exact);
  return decideLess(a, b) == true ? 0 : Int::emit<arith::DivUIOp>(a, b);
}

Int operator%(Int a, Int b) {
  if (a.is(0) || b.is(1))
    return 0;
  if (const auto x = a.known(), y = b.known(); x && y)
    return *x % *y;
  if (const std::optional<int64_t> remainder = remainderOf(a, b))
    return *remainder;
  return decideLess(a, b) == true ? a : Int::emit<arith::RemUIOp>(a, b);
}

static bool surelyAtMost(Int a, Int b) {
  const std::optional<Extent> x = a.expression(), y = b.expression();
  return x && y && core::surely(core::isAtMost(*x, *y));
}

Int min(Int a, Int b) {
  return surelyAtMost(a, b) ? a : surelyAtMost(b, a) ? b : Int::emit<arith::MinSIOp>(a, b);
}

Int max(Int a, Int b) {
  return surelyAtMost(b, a) ? a : surelyAtMost(a, b) ? b : Int::emit<arith::MaxSIOp>(a, b);
}

Int ifLess(Int a, Int b, Int then, Int otherwise) {
  if (const std::optional<bool> less = decideLess(a, b))
    return *less ? then : otherwise;
  return Int::emit(
      {a, b, then, otherwise}, [](ImplicitLocOpBuilder &builder, ArrayRef<Value> values) -> Value {
        const Value less =
            arith::CmpIOp::create(builder, arith::CmpIPredicate::slt, values[0], values[1]);
        return arith::SelectOp::create(builder, less, values[2], values[3]);
      });
}

SmallVector<Int> delinearize(Int index, ArrayRef<Int> extents) {
  SmallVector<Int> digits(extents.size());
  const auto *first = llvm::find_if(extents, [](Int extent) { return !extent.is(1); });
  for (const auto *extent = extents.end(); extent-- != first;) {
    digits[extent - extents.begin()] = extent == first ? index : index % *extent;
    if (extent != first)
      index = index / *extent;
  }
  return digits;
}

} // namespace tnp::codegen
