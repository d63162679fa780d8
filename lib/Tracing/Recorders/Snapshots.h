// Keeps what the user later writes to lent memory out of tapes and traces.
#pragma once

#include "Array/Node.h"
#include "Tracing/Recorders/Recorder.h"

#include <string>
#include <unordered_map>

namespace tnp::tracing {

/// The copies of lent memory that a thread's recorders keep. A loop that uses the same memory on
/// each iteration gets the same copy, for as long as the bytes compare equal.
class Snapshots {
public:
  /// The present values of `lent`, which no recorder sees as related to it. One must be recording.
  static Array take(const Array &lent);

private:
  const Array &refresh(const Array &lent);
  void dropUnused();

  /// By address, spec and strides.
  std::unordered_map<std::string, Array> copies;
  /// The bytes that were in use after the last `dropUnused`, and those that were copied since.
  std::size_t keptBytes = 0, newBytes = 0;
};

/// Whether two arrays of one spec and device hold the same bits.
bool haveSameBytes(const Array &a, const Array &b);

} // namespace tnp::tracing
