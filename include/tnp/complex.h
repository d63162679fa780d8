// The parts of complex numbers. Real arrays count as having no imaginary part.
#pragma once

#include "tnp/array.h"

namespace tnp {

/// The real part.
TNP_API Array real(const Array &val);
/// The imaginary part.
TNP_API Array imag(const Array &val);
/// The complex conjugate.
TNP_API Array conjugate(const Array &x);
/// The angle from the positive real axis; in degrees if `deg`.
TNP_API Array angle(const Array &z, bool deg = false);
/// Whether the imaginary part is not zero.
TNP_API Array iscomplex(const Array &x);
/// Whether the imaginary part is zero.
TNP_API Array isreal(const Array &x);
/// The real part if every imaginary part is below `tol`, and else `a`, which must be readable. A
/// `tol` above 1 counts units of the dtype's `eps`.
TNP_API Array real_if_close(const Array &a, double tol = 100);
/// Whether the dtype is complex.
TNP_API bool iscomplexobj(const Array &x);
/// Whether the dtype is not complex.
TNP_API bool isrealobj(const Array &x);

} // namespace tnp
