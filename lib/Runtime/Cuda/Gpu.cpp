// Sets up GPUs in their primary contexts, which the application shares, and moves their memory.
#include "Runtime/Cuda/Gpu.h"

#include "Core/Assert.h"
#include "Core/Text.h"
#include "Runtime/Blocking.h"
#include "tnp/error.h"

#include <array>
#include <atomic>
#include <limits>

namespace tnp::cuda {

/// As many as a `Device` can number.
constexpr int kMaxGpus = std::numeric_limits<std::uint8_t>::max();

/// Beyond this part of a GPU's memory, idle blocks make way for a new one. The pool then holds the
/// sizes of an earlier phase of the program, and other libraries may want the room.
constexpr std::size_t kIdleShare = 4;

static Census takeCensus() {
  if (!driver().library)
    return {0, "NVIDIA's driver, libcuda.so.1, cannot be loaded"};
  try {
    int count = 0;
    startDriver();
    driver().deviceGetCount(&count);
    return {std::min(count, kMaxGpus), "NVIDIA's driver has found no GPU"};
  } catch (const Error &error) {
    return {0, error.what()};
  }
}

const Census &census() {
  static const Census taken = takeCensus();
  return taken;
}

/// By ordinal. Each is null until it is set up.
static constinit std::array<std::atomic<Gpu *>, kMaxGpus> gpus{};

Gpu &Gpu::of(Device device) {
  TNP_ASSERT(device != Device(), "the device is a GPU");
  static std::mutex settingUp;
  std::atomic<Gpu *> &gpu = gpus[device.index()];
  if (!gpu) {
    requireNoFork();
    const runtime::BlockingSection waiting;
    const std::scoped_lock lock(settingUp);
    if (!gpu)
      gpu = new Gpu(device.index());
  }
  return *gpu;
}

Gpu::Gpu(int ordinal) {
  int handle = 0, major = 0, minor = 0;
  driver().deviceGet(&handle, ordinal);
  driver().deviceGetAttribute(&major, kCapabilityMajor, handle);
  driver().deviceGetAttribute(&minor, kCapabilityMinor, handle);
  capability = 10 * major + minor;
  driver().deviceTotalMem(&maxIdleBytes, handle);
  maxIdleBytes /= kIdleShare;
  driver().primaryCtxRetain(&context, handle);
  const Current current(*this);
  driver().streamCreate(&stream, kNonBlockingStream);
  driver().streamCreate(&captureStream, kNonBlockingStream);
  driver().eventCreate(&event, kUntimedEvent);
}

// The other threads are gone, and one may have left the pool half changed. A child can still drop
// its parent's arrays, and must reach the driver to get its error.
void Gpu::recoverInChild() {
  for (std::mutex *mutex : {&submitting, &eventMutex, &poolMutex})
    std::construct_at(mutex);
  std::construct_at(&pool);
}

Gpu::Current::Current(const Gpu &gpu) noexcept
    : isPushed(driver().ctxPushCurrent.attempt(gpu.context) == 0) {}

Gpu::Current::~Current() {
  Context popped = nullptr;
  if (isPushed)
    driver().ctxPopCurrent.attempt(&popped);
}

void Gpu::emptyPool() {
  const Current current(*this);
  const std::scoped_lock lock(poolMutex);
  driver().streamSynchronize(stream);
  pool.empty();
}

void Gpu::emptyPools() {
  for (Gpu *gpu : gpus)
    if (gpu)
      gpu->emptyPool();
}

void *Gpu::allocate(std::size_t bytes) {
  std::unique_lock lock(poolMutex);
  if (void *block = pool.take(bytes))
    return block;
  const bool isCrowded = pool.idleBytes() > maxIdleBytes;
  // `emptyPool` takes the lock itself, here and if the driver runs out of memory.
  lock.unlock();
  if (isCrowded)
    emptyPool();
  const Current current(*this);
  try {
    return needingMemory([&] {
      const std::scoped_lock making(poolMutex);
      return pool.make(bytes);
    });
  } catch (const MemoryError &) {
    core::fail<MemoryError>("cannot allocate ", bytes, " bytes on the GPU");
  }
}

void Gpu::release(void *block, std::size_t bytes) noexcept {
  const std::scoped_lock lock(poolMutex);
  pool.release(block, bytes);
}

void Gpu::upload(void *to, const void *from, std::size_t bytes) {
  const Current current(*this);
  driver().memcpyHtoDAsync(addressOf(to), from, bytes, stream);
}

void Gpu::download(void *to, const void *from, std::size_t bytes) {
  const runtime::BlockingSection waiting;
  const Current current(*this);
  driver().memcpyDtoHAsync(to, addressOf(from), bytes, stream);
  driver().streamSynchronize(stream);
}

// The copy runs in this GPU's stream. It first waits for the other's, where earlier work may still
// use the block that is to be written, and then the other waits for the copy.
void Gpu::copyTo(Gpu &other, void *to, const void *from, std::size_t bytes) {
  other.signal(stream);
  {
    const Current current(*this);
    driver().memcpyPeerAsync(addressOf(to), other.context, addressOf(from), context, bytes, stream);
  }
  signal(other.stream);
}

void Gpu::synchronize() {
  const runtime::BlockingSection waiting;
  const Current current(*this);
  driver().streamSynchronize(stream);
}

void Gpu::drain() noexcept {
  const Current current(*this);
  driver().streamSynchronize.attempt(stream);
}

// Waiting for a whole context would break a capture in it.
void Gpu::drainAll() noexcept {
  const Current current(*this);
  const std::scoped_lock lock(submitting);
  driver().ctxSynchronize.attempt();
}

// A wait is for the event as it was last recorded, so one event serves them all.
void Gpu::signal(Stream other) {
  const Current current(*this);
  const std::scoped_lock lock(eventMutex);
  driver().eventRecord(event, stream);
  driver().streamWaitEvent(other, event, 0);
}

} // namespace tnp::cuda
