// The application's functions that programs can call.
//
// A program never holds such a function. It takes the function's number as an input, the *handle*,
// and a call has that as its first operand. So two programs that differ only in their callbacks
// share their derivatives and their machine code, and no cache keeps a callback alive.
#pragma once

#include "tnp/foreign.h"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace tnp::runtime {

/// The name of the target for each `detail::Callback::Kind`.
inline std::string_view targetOf(detail::Callback::Kind kind) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"callback.foreign", "callback.pure", "callback.debug"});
  return kNames[static_cast<std::size_t>(kind)];
}

/// The attributes of a call that hold the dtype and the shape of one of its results.
inline std::string dtypeAttribute(std::size_t result) { return "dtype" + std::to_string(result); }
inline std::string shapeAttribute(std::size_t result) { return "shape" + std::to_string(result); }

/// A function that can be found by its number for as long as it lives.
class Callback {
public:
  Callback(std::string name, ForeignFunction function);
  Callback(const Callback &) = delete;
  ~Callback();

  /// It takes no lock. Throws a ValueError if no callback has that number, as when a program runs
  /// in another process than the one that traced it.
  static const Callback &find(std::int64_t number);

  const std::string name;
  const ForeignFunction function;
  const std::int64_t number;
};

} // namespace tnp::runtime
