// Streams of random keys. Each draw takes the next, so a compiled function that draws its keys
// when it is called gets those that the same code would get eagerly.
#pragma once

#include "Tracing/Bind/Bind.h"
#include "Tracing/Traces/KeyStream.h"

namespace tnp::tracing {

/// What `tnp::random`'s functions draw from.
const Stream &globalStream();
/// Without a seed, the operating system gives one. A trace can reseed and clone only the streams
/// that it has seeded or spawned.
void reseed(const Stream &stream, std::optional<std::uint64_t> seed);
Stream makeStream(std::optional<std::uint64_t> seed);
Stream cloneStream(const Stream &stream);
Stream spawnStream(const Stream &parent);

/// An int64 key for `random_bits` that differs on each call: in a trace, a new hidden argument.
Array drawKey(const Stream &stream);

} // namespace tnp::tracing
