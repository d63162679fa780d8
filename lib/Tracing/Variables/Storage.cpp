// Makes storages and views, and reads and replaces their values.
#include "Tracing/Variables/Storage.h"

#include "Array/Placement.h"
#include "Array/Views.h"
#include "Eager/CompiledProgram.h"
#include "Eager/Copies.h"
#include "Eager/Elementwise.h"
#include "Tracing/Bind/Bind.h"
#include "Tracing/Recorders/Snapshots.h"
#include "Tracing/Tapes/Tape.h"
#include "Tracing/Traces/Trace.h"
#include "Tracing/Variables/Choices.h"
#include "Tracing/Variables/Strided.h"

#include <numeric>

namespace tnp {
namespace tracing {

static Variable variableOf(detail::View view) {
  return detail::Access::make<Variable>(std::make_shared<detail::View>(std::move(view)));
}

bool isRecorded(const Array &x) {
  const Node &node = nodeOf(x);
  // A paused tape is not among the recorders, but its mark stays on the arrays that it follows.
  return node.trace || node.follower.load(std::memory_order_relaxed).serial != 0 ||
         (recordingTapes.load(std::memory_order_relaxed) > 0 &&
          (node.missedBy.load(std::memory_order_relaxed).serial != 0 || Tape::followerOf(x)));
}

Variable makeView(const Variable &parent, Layout layout) {
  const bool isWriteable = viewOf(parent).isWriteable && !layout.repeats();
  return variableOf({viewOf(parent).storage, std::move(layout), /*isRoot=*/false, isWriteable,
                     /*isScalar=*/false, placeOfView(viewOf(parent))});
}

Variable makeView(const Variable &parent, Layout layout, const Array &value) {
  Variable made = makeView(parent, std::move(layout));
  if (isRecorded(value)) {
    viewOf(made).recorded = value;
    viewOf(made).recordedVersion = storageOf(made).version;
  }
  return made;
}

Variable rootOf(const Variable &variable) {
  const std::shared_ptr<Storage> &storage = viewOf(variable).storage;
  return variableOf({storage, Layout::whole(storage->spec), /*isRoot=*/true, storage->isWriteable,
                     /*isScalar=*/false, storage->device});
}

Variable makeDerived(Derivation derivation, Array value) {
  Variable derived = detail::make_variable(std::move(value), {});
  viewOf(derived).isWriteable = viewOf(derivation.parent).isWriteable;
  storageOf(derived).derivation = std::make_unique<Derivation>(std::move(derivation));
  return derived;
}

/// Outside a trace, a storage's primitives run where its elements are, whatever the scope.
static OperationScope onDeviceOf(const Storage &storage) {
  return OperationScope(Trace::current() ? std::nullopt : std::optional(storage.device));
}

void refresh(Storage &storage) {
  if (Derivation *derivation = storage.derivation.get()) {
    if (!Trace::current() || Trace::current()->id() != storage.home)
      return;
    Storage &parent = storageOf(derivation->parent);
    refresh(parent);
    if (derivation->version != parent.version) {
      storage.value = derivation->read(load(derivation->parent), derivation->items);
      derivation->version = parent.version;
      ++storage.version;
    }
  } else if (storage.choice && storage.choice->isStale) {
    if (detail::current_trace() == storage.home)
      refreshChoice(*storage.choice);
  } else if (storage.memory && &nodeOf(storage.value) != &nodeOf(*storage.memory)) {
    const Array &memory = *storage.memory, &written = storage.value;
    if (isTraced(written) ? !Trace::current() : !isRecorded(written)) {
      storage.value = memory;
      ++storage.version;
    } else if (!isTraced(written) && !haveSameBytes(memory, written)) {
      // The owner has written too. Its elements are constants, and the others keep their gradient.
      const OperationScope scope = onDeviceOf(storage);
      storage.value = bind(core::Select{},
                           bind(core::Compare{core::Comparison::Eq}, eager::copy(memory), written),
                           written, memory);
      ++storage.version;
    }
  }
}

Array load(const Variable &variable) {
  detail::View &view = viewOf(variable);
  Storage &storage = *view.storage;
  const std::scoped_lock lock(storage.lock);
  refresh(storage);
  if (view.isRoot)
    return storage.value;
  if (view.recorded && view.recordedVersion == storage.version && isRecorded(*view.recorded) &&
      (!isTraced(*view.recorded) || Trace::current()))
    return *view.recorded;
  view.recorded.reset();
  if (!isRecorded(storage.value) && isRowMajor(nodeOf(storage.value)) && view.layout.isStatic()) {
    Array value = viewAt(storage.value, view.layout);
    return view.device == storage.device ? std::move(value) : eager::moveTo(value, view.device);
  }
  const OperationScope scope = onDeviceOf(storage);
  Array value = readThrough(storage.value, view.layout);
  if (view.device != storage.device) {
    const DeviceScope elsewhere(view.device);
    value = transfer(value, /*weak=*/false);
  }
  if (isRecorded(value)) {
    view.recorded = value;
    view.recordedVersion = storage.version;
  }
  return value;
}

Array loadReadable(const Variable &variable, Device device) {
  detail::View &view = viewOf(variable);
  const std::scoped_lock lock(view.storage->lock);
  Array value = load(variable);
  if (eager::CompiledProgram::isReadable(value, device) || isLent(value))
    return value;
  if (!view.readable || view.readableVersion != view.storage->version ||
      view.readable->device() != device) {
    view.readable = eager::CompiledProgram::asInput(value, device);
    view.readableVersion = view.storage->version;
  }
  return *view.readable;
}

Array loadToWatch(const Variable &variable) {
  detail::View &view = viewOf(variable);
  Storage &storage = *view.storage;
  const std::scoped_lock lock(storage.lock);
  storage.use.needsIdentity = true;
  Array value = load(variable);
  if (view.isRoot || !hasTangents(value))
    return value;
  view.recorded = value;
  view.recordedVersion = storage.version;
  std::erase_if(storage.watched, [&](const Storage::Watched &each) {
    return !isRecorded(each.value) || &nodeOf(each.value) == &nodeOf(value);
  });
  if (!view.layout.repeats())
    storage.watched.push_back({view.layout, value});
  return value;
}

void connectWatched(Storage &storage) {
  const std::scoped_lock lock(storage.lock);
  const OperationScope scope = onDeviceOf(storage);
  for (const auto &[layout, value] : std::exchange(storage.watched, {}))
    if (isRecorded(value))
      storage.value = unshared(writeThrough(storage.value, layout, value));
}

void storeValue(const Variable &variable, const Array &values) {
  const detail::View &view = viewOf(variable);
  Storage &storage = *view.storage;
  const std::scoped_lock lock(storage.lock);
  const OperationScope scope = onDeviceOf(storage);
  const bool isTracing = Trace::current() != nullptr;
  if (!view.isRoot) {
    refresh(storage);
    connectWatched(storage);
  }
  storage.watched.clear();
  Array next = view.isRoot ? values : writeThrough(storage.value, view.layout, values);
  // The storage's value is its own: on its device, of a firm dtype, and an array that a tape can
  // watch apart from the one that was assigned.
  next = isLent(next) ? denseCopy(next) : isTracing ? alias(next, false) : transfer(next, false);
  if (storage.memory && !isTracing)
    eager::copyElements(
        eager::moveTo(isLent(values) ? eager::copy(values) : values, storage.device),
        viewAt(*storage.memory, view.layout));
  storage.value = std::move(next);
  ++storage.version;
  storage.use.isWritten = true;
  if (storage.copiedFrom)
    storage.copiedFrom->use.needsIdentity = true;
}

/// A row-major array on all the memory from the lowest element of `lent` to its highest. Where the
/// strides are those of a slice or a transposition, it has the shape that they came from.
static Array rootAround(const Array &lent) {
  const Layout layout = Layout::of(lent, nodeOf(lent).data);
  const auto [begin, end] = layout.bytes();
  const std::int64_t length = (end - begin) / core::infoOf(lent.dtype()).bytes;
  Shape shape = length;
  if (length == lent.size() && !layout.repeats()) {
    core::Dims order = core::range(0, lent.ndim());
    std::ranges::sort(order, std::greater(),
                      [&](std::int64_t axis) { return std::abs(layout.strides[axis]); });
    shape = core::pick(lent.shape(), order);
  }
  return viewAt(lent, Layout{{shape, lent.dtype()}, core::denseStrides(shape), begin});
}

} // namespace tracing

Variable detail::make_variable(Array value, const VariableTraits &traits) {
  using namespace tracing;
  const bool writesThrough = traits.writes == Writes::through && isLent(value);
  // The owner's strides decide which reshapes are views. A private copy starts out row-major.
  const bool isRoot = !isLent(value) || traits.writes == Writes::own_copy ||
                      isRowMajor(nodeOf(value)) || isRecorded(value);
  Layout layout = Layout::whole(value.spec());
  if (!isRoot) {
    Array root = rootAround(value);
    layout = Layout::of(value, nodeOf(root).data);
    value = std::move(root);
  }
  const bool isWriteable = traits.writes != Writes::refused && !layout.repeats();
  const auto storage = std::make_shared<Storage>(std::move(value));
  storage->home = traits.home;
  storage->isWriteable = isWriteable;
  if (writesThrough)
    storage->memory = storage->value;
  return variableOf(
      {storage, std::move(layout), isRoot, isWriteable, traits.is_scalar, storage->device});
}

Variable detail::private_variable(Array value) {
  const bool isScalar = value.ndim() == 0;
  return make_variable(std::move(value), {.is_scalar = isScalar});
}

void detail::materialize(const Variable &variable) {
  using namespace tracing;
  Storage &storage = storageOf(variable);
  const std::scoped_lock lock(storage.lock);
  if (!isRecorded(storage.value) && !isLent(storage.value))
    storage.value = eager::rowMajor(storage.value);
}

Array detail::detached(Array x) {
  using namespace tracing;
  if (nodeOf(x).isKnownRowMajor || isTraced(x) || &ownerOf(x) == &nodeOf(x) || isLent(x))
    return x;
  const Node &owner = ownerOf(x);
  if (owner.references == 1 || 2 * bytesOf(x.spec()) > bytesOf(owner.spec) || isRecorded(x))
    return x;
  Array copy = eager::copy(x);
  setWeak(copy, x.is_weak());
  return copy;
}

} // namespace tnp
