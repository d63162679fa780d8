// Sends each primitive to the eager kernels or to a trace, and past the tapes.
#include "Trace/Bind.h"

#include "Trace/Eager/Eager.h"
#include "Trace/Tape.h"
#include "Trace/Trace.h"

#include <cstring>

namespace tnp::trace {

Array bindAll(const core::Primitive &primitive, Operands operands, bool weak) {
  if (!Recorder::innermost())
    return eager::run(primitive, operands, weak);
  Trace *trace = Trace::current();
  Array result =
      trace ? trace->append(primitive, operands, weak) : eager::run(primitive, operands, weak);
  Tape::noteOnAll(primitive, operands, result);
  return result;
}

Array constant(Scalar value, const Spec &spec, bool weak) {
  if (Recorder::innermost())
    if (Trace *trace = Trace::current())
      return trace->append(core::Constant{value, spec}, {}, weak);
  Array result = makeConstant(value, spec);
  setWeak(result, weak);
  return result;
}

std::optional<Scalar> literalOf(const Array &x) {
  if (!x.weak() || x.ndim() > 0)
    return std::nullopt;
  if (Recorder::innermost()) {
    const Trace *trace = Trace::current();
    if (Tape::anyFollows(x))
      return std::nullopt;
    if (trace && isTraced(x))
      return trace->constantOf(x);
    // A trace is kept, and a tape may come to watch what it captured.
    if (trace && core::isFloat(x.dtype()))
      return std::nullopt;
  }
  return core::loadScalar(concreteNodeOf(x).data, x.dtype());
}

Array copyOf(const void *elements, const Spec &spec) {
  Array copy = allocateArray(spec);
  if (copy.size() > 0)
    std::memcpy(nodeOf(copy).data, elements, copy.size() * itemsize(spec.dtype));
  return copy;
}

Array makeRowMajor(const Array &x) {
  // Eagerly, a conversion always makes a new row-major array, and tapes can follow it.
  return isTraced(x) || !isRowMajor(nodeOf(x)) ? bind(core::Convert{x.dtype()}, x) : x;
}

} // namespace tnp::trace
