// Collects the commands of one call. No exception may pass through the generated code.
#include "Runtime/Cuda/Call.h"

#include "Core/Assert.h"
#include "Core/Text.h"
#include "Runtime/Blocking.h"
#include "Runtime/ForeignCalls.h"
#include "tnp/error.h"

#include <utility>

namespace tnp::cuda {

/// Bounds the memory of a long loop, and the time for which the GPU waits for its first command.
constexpr std::size_t kMaxCommands = 4096;

static constinit thread_local Call *current = nullptr;

Call::Call(Gpu &gpu, std::span<const Function> kernels)
    : gpu(gpu), kernels(kernels), outer(std::exchange(current, this)) {}

Call::~Call() { current = outer; }

void Call::guarded(const auto &action) noexcept {
  TNP_ASSERT(current, "the host code of a GPU's module runs inside a Call");
  try {
    if (!current->error && !current->failure.message)
      action(*current);
  } catch (...) {
    current->error = std::current_exception();
  }
}

void Call::add(Commands::value_type command) {
  commands.push_back(std::move(command));
  if (commands.size() <= kMaxCommands)
    return;
  flush();
  runtime::pollApplication();
}

void Call::flush() {
  isWhole = false;
  submit(gpu, std::exchange(commands, {}));
  fetchStatus();
}

void Call::fetchStatus() {
  if (statusBlock)
    gpu.download(&failure, statusBlock.get(), sizeof failure);
}

abi::Failure Call::finish(Graphs *graphs) {
  if (error)
    std::rethrow_exception(error);
  // A graph pays only if it stands for the whole call, and for more than one launch.
  if (graphs && isWhole && commands.size() > 1) {
    graphs->submit(gpu, std::move(commands));
    fetchStatus();
  } else if (!commands.empty()) {
    flush();
  }
  return failure;
}

void Call::launch(std::int64_t kernel, std::int64_t blocks, std::int64_t threads,
                  std::int64_t sharedBytes, const std::int64_t *parameters,
                  std::int64_t count) noexcept {
  guarded([&](Call &call) {
    TNP_ASSERT(kernel < std::ssize(call.kernels), "a launch names one of the module's kernels");
    if (!std::in_range<int>(blocks))
      core::fail<DeviceError>("an operation needs ", blocks,
                              " blocks of threads, more than a GPU can launch");
    if (blocks > 0)
      call.add(Launch{call.kernels[kernel],
                      static_cast<unsigned>(blocks),
                      static_cast<unsigned>(threads),
                      static_cast<unsigned>(sharedBytes),
                      {parameters, parameters + count}});
  });
}

std::int64_t Call::read(const void *address, std::int64_t bytes) noexcept {
  std::int64_t value = 0;
  TNP_ASSERT(std::cmp_less_equal(bytes, sizeof value), "the host code reads one word at a time");
  // In two steps, since the flush may find that a check has failed, and then nothing is read.
  guarded([](Call &call) {
    call.flush();
    runtime::pollApplication();
  });
  guarded([&](Call &call) { call.gpu.download(&value, address, bytes); });
  return current->error ? 0 : value;
}

void *Call::scratch(std::int64_t slot, std::int64_t bytes) noexcept {
  void *address = nullptr;
  guarded([&](Call &call) {
    call.scratches.resize(std::max<std::size_t>(call.scratches.size(), slot + 1));
    Gpu::Block &block = call.scratches[slot];
    if (std::cmp_less(block ? block.get_deleter().bytes : 0, bytes))
      call.outgrown.push_back(std::exchange(block, call.gpu.allocateBlock(bytes)));
    address = block.get();
  });
  return address;
}

void *Call::status() noexcept {
  guarded([](Call &call) {
    call.statusBlock = call.gpu.allocateBlock(sizeof(abi::Failure));
    call.add(Clear{call.statusBlock.get(), sizeof(abi::Failure)});
  });
  return current->statusBlock.get();
}

std::int64_t Call::product(const abi::Product *product) noexcept {
  bool isTaken = true;
  guarded([&](Call &call) {
    isTaken = std::min({product->batch, product->rows, product->columns, product->depth}) > 0 &&
              call.gpu.blas.canCompute(*product, call.gpu);
    if (isTaken)
      call.add(*product);
  });
  return isTaken ? 1 : 0;
}

void Call::foreignCall(const core::CallSite *site, void *const *buffers,
                       const std::int64_t *extents, std::int64_t position) noexcept {
  // In two steps, since flushing may find that a check has failed, and the call must then not run.
  guarded([](Call &call) { call.flush(); });
  guarded([&](Call &call) {
    try {
      runtime::callOnGpu(call.gpu, runtime::SiteOfRun(*site, extents).get(), buffers);
    } catch (...) {
      fail(position);
    }
  });
}

void Call::fail(std::int64_t position) noexcept {
  // A check among the commands so far comes first.
  guarded([](Call &call) {
    if (!call.commands.empty())
      call.flush();
  });
  // As on the CPU, the failure says where, and the exception takes the place of its message.
  guarded([&](Call &call) {
    runtime::deferException();
    call.failure = {.message = "the runtime has failed", .position = position};
  });
}

void Call::settle() noexcept {
  if (current)
    guarded([](Call &call) {
      call.flush();
      call.gpu.synchronize();
    });
}

} // namespace tnp::cuda
