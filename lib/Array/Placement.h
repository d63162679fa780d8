// Which device an operation runs on, and how arrays get there.
#pragma once

#include "Array/Operands.h"

#include <optional>

namespace tnp::arrays {

/// That of the innermost scope; outside any, that of the first operand on a GPU; else the CPU.
inline Device placeOf(Operands operands) {
  if (const std::optional<Device> scope = DeviceScope::current())
    return *scope;
  for (const Array *operand : operands)
    if (operand->device().is_gpu())
      return operand->device();
  return {};
}

/// Keeps the steps of one operation where its `operands` place it, even those that read none.
class OperationScope {
public:
  explicit OperationScope(Operands operands) {
    if (const Device device = placeOf(operands); device.is_gpu())
      scope.emplace(device);
  }
  explicit OperationScope(const Array &operand) : OperationScope(std::array{&operand}) {}
  /// The same for a `device` that was decided earlier, if any was.
  explicit OperationScope(std::optional<Device> device) {
    if (device)
      scope.emplace(*device);
  }

private:
  std::optional<DeviceScope> scope;
};

/// `dense`, which must be row-major, or a copy if it is not on `device`.
Array transferTo(const Array &dense, Device device);

} // namespace tnp::arrays
