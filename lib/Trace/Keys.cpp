// The stream of random keys. Each draw takes the next, so a compiled function that draws its keys
// when it is called gets those that the same code would get eagerly.
#include "Trace/Bind.h"
#include "Trace/Trace.h"

#include <atomic>
#include <bit>
#include <random>

namespace tnp::trace {

/// Scatters seeds, so that the streams of neighbouring ones do not overlap.
static std::uint64_t firstKey(std::uint64_t seed) { return std::mt19937_64(seed)(); }

static std::atomic<std::uint64_t> &nextKey() {
  static std::atomic<std::uint64_t> next = [] {
    std::random_device entropy;
    return std::uniform_int_distribution<std::uint64_t>()(entropy);
  }();
  return next;
}

void seedKeys(std::uint64_t seed) { nextKey() = firstKey(seed); }

Array drawKey() {
  if (Trace *trace = Trace::current())
    return trace->addKey();
  return makeConstant(std::bit_cast<std::int64_t>(nextKey()++), {{}, int64});
}

} // namespace tnp::trace
