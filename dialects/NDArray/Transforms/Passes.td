// The transformations of the `ndarray` dialect. Reverse mode is jvp, then split, then transpose.
// test/Host/pass-examples.test runs the example in each description.
include "mlir/Pass/PassBase.td"

def JvpPass : Pass<"ndarray-jvp", "::mlir::func::FuncOp"> {
  let summary = "Forward-mode differentiation";
  let description = [{
    Appends an argument for the tangent of each chosen argument, and a result for the tangent of
    each chosen result, all marked `ndarray.linear`. A tangent that is zero creates no ops.

    ```mlir
    // tnp-opt -ndarray-jvp="arguments=0 results=0"
    func.func @f(%x: tensor<f32>) -> tensor<f32> {
      %y = ndarray.sin %x : tensor<f32>
      return %y : tensor<f32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<f32>, %dx: tensor<f32> {ndarray.linear})
        -> (tensor<f32>, tensor<f32> {ndarray.linear}) {
      %y = ndarray.sin %x : tensor<f32>
      %slope = ndarray.cos %x : tensor<f32>
      %dy = ndarray.multiply %dx, %slope : tensor<f32>
      return %y, %dy : tensor<f32>, tensor<f32>
    }
    ```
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
    or a `checkpoint` keeps what it reads of a large carry instead. So does a `with_extents`, which
    pads each such window to its upper bound. Where that saves nothing, and an iteration overwrites
    only a little of the carry, the linear loop computes the carry again.

    ```mlir
    func.func @f(%x: tensor<f32>, %dx: tensor<f32> {ndarray.linear})
        -> (tensor<f32>, tensor<f32> {ndarray.linear}) {
      %y = ndarray.sin %x : tensor<f32>
      %slope = ndarray.cos %x : tensor<f32>
      %dy = ndarray.multiply %dx, %slope : tensor<f32>
      return %y, %dy : tensor<f32>, tensor<f32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
      %y = ndarray.sin %x : tensor<f32>
      %slope = ndarray.cos %x : tensor<f32>
      return %y, %slope : tensor<f32>, tensor<f32>
    }
    func.func @f_linear(%residual: tensor<f32>, %dx: tensor<f32> {ndarray.linear})
        -> (tensor<f32> {ndarray.linear}) {
      %dy = ndarray.multiply %dx, %residual : tensor<f32>
      return %dy : tensor<f32>
    }
    ```
  }];
}

def TransposePass : Pass<"ndarray-transpose", "::mlir::func::FuncOp"> {
  let summary = "Transposes a linear function";
  let description = [{
    Takes a function whose results are linear in its `ndarray.linear` arguments. Afterwards it has
    a cotangent for each former result in place of those arguments, and returns their cotangents.
    A term that depends on none of them counts as zero, as one does that a custom rule makes of a
    tangent that is zero. The terms of a cotangent are added in a type, or in an order, that gives
    their sum the accuracy of a `reduce`. A `for` whose known carries still change runs once more,
    to log the windows that it overwrites, and its transpose puts those back.

    ```mlir
    func.func @f(%k: tensor<3xf32>, %dx: tensor<f32> {ndarray.linear}) -> tensor<3xf32> {
      %all = ndarray.broadcast %dx axes [] : tensor<f32> -> tensor<3xf32>
      %dy = ndarray.multiply %all, %k : tensor<3xf32>
      return %dy : tensor<3xf32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%k: tensor<3xf32>, %ct: tensor<3xf32> {ndarray.linear})
        -> (tensor<f32> {ndarray.linear}) {
      %terms = ndarray.multiply %ct, %k : tensor<3xf32>
      %sum = ndarray.reduce sum %terms axes [0] : tensor<3xf32> -> tensor<f32>
      %ctx = ndarray.reshape %sum : tensor<f32> -> tensor<f32>
      return %ctx : tensor<f32>
    }
    ```
  }];
  let dependentDialects = ["::tnp::nd::NDArrayDialect"];
}

def ExpandAdjointsPass : Pass<"ndarray-expand-adjoints", "::mlir::func::FuncOp"> {
  let summary = "Replaces each adjoint op by the transpose of its region";
  let description = [{
    This follows `ndarray-jvp` in forward mode, and fails for a region that is not linear. If
    the region may add something known, a `check` makes sure that this is zero.

    ```mlir
    func.func @f(%dx: tensor<f32>) -> tensor<3xf32> {
      %dy = ndarray.adjoint (%dx) : (tensor<f32>) -> tensor<3xf32> {
      ^bb0(%ct: tensor<3xf32>):
        %sum = ndarray.reduce sum %ct axes [0] : tensor<3xf32> -> tensor<f32>
        ndarray.yield %sum : tensor<f32>
      }
      return %dy : tensor<3xf32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%dx: tensor<f32>) -> tensor<3xf32> {
      %term = ndarray.convert %dx : tensor<f32> -> tensor<f32>
      %dy = ndarray.broadcast %term axes [] : tensor<f32> -> tensor<3xf32>
      return %dy : tensor<3xf32>
    }
    ```
  }];
  let dependentDialects = ["::tnp::nd::NDArrayDialect"];
}

def GuardTangentsPass : Pass<"ndarray-guard-tangents", "::mlir::func::FuncOp"> {
  let summary = "Keeps the zero tangents that control flow passes on from becoming NaN";
  let description = [{
    `ndarray-jvp` creates no ops for a tangent that is zero, so an infinite slope cannot make NaN of
    it. But a loop's carry or a branch's result may be a constant only some of the time, and then
    its tangent is an array of zeros. This pass puts a flag beside each such tangent, and makes
    its products zero where the flag is false, unless their slope is a polynomial and so is finite.
    Reverse mode needs none of this, since it drops the cotangent of a constant.

    ```mlir
    func.func @f(%p: tensor<i1>, %x: tensor<f32>, %dx: tensor<f32> {ndarray.linear})
        -> tensor<f32> {
      %zero = ndarray.constant 0.0 : f32 -> tensor<f32>
      %r:2 = ndarray.cond %p -> (tensor<f32>, tensor<f32>) {
        ndarray.yield %x, %dx : tensor<f32>, tensor<f32>
      } else {
        ndarray.yield %zero, %zero : tensor<f32>, tensor<f32>
      }
      %dlog = ndarray.divide %r#1, %r#0 : tensor<f32>
      return %dlog : tensor<f32>
    }
    ```

    becomes

    ```mlir
    func.func @f(...) -> tensor<f32> {
      ...
      %r:3 = ndarray.cond %p -> (tensor<f32>, tensor<f32>, tensor<i1>) {
        %yes = ndarray.constant true -> tensor<i1>
        ndarray.yield %x, %dx, %yes : tensor<f32>, tensor<f32>, tensor<i1>
      } else {
        %no = ndarray.constant false -> tensor<i1>
        ndarray.yield %zero, %zero, %no : tensor<f32>, tensor<f32>, tensor<i1>
      }
      %quotient = ndarray.divide %r#1, %r#0 : tensor<f32>
      %isPresent = ndarray.broadcast %r#2 axes [] : tensor<i1> -> tensor<i1>
      %zeros = ndarray.constant ...
      %dlog = ndarray.select %isPresent, %quotient, %zeros : tensor<f32>
      return %dlog : tensor<f32>
    }
    ```
  }];
  let dependentDialects = ["::tnp::nd::NDArrayDialect"];
}

def VectorizePass : Pass<"ndarray-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Makes a function of one row work on many";
  let description = [{
    Gives the chosen arguments and all results a new first axis. What depends on no chosen argument
    is still computed once. A `cond` that differs by row runs each branch that some row takes, and
    a `while` runs until its last row is done. A `with_extents` whose operands differ by row runs
    in a `for` over the rows.

    For a number of rows that is known only at run time, give the function the attribute
    `ndarray.rows = #ndarray.extent<#n0>` in the place of `size`. If that is 0, nothing fails.

    ```mlir
    // tnp-opt -ndarray-vectorize="arguments=0 size=8"
    func.func @f(%x: tensor<3xf32>, %w: tensor<3xf32>) -> tensor<3xf32> {
      %shared = ndarray.exp %w : tensor<3xf32>
      %y = ndarray.add %x, %shared : tensor<3xf32>
      return %y : tensor<3xf32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%xs: tensor<8x3xf32>, %w: tensor<3xf32>) -> tensor<8x3xf32> {
      %shared = ndarray.exp %w : tensor<3xf32>
      %repeated = ndarray.broadcast %shared axes [1] : tensor<3xf32> -> tensor<8x3xf32>
      %ys = ndarray.add %xs, %repeated : tensor<8x3xf32>
      return %ys : tensor<8x3xf32>
    }
    ```
  }];
  let options = [
    ListOption<"arguments", "arguments", "unsigned", "The arguments that differ by row">,
    Option<"size", "size", "int64_t", "1", "The number of rows">
  ];
  let dependentDialects = ["::tnp::nd::NDArrayDialect"];
}

def SimplifyPass : Pass<"ndarray-simplify", "::mlir::func::FuncOp"> {
  let summary = "Folds ops, merges equal ones and removes unused ones";
  let description = [{
    It does what upstream's `canonicalize` and `cse` would, in one walk. Those visit all that is
    around or inside an op each time they look at it, which is quadratic in the depth of a nest.
    Constants move to the start of the function.

    ```mlir
    func.func @f(%x: tensor<f32>) -> tensor<f32> {
      %one = ndarray.constant 1.0 : f32 -> tensor<f32>
      %same = ndarray.multiply %x, %one : tensor<f32>
      %a = ndarray.sin %x : tensor<f32>
      %b = ndarray.sin %same : tensor<f32>
      %sum = ndarray.add %a, %b : tensor<f32>
      return %sum : tensor<f32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<f32>) -> tensor<f32> {
      %a = ndarray.sin %x : tensor<f32>
      %sum = ndarray.add %a, %a : tensor<f32>
      return %sum : tensor<f32>
    }
    ```
  }];
}

def SimplifyControlPass : Pass<"ndarray-simplify-control", "::mlir::func::FuncOp"> {
  let summary = "Removes decided branches, constant carries, and all that nothing needs";
  let description = [{
    It also hoists views out of the loops that do not change them, even from a branch inside.
    A `with_extents` loses the ops that do not need it, and each symbol that is unused, or whose
    operand is a constant or an `extent`.

    ```mlir
    func.func @f(%x: tensor<f32>) -> tensor<f32> {
      %r:2 = ndarray.for 10(%x, %x) : (tensor<f32>, tensor<f32>) -> (tensor<f32>, tensor<f32>) {
      ^bb0(%used: tensor<f32>, %unused: tensor<f32>, %i: tensor<i64>):
        %a = ndarray.sin %used : tensor<f32>
        %b = ndarray.cos %unused : tensor<f32>
        ndarray.yield %a, %b : tensor<f32>, tensor<f32>
      }
      return %r#0 : tensor<f32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<f32>) -> tensor<f32> {
      %r = ndarray.for 10(%x) : (tensor<f32>) -> tensor<f32> {
      ^bb0(%used: tensor<f32>, %i: tensor<i64>):
        %a = ndarray.sin %used : tensor<f32>
        ndarray.yield %a : tensor<f32>
      }
      return %r : tensor<f32>
    }
    ```
  }];
}

def HoistInvariantsPass : Pass<"ndarray-hoist-invariants", "::mlir::func::FuncOp"> {
  let summary = "Moves the pure ops that a loop does not change to before it";
  let description = [{
    It is upstream's `loop-invariant-code-motion`, except that an op with a computed extent stays
    behind each effect before it. A slice may be inside its array only because a check has passed.

    ```mlir
    func.func @f(%x: tensor<f32>, %k: tensor<f32>) -> tensor<f32> {
      %r = ndarray.for 10(%x) : (tensor<f32>) -> tensor<f32> {
      ^bb0(%carry: tensor<f32>, %i: tensor<i64>):
        %factor = ndarray.exp %k : tensor<f32>
        %next = ndarray.multiply %carry, %factor : tensor<f32>
        ndarray.yield %next : tensor<f32>
      }
      return %r : tensor<f32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<f32>, %k: tensor<f32>) -> tensor<f32> {
      %factor = ndarray.exp %k : tensor<f32>
      %r = ndarray.for 10(%x) : (tensor<f32>) -> tensor<f32> {
      ^bb0(%carry: tensor<f32>, %i: tensor<i64>):
        %next = ndarray.multiply %carry, %factor : tensor<f32>
        ndarray.yield %next : tensor<f32>
      }
      return %r : tensor<f32>
    }
    ```
  }];
}

def DropChecksPass : Pass<"ndarray-drop-checks", "::mlir::func::FuncOp"> {
  let summary = "Removes the checks that the ranges of their operands prove";
  let description = [{
    A range analysis bounds each int64 value, from constants, loop indices and the ops that give
    positions. An index that is proved valid then costs nothing at run time. Where the limits of a
    check are known only at run time, the bounds are expressions: the index of a loop over `n - 1`,
    plus 1, is below `n`.

    ```mlir
    func.func @f(%x: tensor<5xf32>) {
      %best = ndarray.arg_reduce max %x axis 0 : tensor<5xf32> -> tensor<i64>
      ndarray.check %best from 0 to 4 index_error "always holds" : tensor<i64>
      ndarray.check %best from 0 to 3 index_error "may fail" : tensor<i64>
      return
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<5xf32>) {
      %best = ndarray.arg_reduce max %x axis 0 : tensor<5xf32> -> tensor<i64>
      ndarray.check %best from 0 to 3 index_error "may fail" : tensor<i64>
      return
    }
    ```
  }];
}

def NarrowReadsPass : Pass<"ndarray-narrow-reads", "::mlir::func::FuncOp"> {
  let summary = "Reads a few elements of a result from the operands, so that it is never computed";
  let description = [{
    `a[i][j]` becomes `a[i, j]`, through any views between the two. In a loop, `sin(a)[i]` also
    becomes `sin(a[i])`. A result stays if anything needs much of it, or if an operand is updated
    before it is known which elements are read. A read whose extent the program computes, as in
    `a[i][:j]`, counts as few elements, and may lie in a `with_extents`.

    ```mlir
    func.func @f(%a: tensor<9x64xf32>, %i: tensor<i64>, %j: tensor<i64>) -> tensor<1x1xf32> {
      %row = ndarray.gather %a[%i] axes [0] : (tensor<9x64xf32>, tensor<i64>) -> tensor<1x64xf32>
      %one = ndarray.gather %row[%j] axes [1] : (tensor<1x64xf32>, tensor<i64>) -> tensor<1x1xf32>
      return %one : tensor<1x1xf32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%a: tensor<9x64xf32>, %i: tensor<i64>, %j: tensor<i64>) -> tensor<1x1xf32> {
      %one = ndarray.gather unique %a[%i, %j] axes [0, 1]
          : (tensor<9x64xf32>, tensor<i64>, tensor<i64>) -> tensor<1x1xf32>
      return %one : tensor<1x1xf32>
    }
    ```
  }];
}

def NarrowUpdatesPass : Pass<"ndarray-narrow-updates", "::mlir::func::FuncOp"> {
  let summary = "Makes an update write only the elements that it changes";
  let description = [{
    An update of a view or a part that is then put back goes to the array itself:
    `a.at[0].set(a[0].at[i].add(1))` becomes `a.at[0, i].add(1)`. A part that is put back as it
    was changes nothing, and neither does a write that the next one covers. In a loop, a `select` or
    a `cond` between an array and an update of it chooses only in the updated windows.
    If the part is updated in a `with_extents`, what puts it back first moves in there.
    `ndarray-simplify-control` removes the ops that are left over.

    ```mlir
    // tnp-opt -ndarray-narrow-updates -ndarray-simplify-control
    func.func @f(%x: tensor<64x1xf32>, %u: tensor<1xf32>) -> tensor<64x1xf32> {
      %r = ndarray.for 64(%x) : (tensor<64x1xf32>) -> tensor<64x1xf32> {
      ^bb0(%a: tensor<64x1xf32>, %i: tensor<i64>):
        %flat = ndarray.reshape %a : tensor<64x1xf32> -> tensor<64xf32>
        %new = ndarray.scatter sum %flat, %u[%i] axes [0]
            : (tensor<64xf32>, tensor<1xf32>, tensor<i64>) -> tensor<64xf32>
        %back = ndarray.reshape %new : tensor<64xf32> -> tensor<64x1xf32>
        ndarray.yield %back : tensor<64x1xf32>
      }
      return %r : tensor<64x1xf32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<64x1xf32>, %u: tensor<1xf32>) -> tensor<64x1xf32> {
      %window = ndarray.reshape %u : tensor<1xf32> -> tensor<1x1xf32>
      %r = ndarray.for 64(%x) : (tensor<64x1xf32>) -> tensor<64x1xf32> {
      ^bb0(%a: tensor<64x1xf32>, %i: tensor<i64>):
        %new = ndarray.scatter sum %a, %window[%i] axes [0]
            : (tensor<64x1xf32>, tensor<1x1xf32>, tensor<i64>) -> tensor<64x1xf32>
        ndarray.yield %new : tensor<64x1xf32>
      }
      return %r : tensor<64x1xf32>
    }
    ```
  }];
}

def UnrollRotationsPass : Pass<"ndarray-unroll-rotations", "::mlir::func::FuncOp"> {
  let summary = "Unrolls a loop whose carries change places, until each is back in its own";
  let description = [{
    The two halves of a double buffer are then updated in place, and neither is copied. A `while`
    may end after any of the unrolled iterations, so it counts them, and its results are put in
    order afterwards.

    ```mlir
    func.func @f(%x: tensor<64xf32>, %y: tensor<64xf32>, %u: tensor<1xf32>) -> tensor<64xf32> {
      %r:2 = ndarray.for 8(%x, %y)
          : (tensor<64xf32>, tensor<64xf32>) -> (tensor<64xf32>, tensor<64xf32>) {
      ^bb0(%front: tensor<64xf32>, %back: tensor<64xf32>, %i: tensor<i64>):
        %new = ndarray.scatter set %back, %u[%i] axes [0]
            : (tensor<64xf32>, tensor<1xf32>, tensor<i64>) -> tensor<64xf32>
        ndarray.yield %new, %front : tensor<64xf32>, tensor<64xf32>
      }
      return %r#0 : tensor<64xf32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<64xf32>, %y: tensor<64xf32>, %u: tensor<1xf32>) -> tensor<64xf32> {
      %r:2 = ndarray.for 4(%x, %y) ... {
      ^bb0(%front: tensor<64xf32>, %back: tensor<64xf32>, %round: tensor<i64>):
        ...  // %even is 2 * %round
        %newBack = ndarray.scatter set %back, %u[%even] axes [0] ...
        ...  // %odd is 2 * %round + 1
        %newFront = ndarray.scatter set %front, %u[%odd] axes [0] ...
        ndarray.yield %newFront, %newBack : tensor<64xf32>, tensor<64xf32>
      }
      return %r#0 : tensor<64xf32>
    }
    ```
  }];
}

def StripDerivativesPass : Pass<"ndarray-strip-derivatives", "::mlir::func::FuncOp"> {
  let summary = "Removes what only differentiation heeds";
  let description = [{
    A `custom` and a `checkpoint` become their bodies, and a `stop_gradient` its operand. No CSE may
    follow: it would keep the values that a checkpoint computes again.

    ```mlir
    func.func @f(%x: tensor<f32>) -> tensor<f32> {
      %r = ndarray.checkpoint -> (tensor<f32>) {
        %fixed = ndarray.stop_gradient %x : tensor<f32>
        %y = ndarray.exp %fixed : tensor<f32>
        ndarray.yield %y : tensor<f32>
      }
      return %r : tensor<f32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%x: tensor<f32>) -> tensor<f32> {
      %y = ndarray.exp %x : tensor<f32>
      return %y : tensor<f32>
    }
    ```
  }];
  let options = [
    Option<"onlyCustom", "only-custom", "bool", "false", "Leave the others, so that CSE may follow">
  ];
}
