// The transformations of the `ndarray` dialect. Reverse mode is jvp, then split, then transpose.
include "mlir/Pass/PassBase.td"

def JvpPass : Pass<"ndarray-jvp", "::mlir::func::FuncOp"> {
  let summary = "Forward-mode differentiation";
  let description = [{
    Appends an argument for the tangent of each chosen argument, and a result for the tangent of
    each chosen result, all marked `ndarray.linear`. A tangent that is zero creates no ops.
  }];
  let options = [
    ListOption<"arguments", "arguments", "unsigned", "The arguments that get a tangent">,
    ListOption<"results", "results", "unsigned", "The results that get a tangent">
  ];
  let dependentDialects = ["::tnp::nd::NDArrayDialect"];
}

def SplitPass : Pass<"ndarray-split", "::mlir::ModuleOp"> {
  let summary = "Separates what is known from what is linear";
  let description = [{
    Moves all that depends on the `ndarray.linear` arguments of a function `@f` into `@f_linear`.
    The known values that it needs, the residuals, become the last results of `@f` and the first
    arguments of `@f_linear`. A `for` stacks those of its iterations. A `cond`, a `while` and a
    `checkpoint` keep only what they capture, and compute the rest again. Inside a `for`, a `cond`
    or a `checkpoint` keeps what it reads of a large carry instead.
  }];
}

def TransposePass : Pass<"ndarray-transpose", "::mlir::func::FuncOp"> {
  let summary = "Transposes a linear function";
  let description = [{
    Takes a function whose results are linear in its `ndarray.linear` arguments. Afterwards it has
    a cotangent for each former result in place of those arguments, and returns their cotangents.
    A term that depends on none of them counts as zero, as one does that a custom rule makes of a
    tangent that is zero. The terms of a cotangent are added in a type, or in an order, that gives
    their sum the accuracy of a `reduce`.
  }];
  let dependentDialects = ["::tnp::nd::NDArrayDialect"];
}

def ExpandAdjointsPass : Pass<"ndarray-expand-adjoints", "::mlir::func::FuncOp"> {
  let summary = "Replaces each adjoint op by the transpose of its region";
  let description = [{
    This follows `ndarray-jvp` in forward mode, and fails for a region that is not linear. If
    the region may add something known, a `check` makes sure that this is zero.
  }];
  let dependentDialects = ["::tnp::nd::NDArrayDialect"];
}

def VectorizePass : Pass<"ndarray-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Makes a function of one row work on many";
  let description = [{
    Gives the chosen arguments and all results a new first axis. What depends on no chosen argument
    is still computed once. A `cond` that differs by row runs each branch that some row takes, and
    a `while` runs until its last row is done.
  }];
  let options = [
    ListOption<"arguments", "arguments", "unsigned", "The arguments that differ by row">,
    Option<"size", "size", "int64_t", "1", "The number of rows">
  ];
  let dependentDialects = ["::tnp::nd::NDArrayDialect"];
}

def SimplifyControlPass : Pass<"ndarray-simplify-control", "::mlir::func::FuncOp"> {
  let summary = "Removes decided branches, constant carries, and all that nothing needs";
  let description = [{
    It also hoists views out of the loops that do not change them, even from a branch inside.
  }];
}

def DropChecksPass : Pass<"ndarray-drop-checks", "::mlir::func::FuncOp"> {
  let summary = "Removes the checks that the ranges of their operands prove";
}

def NarrowReadsPass : Pass<"ndarray-narrow-reads", "::mlir::func::FuncOp"> {
  let summary = "Reads a few elements of a result from the operands, so that it is never computed";
  let description = [{
    `a[i][j]` becomes `a[i, j]`, through any views between the two. In a loop, `sin(a)[i]` also
    becomes `sin(a[i])`. A result stays if anything needs much of it, or if an operand is updated
    before it is known which elements are read.
  }];
}

def NarrowUpdatesPass : Pass<"ndarray-narrow-updates", "::mlir::func::FuncOp"> {
  let summary = "Makes a loop write only the elements that it changes";
  let description = [{
    An update of a view or a part that is then put back goes to the array itself:
    `a.at[0].set(a[0].at[i].add(1))` becomes `a.at[0, i].add(1)`. A `select` or a `cond` between an
    array and an update of it chooses only in the updated windows. `ndarray-simplify-control`
    removes the ops that are left over.
  }];
}

def UnrollRotationsPass : Pass<"ndarray-unroll-rotations", "::mlir::func::FuncOp"> {
  let summary = "Unrolls a `for` whose carries change places, until each is back in its own";
  let description = [{
    The two halves of a double buffer are then updated in place, and neither is copied.
  }];
}

def StripDerivativesPass : Pass<"ndarray-strip-derivatives", "::mlir::func::FuncOp"> {
  let summary = "Removes what only differentiation heeds";
  let description = [{
    A `custom` and a `checkpoint` become their bodies, and a `stop_gradient` its operand. No CSE may
    follow: it would keep the values that a checkpoint computes again.
  }];
  let options = [
    Option<"onlyCustom", "only-custom", "bool", "false", "Leave the others, so that CSE may follow">
  ];
}
