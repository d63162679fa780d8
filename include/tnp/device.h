// Where arrays live.
#pragma once

#include "tnp/detail/export.h"

#include <string>
#include <string_view>

namespace tnp {

class TNP_API Device {
public:
  /// The CPU.
  Device() = default;
  /// The device of that name: "/device:CPU:0", "CPU" or "cpu:0". Throws a DeviceError for a
  /// missing one.
  explicit Device(std::string_view name);

  /// Such as "/device:CPU:0".
  std::string name() const { return "/device:" + type_ + ":" + std::to_string(index_); }
  /// Such as "CPU".
  const std::string &device_type() const { return type_; }

  friend bool operator==(const Device &, const Device &) = default;

private:
  std::string type_ = "CPU";
  int index_ = 0;
};

} // namespace tnp
