// Decides who else can see a storage's buffer, and passes writes on to parents.
#include "Tracing/Variables/Writing.h"

#include "Core/Text.h"
#include "Eager/Copies.h"
#include "Eager/Elementwise.h"
#include "Eager/Indexed.h"
#include "Tracing/Variables/Choices.h"
#include "Tracing/Variables/Imports.h"

namespace tnp::tracing {

void requireWriteable(std::string_view function, const Variable &variable) {
  if (!viewOf(variable).isWriteable)
    core::fail<ValueError>(function, ": the array is read-only, as a broadcast, a diagonal and "
                                     "read-only memory are; write to a copy of it");
}

WriteTurn::WriteTurn(std::span<const Variable> variables) {
  if (detail::current_trace() != 0)
    return;
  for (const Variable &variable : variables)
    locks.emplace_back(storageOf(variable).lock, std::defer_lock);
  // Threads lock storages in one order, so that none waits for another that waits for it.
  std::ranges::sort(locks, {}, [](const auto &lock) { return lock.mutex(); });
  for (auto &lock : locks)
    lock.lock();
}

bool InPlaceWrite::isPossible(const Variable &variable) {
  if (detail::current_trace() != 0)
    return false;
  Storage &storage = storageOf(variable);
  const std::scoped_lock lock(storage.lock);
  refresh(storage);
  std::erase_if(storage.watched, [](const auto &view) { return !isRecorded(view.value); });
  return !isRecorded(storage.value) && storage.watched.empty();
}

InPlaceWrite::InPlaceWrite(const Variable &variable, std::span<Array> operands)
    : lock(storageOf(variable).lock) {
  detail::View &view = viewOf(variable);
  Storage &storage = *view.storage;
  view.recorded.reset();
  Array &root = storage.value;
  const bool isDense = isRowMajor(concreteNodeOf(root));

  // An operand that is a view of the same buffer holds it, but does no harm if the write misses it.
  detail::SmallVector<const Node *, 4> harmless;
  for (Array &operand : operands) {
    const bool isNear = storage.memory ? isLent(operand) && operand.device() == storage.device
                                       : isDense && &ownerOf(operand) == &ownerOf(root);
    if (!isNear)
      continue;
    if (mayOverlap(Layout::of(operand, nodeOf(root).data), view.layout))
      operand = eager::copy(operand);
    else if (&nodeOf(operand) != &ownerOf(root) && &nodeOf(operand) != &nodeOf(root) &&
             std::ranges::count(harmless, &nodeOf(operand)) == 0)
      harmless.push_back(&nodeOf(operand));
  }

  if (!mayWriteInPlace(storage, harmless.size()))
    root = eager::copy(root);
  ++storage.version;
  elements = viewAt(root, view.layout);
}

void InPlaceWrite::assign(const Array &values) const { eager::copyElements(values, elements); }

void InPlaceWrite::scatter(const core::Scatter &primitive, const Arrays &operands) const {
  eager::scatterInPlace(primitive,
                        pointersTo(eager::moveTo(pointersTo(operands), elements.device())));
}

/// Whether `values` can become the value of `variable` as they are, which spares a copy.
static bool canAdopt(const Variable &variable, const Array &values) {
  const Storage &storage = storageOf(variable);
  // A part of a larger buffer would hold that, and make its own variable copy it at the next write.
  return viewOf(variable).isRoot && !storage.memory && !isLent(values) &&
         isRowMajor(concreteNodeOf(values)) &&
         bytesOf(ownerOf(values).spec) == bytesOf(values.spec());
}

void store(const Variable &variable, Array values) {
  if (!isRecorded(values) && InPlaceWrite::isPossible(variable)) {
    values = eager::moveTo(values, storageOf(variable).device);
    if (canAdopt(variable, values))
      return storeValue(variable, values);
    const InPlaceWrite write(variable, {&values, 1});
    return write.assign(values);
  }

  const Variable local = localFor(variable);
  if (choiceNodeOf(local))
    storeInChoice(local, values);
  else
    storeLocal(local, values);
}

void storeLocal(const Variable &local, const Array &values) {
  Storage &storage = storageOf(local);
  if (Trace *trace = Trace::current(); trace && (storage.importOf || storage.memory))
    Imports::of(*trace).noteWrite(local);
  storeValue(local, values);
  if (Derivation *derivation = storage.derivation.get(); derivation && Trace::current()) {
    const Variable &parent = derivation->parent;
    storeLocal(parent, derivation->write(load(parent), derivation->items, storage.value));
    derivation->version = storageOf(parent).version;
  }
}

} // namespace tnp::tracing
