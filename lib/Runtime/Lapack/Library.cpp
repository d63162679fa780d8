// Loads OpenBLAS with the settings that let it share the cores with tnp's own threads.
#include "Runtime/Lapack/Library.h"

#include "Core/Text.h"
#include "Runtime/Host.h"
#include "tnp/error.h"
#include "tnp/settings.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>
#include <vector>

namespace tnp::lapack {
namespace {

std::string &path() {
  static auto *const chosen = new std::string("libopenblas.so.0");
  return *chosen;
}

/// OpenBLAS reads its settings from the environment alone, as it loads. `setenv` could free the
/// list under another thread, so a longer list stands in meanwhile, and is never freed.
void *loadWithSettings() {
  static auto *const variables = new std::vector<const char *>;
  char **const original = environ;
  variables->clear();
  for (char **variable = original; variable && *variable; ++variable)
    variables->push_back(*variable);
  // The user's own come first, and win. Idle threads sleep after 2^20 cycles, and start when
  // needed.
  variables->insert(variables->end(), {"OPENBLAS_THREAD_TIMEOUT=20", "OPENBLAS_NUM_THREADS=1"});
  // It would go by the CPU's model, and take its oldest kernels for one that it does not know.
  if (const std::string level = runtime::cpuLevel(); level != "x86-64")
    variables->push_back(level == "x86-64-v4" ? "OPENBLAS_CORETYPE=SkylakeX"
                                              : "OPENBLAS_CORETYPE=Haswell");
  variables->push_back(nullptr);
  environ = const_cast<char **>(variables->data());
  void *handle = dlopen(path().c_str(), RTLD_NOW | RTLD_LOCAL);
  if (environ == variables->data())
    environ = original;
  if (!handle)
    core::fail<Error>("linalg: cannot load LAPACK: ", dlerror(), "; install libopenblas0");
  return handle;
}

/// Leases hold `inUse`. Whoever waits for it holds `entrance`, so that none can overtake.
std::mutex entrance;
std::shared_mutex inUse;
constinit thread_local bool hasLease = false;

/// Waits for the leases to end, and lets no other begin.
void shutOut() {
  entrance.lock();
  inUse.lock();
}

/// The last handler to be registered runs first, so this must follow OpenBLAS's, which joins its
/// threads.
void guardFork() {
  const auto letIn = [] {
    inUse.unlock();
    entrance.unlock();
  };
  const auto startOver = [] {
    std::construct_at(&inUse);
    std::construct_at(&entrance);
  };
  pthread_atfork(shutOut, letIn, startOver);
}

/// At exit OpenBLAS frees its buffers and joins its threads, whoever is using them. This runs just
/// before, since libtnp was loaded first, and after the host's static destructors.
[[gnu::destructor]] void guardExit() {
  // A signal's handler may exit in the middle of a call.
  if (!hasLease)
    shutOut();
}

class Library {
public:
  static Library &instance() {
    static auto *const library = new Library;
    return *library;
  }

  void *find(const std::string &name) const {
    if (void *address = dlsym(handle, (prefix + name).c_str()))
      return address;
    core::fail<Error>("linalg: ", path(), " has no ", name);
  }

  void setThreads(int count) const {
    if (!isHosts)
      reinterpret_cast<void (*)(int)>(find("openblas_set_num_threads"))(count);
  }

private:
  Library() {
    setThreads(1);
    guardFork();
  }

  /// A host that has loaded it keeps control of its threads.
  const bool isHosts = dlopen(path().c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr;
  void *const handle = loadWithSettings();
  /// The build on PyPI has this before each name.
  const std::string prefix = dlsym(handle, "scipy_dgetrf_") ? "scipy_" : "";
};

} // namespace

Subroutine::Subroutine(const std::string &name) : address(Library::instance().find(name + '_')) {}

Lease::Lease(int threads) {
  const Library &library = Library::instance();
  hasLease = true;
  const std::scoped_lock entering(entrance);
  if (threads == 1) {
    shared = std::shared_lock(inUse);
  } else {
    alone = std::unique_lock(inUse);
    library.setThreads(threads);
  }
}

Lease::~Lease() {
  hasLease = false;
  if (alone)
    Library::instance().setThreads(1);
}

} // namespace tnp::lapack

void tnp::detail::set_lapack_path(std::string_view path) { lapack::path() = path; }
