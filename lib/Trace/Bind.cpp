// Sends each primitive to the eager kernels or to a trace, and past the tapes.
#include "Trace/Bind.h"

#include "Core/Promotion.h"
#include "Trace/Eager/Control.h"
#include "Trace/Eager/Eager.h"
#include "Trace/Eager/Elementwise.h"
#include "Trace/Placement.h"
#include "Trace/Snapshots.h"
#include "Trace/Tape.h"
#include "Trace/Trace.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace tnp::tracing {

/// A tape keeps an operation's operands, and the host may change those that it has lent. So the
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
  const Array own = makeView(snapshot, x.shape(), nodeOf(snapshot).strides);
  Tape::noteOnAll(core::Primitive(core::Convert{x.dtype()}), std::array{&x}, {&own, 1});
  return own;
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
        return detail::OneOf<P, Broadcast, Convert, Part, Reshape, StopGradient, StridedSlice,
                             Transpose>;
      },
      primitive);
}

Array bindAll(const core::Primitive &primitive, Operands operands, bool weak) {
  if (!Recorder::innermost() && recordingTapes.load(std::memory_order_relaxed) == 0)
    return eager::run(primitive, operands, placeOf(operands), weak);
  Trace *trace = Trace::current();
  const auto anyOperand = [&](bool (*holds)(const Array &)) {
    return std::ranges::any_of(operands, [&](const Array *operand) { return holds(*operand); });
  };
  if (anyOperand(isLent) && !isCopyOrView(primitive) && anyOperand(Tape::anyFollows))
    return bindAll(primitive, pointersTo(withoutLent(operands)), weak);
  Array result = trace ? trace->append(primitive, operands, weak)
                       : eager::run(primitive, operands, placeOf(operands), weak);
  if (!std::holds_alternative<core::StopGradient>(primitive))
    Tape::noteOnAll(primitive, operands, {&result, 1});
  return result;
}

Array bindComposite(const Composite &composite, Operands operands, DType dtype) {
  if (!Recorder::innermost()) {
    Array result = eager::runComposite(composite, operands, dtype, placeOf(operands));
    passMarks(operands, {&result, 1});
    return result;
  }
  Arrays arrays;
  for (const Array *operand : operands)
    arrays.push_back(operand->is_weak() ? alias(*operand, false) : *operand);
  return composite.body(arrays);
}

std::optional<Array> bindFlat(core::Opcode opcode, Operands operands, DType dtype) {
  if (Recorder::innermost() || placeOf({}).is_gpu())
    return std::nullopt;
  std::optional<Array> result = eager::runFlat(opcode, operands, dtype);
  if (result)
    passMarks(operands, {&*result, 1});
  return result;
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
  Arrays results = trace ? trace->append(control, operands) : eager::run(control, operands);
  Tape::noteOnAll(control, pointersTo(operands), results);
  return results;
}

Array constant(Scalar value, const Spec &spec, bool weak) {
  if (Recorder::innermost())
    if (Trace *trace = Trace::current())
      return trace->append(core::Constant{value, spec}, {}, weak);
  Array result = makeConstant(value, spec);
  // A number stays on the CPU, where `literalOf` reads it.
  if (!weak)
    if (const Device device = placeOf({}); device.is_gpu())
      return moveTo(result, device);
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
  return core::loadScalar(concreteNodeOf(x.device().is_gpu() ? moveTo(x, {}) : x).data, x.dtype());
}

Array copyOf(const void *elements, const Spec &spec) {
  Array copy = allocateArray(spec);
  if (copy.size() > 0)
    std::memcpy(nodeOf(copy).data, elements, copy.size() * itemsize(spec.dtype));
  return copy;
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

Array placed(const Array &x) {
  if (x.is_weak() && !core::functionsKeepWeakness())
    return bind(core::Convert{core::literalDType(x.dtype())}, x);
  return placeOf(std::array{&x}) == x.device() ? x : alias(x);
}

std::optional<Array> knownValueOf(const Array &x) {
  try {
    return Trace::valueOf(x);
  } catch (const TracerError &) {
    return std::nullopt;
  }
}

Array makeRowMajor(const Array &x) {
  // Eagerly, a conversion always makes a new row-major array, and tapes can follow it.
  return x.is_contiguous() ? x : bind(core::Convert{x.dtype()}, x);
}

} // namespace tnp::tracing
