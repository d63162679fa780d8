// Draws from blocks of keys (Traces/KeyBlocks.h), and supplies blocks to the programs that do.
#pragma once

#include "Tracing/Bind/Bind.h"
#include "Tracing/Traces/Trace.h"

namespace tnp::tracing {

/// Whether the innermost trace takes its next key of `stream` from a block.
bool drawsFromBlock(const Stream &stream);

/// The first of the next `count` keys of `stream`, before any index is mixed into them.
Array takeKeys(const Stream &stream, std::uint64_t count);

/// `key` with the index of each explicit loop and each map around the calling code mixed in, up to
/// the trace that made `stream`. A single hidden key gets the same on its way in.
Array withIndices(const Stream &stream, const Array &key);
/// Whether there is any such index.
bool mixesIndices(const Stream &stream);

/// What a body that draws in sequence has taken from each stream outside it.
std::vector<KeyBlock> keysTakenBy(const Trace &body);
/// Says how many keys a region with such bodies has taken in all, once it is bound.
void noteKeysTaken(const KeyBlock &total);

/// Makes the nth draw from a stream the same one in each of `bodies`, if any takes a block of it.
void shareKeyBlocks(std::span<Traced> bodies);

/// The blocks of one run of a program.
class BlockSupply {
public:
  /// The value of the hidden input.
  Array take(const Stream &stream, KeyCount count);
  /// How many of the program's last outputs are counts.
  std::size_t uncounted() const { return open.size(); }
  /// Takes those out of `outputs`, and advances the streams by them.
  void settle(Arrays &outputs) const;

private:
  /// Each block without a count and, outside a trace, what `reserveKeys` gave for it.
  std::vector<std::pair<Stream, std::uint64_t>> open;
};

} // namespace tnp::tracing
