// Locks and counts the API's calls, and describes their failures.
#include "Driver/Driver.h"

#include <array>
#include <mutex>
#include <pthread.h>
#include <unordered_set>
#include <utility>

namespace standin {

namespace {
struct Calls {
  std::mutex mutex;
  bool initialized = false;
  /// CUDA refuses every call in the child of a process that had initialized it, `cuInit` included.
  bool isForkedChild = false;
  std::unordered_map<std::string_view, long> counts;
  /// A client may keep a text for ever.
  std::unordered_set<std::string> texts;
  std::unordered_map<Status, const char *> latestTexts;
};
} // namespace

constexpr auto kNames = std::to_array<std::pair<Status, const char *>>({
    {Success, "CUDA_SUCCESS"},
    {InvalidValue, "CUDA_ERROR_INVALID_VALUE"},
    {OutOfMemory, "CUDA_ERROR_OUT_OF_MEMORY"},
    {NotInitialized, "CUDA_ERROR_NOT_INITIALIZED"},
    {InvalidDevice, "CUDA_ERROR_INVALID_DEVICE"},
    {InvalidContext, "CUDA_ERROR_INVALID_CONTEXT"},
    {NoBinaryForGpu, "CUDA_ERROR_NO_BINARY_FOR_GPU"},
    {InvalidPtx, "CUDA_ERROR_INVALID_PTX"},
    {InvalidHandle, "CUDA_ERROR_INVALID_HANDLE"},
    {IllegalState, "CUDA_ERROR_ILLEGAL_STATE"},
    {NotFound, "CUDA_ERROR_NOT_FOUND"},
    {IllegalAddress, "CUDA_ERROR_ILLEGAL_ADDRESS"},
    {MisalignedAddress, "CUDA_ERROR_MISALIGNED_ADDRESS"},
    {LaunchFailed, "CUDA_ERROR_LAUNCH_FAILED"},
    {NotSupported, "CUDA_ERROR_NOT_SUPPORTED"},
    {CaptureUnsupported, "CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED"},
    {CaptureInvalidated, "CUDA_ERROR_STREAM_CAPTURE_INVALIDATED"},
    {CaptureIsolation, "CUDA_ERROR_STREAM_CAPTURE_ISOLATION"},
    {CaptureImplicit, "CUDA_ERROR_STREAM_CAPTURE_IMPLICIT"},
    {CaptureWrongThread, "CUDA_ERROR_STREAM_CAPTURE_WRONG_THREAD"},
    {GraphUpdateFailure, "CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE"},
});

// Never destroyed, since a client's static destructors may still make calls.
static Calls &calls() {
  static auto *state = new Calls;
  return *state;
}

void count(const char *name) { ++calls().counts[name]; }

Status call(const char *name, const std::function<void()> &body) {
  std::scoped_lock lock(calls().mutex);
  count(name);
  try {
    if (calls().isForkedChild)
      fail(NotInitialized, "the process was forked after cuInit");
    if (!calls().initialized && std::string_view(name) != "cuInit")
      fail(NotInitialized, "cuInit was not called");
    body();
    return Success;
  } catch (const Error &error) {
    calls().latestTexts[error.status] = calls().texts.insert(error.text).first->c_str();
    return error.status;
  }
}

Handle newHandle() {
  // Above the special streams and the contexts, and aligned as a pointer would be.
  static Handle last = 0x1000;
  return last += 16;
}

Status cuInit(unsigned flags) {
  return call("cuInit", [&] {
    if (flags)
      fail(InvalidValue, "the flags of cuInit must be zero");
    // The child starts afresh, since another thread may have held the lock.
    if (!std::exchange(calls().initialized, true))
      pthread_atfork(nullptr, nullptr, [] { std::construct_at(&calls())->isForkedChild = true; });
  });
}

static Status findName(Status status, const char **name) {
  if (!name)
    return InvalidValue;
  *name = nullptr;
  for (auto [known, text] : kNames)
    if (known == status)
      *name = text;
  return *name ? Success : InvalidValue;
}

Status cuGetErrorName(Status status, const char **name) {
  std::scoped_lock lock(calls().mutex);
  count("cuGetErrorName");
  return findName(status, name);
}

Status cuGetErrorString(Status status, const char **text) {
  std::scoped_lock lock(calls().mutex);
  count("cuGetErrorString");
  Status found = findName(status, text);
  if (found == Success && calls().latestTexts.contains(status))
    *text = calls().latestTexts[status];
  return found;
}

long standInCount(const char *name) {
  std::scoped_lock lock(calls().mutex);
  auto found = calls().counts.find(name);
  return found == calls().counts.end() ? 0 : found->second;
}

void standInReset() {
  std::scoped_lock lock(calls().mutex);
  for (Device &device : devices()) {
    device.fault.reset();
    for (Stream &stream : device.streams) {
      stream.finished += stream.pending.size();
      stream.pending.clear();
      stream.capture.reset();
    }
  }
}

} // namespace standin
