// Stops a daemon thread that Python ends while it is inside tnp. This file alone of the folder is
// linked into the Python module, and not into libtnp.so.
//
// Once the interpreter exits, a thread that asks for the GIL is unwound by `pthread_exit`. That
// would run destructors without the GIL, and abort the process at the first `noexcept` frame. The
// unwinder calls a frame's personality routine before it runs any of the frame's code, so the
// linker gives the module's frames one that waits for the end of the process instead.
#include <unistd.h>
#include <unwind.h>

namespace tnp::runtime {

using Personality = _Unwind_Reason_Code(int version, _Unwind_Action actions,
                                        _Unwind_Exception_Class kind, _Unwind_Exception *exception,
                                        _Unwind_Context *frame);
Personality unwindAsUsual asm("__real___gxx_personality_v0");
Personality unwindUnlessForced asm("__wrap___gxx_personality_v0");

_Unwind_Reason_Code unwindUnlessForced(int version, _Unwind_Action actions,
                                       _Unwind_Exception_Class kind, _Unwind_Exception *exception,
                                       _Unwind_Context *frame) {
  if ((actions & _UA_FORCE_UNWIND) != 0)
    while (true)
      pause();
  return unwindAsUsual(version, actions, kind, exception, frame);
}

} // namespace tnp::runtime
