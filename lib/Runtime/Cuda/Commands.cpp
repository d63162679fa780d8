// Submits commands to a stream, directly or as a graph that was captured from them.
#include "Runtime/Cuda/Commands.h"

#include "Core/Assert.h"

#include <algorithm>

namespace tnp::cuda {

/// A training loop, whose results are its next arguments, goes round two or three sets of buffers.
constexpr std::size_t kMaxGraphs = 4;

namespace {

/// One `operator()` for each command.
struct Submission {
  void operator()(const Launch &launch) const {
    // The driver takes the address of each parameter.
    detail::SmallVector<void *, 16> parameters;
    for (const std::int64_t &word : launch.parameters)
      parameters.push_back(const_cast<std::int64_t *>(&word));
    driver().launchKernel(launch.kernel, launch.blocks, 1, 1, launch.threads, 1, 1,
                          launch.sharedBytes, stream, parameters.data(), nullptr);
  }
  void operator()(const Clear &clear) const {
    driver().memsetD8Async(addressOf(clear.address), 0, clear.bytes, stream);
  }
  void operator()(const abi::Product &product) const { gpu.blas.compute(product, stream); }

  Gpu &gpu;
  Stream stream;
};

struct GraphDeleter {
  void operator()(Graph graph) const noexcept { driver().graphDestroy.attempt(graph); }
};
using OwnedGraph = std::unique_ptr<CUgraph_st, GraphDeleter>;

void submitEach(Gpu &gpu, const Commands &commands) {
  for (const auto &command : commands)
    gpu.needingMemory([&] { std::visit(Submission{gpu, gpu.stream}, command); });
}

OwnedGraph capture(Gpu &gpu, const Commands &commands) {
  Graph graph = nullptr;
  driver().streamBeginCapture(gpu.captureStream, kCaptureThreadLocal);
  try {
    for (const auto &command : commands)
      std::visit(Submission{gpu, gpu.captureStream}, command);
  } catch (...) {
    // A stream that is left capturing would refuse the next capture.
    if (driver().streamEndCapture.attempt(gpu.captureStream, &graph) == 0)
      GraphDeleter()(graph);
    throw;
  }
  driver().streamEndCapture(gpu.captureStream, &graph);
  return OwnedGraph(graph);
}

} // namespace

void submit(Gpu &gpu, const Commands &commands) {
  const Gpu::Current current(gpu);
  const std::scoped_lock lock(gpu.submitting);
  submitEach(gpu, commands);
}

void Graphs::submit(Gpu &gpu, Commands commands) {
  const Gpu::Current current(gpu);
  const std::scoped_lock lock(gpu.submitting);
  if (const auto found = std::ranges::find(entries, commands, &Entry::commands);
      found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
  } else if (entries.size() < kMaxGraphs || std::erase(recent, commands) > 0) {
    // There is room, or these commands have come before and so are likely to come again.
    gpu.needingMemory([&] { add(gpu, commands); });
  } else {
    submitEach(gpu, commands);
    recent.push_front(std::move(commands));
    recent.resize(std::min(recent.size(), kMaxGraphs));
    return;
  }
  TNP_ASSERT(entries.size() <= kMaxGraphs && entries.front().commands == commands,
             "the graph of these commands is the most recently used");
  gpu.needingMemory([&] { driver().graphLaunch(entries.front().graph.get(), gpu.stream); });
}

// Updating the oldest takes less time than making another, and leaves its earlier launches alone.
void Graphs::add(Gpu &gpu, const Commands &commands) {
  const OwnedGraph graph = capture(gpu, commands);
  Entry entry{commands, nullptr};
  if (entries.size() == kMaxGraphs) {
    GraphUpdate outcome{};
    if (driver().graphExecUpdate.attempt(entries.back().graph.get(), graph.get(), &outcome) == 0)
      entry.graph = std::move(entries.back().graph);
    entries.pop_back();
  }
  if (!entry.graph) {
    GraphExec made = nullptr;
    driver().graphInstantiate(&made, graph.get(), 0);
    entry.graph.reset(made);
  }
  entries.push_front(std::move(entry));
}

} // namespace tnp::cuda
