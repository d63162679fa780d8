// Writes to a variable: in its own buffer where nothing can tell, and else by a new value.
#pragma once

#include "Array/Operands.h"
#include "Tracing/Variables/Storage.h"

namespace tnp::tracing {

/// Throws a ValueError in the name of `function` if `variable` is read-only.
void requireWriteable(std::string_view function, const Variable &variable);

/// Writes `values`, which have its spec, to `variable`, which may be of an outer trace.
void store(const Variable &variable, Array values);
/// The same for a variable of the innermost trace, by a new value. It follows no link (Choices.h).
void storeLocal(const Variable &local, const Array &values);

/// Whether a write to the buffer of a locked `storage` shows in its variables alone. So many
/// `harmless` views may hold that buffer too.
[[gnu::always_inline]] inline bool mayWriteInPlace(const Storage &storage, std::size_t harmless) {
  if (storage.memory)
    return true;
  const Node &root = nodeOf(storage.value);
  if (root.weak)
    return false;
  // Only an owner is made row-major, and most roots are such.
  if (root.isKnownRowMajor)
    return root.references == 1 + harmless;
  // The storage holds the root, and a root that is a view holds the buffer's owner.
  const Node &owner = ownerOf(storage.value);
  return (&owner == &root || root.references == 1) && owner.references == 1 + harmless &&
         isRowMajor(root) && !isLent(storage.value);
}

/// While it lives, no other thread's write comes between reading `variables` and storing their next
/// values, which would undo it. A trace has variables of its own, and needs none.
class WriteTurn {
public:
  explicit WriteTurn(std::span<const Variable> variables);

private:
  std::vector<std::unique_lock<runtime::ObjectLock>> locks;
};

/// The right to change the elements of a variable where they lie. While it lives, no other thread
/// reads or writes their storage.
class InPlaceWrite {
public:
  /// Whether no trace or tape has to see a write to `variable`.
  static bool isPossible(const Variable &variable);

  /// `operands` are what the write reads. Each that may overlap the variable is replaced by a copy.
  /// If any other array holds the buffer, the storage moves to a copy.
  InPlaceWrite(const Variable &variable, std::span<Array> operands);

  /// The variable's elements, to be written.
  const Array &target() const { return elements; }
  /// `values` have the target's spec and device.
  void assign(const Array &values) const;
  /// Runs `primitive` on its `operands`, of which the target is the first.
  void scatter(const core::Scatter &primitive, const Arrays &operands) const;

private:
  std::unique_lock<runtime::ObjectLock> lock;
  Array elements;
};

} // namespace tnp::tracing
