// Work for a GPU as plain data, which can be compared with that of an earlier call.
#pragma once

#include "Core/GpuAbi.h"
#include "Runtime/Cuda/Gpu.h"
#include "tnp/detail/small_vector.h"

#include <list>
#include <variant>
#include <vector>

namespace tnp::cuda {

struct Launch {
  Function kernel;
  unsigned blocks, threads, sharedBytes;
  detail::SmallVector<std::int64_t, 16> parameters;

  friend bool operator==(const Launch &, const Launch &) = default;
};

/// Sets memory to zero.
struct Clear {
  void *address;
  std::size_t bytes;

  friend bool operator==(const Clear &, const Clear &) = default;
};

using Commands = std::vector<std::variant<Launch, Clear, abi::Product>>;

/// Hands `commands` to the driver one by one.
void submit(Gpu &gpu, const Commands &commands);

/// The CUDA graphs of one function's latest calls. They differ only in their buffers' addresses, of
/// which the pool gives the same few again and again.
class Graphs {
public:
  /// Hands `commands` to the driver in one launch. But a capture takes longer than launching them
  /// one by one, so once there are enough graphs, it waits until it has seen them twice.
  void submit(Gpu &gpu, Commands commands);

private:
  struct Deleter {
    void operator()(GraphExec graph) const noexcept { driver().graphExecDestroy.attempt(graph); }
  };
  struct Entry {
    Commands commands;
    std::unique_ptr<CUgraphExec_st, Deleter> graph;
  };

  void add(Gpu &gpu, const Commands &commands);

  /// The latest first.
  std::list<Entry> entries;
  /// The latest lists that were submitted without a graph.
  std::list<Commands> recent;
};

} // namespace tnp::cuda
