// The `fourier` primitive, for a length that nothing has been compiled for.
#pragma once

#include "Eager/Dispatch.h"

namespace tnp::eager {

Array fourier(const core::Fourier &primitive, const Array &x);

} // namespace tnp::eager
