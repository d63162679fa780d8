// The regions that stand for Python's `if`, `for` and `while`. Their bodies draw in sequence
// (Tracing/Traces/KeyBlocks.h), and each works out from theirs how many keys it takes in all.
#include "tnp/detail/converted.h"

#include "Tracing/Keys/Cursors.h"

#include <algorithm>

namespace tnp {

using namespace tracing;
using KeysTaken = std::vector<KeyBlock>;

/// `body`, as one that draws in sequence. `taken` gets what its last trace has drawn.
template <class Result, class... Parameters>
static std::function<Result(Parameters...)>
inSequence(const std::function<Result(Parameters...)> &body, KeysTaken &taken) {
  return [&body, &taken, around = Trace::current()](Parameters... arguments) {
    Trace *trace = Trace::current();
    // The first test of a `while` comes before the region.
    if (trace == around)
      return body(std::forward<Parameters>(arguments)...);
    trace->draws = Trace::Draws::InSequence;
    Result result = body(std::forward<Parameters>(arguments)...);
    taken = keysTakenBy(*trace);
    return result;
  };
}

static KeyCount countIn(const KeysTaken &taken, const Stream &stream) {
  const auto found = std::ranges::find(taken, stream, &KeyBlock::stream);
  return found == taken.end() ? 0 : found->count;
}

static KeyCount iterationsOf(const Array &lower, const Array &upper) {
  const std::optional<Array> first = knownValueOf(lower), end = knownValueOf(upper);
  if (!first || !end)
    return std::nullopt;
  const auto from = first->item<std::int64_t>();
  return std::max(end->item<std::int64_t>(), from) - from;
}

static void noteRepeated(const KeysTaken &taken, KeyCount iterations) {
  for (const auto &[stream, count] : taken)
    if (count != 0U)
      noteKeysTaken({stream, count && iterations ? KeyCount(*count * *iterations) : KeyCount()});
}

Arrays detail::converted_cond(const Array &pred, const Thunk &on_true, const Thunk &on_false) {
  KeysTaken ifTrue, ifFalse;
  Arrays results = detail::cond(pred, inSequence(on_true, ifTrue), inSequence(on_false, ifFalse));
  for (const auto &[stream, count] : ifTrue)
    noteKeysTaken({stream, count == countIn(ifFalse, stream) ? count : KeyCount()});
  for (const auto &[stream, count] : ifFalse)
    if (count != countIn(ifTrue, stream))
      noteKeysTaken({stream, std::nullopt});
  return results;
}

Arrays detail::converted_for(const Array &lower, const Array &upper, const Step &body,
                             Arrays initial) {
  KeysTaken taken;
  Arrays results = detail::fori_loop(lower, upper, inSequence(body, taken), std::move(initial));
  if (!taken.empty())
    noteRepeated(taken, iterationsOf(lower, upper));
  return results;
}

Arrays detail::converted_while(const std::function<Array(Arrays)> &holds, const FlatFunction &body,
                               Arrays initial) {
  KeysTaken taken;
  Arrays results =
      detail::while_loop(inSequence(holds, taken), inSequence(body, taken), std::move(initial));
  noteRepeated(taken, std::nullopt);
  return results;
}

} // namespace tnp
