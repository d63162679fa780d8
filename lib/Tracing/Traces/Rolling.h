// `detail::rolling`: whether the loop that is being traced could be unrolled instead.
#pragma once

namespace tnp::tracing {

/// While one lives, the calling thread refuses to trace what would fail only in a loop that is not
/// unrolled.
class Rolling {
public:
  Rolling() { ++open; }
  Rolling(const Rolling &) = delete;
  Rolling &operator=(const Rolling &) = delete;
  ~Rolling() { --open; }

  static bool applies() { return open > 0; }

private:
  static inline constinit thread_local int open = 0;
};

} // namespace tnp::tracing
