// Finds devices by their names, and keeps each thread's scope.
#include "tnp/device.h"

#include "Core/Text.h"
#include "Runtime/Blocking.h"
#include "Runtime/Cuda/Gpu.h"
#include "Runtime/Memory.h"
#include "Runtime/Threads.h"
#include "tnp/detail/observers.h"
#include "tnp/error.h"

#include <atomic>
#include <regex>
#include <utility>

namespace tnp {

namespace {

struct OpenScope {
  std::uint64_t identity;
  Device device;
};

/// The innermost last. Null while there is none, so that each eager call tests just one word.
constinit thread_local std::vector<OpenScope> *openScopes = nullptr;

} // namespace

[[noreturn]] static void failMissing(std::string_view name) {
  std::string present;
  for (const Device device : list_logical_devices())
    present += (present.empty() ? "" : ", ") + device.name();
  const auto &[gpus, cause] = cuda::census();
  core::fail<DeviceError>("there is no device \"", name, "\"; there ", gpus > 0 ? "are " : "is ",
                          present, gpus > 0 ? "" : " (" + cause + ")");
}

Device::Device(std::string_view name) {
  // The matcher recurses for each character.
  constexpr std::size_t kMaxNameLength = 64;
  static const std::regex kName(
      "(?:/job:localhost/replica:0/task:0)?/?(?:device:)?(?:(cpu)|gpu|cuda)(?::(\\d{1,3}))?",
      std::regex::icase);
  std::match_results<std::string_view::const_iterator> parts;
  if (name.size() > kMaxNameLength || !std::regex_match(name.begin(), name.end(), parts, kName))
    failMissing(name);
  const int index = parts[2].matched ? std::stoi(parts[2]) : 0;
  if (index >= (parts[1].matched ? 1 : cuda::census().count))
    failMissing(name);
  number_ = parts[1].matched ? 0 : index + 1;
}

std::string Device::name() const { return core::text("/device:", device_type(), ":", index()); }

std::vector<Device> list_logical_devices(std::optional<std::string_view> device_type) {
  std::string wanted(device_type.value_or(""));
  std::ranges::transform(wanted, wanted.begin(), [](unsigned char c) { return std::toupper(c); });
  std::vector<Device> devices(wanted == "CPU" ? 1 : 1 + cuda::census().count);
  for (std::uint8_t number = 0; Device &device : devices)
    device.number_ = number++;
  std::erase_if(devices,
                [&](Device device) { return device_type && device.device_type() != wanted; });
  return devices;
}

std::vector<Device> list_physical_devices(std::optional<std::string_view> device_type) {
  return list_logical_devices(device_type);
}

void release_memory() {
  const runtime::BlockingSection waiting;
  runtime::discardWorkspaces();
  runtime::freeIdleBlocks();
  cuda::Gpu::emptyPools();
}

constinit std::atomic<int> detail::observers = 0;

DeviceScope::DeviceScope(Device device) {
  static std::atomic<std::uint64_t> opened = 0;
  identity_ = ++opened;
  if (openScopes)
    openScopes->push_back({identity_, device});
  else
    openScopes = new std::vector<OpenScope>{{identity_, device}};
  ++detail::observers;
}

// Coroutines that take turns on a thread end their scopes out of order.
DeviceScope::~DeviceScope() {
  if (!openScopes)
    return;
  if (std::erase_if(*openScopes, [&](OpenScope scope) { return scope.identity == identity_; }) > 0)
    --detail::observers;
  if (openScopes->empty())
    delete std::exchange(openScopes, nullptr);
}

std::optional<Device> DeviceScope::current() {
  return openScopes ? std::optional(openScopes->back().device) : std::nullopt;
}

} // namespace tnp
