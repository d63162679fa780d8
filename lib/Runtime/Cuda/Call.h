// What generated code calls to get work done on a GPU.
#pragma once

#include "Core/Abi.h"
#include "Core/CallTarget.h"
#include "Runtime/Cuda/Commands.h"

#include <exception>
#include <span>

namespace tnp::cuda {

/// While it lives, it collects the calling thread's commands. It submits them only when something
/// is read, so that a function that reads nothing is one list.
class Call {
public:
  Call(Gpu &gpu, std::span<const Function> kernels);
  Call(const Call &) = delete;
  ~Call();

  /// Submits what is left, as one of `graphs` if that is all. Throws what went wrong on the way.
  abi::Failure finish(Graphs *graphs);

  /// The functions of Core/GpuAbi.h.
  static void launch(std::int64_t kernel, std::int64_t blocks, std::int64_t threads,
                     std::int64_t sharedBytes, const std::int64_t *parameters,
                     std::int64_t count) noexcept;
  static std::int64_t read(const void *address, std::int64_t bytes) noexcept;
  static void *scratch(std::int64_t slot, std::int64_t bytes) noexcept;
  static void *status() noexcept;
  static std::int64_t product(const abi::Product *product) noexcept;
  static void foreignCall(const core::CallSite *site, void *const *buffers,
                          const std::int64_t *extents, std::int64_t position) noexcept;

  /// Ends the call with the exception that is being handled, unless it has failed before.
  static void fail(std::int64_t position) noexcept;

  /// Waits for the commands so far, if the calling thread has a call.
  static void settle() noexcept;

private:
  /// Runs `action` on the thread's call, unless that has failed. An exception waits for `finish`.
  static void guarded(const auto &action) noexcept;
  void add(Commands::value_type command);
  void flush();
  void fetchStatus();

  Gpu &gpu;
  std::span<const Function> kernels;
  /// The call whose poll has made this one, if any.
  Call *outer;
  Commands commands;
  bool isWhole = true;
  /// By slot; and those that were outgrown, which commands may still name.
  std::vector<Gpu::Block> scratches, outgrown;
  Gpu::Block statusBlock;
  abi::Failure failure;
  std::exception_ptr error;
};

} // namespace tnp::cuda
