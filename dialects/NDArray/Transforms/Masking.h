// Lets a region that only some rows enter run on all of them.
#pragma once

#include "NDArray/Transforms/Dependence.h"

namespace tnp::nd {

Tensor selectRows(Tensor mask, Tensor onTrue, Tensor onFalse);

/// The rows that are active in a region, of which there must be one.
///
/// Each other row computes what the first active one does. So it fails no check, prolongs no loop
/// and makes no NaN that an active row does not. No derivative comes from it.
class Mask {
public:
  explicit Mask(Tensor active);

  Tensor rows() const { return active; }
  /// `x`, with the first active row in the place of each inactive one.
  Tensor repeatFirst(Tensor x) const;
  /// `x`, as a constant in the inactive rows.
  Tensor detach(Tensor x) const;
  /// `x`, with zeros in the inactive rows. For a tangent this does the job of both of those.
  Tensor zero(Tensor x) const;
  /// The updates of a `set` or a `sum` that change nothing in the inactive rows. `old` gives what
  /// the scatter overwrites.
  Tensor neutralize(core::Update kind, Tensor updates, llvm::function_ref<Tensor()> old) const;

  /// The values whose inactive rows repeat an active one already.
  ValueSet repeating;

private:
  Tensor active, first;
};

} // namespace tnp::nd
