// Offers the devices and their primary contexts.
#include "Driver/Driver.h"

#include <array>

namespace standin {

/// Few, so that a grid which is sized by their number stays quick to interpret.
constexpr int kMultiprocessors = 4;
constexpr Handle kFirstContext = 0x100, kContextStep = 16;

namespace {
/// Has no destructor, which would run before a client's static destructors do.
struct ContextStack {
  std::array<Handle, 64> contexts;
  size_t depth;
};
} // namespace

static thread_local ContextStack stack;

std::vector<Device> &devices() {
  static auto *all = [] {
    auto *made = new std::vector<Device>{{0, 90}, {1, 75}};
    for (Device &device : *made)
      device.streams.push_back({device.ordinal, false});
    return made;
  }();
  return *all;
}

static Device &findDevice(int ordinal) {
  if (ordinal < 0 || ordinal >= kDeviceCount)
    fail(InvalidDevice, "there is no device ", ordinal);
  return devices()[ordinal];
}

static Handle contextOf(const Device &device) {
  return kFirstContext + device.ordinal * kContextStep;
}

static Device &ownerOf(Handle context) {
  for (Device &device : devices())
    if (device.retained && contextOf(device) == context)
      return device;
  fail(InvalidContext, "0x", hex(context), " is not a context");
}

Device &findContext(Handle context) {
  Device &device = ownerOf(context);
  if (device.fault)
    throw Error(*device.fault);
  return device;
}

static Handle currentContext() {
  if (!stack.depth)
    fail(InvalidContext, "no context is current on this thread");
  return stack.contexts[stack.depth - 1];
}

Device &currentDevice() { return findContext(currentContext()); }

Status cuDeviceGetCount(int *count) {
  return call("cuDeviceGetCount", [&] { required(count) = kDeviceCount; });
}

Status cuDeviceGet(int *device, int ordinal) {
  return call("cuDeviceGet", [&] { required(device) = findDevice(ordinal).ordinal; });
}

Status cuDeviceGetAttribute(int *value, int attribute, int device) {
  return call("cuDeviceGetAttribute", [&] {
    int capability = findDevice(device).capability;
    if (attribute == kCapabilityMajor)
      required(value) = capability / 10;
    else if (attribute == kCapabilityMinor)
      required(value) = capability % 10;
    else if (attribute == kMultiprocessorCount)
      required(value) = kMultiprocessors;
    else
      fail(InvalidValue, "the stand-in does not know attribute ", attribute);
  });
}

Status cuDeviceTotalMem_v2(size_t *bytes, int device) {
  return call("cuDeviceTotalMem_v2", [&] {
    findDevice(device);
    required(bytes) = kDeviceBytes;
  });
}

Status cuDevicePrimaryCtxRetain(Handle *context, int device) {
  return call("cuDevicePrimaryCtxRetain", [&] {
    required(context) = contextOf(findDevice(device));
    findDevice(device).retained = true;
  });
}

Status cuCtxPushCurrent_v2(Handle context) {
  return call("cuCtxPushCurrent_v2", [&] {
    ownerOf(context);
    if (stack.depth == stack.contexts.size())
      fail(InvalidValue, stack.depth, " contexts were pushed and never popped");
    stack.contexts[stack.depth++] = context;
  });
}

Status cuCtxPopCurrent_v2(Handle *context) {
  return call("cuCtxPopCurrent_v2", [&] {
    Handle popped = currentContext();
    --stack.depth;
    if (context)
      *context = popped;
  });
}

Status cuCtxGetCurrent(Handle *context) {
  return call("cuCtxGetCurrent", [&] { required(context) = stack.depth ? currentContext() : 0; });
}

} // namespace standin
