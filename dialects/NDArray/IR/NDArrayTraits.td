// What the passes may assume of an op. A pass asks for a trait where it would otherwise list ops. A
// missing trait costs speed, and never changes a result. Traits.h declares each one in C++. The
// passes also use upstream's `Elementwise`.
#ifndef TNP_NDARRAY_TRAITS_TD
#define TNP_NDARRAY_TRAITS_TD

include "mlir/IR/OpBase.td"

class NDArray_Trait<string name> : NativeOpTrait<name> { let cppNamespace = "::tnp::nd"; }

// The op combines many elements into each of its result's.
def NonLocal : NDArray_Trait<"NonLocal">;

// Each element of the result is a copy of one element of an operand, or is zero.
def DataMovement : NDArray_Trait<"DataMovement">;

// The result is the only operand under other indices, so it needs no memory and no time.
def View : TraitList<[NDArray_Trait<"View">, DataMovement]>;

// A view in which each element of the operand occurs at most once, so that a read or an update of
// it can go to the operand instead. Window.cpp and BypassViews.cpp translate the indices.
def InjectiveView : TraitList<[NDArray_Trait<"InjectiveView">, View]>;

// The result consists of elements of the first operand, of which the op reads no others.
def PartialRead : TraitList<[NDArray_Trait<"PartialRead">, DataMovement]>;

// The op multiplies one operand by a function of the others, so it is linear in one at a time.
def Product : NDArray_Trait<"Product">;

// The op's batching rule uses an operand that all rows share as it is, and does not repeat it.
def KeepsSharedOperands : NDArray_Trait<"KeepsSharedOperands">;

#endif
