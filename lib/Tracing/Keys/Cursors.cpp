// Keeps each trace's positions in its blocks of keys.
#include "Tracing/Keys/Cursors.h"

#include "Core/Text.h"
#include "Tracing/Keys/Keys.h"
#include "Tracing/Variables/Writing.h"

#include <algorithm>

namespace tnp::tracing {

static Array sum(const Array &a, const Array &b) {
  return bind(core::Arithmetic{core::Opcode::Add}, a, b);
}

/// Whether `trace` shares its position in `stream` with the trace around it.
static bool sharesPosition(const Trace &trace, const Stream &stream) {
  return trace.draws == Trace::Draws::InSequence && trace.identity() != stream->maker;
}

static Array firstKeyOf(Trace &trace, const Stream &stream) {
  if (trace.identity() == stream->maker)
    return keyAt(stream, stream->next);
  if (takesKeysOneByOne())
    core::fail<TracerError>(
        *trace.identity(),
        ": cannot draw random numbers in a converted `if`, `for` or `while` here, since a custom "
        "rule under an eager derivative and a loop under debug.eager note each draw; put the "
        "derivative in a `function`, or use cond(), fori_loop() or while_loop()");
  return trace.addKeyBlock(stream);
}

/// That of the innermost trace. It gets one if it has none, and so do those that it shares it with.
static KeyCursor &cursorOf(const Stream &stream) {
  Trace &trace = *Trace::current();
  if (KeyCursor *cursor = trace.findCursor(stream))
    return *cursor;
  const Variable position = [&] {
    if (!sharesPosition(trace, stream))
      return detail::make_variable(firstKeyOf(trace, stream), {});
    if (!trace.around())
      core::fail<TracerError>(*trace.identity(), ": can draw in sequence only inside a `function`");
    const Recorder::Outside outside(trace);
    return cursorOf(stream).position;
  }();
  return trace.cursors.emplace_back(KeyCursor{stream, position, position.value()});
}

bool drawsFromBlock(const Stream &stream) {
  Trace *trace = Trace::current();
  return trace && (trace->findCursor(stream) || sharesPosition(*trace, stream));
}

// While the count is static, no later draw has to wait for the regions before it.
void noteKeysTaken(const KeyBlock &total) {
  KeyCursor &cursor = cursorOf(total.stream);
  cursor.count = cursor.count && total.count ? KeyCount(*cursor.count + *total.count) : KeyCount();
  if (cursor.count)
    store(cursor.position, sum(cursor.start, keyFor(*cursor.count)));
}

Array takeKeys(const Stream &stream, std::uint64_t count) {
  if (!Trace::current())
    return keyAt(stream, reserveKeys(*stream, count));
  const KeyCursor &cursor = cursorOf(stream);
  Array first = cursor.position.value();
  if (cursor.count)
    noteKeysTaken({stream, count});
  else
    store(cursor.position, sum(first, keyFor(count)));
  return first;
}

/// The traces that mix an index into the keys of `stream`, from the outermost.
static std::vector<Trace *> mixersOf(const Stream &stream) {
  std::vector<Trace *> mixers;
  for (Trace *trace = Trace::current(); trace && trace->identity() != stream->maker;
       trace = trace->around())
    if (trace->mixesIndex())
      mixers.insert(mixers.begin(), trace);
  return mixers;
}

Array withIndices(const Stream &stream, const Array &key) {
  Array mixed = key;
  for (Trace *trace : mixersOf(stream))
    mixed = bind(core::Arithmetic{core::Opcode::RandomBits}, mixed, trace->indexToMix());
  return mixed;
}

bool mixesIndices(const Stream &stream) { return !mixersOf(stream).empty(); }

std::vector<KeyBlock> keysTakenBy(const Trace &body) {
  std::vector<KeyBlock> taken;
  for (const KeyCursor &cursor : body.cursors)
    if (sharesPosition(body, cursor.stream))
      taken.push_back({cursor.stream, cursor.count});
  return taken;
}

/// Calls `visit` with each input of `body` from `stream` and the number of keys before it. Returns
/// the number of all.
static std::uint64_t visitKeys(Traced &body, const Stream &stream, const auto &visit) {
  std::uint64_t count = 0;
  for (HiddenInput &input : body.hidden)
    if (const Stream *own = streamOf(input); own && *own == stream) {
      const auto *block = std::get_if<KeyBlock>(&input);
      visit(input, std::exchange(count, count + (block ? block->count.value() : 1)));
    }
  return count;
}

static void shareKeysOf(const Stream &stream, std::span<Traced> bodies) {
  std::uint64_t count = 0;
  for (Traced &body : bodies)
    count = std::max(count, visitKeys(body, stream, [](const HiddenInput &, std::uint64_t) {}));
  const Array first = takeKeys(stream, count);
  for (Traced &body : bodies)
    visitKeys(body, stream, [&](HiddenInput &input, std::uint64_t before) {
      const Array key = sum(first, keyFor(before));
      input = std::holds_alternative<KeyBlock>(input) ? key : withIndices(stream, key);
    });
}

void shareKeyBlocks(std::span<Traced> bodies) {
  for (const Traced &body : bodies)
    for (const HiddenInput &input : body.hidden)
      if (const auto *block = std::get_if<KeyBlock>(&input))
        shareKeysOf(Stream(block->stream), bodies);
}

Array BlockSupply::take(const Stream &stream, KeyCount count) {
  if (count)
    return takeKeys(stream, *count);
  if (Trace::current()) {
    open.emplace_back(stream, 0);
    return cursorOf(stream).position.value();
  }
  return keyAt(stream, open.emplace_back(stream, reserveKeys(*stream, std::nullopt)).second);
}

void BlockSupply::settle(Arrays &outputs) const {
  const std::size_t results = outputs.size() - open.size();
  for (std::size_t output = results; const auto &[stream, first] : open) {
    const Array &count = outputs[output++];
    if (Trace::current()) {
      const Variable &position = cursorOf(stream).position;
      store(position, sum(position.value(), count));
      noteKeysTaken({stream, std::nullopt});
    } else {
      releaseKeys(*stream, first, count.item<std::int64_t>());
    }
  }
  outputs.resize(results);
}

} // namespace tnp::tracing
