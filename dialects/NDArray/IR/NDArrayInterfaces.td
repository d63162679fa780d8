// What each op tells the passes: its primitive, its derivative, its transpose and its batched form.
#ifndef TNP_NDARRAY_INTERFACES_TD
#define TNP_NDARRAY_INTERFACES_TD

include "mlir/IR/Interfaces.td"

class NDArray_Interface<string name> : OpInterface<name> {
  let cppNamespace = "::tnp::nd";
}

def PrimitiveOp : NDArray_Interface<"PrimitiveOp"> {
  let description = "An op that stands for a `core::Primitive`, whose type rule verifies it.";
  let methods = [
    InterfaceMethod<"The op's parameters, as a plain value.",
      "::tnp::core::Primitive", "getPrimitive", (ins), "", [{ return $_op.getParameters(); }]>,
    InterfaceMethod<"Sets the op's attributes from `primitive`, which must be of its kind.",
      "void", "setPrimitive", (ins "const ::tnp::core::Primitive &":$primitive), "",
      [{ $_op.setParameters(std::get<typename ConcreteOp::Parameters>(primitive)); }]>
  ];
  let verify = [{ return ::tnp::nd::verifyTypeRule($_op); }];
}

def DifferentiableOp : NDArray_Interface<"DifferentiableOp"> {
  let description = "An op that can have a float operand and a float result.";
  let methods = [
    InterfaceMethod<[{
        What the tangent of one operand adds to the tangent of the result, or null for nothing.
        It may pass the tangent through linear ops only.
      }],
      "::tnp::nd::Tensor", "jvp",
      (ins "const ::tnp::nd::Primals &":$primals, "unsigned":$operand,
           "::tnp::nd::Tensor":$tangent)>
  ];
}

def JointlyDifferentiableOp : NDArray_Interface<"JointlyDifferentiableOp"> {
  let description = "An op whose derivative is far cheaper than the sum of its partial ones.";
  let methods = [
    InterfaceMethod<"The tangent of the result. A float operand's tangent is never null.",
      "::tnp::nd::Tensor", "jvp",
      (ins "const ::tnp::nd::Primals &":$primals,
           "::llvm::ArrayRef<::tnp::nd::Tensor>":$tangents)>
  ];
}

def LinearOp : NDArray_Interface<"LinearOp"> {
  let description = "An op that can be linear in an operand.";
  let methods = [
    InterfaceMethod<[{
        What the cotangent of the result adds to the cotangent of one operand, or null if the op
        is not linear in that operand.
      }],
      "::tnp::nd::Tensor", "transpose",
      (ins "const ::tnp::nd::Primals &":$primals, "unsigned":$operand,
           "::tnp::nd::Tensor":$cotangent)>
  ];
}

def BatchableOp : NDArray_Interface<"BatchableOp"> {
  let description = "An op that has operands.";
  let methods = [
    InterfaceMethod<"The op's result for every row of `batch`, stacked along a new first axis.",
      "::tnp::nd::Tensor", "batch", (ins "const ::tnp::nd::Batch &":$batch)>
  ];
}

def ControlOp : NDArray_Interface<"ControlOp"> {
  let description = [{
    An op that stands for a `core::Control`. Each of its regions is one block, which may use any
    value from above, or is empty.

    Those that are plain control flow also have upstream's `RegionBranchOpInterface`, and the loops
    its `LoopLikeOpInterface`. The rest (`custom`, `recur`, `adjoint`) stand for whole functions with
    a derivative rule, whose operands and results a pass may not take apart.
  }];
  let methods = [
    InterfaceMethod<"Which one it is.", "::tnp::core::Control::Kind", "getKind">
  ];
  let extraClassDeclaration = [{
    /// Whether operand, argument, yielded value and result of one position are one carry.
    bool isLoop() { return ::llvm::isa<::mlir::LoopLikeOpInterface>(getOperation()); }
  }];
}

#endif
