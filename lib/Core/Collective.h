// The ways in which ranks exchange arrays.
#pragma once

#include "Core/DTypes.h"

namespace tnp::core {

/// What a `collective` does. NDArrayOps.td says it for each.
enum class Exchange : std::uint8_t {
  AllReduce,
  AllGather,
  AllToAll,
  Broadcast,
  Reduce,
  SendReceive
};

constexpr bool sums(Exchange kind) {
  return kind == Exchange::AllReduce || kind == Exchange::Reduce;
}

/// Stands for no rank.
inline constexpr std::int64_t kNobody = -1;

/// One exchange, as the words that generated code passes.
struct CollectiveCall {
  /// An `Exchange`, and the fields of its primitive.
  std::int64_t kind, ranks, source, destination;
  /// Of the operand.
  std::int64_t dtype, count;

  /// Those of the operand and of the result.
  std::array<std::int64_t, 2> bytes() const {
    const std::int64_t all = count * infoOf(static_cast<DType>(dtype)).bytes;
    return {all, static_cast<Exchange>(kind) == Exchange::AllGather ? all * ranks : all};
  }
};

} // namespace tnp::core
