// The interpreter, with no loop compiled and each result inspected.
#include "Tracing/Bind/Stepping.h"

#include "Array/Placement.h"
#include "Eager/Call.h"
#include "Eager/Control.h"
#include "Eager/Copies.h"
#include "Eager/Interpreter.h"
#include "Runtime/Blocking.h"

#include <algorithm>

namespace tnp::tracing {
namespace {

using Kind = core::Control::Kind;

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

  Array apply(const core::Primitive &primitive, Operands operands, bool weak) const override {
    Array result = eager::run(primitive, operands, placeOf(operands), weak);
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
};

} // namespace

Arrays stepThrough(const core::Control &control, Arrays operands, NanChecker &checker) {
  return Stepper(checker).step(control, std::move(operands));
}

} // namespace tnp::tracing
