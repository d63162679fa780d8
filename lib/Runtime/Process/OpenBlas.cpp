// Loads OpenBLAS with the settings that let it share the cores with tnp's own threads.
#include "Runtime/Process/OpenBlas.h"

#include "Core/Assert.h"
#include "Core/Text.h"
#include "Runtime/Machine.h"
#include "Runtime/Process/SharedObject.h"
#include "tnp/error.h"
#include "tnp/settings.h"

#include <atomic>
#include <cstdlib>
#include <dlfcn.h>
#include <sched.h>
#include <string_view>

namespace tnp::lapack {
namespace {

std::string &path() {
  static std::string chosen = "libopenblas.so.0";
  return chosen;
}

/// OpenBLAS's name for the kernels that it is to use, or null to let it choose. It would go by the
/// CPU's model, and take its oldest kernels for a model that it does not know.
const char *kernelFamily = nullptr;

/// What OpenBLAS calls in the place of `getenv`. The user's own variables win.
const char *getSetting(const char *name) {
  // Idle threads sleep after 2^20 cycles. By default they spin for a tenth of a second, on the
  // cores that tnp's next kernel needs.
  constexpr const char *kLog2OfSpinCycles = "20";
  if (const char *value = std::getenv(name))
    return value;
  const std::string_view setting = name;
  return setting == "OPENBLAS_THREAD_TIMEOUT" ? kLog2OfSpinCycles
         : setting == "OPENBLAS_CORETYPE"     ? kernelFamily
                                              : nullptr;
}

/// As it loads, OpenBLAS starts a thread for each further CPU that the loading thread may run on.
/// With none, it starts them only when a call needs them.
void *openOnOneCpu() {
  cpu_set_t allowed{}, one{};
  CPU_SET(sched_getcpu(), &one);
  const bool isPinned = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                        sched_setaffinity(0, sizeof one, &one) == 0;
  void *const handle = dlopen(path().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (isPinned)
    sched_setaffinity(0, sizeof allowed, &allowed);
  if (!handle)
    core::fail<Error>("linalg: cannot load LAPACK: ", dlerror(), "; install libopenblas0");
  return handle;
}

/// OpenBLAS takes its settings from environment variables alone, and only in its constructor. To
/// set those would race with the application's threads, and reach its child processes. So the
/// library gets a `getenv` of its own, which is possible only once it is loaded, and starts again.
void *openWithSettings() {
  if (const std::string level = runtime::cpuLevel(); level != "x86-64")
    kernelFamily = level == "x86-64-v4" ? "SkylakeX" : "Haswell";
  void *const handle = openOnOneCpu();
  const runtime::SharedObject object(handle);
  object.redirect("getenv", reinterpret_cast<void *>(getSetting));
  object.restart();
  return handle;
}

std::atomic<const OpenBlas *> loaded = nullptr;

/// Leases share it, or hold it alone. They delay `fork`, so a child finds it free.
constinit runtime::WriterFirstMutex inUse;

} // namespace

class OpenBlas {
public:
  /// A `fork` that began during the load has not seen OpenBLAS's handler, so it must be over before
  /// OpenBLAS starts a thread. That is why the load has a delay of its own, and not the lease's.
  static const OpenBlas &load() {
    if (!loaded) {
      const runtime::ForkDelay loading;
      static const OpenBlas library;
      loaded = &library;
    }
    return *loaded;
  }

  void *find(const std::string &name) const {
    if (void *address = dlsym(handle, (prefix + name).c_str()))
      return address;
    core::fail<Error>("linalg: ", path(), " has no ", name);
  }

  /// An application that has loaded the library first keeps control of its threads.
  void setThreads(int count) const {
    if (!applicationsCopy)
      reinterpret_cast<void (*)(int)>(find("openblas_set_num_threads"))(count);
  }

  bool isReentrant() const { return hasThreads; }

private:
  OpenBlas() {
    // They would free its buffers and join its threads, under whoever is still calling it.
    runtime::SharedObject(handle).cancelDestructors();
    setThreads(1);
    // It has just registered the handler that joins its threads, which must wait for the leases.
    runtime::delayForkHandlers();
  }

  void *const applicationsCopy = dlopen(path().c_str(), RTLD_NOW | RTLD_NOLOAD);
  void *const handle = applicationsCopy ? applicationsCopy : openWithSettings();
  /// The build on PyPI has this before each name.
  const std::string prefix = dlsym(handle, "scipy_dgetrf_") ? "scipy_" : "";
  /// A build without them hands one buffer to all callers at once.
  const bool hasThreads = reinterpret_cast<int (*)()>(find("openblas_get_parallel"))() != 0;
};

Lease::Lease(int threads) : library(OpenBlas::load()) {
  TNP_ASSERT(threads >= 1, "the caller counts among the threads");
  if (threads == 1 && library.isReentrant()) {
    shared = std::shared_lock(inUse);
  } else {
    exclusive = std::unique_lock(inUse);
    library.setThreads(threads);
  }
}

Lease::~Lease() {
  if (exclusive)
    library.setThreads(1);
}

void *findFunction(const std::string &name) {
  TNP_ASSERT(loaded, "a lease has loaded the library");
  return loaded.load()->find(name);
}

} // namespace tnp::lapack

void tnp::detail::set_lapack_path(std::string_view path) { lapack::path() = path; }
