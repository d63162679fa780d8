// Allocates, fills and copies device memory.
#include "Driver/Driver.h"

#include <cstring>

namespace standin {

void checkRange(Address address, size_t bytes, int device) {
  try {
    const Region &region = findRegion(address, device);
    region.checkBounds(address - region.base, bytes);
  } catch (const Error &error) {
    fail(InvalidValue, error.text);
  }
}

static uint8_t *toWrite(Address address, size_t bytes, int device) {
  Region &region = findRegion(address, device);
  return region.write(address - region.base, bytes);
}

/// The driver reads a captured copy's host memory at each launch of the graph, not at the call.
static void checkNotCapturing(Stream &stream) {
  if (stream.capture)
    breakCapture(stream, CaptureUnsupported, "a copy from pageable memory cannot be captured");
}

Status cuMemAlloc_v2(Address *address, size_t bytes) {
  return call("cuMemAlloc_v2", [&] {
    int device = currentDevice().ordinal;
    checkNoCapture();
    if (!bytes)
      fail(InvalidValue, "an allocation cannot be empty");
    required(address) = allocate(device, bytes, "the allocation").base;
  });
}

Status cuMemFree_v2(Address address) {
  return call("cuMemFree_v2", [&] {
    Device &device = currentDevice();
    checkNoCapture();
    if (!address)
      return;
    checkRange(address, 0, device.ordinal);
    if (findRegion(address, device.ordinal).base != address)
      fail(InvalidValue, "0x", hex(address), " is not the start of an allocation");
    synchronize(device);
    release(address);
  });
}

Status cuMemcpyHtoDAsync_v2(Address to, const void *from, size_t bytes, Handle stream) {
  return call("cuMemcpyHtoDAsync_v2", [&] {
    Stream &found = findOwnStream(stream);
    if (!bytes)
      return;
    checkNotCapturing(found);
    checkRange(to, bytes, found.device);
    std::string staged(&required(static_cast<const char *>(from)), bytes);
    enqueue(found, {"copy to the device", [to, device = found.device, staged = std::move(staged)] {
                      std::memcpy(toWrite(to, staged.size(), device), staged.data(), staged.size());
                    }});
  });
}

Status cuMemcpyDtoHAsync_v2(void *to, Address from, size_t bytes, Handle stream) {
  return call("cuMemcpyDtoHAsync_v2", [&] {
    Stream &found = findOwnStream(stream);
    if (!bytes)
      return;
    required(static_cast<char *>(to));
    checkRange(from, bytes, found.device);
    enqueue(found, {"copy to the host", [=, device = found.device] {
                      const Region &region = findRegion(from, device);
                      std::memcpy(to, region.read(from - region.base, bytes), bytes);
                    }});
  });
}

Status cuMemcpyPeerAsync(Address to, Handle toContext, Address from, Handle fromContext,
                         size_t bytes, Handle stream) {
  return call("cuMemcpyPeerAsync", [&] {
    Stream &found = findStream(stream);
    int toDevice = findContext(toContext).ordinal, fromDevice = findContext(fromContext).ordinal;
    if (!bytes)
      return;
    checkRange(to, bytes, toDevice);
    checkRange(from, bytes, fromDevice);
    if (to < from + bytes && from < to + bytes)
      fail(InvalidValue, "the source and the destination overlap");
    enqueue(found, {"copy between devices", [=] {
                      const Region &region = findRegion(from, fromDevice);
                      const uint8_t *source = region.read(from - region.base, bytes);
                      std::memcpy(toWrite(to, bytes, toDevice), source, bytes);
                    }});
  });
}

Status cuMemsetD8Async(Address to, unsigned char value, size_t bytes, Handle stream) {
  return call("cuMemsetD8Async", [&] {
    Stream &found = findOwnStream(stream);
    if (!bytes)
      return;
    checkRange(to, bytes, found.device);
    enqueue(found, {"memset", [=, device = found.device] {
                      std::memset(toWrite(to, bytes, device), value, bytes);
                    }});
  });
}

} // namespace standin
