// Kernels: one loop nest, or several that run tile by tile.

include "Kernel/KernelAttrs.td"
include "NDArray/IR/NDArrayAttributes.td"

def DispatchOp : Kernel_RegionOp<"dispatch"> {
  let summary = "Ops that run as one loop nest";
  let description = [{
    The body's ops are evaluated element by element, where a yielded value needs them. Its arguments
    are the `ins`, and then the old contents of the first few `outs`.

    - It holds generics, reductions and contractions with linear indexing maps, and
      `tensor.insert_slice`s and `tensor.extract_slice`s. A gather is a generic that extracts from an
      argument.
    - The yielded values have one shape.
    - A contraction starts from zero, and has only elementwise ops beside it.
    - A scatter or a running combination gives the only result. A scatter's target is tied.
    - It reads an element of a tied operand only where it writes that element. A kernel with a
      contraction has no tied operand.
    - Any other `ordered` op is alone, between the only input and the only result.

    `tnp-schedule-kernels` sets the `schedule`, unless there is one.

    ```mlir
    %r = kernel.dispatch ins(%x : tensor<8xf32>) -> tensor<8xf32> {
    ^bb0(%in: tensor<8xf32>):
      %e = tensor.empty() : tensor<8xf32>
      %n = linalg.generic ... ins(%in : tensor<8xf32>) outs(%e : tensor<8xf32>) ...
      kernel.yield %n : tensor<8xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Kernel_Operand>:$inputs, Variadic<Kernel_Operand>:$outputs,
    Variadic<I64>:$symbols, OptionalAttr<Kernel_Schedule>:$schedule);
  let builders = [
    OpBuilder<(ins "::mlir::TypeRange":$results, "::mlir::ValueRange":$inputs,
                   "::mlir::ValueRange":$outputs, "::mlir::Attribute":$schedule), [{
      build($_builder, $_state, results, inputs, outputs, ::mlir::ValueRange(), schedule);
    }]>
  ];
  let assemblyFormat = boundaryFormat # "(`schedule` $schedule^)? $region attr-dict";
  let extraClassDeclaration = [{
    /// Its one op, if that is one which fuses with nothing. Else null.
    ::mlir::Operation *getSoleOp();
    /// As a stage of a sweep: whether each tile gives a partial result.
    bool givesPartials();
  }];
}

def SweepOp : Kernel_RegionOp<"sweep"> {
  let summary = "Kernels that run together, one tile of rows after another";
  let description = [{
    The body's dispatches are its *stages*. Their leading loops have the extents `rows`. A task takes
    one `tile` of those through every stage, so a stage must read only its own rows of an earlier
    one's result. Of a value that is not yielded, only one tile exists at a time.

    The body takes the old contents of tied `outs` after the `ins`. The stages read only their own
    rows of such a value, and none reads it after the one that gives the tied result. If that one
    reads it, it does so as a tied operand of its own.

    All but the last size of the tile are 1. The tile decides the order of sums across rows, so it
    depends on shapes alone, and is no part of a machine's schedule.

    The rows and the tile may be known only at run time, and then there may be no tile at all. If
    nothing bounds the size of a tile, the sweep needs a `spill`: bytes for all rows of the values that
    are not yielded. It is used only where their tiles do not fit a thread's workspace, and may be
    empty elsewhere.

    ```mlir
    %r = kernel.sweep rows [1024] tile [16] ins(%x : tensor<1024x256xf32>) -> tensor<1024x256xf32> {
    ^bb0(%in: tensor<1024x256xf32>):
      %sums = kernel.dispatch ins(%in : ...) -> tensor<1024xf32> {...}
      %scaled = kernel.dispatch ins(%in, %sums : ...) -> tensor<1024x256xf32> {...}
      kernel.yield %scaled : tensor<1024x256xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Kernel_Operand>:$inputs, Optional<Kernel_Operand>:$spill,
    Variadic<Kernel_Operand>:$outputs, Variadic<I64>:$symbols, NDArray_Extents:$rows,
    NDArray_Extents:$tile);
  let assemblyFormat = [{
    `rows` custom<Extents>($rows) `tile` custom<Extents>($tile)
    (`spill` `(` $spill^ `:` type($spill) `)`)?
  }] # boundaryFormat # "$region attr-dict";
  let extraClassDeclaration = [{
    ::tnp::Extent countTiles();
  }];
}

def PartialsOp : Kernel_Op<"partials", [Pure, HasParent<"SweepOp">]> {
  let summary = "What each tile of a sweep has of a reduction across the rows";
  let description = [{
    ```mlir
    %partials = kernel.partials %sums : tensor<100xf32> -> tensor<8x100xf32>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$input);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($result)";
}

def TimeSweepOp : Kernel_RegionOp<"time_sweep"> {
  let summary = "A loop over kernels, which takes a tile of rows through many iterations at once";
  let description = [{
    It gives what `iterations` of its body make of the `carries`. The body's arguments are the
    carries, the `ins`, and the number of the iteration.

    The first `prologue` stages give a few numbers, which each task computes for itself. Each later
    stage may read `halo` rows to either side of its own, of a carry or of another stage's result.
    `scratch` has a buffer for each of their results. A task takes `tile` rows through `steps`
    iterations before the threads meet.

    The `iterations`, the rows and the distance of a read may be known only at run time. If there
    turn out to be too few rows for two tiles, or a read beyond the halo, one task runs the plain loop.

    ```mlir
    %r = kernel.time_sweep iterations 100 steps 16 tile 64 halo 1 prologue 0
        carries(%x : tensor<4096x64xf32>) scratch(%s : tensor<4096x64xf32>) -> tensor<4096x64xf32> {
    ^bb0(%u: tensor<4096x64xf32>, %i: tensor<i64>):
      %next = kernel.dispatch ins(%u : tensor<4096x64xf32>) -> tensor<4096x64xf32> {...}
      kernel.yield %next : tensor<4096x64xf32>
    }
    ```
  }];
  let arguments = (ins Variadic<Kernel_Operand>:$carries, Variadic<Kernel_Operand>:$inputs,
    Variadic<Kernel_Operand>:$scratch, Variadic<Kernel_Operand>:$outputs, Variadic<I64>:$symbols,
    NDArray_Extent:$iterations, ConfinedAttr<I64Attr, [IntPositive]>:$steps,
    ConfinedAttr<I64Attr, [IntPositive]>:$tile, ConfinedAttr<I64Attr, [IntNonNegative]>:$halo,
    ConfinedAttr<I64Attr, [IntNonNegative]>:$prologue);
  let assemblyFormat = [{
    `iterations` custom<Extent>($iterations) `steps` $steps `tile` $tile `halo` $halo `prologue` $prologue
    `carries` `(` $carries `:` type($carries) `)` `scratch` `(` $scratch `:` type($scratch) `)`
  }] # boundaryFormat # "$region attr-dict";
  let extraClassDeclaration = [{
    /// The stages after the prologue.
    ::llvm::SmallVector<DispatchOp> getTiledStages();
  }];
}

def BindOp : Kernel_Op<"bind"> {
  let summary = "Gives a computed symbol its value";
  let description = [{
    The operand must lie in the symbol's range, and is the result. Types may mention the symbol from
    here to the end of the block, and in the results of the function if that is its block. No two of
    these ops bind one symbol.

    A type is no use of the result. So the op is not pure, which keeps it in its place.

    ```mlir
    #s1 = #ndarray.symbol<computed 1 from 0 to 9>
    %s = kernel.bind %count as #s1
    ```
  }];
  let arguments = (ins I64:$value, NDArray_Extent:$symbol);
  let results = (outs I64:$result);
  let hasVerifier = 1;
  let assemblyFormat = "$value `as` custom<Extent>($symbol) attr-dict";
}

def ExtentOp : Kernel_Op<"extent", [Pure]> {
  let summary = "The value of an extent, from those of its symbols";
  let description = [{
    It is to an extent what `affine.apply` is to an affine expression. The operands are the symbols
    of the expression, in the order of their indices. Inside a kernel it has none, since the kernel has
    them, and it may stand wherever a constant may.

    ```mlir
    %size = kernel.extent <2 * #n0 - #s1>(%n, %s) : index
    ```
  }];
  let arguments = (ins NDArray_Extent:$extent, Variadic<I64>:$symbols);
  let results = (outs AnyTypeOf<[I64, Index]>:$result);
  let hasVerifier = 1;
  let assemblyFormat = "` ` `<` custom<Extent>($extent) `>` (`(` $symbols^ `)`)? attr-dict `:` type($result)";
}

def ReshapeOp : Kernel_Op<"reshape", [Pure, AllElementTypesMatch<["source", "result"]>]> {
  let summary = "Another shape for a tensor that is in memory";
  let description = [{
    The elements keep their row-major order, and both shapes have equally many. It stands between
    kernels and costs nothing, like `tensor.collapse_shape`. The lowering needs it where an axis is
    split by a run-time extent, for no linear indexing map can multiply by one.

    ```mlir
    %r = kernel.reshape %a : tensor<?xf32, #ndarray.extents<2 * #n0>> -> tensor<2x?xf32, #ndarray.extents<2, #n0>>
    ```
  }];
  let arguments = (ins AnyRankedTensor:$source);
  let results = (outs AnyRankedTensor:$result);
  let assemblyFormat = "$source attr-dict `:` type($source) `->` type($result)";
}

def YieldOp : Kernel_Op<"yield",
    [Pure, Terminator, ParentOneOf<["DispatchOp", "SweepOp", "TimeSweepOp"]>]> {
  let summary = "Ends a body with the values that are stored";
  let arguments = (ins Variadic<AnyRankedTensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
