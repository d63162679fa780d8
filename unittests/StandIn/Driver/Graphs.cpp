// Captures a stream's work as a graph, and replays it.
#include "Driver/Driver.h"

namespace standin {

namespace {
/// A chain of nodes. Launches share them, so they survive an update or a destruction.
struct Graph {
  int device;
  std::shared_ptr<const std::vector<Work>> nodes;
};

struct Executable {
  Graph graph;
};
} // namespace

void breakCapture(Stream &stream, Status status, std::string_view reason) {
  stream.capture.value().invalidated = true;
  fail(status, reason);
}

void checkNoCapture() {
  for (Device &device : devices())
    for (Stream &stream : device.streams) {
      const std::optional<Capture> &capture = stream.capture;
      if (capture && capture->mode != kCaptureRelaxed &&
          (capture->mode == kCaptureGlobal || capture->thread == std::this_thread::get_id()))
        breakCapture(stream, CaptureUnsupported, "the call is illegal while a stream is capturing");
    }
}

Status cuStreamBeginCapture_v2(Handle stream, int mode) {
  return call("cuStreamBeginCapture_v2", [&] {
    Stream &found = findOwnStream(stream);
    if (mode < kCaptureGlobal || mode > kCaptureRelaxed)
      fail(InvalidValue, "unknown capture mode ", mode);
    if (stream <= kLegacyStream)
      fail(CaptureUnsupported, "the legacy stream cannot capture");
    if (found.capture)
      fail(IllegalState, "the stream is capturing already");
    found.capture = Capture{mode, std::this_thread::get_id()};
  });
}

Status cuStreamEndCapture(Handle stream, Handle *graph) {
  return call("cuStreamEndCapture", [&] {
    Stream &found = findOwnStream(stream);
    required(graph) = 0;
    if (!found.capture)
      fail(IllegalState, "the stream is not capturing");
    Capture capture = std::move(*found.capture);
    found.capture.reset();
    if (capture.mode != kCaptureRelaxed && capture.thread != std::this_thread::get_id())
      fail(CaptureWrongThread, "another thread began the capture");
    if (capture.invalidated)
      fail(CaptureInvalidated, "an earlier error invalidated the capture");
    *graph = Handles<Graph>::add(
        {found.device, std::make_shared<std::vector<Work>>(std::move(capture.nodes))});
  });
}

Status cuGraphInstantiateWithFlags(Handle *executable, Handle graph, unsigned long long flags) {
  return call("cuGraphInstantiateWithFlags", [&] {
    currentDevice();
    if (flags)
      fail(InvalidValue, "the stand-in knows no flags of instantiation");
    required(executable) = Handles<Executable>::add({Handles<Graph>::get(graph)});
  });
}

Status cuGraphExecUpdate_v2(Handle executable, Handle graph, UpdateResult *result) {
  return call("cuGraphExecUpdate_v2", [&] {
    currentDevice();
    Graph &old = Handles<Executable>::get(executable).graph;
    const Graph &fresh = Handles<Graph>::get(graph);
    required(result) = {};
    if (old.device != fresh.device || old.nodes->size() != fresh.nodes->size())
      result->result = kTopologyChanged;
    for (size_t i = 0; !result->result && i < old.nodes->size(); ++i)
      if ((*old.nodes)[i].kind != (*fresh.nodes)[i].kind)
        result->result = kNodeTypeChanged;
    if (result->result)
      fail(GraphUpdateFailure, "the graphs differ in more than their nodes' parameters");
    old = fresh;
  });
}

Status cuGraphLaunch(Handle executable, Handle stream) {
  return call("cuGraphLaunch", [&] {
    Stream &found = findOwnStream(stream);
    const Graph &graph = Handles<Executable>::get(executable).graph;
    if (graph.device != found.device)
      fail(InvalidValue, "the graph was captured on device ", graph.device);
    if (found.capture)
      breakCapture(found, CaptureUnsupported, "a capturing stream cannot launch a graph");
    enqueue(found, {"graph", [nodes = graph.nodes] {
                      for (const Work &node : *nodes)
                        node.run();
                    }});
  });
}

Status cuGraphDestroy(Handle graph) {
  return call("cuGraphDestroy", [&] { Handles<Graph>::remove(graph); });
}

Status cuGraphExecDestroy(Handle executable) {
  return call("cuGraphExecDestroy", [&] { Handles<Executable>::remove(executable); });
}

} // namespace standin
