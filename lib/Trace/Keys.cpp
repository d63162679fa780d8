// Seeds, spawns and draws from streams of keys.
#include "Trace/Keys.h"

#include "Trace/Trace.h"

#include <bit>
#include <random>

namespace tnp::tracing {

static Array keyFor(std::uint64_t number) {
  return constant(std::bit_cast<std::int64_t>(number), {{}, int64});
}

/// Scatters seeds, so that the streams of neighbouring ones do not overlap.
void reseed(const Stream &stream, std::optional<std::uint64_t> seed) {
  if (!seed) {
    std::random_device entropy;
    seed = std::uniform_int_distribution<std::uint64_t>()(entropy);
  }
  stream->next = std::mt19937_64(*seed)();
}

Stream makeStream(std::optional<std::uint64_t> seed) {
  Stream stream = std::make_shared<detail::KeyStream>();
  reseed(stream, seed);
  if (const Trace *trace = Trace::current(); trace && seed)
    stream->maker = trace->identity();
  return stream;
}

const Stream &globalStream() {
  // Never destroyed: other threads may still draw when `main` returns.
  static const auto *const stream = new Stream(makeStream(std::nullopt));
  return *stream;
}

Stream spawnStream(const Stream &parent) {
  // No array is long enough for a draw to use this counter.
  const Array key = drawKey(parent);
  const Array base = bind(core::Arithmetic{core::Opcode::RandomBits}, key, keyFor(~0ULL));
  Stream child = makeStream(0);
  child->next = isTraced(base) ? 0 : base.item<std::int64_t>();
  if (isTraced(base))
    child->base = base;
  return child;
}

Array drawKey(const Stream &stream) {
  if (Trace *trace = Trace::current(); trace && trace->identity() != stream->maker)
    return trace->addKey(stream);
  const Array key = keyFor(stream->next++);
  return stream->base ? bind(core::Arithmetic{core::Opcode::Add}, *stream->base, key) : key;
}

} // namespace tnp::tracing
