// What a `Variable` points to: a view of a storage, which holds the present value of its root.
//
// A write gives the storage its next value, which primitives compute from the last. So traces and
// tapes need no rule for it. Where nothing records and nothing else holds the value's buffer, the
// write changes that buffer instead (Writing.h).
//
// A view holds no array, only a layout. It reads its elements from the storage each time, so it
// sees each write, and does not count as a holder of the buffer.
#pragma once

#include "Array/Layout.h"
#include "Runtime/Process/ObjectLock.h"
#include "tnp/detail/variables.h"

#include <mutex>

namespace tnp::tracing {
using namespace arrays;

/// What a trace has done with one of its arguments, or with an outer variable.
struct Use {
  bool isWritten = false;
  /// Whether it could tell if another variable has the same elements, though it wrote to neither.
  bool needsIdentity = false;
  /// Whether it took the variable to be row-major, as a reshape does to give a view.
  bool assumesRowMajor = false;
  /// Whether it asked if the variable is a scalar.
  bool assumesKind = false;

  Use &operator|=(const Use &other) {
    isWritten |= other.isWritten;
    needsIdentity |= other.needsIdentity;
    assumesRowMajor |= other.assumesRowMajor;
    assumesKind |= other.assumesKind;
    return *this;
  }
  friend bool operator==(const Use &, const Use &) = default;
};

/// No layout describes `a[i]` for a traced `i`. It gets a storage of its own, which reads its value
/// from the parent whenever that has changed, and passes each write on.
struct Derivation {
  Variable parent;
  std::vector<Index> items;
  Array (*read)(const Array &parent, std::span<const Index> items);
  Variable (*select)(const Variable &parent, std::span<const Index> items);
  Array (*write)(const Array &parent, std::span<const Index> items, const Array &values);
  /// That of the parent's storage when the two last agreed.
  std::optional<std::uint64_t> version = {};
};

struct ChoiceNode;

struct Storage {
  Array value;
  runtime::ObjectLock lock = {};
  const Spec spec = value.spec();
  const Device device = value.device();
  /// Counts the writes.
  std::uint64_t version = 0;
  detail::TraceId home = 0;
  bool isWriteable = true;
  Use use = {};
  /// Zero until `storage_id` is asked for.
  std::uint64_t serial = 0;
  /// The outer variable that it stands for in its trace.
  std::optional<Variable> importOf = {};
  /// Set while its trace lasts, if a traced condition links it with another storage (Choices.h).
  ChoiceNode *choice = nullptr;

  /// The application's memory, which each write must reach. `value` is this array, unless a
  /// recorder follows what was written.
  std::optional<Array> memory = {};
  std::unique_ptr<Derivation> derivation = {};
  /// In a trace, the storage of which a reshape had to make this copy.
  std::shared_ptr<Storage> copiedFrom = {};

  /// The value of a view that a tape watches. The root does not depend on it, until a write has to
  /// keep the elements that it leaves alone connected to that tape.
  struct Watched {
    Layout layout;
    Array value;
  };
  std::vector<Watched> watched = {};
};

} // namespace tnp::tracing

struct tnp::detail::View {
  std::shared_ptr<tracing::Storage> storage;
  arrays::Layout layout;
  /// Whether its value is the root itself.
  bool isRoot = false;
  bool isWriteable = true, isScalar = false;
  /// Where its value is. One that was made in the scope of another device than the storage's is
  /// copied there at each read, and its writes come back.
  Device device = {};

  /// Recorders go by identity, so while one follows the view's value, each read gives the same
  /// array. The storage's lock guards these.
  std::optional<Array> recorded = {};
  std::uint64_t recordedVersion = 0;
  /// A copy that compiled code can read, if it cannot read the elements where they lie.
  std::optional<Array> readable = {};
  std::uint64_t readableVersion = 0;
};

namespace tnp::tracing {

inline detail::View &viewOf(const Variable &variable) { return *detail::Access::view(variable); }
inline Storage &storageOf(const Variable &variable) { return *viewOf(variable).storage; }

/// Where a view of `parent` that is made now has its value. A trace runs on one device anyway.
inline Device placeOfView(const detail::View &parent) {
  return detail::current_trace() == 0 ? DeviceScope::current().value_or(parent.device)
                                      : parent.device;
}

/// A view of the storage of `parent`. It is read-only if that is, or if it repeats elements.
Variable makeView(const Variable &parent, Layout layout);
/// The same, for a caller that has its present value already.
Variable makeView(const Variable &parent, Layout layout, const Array &value);
/// All of its storage.
Variable rootOf(const Variable &variable);
/// A variable that stands for some items of a parent, which is of the innermost trace. Unless the
/// derivation has a version, `value` only lends its spec.
Variable makeDerived(Derivation derivation, Array value);

/// Whether a trace or a tape needs to see what is done with `x`.
bool isRecorded(const Array &x);

/// The present value of `variable`, which must be of the innermost trace.
Array load(const Variable &variable);
/// The same outside a trace, row-major on `device`. A copy serves until the next write.
Array loadReadable(const Variable &variable, Device device);
/// Gives the storage of such a variable its next value, with `values` in the place of its elements.
void storeValue(const Variable &variable, const Array &values);
/// Its present value, which a tape is about to watch.
Array loadToWatch(const Variable &variable);
/// Makes the root depend on the views that tapes watch.
void connectWatched(Storage &storage);
/// Brings `value` up to date with a parent, a link or the application's memory. It must be locked.
void refresh(Storage &storage);

} // namespace tnp::tracing
