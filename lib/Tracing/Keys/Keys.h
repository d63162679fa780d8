// Streams of random keys. Each draw takes the next, so a compiled function that draws its keys
// when it is called gets those that the same code would get eagerly.
#pragma once

#include "Tracing/Bind/Bind.h"
#include "Tracing/Traces/KeyStream.h"

#include <deque>
#include <map>

namespace tnp::tracing {

/// What `tnp::random`'s functions draw from.
const Stream &globalStream();
/// Without a seed, the operating system gives one. A trace can reseed and clone only the streams
/// that it has seeded or spawned.
void reseed(const Stream &stream, std::optional<std::uint64_t> seed);
Stream makeStream(std::optional<std::uint64_t> seed);
Stream cloneStream(const Stream &stream);
Stream spawnStream(const Stream &parent);
/// The next key, which is all the state that a stream has.
std::uint64_t stateOf(const Stream &stream);
void setState(const Stream &stream, std::uint64_t state);

/// An int64 key for `random_bits` that differs on each call: in a trace, a new hidden argument.
Array drawKey(const Stream &stream);

Array keyFor(std::uint64_t number);
/// The key that `stream` gives when its `next` is `number`.
Array keyAt(const Stream &stream, std::uint64_t number);

/// Whether a `LoopKeys` or a `KeyLog` lives on this thread. Neither can follow a block of keys.
bool takesKeysOneByOne();

/// While it lives, the calling thread runs a loop as plain code, and draws the keys that the
/// compiled loop would: one for each draw in the body, mixed with the iteration's index.
class LoopKeys {
public:
  LoopKeys();
  LoopKeys(const LoopKeys &) = delete;
  LoopKeys &operator=(const LoopKeys &) = delete;
  ~LoopKeys();

  void startIteration(Array index);

  /// The `maker` of the streams that are seeded or spawned in the body, and so are not mixed.
  const TraceLabel &identity() const { return label; }
  Array draw(const Stream &stream);

private:
  struct Draws {
    Arrays keys;
    /// How many of them this iteration has used.
    std::size_t used = 0;
  };

  TraceLabel label = std::make_shared<const std::string>();
  LoopKeys *outer;
  Array salt;
  std::map<Stream, Draws> draws;
};

/// While it lives, it notes the keys that the calling thread draws outside any trace.
class KeyLog {
public:
  using Keys = std::map<Stream, std::deque<Array>>;

  KeyLog();
  KeyLog(const KeyLog &) = delete;
  ~KeyLog();

  /// Tells the logs that began in the body of `loop`, or if that is null, outside all loops.
  static void noteOnAll(const LoopKeys *loop, const Stream &stream, const Array &key);

  /// Those of each stream, in order.
  Keys keys;

private:
  KeyLog *outer;
  const LoopKeys *loop = nullptr;
};

} // namespace tnp::tracing
