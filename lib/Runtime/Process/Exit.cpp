// Keeps the static and thread-local objects of libtnp.so, LLVM's among them, alive as long as the
// application can call it: from other threads during `exit`, and from its own destructors.
//
// A compiler registers the destructor of a static object with `__cxa_atexit`, and that of a
// thread-local one with `__cxa_thread_atexit`. The linker's `--wrap` sends both calls here, which
// also reaches the archives of LLVM, where no compiler flag of ours does.
#include "Runtime/Process/Exit.h"

#include <cstdlib>
#include <memory>
#include <pthread.h>
#include <utility>

namespace tnp::runtime {

// The C library first destroys a thread's thread-local objects, and then calls the destructors of
// its keys, in rounds, for as long as any key has a value. So the requests hang on a key.
void atThreadEnd(void (*cleanUp)(void *), void *object) {
  struct Request {
    void (*cleanUp)(void *);
    void *object, *earlier;
  };
  static const pthread_key_t latest = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void *next) {
      // The application's own keys get the first round.
      static constinit thread_local bool hasWaited = false;
      if (!std::exchange(hasWaited, true)) {
        pthread_setspecific(latest, next);
        return;
      }
      while (const std::unique_ptr<Request> request{static_cast<Request *>(next)}) {
        request->cleanUp(request->object);
        next = request->earlier;
      }
    });
    return key;
  }();
  pthread_setspecific(latest, new Request{cleanUp, object, pthread_getspecific(latest)});
}

void atProcessExit(void (*handler)(int, void *), void *object) { on_exit(handler, object); }

using Destructor = void(void *);
using Registration = int(Destructor *destroy, void *object, void *library);
Registration destroyNever asm("__wrap___cxa_atexit");
Registration destroyLast asm("__wrap___cxa_thread_atexit");

int destroyNever(Destructor *, void *, void *) { return 0; }

int destroyLast(Destructor *destroy, void *object, void *) {
  atThreadEnd(destroy, object);
  return 0;
}

} // namespace tnp::runtime
