// The interpreter, with `bind` in the place of eager dispatch.
#include "Tracing/Bind/Replay.h"

#include "Eager/Interpreter.h"

namespace tnp::tracing {
namespace {

class Binder final : public eager::Interpreter {
  Array apply(const core::Primitive &primitive, Operands operands, bool weak) const override {
    return bindAll(primitive, operands, weak);
  }
  void apply(const core::Check &check, const Array &x) const override { bindCheck(check, x); }
  Arrays apply(const core::Control &control, Arrays operands) const override {
    return bindControl(control, std::move(operands));
  }
  Arrays apply(const core::Call &foreign, Operands operands) const override {
    return bindCall(foreign, operands);
  }
  Extent extentWithin(const Array &integer, Extent lowest, Extent highest) const override {
    return tracing::extentWithin(integer, lowest, highest);
  }
};

} // namespace

Arrays replay(const core::Program &program, Arrays inputs) {
  return Binder().runProgram(program, std::move(inputs));
}

Arrays replayAsCall(const core::Program &program, Arrays inputs) {
  Arrays results = Binder().call(program, std::move(inputs));
  NanChecker::handOver(results);
  return results;
}

} // namespace tnp::tracing
