// Runs of successive keys, for the regions that draw as straight-line code does.
//
// A loop that stands for Python's `for` cannot take a hidden key for each draw. Its trace takes
// only the first key of a *block*, and the loop carries the *position* of the next draw:
//
//   function:  a = random()          a hidden key
//              for ...: random()     position = the block's first key, then + 1 for each draw
//              b = random()          the position after the loop
//
// Whoever runs the program advances the stream by the block's count. If that depends on data, it is
// one of the program's last outputs, which come in the order of their blocks.
#pragma once

#include "Core/Program.h"
#include "Tracing/Traces/KeyStream.h"
#include "tnp/variable.h"

#include <variant>

namespace tnp::tracing {

/// A number of keys; or nothing, if only a run can tell.
using KeyCount = std::optional<std::uint64_t>;

struct KeyBlock {
  Stream stream;
  KeyCount count;
};

/// The index of a map's row.
struct RowIndex {};

/// An input of a traced program that follows the arguments: an array that the function captured,
/// the stream of a random key that each run draws afresh, the first key of a block, or the index
/// that a map mixes into a block's keys. A stream's block comes after its single keys.
using HiddenInput = std::variant<Array, Stream, KeyBlock, RowIndex>;
using HiddenInputs = std::vector<HiddenInput>;

/// Where the traced code is in a block.
struct KeyCursor {
  Stream stream;
  /// A variable, so that regions carry it by themselves, and one that fails leaves it as it was.
  Variable position;
  /// The position at the trace's first draw, and how many keys the trace has taken since.
  Array start;
  KeyCount count = 0;
};

/// The counter that turns a key into the first of another stream. No array is long enough for a
/// draw to use it.
constexpr std::int64_t kSpawnCounter = -1;

/// Takes `count` keys from `stream`, and gives the first. Without a count it moves the stream far
/// ahead, so that other threads draw other keys while the program runs.
std::uint64_t reserveKeys(detail::KeyStream &stream, KeyCount count) noexcept;
/// Gives back all but `used` of those, unless another thread has drawn since.
void releaseKeys(detail::KeyStream &stream, std::uint64_t first, std::uint64_t used) noexcept;

/// Null unless `input` is a key or a block.
const Stream *streamOf(const HiddenInput &input);
/// Whether `input` is a block whose count is an output.
bool isUncounted(const HiddenInput &input);

enum class Blocks : bool { Uncounted, All };
/// For a caller that cannot advance a stream by a block's count. Each of `which` then takes a
/// single key, and draws from a stream that it spawns from that. No count stays among the outputs.
void spawnBlocks(core::Program &program, HiddenInputs &hidden, Blocks which);

} // namespace tnp::tracing
