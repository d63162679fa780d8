// The state of a stream of random keys, which a trace keeps for each key that it draws.
#pragma once

#include "tnp/array.h"

#include <atomic>
#include <memory>
#include <optional>
#include <string>

namespace tnp::detail {

struct KeyStream {
  /// The next key; or what to add to `base` for it, if there is one.
  std::atomic<std::uint64_t> next;
  /// For a stream that was seeded or spawned in a trace: a value of that trace.
  std::optional<Array> base = {};
  /// The label of the trace that made it, whose every run starts it anew.
  std::shared_ptr<const std::string> maker = {};
};

} // namespace tnp::detail

namespace tnp::tracing {

using Stream = std::shared_ptr<detail::KeyStream>;

} // namespace tnp::tracing
