// Follows a variable out to the storage that it stands for, and answers questions about values.
#include "tnp/detail/provenance.h"

#include "Tracing/Bind/Bind.h"
#include "Tracing/Traces/Dependences.h"
#include "Tracing/Traces/Rolling.h"
#include "Tracing/Traces/TracedExtents.h"
#include "Tracing/Variables/Aliasing.h"
#include "Tracing/Variables/Imports.h"

namespace tnp {
using namespace tracing;

static Storage &outermostStorageOf(const Variable &variable) {
  Storage &storage = storageOf(withoutTracedIndices(variable));
  return storage.importOf ? outermostStorageOf(*storage.importOf) : storage;
}

std::uint64_t detail::storage_id(const Variable &x) {
  static constinit std::atomic<std::uint64_t> serials = 0;
  Storage &storage = outermostStorageOf(x);
  const std::scoped_lock lock(storage.lock);
  if (storage.serial == 0)
    storage.serial = ++serials;
  return storage.serial;
}

std::optional<Variable> detail::outer_variable(const Variable &x) {
  if (storageOf(x).home != current_trace())
    return x;
  return storageOf(withoutTracedIndices(x)).importOf;
}

bool detail::is_written(const Variable &x) {
  const Trace *trace = Trace::current();
  if (!trace)
    return false;
  const Storage &storage = outermostStorageOf(x);
  if (storage.home == trace->id())
    return storage.use.isWritten;
  // Each view from outside has an import of its own.
  return trace->imports && std::ranges::any_of(trace->imports->all(), [&](const Import &each) {
           return each.use().isWritten && &outermostStorageOf(each.outer) == &storage;
         });
}

bool detail::is_traced(const Array &x) { return isTraced(x); }

Array detail::as_weak(const Array &x) { return alias(x, /*weak=*/true); }

std::optional<Array> detail::known_value(const Array &x) {
  // The program raises the error of a check if it gets there, which a branch may prevent.
  try {
    return knownValueOf(x);
  } catch (const IndexError &) {
    return std::nullopt;
  } catch (const OverflowError &) {
    return std::nullopt;
  } catch (const ValueError &) {
    return std::nullopt;
  }
}

std::optional<bool> detail::decided(const Array &flag) {
  if (flag.dtype() != bool_ || !core::surelyEqual(flag.shape().product(), 1))
    core::fail<TypeError>("a condition must be one bool, got ", flag.dtype(), flag.shape());
  return TracedExtents::prove(flag);
}

Dependence detail::dependence_of(const Array &x) { return Dependences::of(x); }

std::optional<Extent> detail::upper_bound(const Array &integer) {
  return core::upperBoundOf(core::simplified(Extent(integer)));
}

Scope detail::rolling() { return Access::make<Scope>(std::make_shared<const Rolling>()); }

} // namespace tnp
