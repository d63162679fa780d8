// Stops a daemon thread that Python ends while it is inside tnp.
//
// Once the interpreter exits, a thread that asks for the GIL is unwound by `pthread_exit`. That
// would run destructors without the GIL, and abort the process at the first `noexcept` frame. So
// the linker gives this module's frames a personality routine that waits for the end instead.
#include "Bindings.h"

#include <unistd.h>
#include <unwind.h>

namespace tnp::python {

void waitForExit() {
  while (true)
    pause();
}

using Personality = _Unwind_Reason_Code(int version, _Unwind_Action actions,
                                        _Unwind_Exception_Class kind, _Unwind_Exception *exception,
                                        _Unwind_Context *frame);
Personality unwindAsUsual asm("__real___gxx_personality_v0");
Personality unwindUnlessForced asm("__wrap___gxx_personality_v0");

_Unwind_Reason_Code unwindUnlessForced(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class kind, _Unwind_Exception *exception,
                                       _Unwind_Context *frame) {
  if ((actions & _UA_FORCE_UNWIND) != 0)
    waitForExit();
  return unwindAsUsual(version, actions, kind, exception, frame);
}

} // namespace tnp::python
