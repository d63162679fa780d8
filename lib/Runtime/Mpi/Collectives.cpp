// Each kind of exchange is one call of MPI.
#include "Runtime/Mpi/Collectives.h"

#include "Core/FloatEnvironment.h"
#include "Core/Text.h"
#include "Runtime/Blocking.h"
#include "Runtime/Mpi/World.h"
#include "tnp/error.h"

#include <algorithm>
#include <array>
#include <climits>
#include <tuple>
#include <utility>

namespace tnp::mpi {
using enum core::Exchange;

int rank() { return World::join() ? World::join()->rank : 0; }
int size() { return World::join() ? World::join()->size : 1; }

static World::Intent intentOf(const core::CollectiveCall &call, std::string_view purpose) {
  World::Intent intent{purpose, (call.bytes()[0] << CHAR_BIT) + call.kind};
  if (static_cast<core::Exchange>(call.kind) == SendReceive)
    std::tie(intent.source, intent.destination) = std::tie(call.source, call.destination);
  return intent;
}

void run(const core::CollectiveCall &call, std::string_view purpose, const void *operand,
         void *result) {
  if (call.ranks != size())
    core::fail<ValueError>("collective: is among ", call.ranks, " ranks, but the job has ", size());
  const auto kind = static_cast<core::Exchange>(call.kind);
  const std::int64_t bytes = call.bytes()[0];
  World *const world = World::join();
  const auto *const from = static_cast<const char *>(operand);
  auto *const to = static_cast<char *>(result);
  if ((kind == SendReceive && call.source == core::kNobody) ||
      (kind == Reduce && call.destination != rank()))
    std::fill_n(to, bytes, 0);
  else if (!world || (kind == Broadcast && call.source == rank()))
    std::copy_n(from, bytes, to);
  if (!world)
    return;

  const auto lock = world->agreeOn(intentOf(call, purpose));
  const core::DefaultFloatEnvironment environment;
  const Library &mpi = world->mpi;
  const DType part = core::realOf(static_cast<DType>(call.dtype));
  const Handle type = core::sums(kind) ? mpi.summable(part) : mpi.opaque(itemsize(part));
  const std::int64_t numbers = bytes / itemsize(part) / (kind == AllToAll ? call.ranks : 1);
  if (!std::in_range<int>(numbers))
    core::fail<ValueError>("distributed: MPI sends under 2**31 numbers at once, got ", numbers,
                           "; send the array in parts");
  if (numbers == 0)
    return;
  const int count = static_cast<int>(numbers), tag = 0;
  const auto peer = [&](std::int64_t other) {
    return other == core::kNobody ? mpi.nobody() : static_cast<int>(other);
  };
  const Handle all = world->communicator;
  // Larger than the MPI_Status of either interface.
  std::array<std::int64_t, 8> status{};
  switch (kind) {
  case AllReduce:
    return mpi("Allreduce", from, to, count, type, mpi.sum(), all);
  case AllGather:
    return mpi("Allgather", from, count, type, to, count, type, all);
  case AllToAll:
    return mpi("Alltoall", from, count, type, to, count, type, all);
  case Broadcast:
    return mpi("Bcast", to, count, type, peer(call.source), all);
  case Reduce:
    return mpi("Reduce", from, to, count, type, mpi.sum(), peer(call.destination), all);
  case SendReceive:
    return mpi("Sendrecv", from, count, type, peer(call.destination), tag, to, count, type,
               peer(call.source), tag, all, status.data());
  }
}

void runFromCode(const core::CollectiveCall *call, const char *purpose, const void *operand,
                 void *result) noexcept {
  try {
    if (!runtime::isAnyDeferred())
      run(*call, purpose, operand, result);
  } catch (...) {
    runtime::deferException();
  }
}

} // namespace tnp::mpi
