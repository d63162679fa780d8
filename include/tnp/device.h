// Where arrays live, and where operations run.
#pragma once

#include "tnp/detail/access.h"
#include "tnp/detail/export.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tnp {

/// The CPU, or one of this machine's NVIDIA GPUs.
class TNP_API Device {
public:
  /// The CPU.
  constexpr Device() = default;
  /// The device of that name, such as "/device:GPU:1", "CPU", "gpu:0" or "cuda:1". Throws a
  /// DeviceError for a missing one.
  explicit Device(std::string_view name);

  /// Such as "/device:CPU:0".
  std::string name() const;
  /// "CPU" or "GPU".
  std::string_view device_type() const { return is_gpu() ? "GPU" : "CPU"; }
  /// Whether it is no CPU.
  bool is_gpu() const { return number_ > 0; }
  /// Its place among the devices of its type. That of a GPU is its CUDA ordinal.
  int index() const { return is_gpu() ? number_ - 1 : 0; }

  friend bool operator==(const Device &, const Device &) = default;

private:
  friend struct detail::Access;
  friend TNP_API std::vector<Device>
  list_logical_devices(std::optional<std::string_view> device_type);

  std::uint8_t number_ = 0;
};

/// The CPU and then each GPU; or only those of `device_type`, which is "CPU" or "GPU".
TNP_API std::vector<Device> list_logical_devices(std::optional<std::string_view> device_type = {});
/// The same as `list_logical_devices`: tnp does not divide a device.
TNP_API std::vector<Device> list_physical_devices(std::optional<std::string_view> device_type = {});

/// Gives the memory that tnp keeps for later arrays back to the system, on every device. It waits
/// for each GPU that is in use. Arrays and compiled functions stay as they are.
TNP_API void release_memory();

/// While one lives, the calling thread's operations run on its device: their operands are copied
/// there, and their results stay there. Scopes nest, and may end in any order. Outside any, an
/// operation runs on the device of its first operand that is on a GPU, and else on the CPU.
class TNP_API DeviceScope {
public:
  /// Opens a scope of `device`.
  explicit DeviceScope(Device device);
  /// Opens a scope of the device of that name.
  explicit DeviceScope(std::string_view name) : DeviceScope(Device(name)) {}
  DeviceScope(const DeviceScope &) = delete;
  DeviceScope &operator=(const DeviceScope &) = delete;
  ~DeviceScope();

  /// The device of the calling thread's innermost scope.
  static std::optional<Device> current();

private:
  std::uint64_t identity_;
};

} // namespace tnp
