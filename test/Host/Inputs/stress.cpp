// Does to tnp what applications do. Its argument names the trial, and after each tnp must still
// work.
#include <tnp/tnp.h>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <fstream>
#include <iostream>
#include <map>
#include <thread>

using tnp::Array;

/// It only turns a hang into a failure.
constexpr int kSecondsToHang = 120;

static Array energy(const Array &x) { return tnp::sum(x * x); }

/// Large enough for the workers to join in.
static bool works() {
  constexpr std::int64_t kSize = 1 << 20;
  return tnp::function(energy)(tnp::ones(kSize)).item<std::int64_t>() == kSize;
}

static std::int64_t statmBytes(int field) {
  std::ifstream statm("/proc/self/statm");
  std::int64_t pages = 0;
  while (field-- >= 0)
    statm >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

static bool manyThreads() {
  const auto shared = tnp::function(tnp::grad(energy));
  std::atomic<int> right = 0;
  {
    std::array<std::jthread, 16> threads;
    for (int number = 0; std::jthread &thread : threads)
      thread = std::jthread([&, size = 1 + (number++ % 4)] {
        const Array x = tnp::ones(size * 50'000);
        const auto own = tnp::function([&](const Array &y) { return tnp::grad(energy)(y * size); });
        const Array total = shared(x) + own(x) + tnp::grad(energy)(x);
        right += tnp::all(total == 4 + (2 * size)) ? 1 : 0;
      });
  }
  return right == 16 && shared.trace_count() == 4;
}

static void runOnWorkers() {
  if (!works())
    _exit(1);
}

/// Each call has a new size, so it compiles.
static void compile() {
  static std::atomic<int> size = 0;
  tnp::function(tnp::grad(energy))(tnp::ones(++size));
}

/// Each call has a new dtype. Unlike a function, an eager kernel compiles on the calling thread,
/// and so uses MLIR's thread-local objects there.
static void compileKernel() {
  constexpr std::array kDTypes{tnp::int8,  tnp::int16,  tnp::int32,  tnp::int64,
                               tnp::uint8, tnp::uint16, tnp::uint32, tnp::uint64};
  static std::atomic<std::size_t> calls = 0;
  const Array x = tnp::ones(3, kDTypes.at(calls++));
  tnp::bitwise_xor(x, x);
}

/// Large enough for LAPACK to use its own threads.
static void factorize() { tnp::linalg::inv(tnp::eye(1000)); }

/// The child does each job itself, though the threads that were at it are gone.
static bool forkDuringWork() {
  const auto shared = tnp::function(energy);
  const Array x = tnp::ones(3);
  const auto survives = [](int forks, const auto &job) {
    std::array<std::jthread, 4> threads;
    for (std::jthread &thread : threads)
      thread = std::jthread([&](const std::stop_token &stop) {
        while (!stop.stop_requested())
          job();
      });
    for (int status = 0; forks-- > 0;) {
      usleep(1000);
      if (fork() == 0) {
        alarm(kSecondsToHang);
        job();
        _exit(0);
      }
      if (wait(&status) < 0 || status != 0)
        return false;
    }
    return true;
  };
  return survives(3, runOnWorkers) && survives(3, factorize) && survives(3, compile) &&
         survives(40, [&] { shared(x); }) && survives(40, [&] { tnp::grad(energy)(x); }) &&
         survives(40, tnp::get_printoptions);
}

static void (*lastJob)() = nullptr;

/// A handler that is registered this late runs once all libraries have been finalized.
[[gnu::destructor]] static void scheduleLastJob() {
  if (lastJob)
    on_exit([](int, void *) { lastJob(); }, nullptr);
}

static bool exitDuringWork() {
  // Gives the threads time to crash.
  lastJob = [] { usleep(300'000); };
  for (void (*const job)() : {runOnWorkers, compile, factorize}) {
    job();
    std::thread([job] {
      while (true)
        job();
    }).detach();
  }
  return true;
}

/// From the destructors of objects that were made before tnp's first use, and after them all.
static bool workDuringExit() {
  struct Worker {
    ~Worker() {
      compile();
      compileKernel();
      factorize();
      const Array numbers = tnp::arange(100);
      if (!works() || !tnp::all(tnp::sort(tnp::flip(numbers)) == numbers))
        _exit(1);
    }
  };
  static const Worker atExit;
  lastJob = [] { const Worker afterTheLibraries; };
  std::jthread([] {
    static thread_local const Worker atThreadEnd;
    const Worker now;
    pthread_key_t key{};
    pthread_key_create(&key, [](void *) { const Worker withTheKey; });
    pthread_setspecific(key, &atThreadEnd);
  }).join();
  const Worker now;
  return true;
}

static bool memoryCap() {
  const bool before = works();
  const auto bytes = static_cast<rlim_t>(statmBytes(0) + (std::int64_t{1} << 30));
  const rlimit cap{bytes, bytes};
  try {
    if (setrlimit(RLIMIT_AS, &cap) == 0)
      tnp::array(tnp::ones(std::int64_t{1} << 28));
  } catch (const tnp::MemoryError &) {
    return before;
  }
  return false;
}

static bool throwWhileTraced() {
  const auto fails = [](const Array &) -> Array {
    throw std::logic_error("the application's own");
  };
  try {
    tnp::function([&](const Array &x) { return tnp::vectorized_map(tnp::grad(fails), x); })(
        tnp::ones(3));
  } catch (const std::logic_error &) {
    return true;
  }
  return false;
}

/// Prints the resident memory on the way. It takes minutes, so no test runs it.
static bool churn() {
  const Array x = tnp::ones(1);
  const auto f = tnp::function(energy);
  for (int round = 0; round < 5; ++round) {
    for (int made = 0; made < 2'000; ++made)
      tnp::function([&](const Array &y) { return y * ((round * 2'000) + made + 0.5); })(x);
    for (int call = 0; call < 2'000'000; ++call)
      f(x);
    std::cout << (statmBytes(1) >> 10) << " KB\n";
  }
  return true;
}

/// The application that loads the plugin calls this.
extern "C" [[gnu::visibility("default")]] int trial(const char *name) {
  const std::map<std::string_view, bool (*)()> trials{
      {"threads", manyThreads}, {"fork", forkDuringWork}, {"exit", exitDuringWork},
      {"late", workDuringExit}, {"cap", memoryCap},       {"throw", throwWhileTraced},
      {"churn", churn}};
  return trials.at(name)() && works() ? 0 : 1;
}

int main(int, char **argv) { return trial(argv[1]); }
