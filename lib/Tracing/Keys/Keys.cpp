// Seeds, spawns and draws from streams of keys.
#include "Tracing/Keys/Keys.h"

#include "Core/Text.h"
#include "Tracing/Keys/Cursors.h"

#include <bit>
#include <random>
#include <utility>

namespace tnp::tracing {

static constinit thread_local LoopKeys *innermostLoop = nullptr;
static constinit thread_local KeyLog *innermostLog = nullptr;

bool takesKeysOneByOne() { return innermostLoop || innermostLog; }

Array keyFor(std::uint64_t number) {
  return constant(std::bit_cast<std::int64_t>(number), {{}, int64});
}

Array keyAt(const Stream &stream, std::uint64_t number) {
  const Array key = keyFor(number);
  return stream->base ? bind(core::Arithmetic{core::Opcode::Add}, *stream->base, key) : key;
}

/// Scatters seeds, so that the streams of neighbouring ones do not overlap.
static std::uint64_t firstKey(std::optional<std::uint64_t> seed) {
  if (!seed) {
    std::random_device entropy;
    seed = std::uniform_int_distribution<std::uint64_t>()(entropy);
  }
  return std::mt19937_64(*seed)();
}

static bool isOutside(const Trace *trace, const Stream &stream) {
  return trace && trace->identity() != stream->maker;
}

/// A traced `key` ties the stream to its trace, so that a draw after that has ended is an error.
static void startAt(const Stream &stream, const Array &key) {
  Trace *trace = Trace::current();
  stream->next = trace ? 0 : key.item<std::int64_t>();
  if (trace) {
    trace->cursors.remove_if([&](const KeyCursor &cursor) { return cursor.stream == stream; });
    stream->base = key;
    stream->maker = trace->identity();
  } else if (stream->base) {
    stream->base.reset();
    stream->maker.reset();
  }
}

/// `stream`, which is new, as one that each iteration of a plain loop makes again.
static Stream madeInLoop(Stream stream) {
  if (innermostLoop && !stream->maker)
    stream->maker = innermostLoop->identity();
  return stream;
}

/// The program of a trace can only draw from a stream outside it.
static void requireInside(std::string_view function, const Stream &stream) {
  if (const Trace *trace = Trace::current(); isOutside(trace, stream))
    core::fail<TracerError>(function, ": would act only while ", *trace->identity(),
                            " is traced, and not each time that it runs; do it outside, or make a "
                            "generator inside with default_rng(seed) or spawn");
}

void reseed(const Stream &stream, std::optional<std::uint64_t> seed) {
  requireInside("seed", stream);
  startAt(stream, seed ? keyFor(firstKey(seed)) : drawKey(makeStream(std::nullopt)));
}

Stream makeStream(std::optional<std::uint64_t> seed) {
  // Without a seed no run repeats another, so the stream may as well be outside any trace.
  Stream stream = std::make_shared<detail::KeyStream>(firstKey(seed));
  if (seed && Trace::current())
    startAt(stream, keyFor(stream->next));
  return seed ? madeInLoop(std::move(stream)) : stream;
}

Stream cloneStream(const Stream &stream) {
  requireInside("clone", stream);
  if (drawsFromBlock(stream))
    return std::make_shared<detail::KeyStream>(0, takeKeys(stream, 0), stream->maker);
  return std::make_shared<detail::KeyStream>(stream->next.load(), stream->base, stream->maker);
}

std::uint64_t stateOf(const Stream &stream) {
  requireInside("get_state", stream);
  if (drawsFromBlock(stream))
    return takeKeys(stream, 0).item<std::uint64_t>();
  return stream->next + (stream->base ? stream->base->item<std::uint64_t>() : 0);
}

void setState(const Stream &stream, std::uint64_t state) {
  requireInside("set_state", stream);
  startAt(stream, keyFor(state));
}

const Stream &globalStream() {
  static const Stream stream = makeStream(std::nullopt);
  return stream;
}

Stream spawnStream(const Stream &parent) {
  const Array key = drawKey(parent);
  Stream child = std::make_shared<detail::KeyStream>();
  startAt(child, bind(core::Arithmetic{core::Opcode::RandomBits}, key, keyFor(kSpawnCounter)));
  return madeInLoop(std::move(child));
}

/// The next key of `stream` in the body of `loop`, which may be null.
static Array nextKeyIn(LoopKeys *loop, const Stream &stream) {
  if (loop && loop->identity() != stream->maker)
    return loop->draw(stream);
  return keyAt(stream, stream->next++);
}

static Array drawKeyIn(LoopKeys *loop, const Stream &stream) {
  Array key = nextKeyIn(loop, stream);
  KeyLog::noteOnAll(loop, stream, key);
  return key;
}

Array drawKey(const Stream &stream) {
  if (drawsFromBlock(stream))
    return withIndices(stream, takeKeys(stream, 1));
  Trace *trace = Trace::current();
  return isOutside(trace, stream) ? trace->addKey(stream)
                                  : drawKeyIn(trace ? nullptr : innermostLoop, stream);
}

LoopKeys::LoopKeys() : outer(std::exchange(innermostLoop, this)) {}
LoopKeys::~LoopKeys() { innermostLoop = outer; }

void LoopKeys::startIteration(Array index) {
  salt = std::move(index);
  for (auto &[stream, ofStream] : draws)
    ofStream.used = 0;
}

Array LoopKeys::draw(const Stream &stream) {
  auto &[keys, used] = draws[stream];
  if (used == keys.size())
    keys.push_back(drawKeyIn(outer, stream));
  return bind(core::Arithmetic{core::Opcode::RandomBits}, keys[used++], salt);
}

KeyLog::KeyLog() : outer(std::exchange(innermostLog, this)), loop(innermostLoop) {}
KeyLog::~KeyLog() { innermostLog = outer; }

void KeyLog::noteOnAll(const LoopKeys *loop, const Stream &stream, const Array &key) {
  for (KeyLog *log = innermostLog; log; log = log->outer)
    if (log->loop == loop && !isTraced(key))
      log->keys[stream].push_back(key);
}

} // namespace tnp::tracing
