// The C++ side of the traits that NDArrayTraits.td describes.
#pragma once

#include "mlir/IR/OpDefinition.h"

namespace tnp::nd {

using mlir::OpTrait::Elementwise;

template <class Op> struct NonLocal : mlir::OpTrait::TraitBase<Op, NonLocal> {};
template <class Op> struct DataMovement : mlir::OpTrait::TraitBase<Op, DataMovement> {};
template <class Op> struct View : mlir::OpTrait::TraitBase<Op, View> {};
template <class Op> struct InjectiveView : mlir::OpTrait::TraitBase<Op, InjectiveView> {};
template <class Op> struct PartialRead : mlir::OpTrait::TraitBase<Op, PartialRead> {};
template <class Op> struct Product : mlir::OpTrait::TraitBase<Op, Product> {};
template <class Op>
struct KeepsSharedOperands : mlir::OpTrait::TraitBase<Op, KeepsSharedOperands> {};

/// Whether `op`, which may be null, has one of `Traits`.
template <template <class> class... Traits> bool hasTrait(mlir::Operation *op) {
  return op && (op->hasTrait<Traits>() || ...);
}

} // namespace tnp::nd
