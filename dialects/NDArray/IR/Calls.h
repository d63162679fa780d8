// Between `core::Call` and the op that stands for it.
#pragma once

#include "Core/CallTarget.h"
#include "NDArray/IR/NDArray.h"

namespace tnp::nd {

/// Creates the op for `call`, whose target's type rule the operands must satisfy.
Tensors createCall(mlir::ImplicitLocOpBuilder &builder, const core::Call &call,
                   llvm::ArrayRef<Tensor> operands);

core::Call callOf(CallOp op);
core::CallSite siteOf(CallOp op);

/// The call with these parts. `attributes` may be null. Throws a ValueError for a target that is
/// not registered, or an attribute of a kind that no call has.
core::Call callOf(llvm::StringRef target, mlir::DictionaryAttr attributes, bool hasEffect);
/// Null if there are none.
mlir::DictionaryAttr dictionaryOf(mlir::MLIRContext *context,
                                  const core::CallAttributes &attributes);

/// Whether `op` is a call with an effect, or holds one. A `check` is none: it may be dropped where
/// it is proved, or where it has run before.
bool hasForeignEffect(mlir::Operation *op);
/// The same for the effects that are no observers. Whatever computes `op` again repeats those.
bool hasRepeatedEffect(mlir::Operation *op);
/// Whether `op` is or holds a call that may fail where the user's program does not make it.
bool hasFallibleCall(mlir::Operation *op);

/// Whether `op` is a call that only shows its operands.
bool isObserver(mlir::Operation *op);

} // namespace tnp::nd
