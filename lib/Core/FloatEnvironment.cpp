// Switches the control registers of SSE and of the x87, which <cfenv> keeps in step. OpenBLAS takes
// norms on the x87, and the C library reads the rounding mode there. `fesetenv` would take longer
// than a small kernel.
#include "Core/FloatEnvironment.h"

#include <fpu_control.h>

namespace tnp::core {

void DefaultFloatEnvironment::setDefaultModes() noexcept {
  const fpu_control_t control = _FPU_DEFAULT;
  _FPU_GETCW(callersX87Control);
  _FPU_SETCW(control);
  __builtin_ia32_ldmxcsr(kDefaultMxcsr);
}

void DefaultFloatEnvironment::restoreX87() const noexcept {
  // The x87 traps on a flag that is still set when its mask is lifted.
  asm volatile("fnclex");
  _FPU_SETCW(callersX87Control);
}

} // namespace tnp::core
