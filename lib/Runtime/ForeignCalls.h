// Runs a foreign call's target, for generated code and for buffers on a GPU.
#pragma once

#include "Core/CallTarget.h"

#include <array>
#include <optional>

namespace tnp::cuda {
class Gpu;
} // namespace tnp::cuda

namespace tnp::runtime {

/// A site with the shapes that it has in one run.
class SiteOfRun {
public:
  /// It allocates nothing for up to so many arrays, if none has more axes than a `Shape` keeps
  /// inline.
  static constexpr std::size_t kMaxInlineArrays = 16, kMaxInlineRank = 4;

  /// `extents` is as for `abi::kCallName`.
  SiteOfRun(const core::CallSite &site, const std::int64_t *extents);
  SiteOfRun(const SiteOfRun &) = delete;

  const core::CallSite &get() const { return sized ? *sized : site; }

private:
  const core::CallSite &site;
  std::optional<std::array<Spec, kMaxInlineArrays>> few;
  std::vector<Spec> many;
  std::optional<core::CallSite> sized;
};

/// `abi::kCallName`. An exception of the target's is deferred.
std::int64_t callFromCode(const core::CallSite *site, void *const *buffers,
                          const std::int64_t *extents) noexcept;

/// Has the target work on buffers of `gpu`, after all that its stream holds. If the target takes
/// no such buffers, it waits, and runs the target on copies in the host's memory.
void callOnGpu(cuda::Gpu &gpu, const core::CallSite &site, void *const *buffers);

} // namespace tnp::runtime
