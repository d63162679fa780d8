// Holds the state that the API's functions share.
#pragma once

#include "Api.h"
#include "Machine/Memory.h"

#include <deque>
#include <functional>
#include <optional>
#include <thread>
#include <unordered_map>

namespace standin {

/// Something that a stream does, or a node of a graph.
struct Work {
  /// Starts the text of a fault. A graph can be updated only by nodes of the same kinds.
  std::string_view kind;
  std::function<void()> run;
};

struct Capture {
  int mode;
  std::thread::id thread;
  std::vector<Work> nodes{};
  bool invalidated = false;
};

/// Work runs as late as it can: when a synchronization needs it.
struct Stream {
  int device;
  /// Whether it is ordered with the legacy stream.
  bool blocking;
  std::deque<Work> pending{};
  uint64_t finished = 0;
  std::optional<Capture> capture{};
};

/// A device and its primary context, which is the only one that it has.
struct Device {
  int ordinal, capability;
  bool retained = false;
  std::optional<Error> fault{};
  /// The first is the legacy stream.
  std::deque<Stream> streams{};
};

/// Runs the body of an API function under the lock, and turns a failure into its status.
Status call(const char *name, const std::function<void()> &body);
void count(const char *name);

std::vector<Device> &devices();
/// These two throw the context's fault, if it has one.
Device &findContext(Handle context);
Device &currentDevice();

Handle newHandle();

/// The live objects of one type. They outlast a client's static destructors.
template <class T> class Handles {
public:
  static Handle add(T object) { return all().emplace(newHandle(), std::move(object)).first->first; }
  static T &get(Handle handle) {
    auto found = all().find(handle);
    if (found == all().end())
      fail(InvalidHandle, "handle 0x", hex(handle), " is invalid or was destroyed");
    return found->second;
  }
  static void remove(Handle handle) {
    get(handle);
    all().erase(handle);
  }

private:
  static std::unordered_map<Handle, T> &all() {
    static auto *objects = new std::unordered_map<Handle, T>;
    return *objects;
  }
};

template <class T> T &required(T *pointer) {
  if (!pointer)
    fail(InvalidValue, "an argument is null");
  return *pointer;
}

/// Finds a stream of any device. A context must be current even so.
Stream &findStream(Handle stream);
/// Finds a stream of the current context.
Stream &findOwnStream(Handle stream);
/// Adds work to a stream, or to the graph that it is capturing.
void enqueue(Stream &stream, Work work);
/// Runs all work of a device, and throws its fault.
void synchronize(Device &device);

/// Invalidates a stream's capture, and fails.
[[noreturn]] void breakCapture(Stream &stream, Status status, std::string_view reason);
/// Fails where the mode of some capture forbids this thread a call that may synchronize.
void checkNoCapture();

/// Checks at the time of a call that bytes lie in one allocation of `device`.
void checkRange(Address address, size_t bytes, int device);

} // namespace standin
