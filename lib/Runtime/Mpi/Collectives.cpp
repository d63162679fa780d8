// Each kind of exchange is one call of MPI.
#include "Runtime/Mpi/Collectives.h"

#include "Core/Text.h"
#include "Runtime/Mpi/World.h"
#include "tnp/error.h"

#include <algorithm>
#include <array>
#include <climits>
#include <tuple>
#include <utility>

namespace tnp::mpi {
using enum Exchange;

int rank() { return World::join() ? World::join()->rank : 0; }
int size() { return World::join() ? World::join()->size : 1; }

Collective Collective::of(Exchange kind, const core::Call &call) {
  return {kind, call.get<std::int64_t>("ranks"), call.get<std::string>("purpose"),
          call.getOr("source", kNobody), call.getOr("destination", kNobody)};
}

core::Call Collective::call() const {
  core::Call call(targetOf(kind), {{"ranks", ranks}, {"purpose", purpose}});
  if (source != kNobody)
    call.attributes["source"] = source;
  if (destination != kNobody)
    call.attributes["destination"] = destination;
  return call;
}

static World::Intent intentOf(const Collective &exchange, std::int64_t bytes) {
  // One purpose may take several exchanges, which differ in their kind or their size.
  World::Intent intent{exchange.purpose,
                       (bytes << CHAR_BIT) + static_cast<std::int64_t>(exchange.kind)};
  if (exchange.kind == SendReceive)
    std::tie(intent.source, intent.destination) = std::tie(exchange.source, exchange.destination);
  return intent;
}

void run(const Collective &exchange, const Spec &sent, const void *operand, void *result) {
  if (exchange.ranks != size())
    core::fail<ValueError>("collective: is among ", exchange.ranks, " ranks, but the job has ",
                           size());
  const Exchange kind = exchange.kind;
  const std::int64_t bytes = core::elementCount(sent.shape) * itemsize(sent.dtype);
  World *const world = World::join();
  const auto *const from = static_cast<const char *>(operand);
  auto *const to = static_cast<char *>(result);
  if ((kind == SendReceive && exchange.source == kNobody) ||
      (kind == Reduce && exchange.destination != rank()))
    std::fill_n(to, bytes, 0);
  else if (!world || (kind == Broadcast && exchange.source == rank()))
    std::copy_n(from, bytes, to);
  if (!world)
    return;

  const auto lock = world->agreeOn(intentOf(exchange, bytes));
  const Library &mpi = world->mpi;
  const DType part = core::realOf(sent.dtype);
  const Handle type = sums(kind) ? mpi.summable(part) : mpi.opaque(itemsize(part));
  const std::int64_t numbers = bytes / itemsize(part) / (kind == AllToAll ? exchange.ranks : 1);
  if (!std::in_range<int>(numbers))
    core::fail<ValueError>("distributed: MPI sends under 2**31 numbers at once, got ", numbers,
                           "; send the array in parts");
  if (numbers == 0)
    return;
  const int count = static_cast<int>(numbers), tag = 0;
  const auto peer = [&](std::int64_t other) {
    return other == kNobody ? mpi.nobody() : static_cast<int>(other);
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
    return mpi("Bcast", to, count, type, peer(exchange.source), all);
  case Reduce:
    return mpi("Reduce", from, to, count, type, mpi.sum(), peer(exchange.destination), all);
  case SendReceive:
    return mpi("Sendrecv", from, count, type, peer(exchange.destination), tag, to, count, type,
               peer(exchange.source), tag, all, status.data());
  }
}

} // namespace tnp::mpi
