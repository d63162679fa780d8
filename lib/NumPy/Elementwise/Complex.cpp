// The parts of complex numbers.
#include "tnp/complex.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

Array real(const Array &val) {
  return iscomplexobj(val) ? bind(core::Part{false}, val) : tracing::placed(val);
}

Array imag(const Array &val) {
  return iscomplexobj(val) ? bind(core::Part{true}, val) : zeros_like(val);
}

Array conjugate(const Array &x) {
  constexpr auto body = [](const Array &z) { return bind(core::MakeComplex{}, real(z), -imag(z)); };
  return iscomplexobj(x) ? composite<body>("conjugate", x.dtype(), x.dtype(), x)
                         : astype(x, atLeastInteger(x.dtype()));
}

Array angle(const Array &z, bool deg) {
  const Array radians = arctan2(iscomplexobj(z) ? imag(z) : Array(0), real(z));
  return deg ? radians * (180 / pi) : radians;
}

Array iscomplex(const Array &x) { return iscomplexobj(x) ? imag(x) != 0 : zeros_like(x, bool_); }

Array isreal(const Array &x) { return iscomplexobj(x) ? imag(x) == 0 : ones_like(x, bool_); }

bool iscomplexobj(const Array &x) { return core::isComplex(x.dtype()); }

bool isrealobj(const Array &x) { return !iscomplexobj(x); }

Array real_if_close(const Array &a, double tol) {
  if (!iscomplexobj(a))
    return asarray(a);
  const double limit = tol > 1 ? tol * finfo(a.dtype()).eps : tol;
  return all(abs(imag(a)) < limit) ? real(a) : asarray(a);
}

} // namespace tnp
