// Loads OpenBLAS with the settings that let it share the cores with tnp's own threads.
#include "Runtime/Lapack/Library.h"

#include "Core/Text.h"
#include "Runtime/Machine.h"
#include "tnp/error.h"
#include "tnp/settings.h"

#include <chrono>
#include <dlfcn.h>
#include <optional>
#include <thread>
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

/// A process that is still there this long into its exit is waiting for one of its threads.
constexpr std::chrono::seconds kExitTime{2};
/// Until then, only the thread that exits may call the library.
std::optional<std::chrono::steady_clock::time_point> closedUntil;
constinit thread_local bool isExiting = false;

/// At exit OpenBLAS frees its buffers and joins its threads, whoever is using them. This runs
/// before, since libtnp was loaded first.
[[gnu::destructor]] void closeForExit() {
  // A signal's handler that exits in the middle of a call would wait for itself.
  if (hasLease)
    return;
  const std::scoped_lock entering(entrance);
  const std::scoped_lock alone(inUse);
  closedUntil = std::chrono::steady_clock::now() + kExitTime;
  isExiting = true;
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

  bool isReentrant() const { return hasThreads; }

private:
  Library() {
    setThreads(1);
    // Its handler joins its threads.
    runtime::delayForkHandlers();
  }

  /// A host that has loaded it keeps control of its threads.
  const bool isHosts = dlopen(path().c_str(), RTLD_NOW | RTLD_NOLOAD) != nullptr;
  void *const handle = loadWithSettings();
  /// The build on PyPI has this before each name.
  const std::string prefix = dlsym(handle, "scipy_dgetrf_") ? "scipy_" : "";
  /// A build without them hands one buffer to all callers at once.
  const bool hasThreads = reinterpret_cast<int (*)()>(find("openblas_get_parallel"))() != 0;
};

/// A fork that waits for the load lacks OpenBLAS's handler, so it must come before the first call.
const Library &loadBetweenForks() {
  const runtime::ForkDelay loading;
  return Library::instance();
}

} // namespace

Subroutine::Subroutine(const std::string &name) : address(Library::instance().find(name + '_')) {}

Lease::Lease(int threads) {
  const Library &library = loadBetweenForks();
  forkDelay.emplace();
  hasLease = true;
  std::unique_lock entering(entrance);
  if (closedUntil && !isExiting) {
    entering.unlock();
    std::this_thread::sleep_until(*closedUntil);
    entering.lock();
  }
  if (threads == 1 && library.isReentrant()) {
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
