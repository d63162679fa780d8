// Sends each primitive to the eager kernels or to a trace, and past the tapes.
#include "Tracing/Bind/Bind.h"

#include "Array/Placement.h"
#include "Array/Views.h"
#include "Core/Assert.h"
#include "Core/ExtentScope.h"
#include "Core/FloatEnvironment.h"
#include "Core/Promotion.h"
#include "Eager/Call.h"
#include "Eager/Control.h"
#include "Eager/Copies.h"
#include "Eager/Elementwise.h"
#include "Tracing/Bind/Stepping.h"
#include "Tracing/Recorders/Snapshots.h"
#include "Tracing/Tapes/Tape.h"
#include "Tracing/Traces/Trace.h"

#include <algorithm>
#include <utility>

namespace tnp::tracing {

/// A tape keeps an operation's operands, and the user may change those that were lent. So the
/// operation gets their values of this moment, which a trace takes as it captures them.
static Array presentValueOf(const Array &x) {
  if (!isLent(x))
    return x;
  if (Trace::current())
    return alias(x);
  Array snapshot = Snapshots::take(x);
  if (!Tape::anyFollows(x))
    return snapshot;
  // Tapes go by identity, and other arrays on the same memory share the snapshot.
  const Array own = wholeView(snapshot);
  Tape::noteOnAll(core::Primitive(core::Copy{.dense = true}), std::array{&x}, {&own, 1});
  return own;
}

static bool anyOperand(Operands operands, bool (*holds)(const Array &)) {
  return std::ranges::any_of(operands, [&](const Array *operand) { return holds(*operand); });
}

static Arrays withoutLent(Operands operands) {
  Arrays safe;
  safe.reserve(operands.size());
  for (const Array *operand : operands)
    safe.push_back(presentValueOf(*operand));
  return safe;
}

/// Copies and views are linear, so their derivatives read no operand.
static bool isCopyOrView(const core::Primitive &primitive) {
  using namespace core;
  return std::visit(
      []<class P>(const P &) {
        return detail::OneOf<P, Broadcast, Convert, Copy, Part, Reshape, StopGradient, StridedSlice,
                             Transpose>;
      },
      primitive);
}

Array bindAll(const core::Primitive &primitive, Operands operands, bool weak) {
  // The usual case: this thread records nothing, and no other has a tape that could miss this.
  if (!Recorder::innermost() && recordingTapes.load(std::memory_order_relaxed) == 0)
    return eager::run(primitive, operands, placeOf(operands), weak);
  Trace *trace = Trace::current();
  // A derivative may read the operands later, so a tape must not keep memory that can change.
  if (anyOperand(operands, isLent) && !isCopyOrView(primitive) &&
      anyOperand(operands, Tape::anyFollows))
    return bindAll(primitive, pointersTo(withoutLent(operands)), weak);
  Array result = trace ? trace->append(primitive, operands, weak)
                       : eager::run(primitive, operands, placeOf(operands), weak);
  if (NanChecker *checker = trace ? nullptr : NanChecker::current())
    checker->inspect(primitive, operands, {&result, 1});
  if (!std::holds_alternative<core::StopGradient>(primitive))
    Tape::noteOnAll(primitive, operands, {&result, 1});
  return result;
}

static core::Program traceComposite(const Composite &composite, std::span<const Spec> operands) {
  // The kernel keeps the constants that are computed now, for calls in any floating-point mode.
  const core::DefaultFloatEnvironment environment;
  Trace trace("composite", /*isKept=*/true);
  // The operands have one shape, with a symbol for each loop of the kernel.
  for (const Extent symbol : operands[0].shape.extents())
    core::ExtentScope::current()->addOpen(/*example=*/1, core::estimateOf(symbol),
                                          core::kMaxExtent);
  Arrays arguments;
  for (const Spec &operand : operands)
    arguments.push_back(trace.addArgument(operand, false));
  Traced traced = trace.finish({composite.body(arguments)});
  TNP_ASSERT(traced.guards.empty(), "an elementwise function holds for all extents");
  return std::move(traced.program);
}

Array bindComposite(std::string_view name, const Composite &composite, Operands operands,
                    DType dtype) {
  if (!Recorder::innermost()) {
    const eager::FusedFunction function{
        &composite, [&](std::span<const Spec> specs) { return traceComposite(composite, specs); }};
    Array result = eager::runFused(function, operands, dtype, placeOf(operands));
    passMarks(operands, {&result, 1});
    return result;
  }
  // The kernel was traced on arrays that are not weak, and its primitives must promote alike.
  Arrays arrays;
  for (const Array *operand : operands)
    arrays.push_back(operand->is_weak() ? alias(*operand, false) : *operand);
  return asOneOperation(name, [&] { return composite.body(arrays); });
}

std::optional<Array> bindFlat(core::Opcode opcode, Operands operands, DType dtype) {
  return detail::is_unobserved() ? eager::runFlat(opcode, operands, dtype) : std::nullopt;
}

void bindCheck(const core::Check &check, const Array &x) {
  if (Trace *trace = Trace::current())
    trace->append(check, x);
  else
    eager::run(check, x);
}

Arrays bindControl(const core::Control &control, Arrays operands) {
  Trace *trace = Trace::current();
  if (std::ranges::any_of(operands, Tape::anyFollows))
    operands = withoutLent(pointersTo(operands));
  const auto runAsOneStep = [&] {
    NanChecker *checker = NanChecker::current();
    // A loop runs the user's signal handlers as it goes, and those are no part of any record.
    const Recorder::Suspension unobserved;
    return checker ? stepThrough(control, operands, *checker) : eager::run(control, operands);
  };
  Arrays results = trace ? trace->append(control, operands) : runAsOneStep();
  NanChecker::handOver(results);
  Tape::noteOnAll(control, pointersTo(operands), results);
  return results;
}

Arrays bindCall(const core::Call &call, Operands operands) {
  Trace *trace = Trace::current();
  if (anyOperand(operands, isLent) && anyOperand(operands, Tape::anyFollows))
    return bindCall(call, pointersTo(withoutLent(operands)));
  const auto runAsOneStep = [&] {
    // What a target may do with tnp is no part of any record.
    const Recorder::Suspension unobserved;
    return eager::run(call, operands, placeOf(operands));
  };
  Arrays results = trace ? trace->append(call, operands) : runAsOneStep();
  if (NanChecker *checker = trace ? nullptr : NanChecker::current())
    checker->inspect(call, operands, results);
  Tape::noteOnAll(call, operands, results);
  return results;
}

Array constant(Scalar value, const Spec &spec, bool weak) {
  if (Recorder::innermost()) {
    if (Trace *trace = Trace::current())
      return trace->append(core::Constant{value, spec}, {}, weak);
    if (NanChecker::current() && !weak)
      return bindAll(core::Constant{value, spec}, {}, weak);
  }
  Array result = makeConstant(value, spec);
  // A number stays on the CPU, where `literalOf` reads it.
  if (!weak)
    if (const Device device = placeOf({}); device.is_gpu())
      return eager::moveTo(result, device);
  setWeak(result, weak);
  return result;
}

std::optional<Scalar> literalOf(const Array &x) {
  if (!x.is_weak() || x.ndim() > 0)
    return std::nullopt;
  if (Recorder::innermost()) {
    const Trace *trace = Trace::current();
    if (Tape::anyFollows(x))
      return std::nullopt;
    if (trace && isTraced(x))
      return trace->constantOf(x);
    // A trace is kept, and a tape may come to watch what it captured.
    if (trace && core::isInexact(x.dtype()))
      return std::nullopt;
  }
  return eager::readScalar(x);
}

Array borrow(std::shared_ptr<const void> elements, const Spec &spec, const core::Dims &strides) {
  const bool aligned =
      reinterpret_cast<std::uintptr_t>(elements.get()) % itemsize(core::realOf(spec.dtype)) == 0;
  const Array lent = makeLent(std::move(elements), spec, strides, {});
  return aligned ? lent : eager::copy(lent);
}

Array alias(const Array &x, bool weak) {
  return bindAll(core::Reshape{x.shape()}, std::array{&x}, weak);
}

Array denseCopy(const Array &x) { return bind(core::Copy{.dense = true}, x); }

Array transfer(const Array &x, bool weak) {
  return bindAll(core::Copy{.dense = false}, std::array{&x}, weak);
}

Array unshared(const Array &x) { return isLent(x) ? denseCopy(x) : x; }

Array placed(const Array &x) {
  if (x.is_weak() && !core::functionsKeepWeakness())
    return bind(core::Convert{core::literalDType(x.dtype())}, x);
  return placeOf(std::array{&x}) == x.device() ? x : transfer(x, x.is_weak());
}

std::optional<Array> knownValueOf(const Array &x) {
  try {
    return Trace::tryValueOf(x);
  } catch (const TracerError &) {
    return std::nullopt;
  }
}

Array makeRowMajor(const Array &x) { return x.is_contiguous() ? x : denseCopy(x); }

} // namespace tnp::tracing
