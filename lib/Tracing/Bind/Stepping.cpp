// The interpreter, with no loop compiled and each result inspected.
#include "Tracing/Bind/Stepping.h"

#include "Array/Layout.h"
#include "Array/Placement.h"
#include "Eager/Call.h"
#include "Eager/Control.h"
#include "Eager/Copies.h"
#include "Eager/Indexed.h"
#include "Eager/Interpreter.h"
#include "Runtime/Blocking.h"

#include <algorithm>
#include <ranges>
#include <unordered_set>

namespace tnp::tracing {
namespace {

using Kind = core::Control::Kind;

bool isFinite(const Array &x) {
  if (!core::isInexact(x.dtype()) || x.size() == 0)
    return true;
  const auto run = [&](const core::Primitive &primitive, const auto &...operands) {
    return eager::run(primitive, std::array{&operands...}, x.device());
  };
  const Array zeros = run(core::Arithmetic{core::Opcode::Subtract}, x, x);
  return eager::readScalar(run(core::Reduce{core::Combiner::Min, core::range(0, x.ndim()), bool_},
                               run(core::Compare{core::Comparison::Eq}, zeros, zeros)))
      .as<bool>();
}

class Stepper final : public eager::Interpreter {
public:
  explicit Stepper(NanChecker &checker) : checker(checker) {}

  Arrays step(const core::Control &control, Arrays operands) const {
    // These have no body to run, which is an error.
    if (control.kind == Kind::Recur || control.kind == Kind::Adjoint)
      return eager::run(control, std::move(operands));
    const OperationScope scope(pointersTo(operands));
    if (control.kind == Kind::For || control.kind == Kind::While)
      return loop(control, std::move(operands));
    // The first body of a `custom` or a `checkpoint` is the function itself.
    if (control.kind != Kind::Cond)
      return call(*control.bodies[0], std::move(operands));
    const bool isTrue = holds(operands[0]);
    operands.erase(operands.begin());
    return call(*control.bodies[isTrue ? 0 : 1], std::move(operands));
  }

private:
  static bool holds(const Array &condition) { return eager::readScalar(condition).as<bool>(); }

  Arrays loop(const core::Control &control, Arrays carries) const {
    const Arrays captures(carries.begin() + static_cast<std::ptrdiff_t>(control.arity),
                          carries.end());
    carries.resize(control.arity);
    findLastUpdates(*control.bodies[0]);
    const bool isCounted = control.kind == Kind::For;
    for (std::int64_t index = 0; isCounted ? index < control.number : holds(carries[0]); ++index) {
      runtime::pollApplication();
      if (isCounted)
        carries.push_back(makeConstant(index, {{}, int64}));
      carries.insert(carries.end(), captures.begin(), captures.end());
      carries = runProgram(*control.bodies[0], std::move(carries));
    }
    // A compiled loop gives new arrays, none of them weak.
    for (Array &carry : carries)
      carry = apply(core::Copy{.dense = true}, std::array{&std::as_const(carry)}, false);
    return carries;
  }

  void findLastUpdates(const core::Program &body) const {
    std::unordered_set<core::ValueId> usedLater(body.outputs.begin(), body.outputs.end());
    for (const core::Instruction &step : std::views::reverse(body.body)) {
      const auto *scatter =
          std::get_if<core::Scatter>(std::get_if<core::Primitive>(&step.operation));
      if (scatter &&
          (scatter->update == core::Update::Set || scatter->update == core::Update::Sum) &&
          !usedLater.contains(step.operands[0]) && step.operands[0] != step.operands[1])
        lastUpdates.insert(scatter);
      usedLater.insert(step.operands.begin(), step.operands.end());
    }
  }

  /// A scan sets or adds to one row of its stacks in each iteration. To copy and search all their
  /// rows each time would be quadratic. Finite updates make no NaN, so they need neither.
  bool tryInPlace(const core::Scatter *scatter, Operands operands) const {
    if (!lastUpdates.contains(scatter))
      return false;
    const Array &stack = *operands[0];
    const Node &node = nodeOf(stack);
    if (node.references > 1 || &ownerOf(stack) != &node || isLent(stack) || !isRowMajor(node) ||
        stack.device() != placeOf(operands) || !isFinite(*operands[1]))
      return false;
    eager::scatterInPlace(*scatter, pointersTo(eager::moveTo(operands, stack.device())));
    return true;
  }

  Array apply(const core::Primitive &primitive, Operands operands, bool weak) const override {
    if (tryInPlace(std::get_if<core::Scatter>(&primitive), operands))
      return *operands[0];
    Array result = eager::run(primitive, operands, placeOf(operands), weak);
    // A row that is a view would keep its stack from being updated in place.
    if (std::holds_alternative<core::Gather>(primitive) && !weak &&
        &ownerOf(result) != &nodeOf(result))
      result = eager::copy(result);
    checker.inspect(primitive, operands, {&result, 1});
    return result;
  }
  void apply(const core::Check &check, const Array &x) const override { eager::run(check, x); }
  Arrays apply(const core::Control &control, Arrays operands) const override {
    return step(control, std::move(operands));
  }
  Arrays apply(const core::Call &foreign, Operands operands) const override {
    Arrays results = eager::run(foreign, operands, placeOf(operands));
    checker.inspect(foreign, operands, results);
    return results;
  }

  NanChecker &checker;
  /// The scatters in loops' bodies that are the last to use what they update.
  mutable std::unordered_set<const core::Scatter *> lastUpdates;
};

} // namespace

Arrays stepThrough(const core::Control &control, Arrays operands, NanChecker &checker) {
  return Stepper(checker).step(control, std::move(operands));
}

} // namespace tnp::tracing
