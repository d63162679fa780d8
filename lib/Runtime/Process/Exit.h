// The two ways to clean up at the end of a thread or of the process. docs/process.md has the
// guarantees.
//
// In libtnp.so, `atexit` does nothing and static objects are never destroyed. So nothing in the
// library may include <iostream>: the last of its objects to be destroyed is what flushes the
// application's `std::cout`.
#pragma once

namespace tnp::runtime {

/// Calls `cleanUp(object)` when the calling thread ends, after the destructors of the application's
/// thread-local objects and keys, which may still call tnp. It is not called in `exit`.
void atThreadEnd(void (*cleanUp)(void *object), void *object);

/// Calls `handler` in `exit`, with the exit status. Other threads may still be inside tnp then.
void atProcessExit(void (*handler)(int status, void *object), void *object);

} // namespace tnp::runtime
