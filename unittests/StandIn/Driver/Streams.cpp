// Defers work, and runs it in no more order than streams and events promise.
#include "Driver/Driver.h"

#include <array>

namespace standin {

namespace {
/// The moment at which a stream has finished some amount of work.
struct Mark {
  Stream *stream = nullptr;
  uint64_t finished = 0;
};

struct Event {
  int device;
  Mark mark{};
  bool captured = false;
};
} // namespace

static Mark endOf(Stream &stream) { return {&stream, stream.finished + stream.pending.size()}; }

static void reach(Mark mark) {
  Stream &stream = *mark.stream;
  std::optional<Error> &fault = devices()[stream.device].fault;
  while (stream.finished < mark.finished) {
    Work work = std::move(stream.pending.front());
    stream.pending.pop_front();
    try {
      if (!fault)
        work.run();
    } catch (const Error &error) {
      fault = {error.status, concat(work.kind, ": ", error.text)};
    }
    ++stream.finished;
  }
}

static void waitFor(Stream &stream, Mark mark) {
  if (mark.stream && mark.stream->finished < mark.finished)
    stream.pending.push_back({"wait", [mark] { reach(mark); }});
}

/// The legacy stream and the blocking streams of its context wait for each other.
static void orderWithLegacy(Stream &stream) {
  std::deque<Stream> &streams = devices()[stream.device].streams;
  if (stream.blocking)
    waitFor(stream, endOf(streams.front()));
  if (&stream != &streams.front())
    return;
  for (Stream &other : streams) {
    if (other.blocking && other.capture)
      breakCapture(other, CaptureImplicit, "the legacy stream would wait for a capturing stream");
    if (other.blocking)
      waitFor(stream, endOf(other));
  }
}

Stream &findStream(Handle stream) {
  Device &device = currentDevice();
  if (stream <= kLegacyStream)
    return device.streams.front();
  if (stream != kPerThreadStream)
    return *Handles<Stream *>::get(stream);
  static thread_local std::array<Stream *, kDeviceCount> own;
  if (!own[device.ordinal])
    own[device.ordinal] = &device.streams.emplace_back(Stream{device.ordinal, true});
  return *own[device.ordinal];
}

Stream &findOwnStream(Handle stream) {
  Stream &found = findStream(stream);
  if (found.device != currentDevice().ordinal)
    fail(InvalidHandle, "the stream is of device ", found.device, ", whose context is not current");
  return found;
}

void enqueue(Stream &stream, Work work) {
  if (!stream.capture) {
    orderWithLegacy(stream);
    stream.pending.push_back(std::move(work));
  } else if (stream.capture->invalidated) {
    fail(CaptureInvalidated, "an earlier error invalidated the capture");
  } else {
    stream.capture->nodes.push_back(std::move(work));
  }
}

static void throwFault(const Device &device) {
  if (device.fault)
    throw Error(*device.fault);
}

void synchronize(Device &device) {
  // The newest first, since a consumer that forgot to wait tends to be newer than its producer.
  for (size_t i = device.streams.size(); i--;)
    reach(endOf(device.streams[i]));
  throwFault(device);
}

Status cuStreamCreate(Handle *stream, unsigned flags) {
  return call("cuStreamCreate", [&] {
    Device &device = currentDevice();
    if (flags > kNonBlocking)
      fail(InvalidValue, "unknown stream flags ", flags);
    device.streams.push_back({device.ordinal, flags != kNonBlocking});
    required(stream) = Handles<Stream *>::add(&device.streams.back());
  });
}

Status cuStreamSynchronize(Handle stream) {
  return call("cuStreamSynchronize", [&] {
    Stream &found = findStream(stream);
    if (found.capture)
      breakCapture(found, CaptureUnsupported, "a capturing stream cannot be synchronized");
    checkNoCapture();
    if (!found.blocking)
      orderWithLegacy(found);
    reach(endOf(found));
    throwFault(devices()[found.device]);
  });
}

Status cuCtxSynchronize() {
  return call("cuCtxSynchronize", [&] {
    checkNoCapture();
    synchronize(currentDevice());
    throwFault(currentDevice());
  });
}

Status cuStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
  return call("cuStreamWaitEvent", [&] {
    Stream &waiting = findStream(stream);
    const Event &awaited = Handles<Event>::get(event);
    if (flags)
      fail(InvalidValue, "the stand-in knows no flags of cuStreamWaitEvent");
    if (awaited.captured && (awaited.mark.stream != &waiting || !waiting.capture))
      fail(NotSupported, "the event was recorded in a capture, and the stand-in cannot fork one");
    if (!awaited.captured && awaited.mark.stream && waiting.capture)
      breakCapture(waiting, CaptureIsolation, "a capture cannot wait for work outside it");
    if (!waiting.capture)
      waitFor(waiting, awaited.mark);
  });
}

Status cuEventCreate(Handle *event, unsigned) {
  return call("cuEventCreate",
              [&] { required(event) = Handles<Event>::add({currentDevice().ordinal}); });
}

Status cuEventRecord(Handle event, Handle stream) {
  return call("cuEventRecord", [&] {
    Stream &found = findStream(stream);
    Event &recorded = Handles<Event>::get(event);
    if (recorded.device != found.device)
      fail(InvalidHandle, "the event and the stream belong to different contexts");
    if (!found.capture)
      orderWithLegacy(found);
    recorded.mark = endOf(found);
    recorded.captured = found.capture.has_value();
  });
}

Status cuEventDestroy_v2(Handle event) {
  return call("cuEventDestroy_v2", [&] { Handles<Event>::remove(event); });
}

} // namespace standin
