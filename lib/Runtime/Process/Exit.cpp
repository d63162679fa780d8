// Keeps the static and thread-local objects of libtnp.so, LLVM's among them, alive as long as a
// host can call it: from other threads during `exit`, and from the destructors of its own objects.
// The linker sends each request to destroy one here.
//
// So nothing in the library may include <iostream>: the last of its objects to be destroyed is what
// flushes the host's `std::cout`.
#include <memory>
#include <pthread.h>
#include <utility>

namespace tnp::runtime {

using Destructor = void(void *);
using Registration = int(Destructor *destroy, void *object, void *library);
Registration destroyNever asm("__wrap___cxa_atexit");
Registration destroyLast asm("__wrap___cxa_thread_atexit");

int destroyNever(Destructor *, void *, void *) { return 0; }

// A key's destructor runs after those of all thread-local objects, and not at all in `exit`.
int destroyLast(Destructor *destroy, void *object, void *) {
  struct Request {
    Destructor *destroy;
    void *object, *earlier;
  };
  static const pthread_key_t latest = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void *next) {
      // The host's own keys get the first round.
      static constinit thread_local bool hasWaited = false;
      if (!std::exchange(hasWaited, true)) {
        pthread_setspecific(latest, next);
        return;
      }
      while (const std::unique_ptr<Request> request{static_cast<Request *>(next)}) {
        request->destroy(request->object);
        next = request->earlier;
      }
    });
    return key;
  }();
  return pthread_setspecific(latest, new Request{destroy, object, pthread_getspecific(latest)});
}

} // namespace tnp::runtime
