// Demanded elements: which parts of a custom op's results a derivative depends on.
//
// A rule may have no answer for some elements, such as the eigenvectors of a repeated value. It
// cannot just give them NaN, since in reverse mode the zero cotangents of the elements that nothing
// reads would meet that too. Nor can it go by those zeros: one that is read may get a zero by
// chance.
#pragma once

#include "NDArray/IR/Control.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tnp::nd {

/// Answers the queries of Core/RuleOps.h in the rules that differentiation has inlined.
class Demands {
public:
  /// Notes the tangents that a rule gave to the results of a `custom` op of `inputs`.
  void note(llvm::ArrayRef<Tensor> inputs, llvm::ArrayRef<Tensor> tangents);
  /// `targets` are the tangents that `function` returns. An answer errs towards "demanded".
  void answerQueries(mlir::func::FuncOp function, mlir::ValueRange targets) const;

private:
  /// By the first input and the position of the result. Functions of one operand may give the same
  /// values, as `eigh` and `eigvalsh` do, so they share their demands.
  llvm::DenseMap<std::pair<mlir::Value, unsigned>, llvm::SmallVector<mlir::Value, 1>> noted;
};

} // namespace tnp::nd
