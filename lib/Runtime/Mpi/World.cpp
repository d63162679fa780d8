// Before any array moves, the ranks compare hashes of what they mean to do. So a mistake is an
// error on all of them, where MPI would hang or mix up messages.
#include "Runtime/Mpi/World.h"

#include "Core/Text.h"
#include "Runtime/Blocking.h"
#include "Runtime/Mpi/Launcher.h"
#include "Runtime/Process/Exit.h"
#include "tnp/error.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <unistd.h>
#include <vector>

namespace tnp::mpi {

/// MPI_THREAD_SERIALIZED, in both interfaces.
constexpr int kOneThreadAtATime = 2;
constexpr std::string_view kLeaving = "the end of its program";

World *World::join() {
  static std::mutex joining;
  static std::atomic<bool> isSettled = false;
  static World *joined = nullptr;
  // A launcher that does not tell the size may have started one rank.
  const auto ifSeveral = [] { return joined && joined->size > 1 ? joined : nullptr; };
  if (isSettled)
    return ifSeveral();
  const runtime::BlockingSection waiting;
  const std::scoped_lock lock(joining);
  if (isSettled)
    return ifSeveral();
  const Library *const loaded = Library::alreadyLoaded();
  if (const Launch launched = launch(); launched.minRanks > 1 || launched.mayHaveMoreRanks)
    joined = new World(loaded ? *loaded : Library::load());
  else if (loaded && loaded->ask("Initialized") != 0 && loaded->ask("Finalized") == 0 &&
           loaded->ask("Comm_size", loaded->world()) > 1)
    joined = new World(*loaded);
  isSettled = true;
  return ifSeveral();
}

World::World(const Library &mpi) : mpi(mpi), process(getpid()) {
  if (mpi.ask("Finalized") != 0)
    core::fail<Error>("distributed: the program has finalized MPI");
  const bool isOurs = mpi.ask("Initialized") == 0;
  if (isOurs)
    mpi.ask("Init_thread", nullptr, nullptr, kOneThreadAtATime);
  takesAnyThread = mpi.ask("Query_thread") >= kOneThreadAtATime;
  rank = mpi.ask("Comm_rank", mpi.world());
  size = mpi.ask("Comm_size", mpi.world());
  if (size == 1 && launch().minRanks > 1)
    core::fail<Error>(
        "distributed: the launcher has started at least ", launch().minRanks,
        " ranks, but MPI sees one; set TNP_MPI_LIBRARY to the path of your launcher's library");
  mpi("Comm_dup", mpi.world(), &communicator);
  mpi("Comm_set_errhandler", communicator, mpi.errorsReturn());
  sayFarewellOnFinalize();
  if (isOurs)
    runtime::atProcessExit(
        [](int status, void *world) { static_cast<World *>(world)->leave(status); }, this);
}

static std::uint64_t hashOf(std::string_view text) { return std::hash<std::string_view>()(text); }

std::unique_lock<std::mutex> World::agreeOn(const Intent &intent) {
  if (getpid() != process)
    core::fail<Error>("distributed: a forked process is no rank");
  std::unique_lock lock(mutex);
  if (isBroken || mpi.ask("Finalized") != 0)
    core::fail<Error>("distributed: ",
                      isBroken ? "a rank has left the job" : "the program has finalized MPI");
  if (!takesAnyThread && mpi.ask("Is_thread_main") == 0)
    core::fail<Error>("distributed: the program has initialized MPI for its main thread alone");

  // A message counts up at its sender and down at its receiver.
  const auto message = [](std::int64_t from, std::int64_t to) -> std::uint64_t {
    const std::array ends{from, to};
    return from < 0 || to < 0 ? 0
                              : hashOf({reinterpret_cast<const char *>(ends.data()), sizeof ends});
  };
  // Rank r adds text(r) * (h(r) - h(r + 1)), for a hash h of the rank. If all have the same text,
  // the terms cancel around the ring. So one sum, which is zero if all agree, checks everything.
  const std::uint64_t text = hashOf(intent.text) + intent.step;
  const std::uint64_t own =
      (text * (message(rank, rank) - message((rank + 1) % size, (rank + 1) % size))) +
      message(rank, intent.destination) - message(intent.source, rank);
  std::uint64_t total = 0;
  mpi("Allreduce", &own, &total, 1, mpi.opaque(sizeof own), mpi.sum(), communicator);
  if (total != 0)
    explainMismatch(intent);
  return lock;
}

void World::explainMismatch(const Intent &intent) {
  struct Summary {
    std::int64_t source, destination, length;
  };
  const Summary own{intent.source, intent.destination, std::ssize(intent.text)};
  std::vector<Summary> all(size);
  const auto gather = [&](const void *each, std::int64_t bytes, void *result) {
    const int count = static_cast<int>(bytes);
    mpi("Allgather", each, count, mpi.opaque(1), result, count, mpi.opaque(1), communicator);
  };
  gather(&own, sizeof own, all.data());
  const std::int64_t width = std::ranges::max(all, {}, &Summary::length).length;
  std::string padded(intent.text), texts(width * size, ' ');
  padded.resize(width);
  gather(padded.data(), width, texts.data());
  const auto textOf = [&](int other) {
    return std::string_view(texts).substr(other * width, all[other].length);
  };

  // Each rank now has the same data, so each throws the same error.
  for (int other = 0; other < size; ++other)
    isBroken |= textOf(other) == kLeaving;
  for (int other = 1; other < size; ++other)
    if (textOf(other) != textOf(0))
      core::fail<ValueError>("distributed: the ranks disagree: rank 0 is at ", textOf(0),
                             ", and rank ", other, " at ", textOf(other));
  for (int other = 0; other < size; ++other) {
    if (const std::int64_t to = all[other].destination; to >= 0 && all[to].source != other)
      core::fail<ValueError>("send_receive: rank ", other, " sends to rank ", to,
                             ", whose source is not ", other);
    if (const std::int64_t from = all[other].source; from >= 0 && all[from].destination != other)
      core::fail<ValueError>("send_receive: rank ", other, " receives from rank ", from,
                             ", whose destination is not ", other);
  }
  core::fail<ValueError>("distributed: the ranks disagree on the steps of ", intent.text);
}

// Whoever finalizes MPI first has it delete the attributes of MPI_COMM_SELF, while it still works.
void World::sayFarewellOnFinalize() {
  using Copy = int(Handle, int, void *, void *, void *, int *);
  using Delete = int(Handle, int, void *, void *);
  Copy *const copy = [](Handle, int, void *, void *, void *, int *copied) { return *copied = 0; };
  Delete *const farewell = [](Handle, int, void *world, void *) noexcept {
    try {
      static_cast<void>(static_cast<World *>(world)->agreeOn({kLeaving}));
    } catch (const Error &) { // NOLINT(bugprone-empty-catch): the ranks that go on have the error
    }
    return 0;
  };
  int key = 0;
  mpi("Comm_create_keyval", copy, farewell, &key, nullptr);
  mpi("Comm_set_attr", mpi.self(), key, this);
}

// MPI_Finalize waits for all ranks, so one that has failed must end the others instead.
void World::leave(int status) const noexcept {
  try {
    if (getpid() != process || mpi.ask("Finalized") != 0)
      return;
    std::fflush(nullptr);
    if (status != 0)
      mpi("Abort", mpi.world(), status);
    mpi("Finalize");
  } catch (const Error &) { // NOLINT(bugprone-empty-catch): the launcher reports an unfinished rank
  }
}

} // namespace tnp::mpi
