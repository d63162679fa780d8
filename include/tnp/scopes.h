// Scopes that name a part of a program, or run it in a way that shows what it does.
#pragma once

#include "tnp/detail/access.h"
#include "tnp/detail/export.h"

#include <memory>
#include <string_view>
#include <utility>

namespace tnp {

/// Keeps a setting of the calling thread while it lives, and must end on that thread. Scopes nest,
/// and may end in any order.
class [[nodiscard]] Scope {
public:
  Scope(const Scope &) = delete;
  Scope &operator=(const Scope &) = delete;
  /// Takes over the setting.
  Scope(Scope &&) = default;

private:
  friend struct detail::Access;

  explicit Scope(std::shared_ptr<const void> setting) : setting_(std::move(setting)) {}

  std::shared_ptr<const void> setting_;
};

/// Adds `name` to the locations of the operations in the scope, which errors, `explain` and `ir`
/// show. It changes no result, and no machine code.
TNP_API Scope named_scope(std::string_view name);

namespace debug {

/// In the scope, the first operation that makes a NaN from operands with none throws a
/// FloatingPointError. That has its name, its source line, and whether it was in a backward pass.
/// Compiled functions and loops run one operation at a time, and so are slow.
TNP_API Scope nans();

/// In the scope, `function`s, branches and loops call their callables on arrays that have values,
/// each time that they run. A vectorized map still traces.
TNP_API Scope eager();

} // namespace debug
} // namespace tnp
