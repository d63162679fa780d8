// The checks of narrowed integers, and the exceptions of all checks.
#include "Core/Control.h"

#include "Core/Conditions.h"

namespace tnp::core {

std::optional<Check> overflowCheck(DType from, DType to) {
  if (from != int64 || to == int64 || !isInteger(to))
    return std::nullopt;
  return Check{lowest(to).as<std::int64_t>(), highest(to == uint64 ? int64 : to).as<std::int64_t>(),
               abi::ErrorKind::Overflow,
               "the integer {} is out of bounds for " + std::string(name(to))};
}

void raise(const abi::Failure &failure) {
  std::string message =
      Message::fill(failure.message, std::span(failure.shown).first(failure.shownCount));
  if (static_cast<abi::ErrorKind>(failure.error) == abi::ErrorKind::Value)
    throw ValueError(message);
  if (static_cast<abi::ErrorKind>(failure.error) == abi::ErrorKind::LinAlg)
    throw LinAlgError(message);
  if (const std::size_t slot = message.find("{}"); slot != std::string::npos)
    message.replace(slot, 2, std::to_string(failure.element));
  if (static_cast<abi::ErrorKind>(failure.error) == abi::ErrorKind::Overflow)
    throw OverflowError(message);
  throw IndexError(message);
}

} // namespace tnp::core
