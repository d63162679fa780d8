// The ways in which ranks exchange arrays. Foreign/Mpi.cpp says what each one gives.
#pragma once

#include "Core/Call.h"
#include "Core/DTypes.h"

namespace tnp::mpi {

/// This process's number, and how many there are.
int rank();
int size();

enum class Exchange : std::uint8_t {
  AllReduce,
  AllGather,
  AllToAll,
  Broadcast,
  Reduce,
  SendReceive
};

/// The foreign call's target for each, indexed by `Exchange`.
inline constexpr auto kTargets =
    std::to_array<std::string_view>({"mpi.all_reduce", "mpi.all_gather", "mpi.all_to_all",
                                     "mpi.broadcast", "mpi.reduce", "mpi.send_receive"});

constexpr std::string_view targetOf(Exchange kind) {
  return kTargets[static_cast<std::size_t>(kind)];
}

constexpr bool sums(Exchange kind) {
  return kind == Exchange::AllReduce || kind == Exchange::Reduce;
}

/// The dtype in which elements must travel. A sum needs 32 bits: MPI has no 16-bit floats, and some
/// builds saturate narrow integers.
constexpr DType sentAs(Exchange kind, DType dtype) {
  if (!sums(kind) || core::infoOf(dtype).bytes >= 4)
    return dtype;
  return core::isHalf(dtype) ? float32 : int32;
}

/// Stands for no rank.
inline constexpr std::int64_t kNobody = -1;

/// One exchange. Its kind chooses the target of a call, and the other fields are the attributes.
struct Collective {
  static Collective of(Exchange kind, const core::Call &call);
  core::Call call() const;

  Exchange kind;
  std::int64_t ranks;
  /// What the user asked for, in words. The ranks must agree on it.
  std::string purpose;
  std::int64_t source = kNobody, destination = kNobody;
};

/// From one row-major buffer, of the type `sent`, to another. Throws a ValueError on all ranks if
/// they disagree.
void run(const Collective &exchange, const Spec &sent, const void *operand, void *result);

} // namespace tnp::mpi
