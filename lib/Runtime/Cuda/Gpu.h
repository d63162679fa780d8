// One GPU: its memory, and the stream that all of tnp's work for it goes to.
#pragma once

#include "Runtime/Cuda/Blas.h"
#include "Runtime/Cuda/Driver.h"
#include "Runtime/Cuda/Pool.h"
#include "Runtime/Process/Fork.h"
#include "tnp/device.h"
#include "tnp/error.h"

#include <memory>
#include <mutex>
#include <string>

namespace tnp::cuda {

/// The GPUs that the driver offers.
struct Census {
  int count = 0;
  /// Why there are none.
  std::string cause;
};
const Census &census();

/// Any thread may use it. Work is under way when a function returns, unless that says otherwise.
class Gpu {
public:
  /// It is set up on first use, and never destroyed.
  static Gpu &of(Device device);

  /// Frees the idle blocks of each GPU that has been set up. It waits for them.
  static void emptyPools();

  /// Throws a MemoryError if there is not enough, even once the pool has been emptied.
  void *allocate(std::size_t bytes);
  void release(void *block, std::size_t bytes) noexcept;

  /// Runs `action`, and once more with an empty pool if the driver lacks memory for it.
  auto needingMemory(const auto &action) {
    try {
      return action();
    } catch (const MemoryError &) {
      emptyPool();
      return action();
    }
  }

  struct Deleter {
    void operator()(void *block) const noexcept { gpu->release(block, bytes); }
    Gpu *gpu;
    std::size_t bytes;
  };
  using Block = std::unique_ptr<void, Deleter>;
  Block allocateBlock(std::size_t bytes) { return {allocate(bytes), {this, bytes}}; }

  /// It is done with `from` when it returns, unless that is page-locked.
  void upload(void *to, const void *from, std::size_t bytes);
  /// It waits.
  void download(void *to, const void *from, std::size_t bytes);
  void copyTo(Gpu &other, void *to, const void *from, std::size_t bytes);

  void synchronize();
  /// The same for a destructor. An error is left to the next call, which meets it again.
  void drain() noexcept;
  /// The same for every stream of the GPU, the application's too.
  void drainAll() noexcept;
  /// Makes what comes later in `other` wait for all work so far.
  void signal(Stream other);

  /// Makes the GPU's context the calling thread's while it lives, and then the earlier one again.
  class Current {
  public:
    explicit Current(const Gpu &gpu) noexcept;
    Current(const Current &) = delete;
    ~Current();

  private:
    /// If it is not, the calls that follow report why.
    bool isPushed;
  };

  /// The compute capability, as in `sm_90`: ten times the major number, plus the minor one.
  int capability = 0;
  Stream stream = nullptr;
  /// Work is captured into graphs here, where no other thread's can come between.
  Stream captureStream = nullptr;
  Blas blas;
  /// Whoever uses `captureStream` or `blas` holds it.
  std::mutex submitting;

private:
  explicit Gpu(int ordinal);
  void emptyPool();
  void recoverInChild();

  Context context = nullptr;
  Event event = nullptr;
  std::mutex eventMutex, poolMutex;
  Pool pool;
  std::size_t maxIdleBytes = 0;
  runtime::ForkRepair repair{[this] { recoverInChild(); }};
};

} // namespace tnp::cuda
