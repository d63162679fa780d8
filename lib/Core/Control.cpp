// Turns a failed check into its exception.
#include "Core/Control.h"

#include "tnp/error.h"

namespace tnp::core {

void raise(const abi::Failure &failure) {
  std::string message = failure.message;
  if (static_cast<abi::ErrorKind>(failure.error) == abi::ErrorKind::Value)
    throw ValueError(message);
  if (const std::size_t slot = message.find("{}"); slot != std::string::npos)
    message.replace(slot, 2, std::to_string(failure.element));
  throw IndexError(message);
}

} // namespace tnp::core
