// The passes that take the `ndarray` dialect to linalg.

def BlockCountedLoopsPass : Pass<"tnp-block-counted-loops", "::mlir::func::FuncOp"> {
  let summary = "Runs a counting `while` over large arrays, or a very long `for`, in short `for` loops";
  let description = [{
    Time tiling runs several iterations on one tile while that is in the cache, so it needs a `for` whose
    trip count is known. A `while` that counts up by one over large arrays gets such a loop of 16
    iterations. The original loop stays for the iterations that are left.

    ```mlir
    !grid = tensor<9000xf32>
    func.func @f(%go: tensor<i1>, %x: !grid, %from: tensor<i64>, %to: tensor<i64>) -> !grid {
      %one = ndarray.constant 1 : i64 -> tensor<i64>
      %r:3 = ndarray.while(%go, %x, %from) : (tensor<i1>, !grid, tensor<i64>) -> (tensor<i1>, !grid, tensor<i64>) {
      ^bb0(%condition: tensor<i1>, %u: !grid, %i: tensor<i64>):
        %v = ndarray.sin %u : !grid
        %next = ndarray.add %i, %one : tensor<i64>
        %more = ndarray.compare lt %next, %to : tensor<i64>
        ndarray.yield %more, %v, %next : tensor<i1>, !grid, tensor<i64>
      }
      return %r#1 : !grid
    }
    ```

    becomes

    ```mlir
    func.func @f(%go: tensor<i1>, %x: tensor<9000xf32>, %from: tensor<i64>, %to: tensor<i64>) ... {
      ...
      %most:4 = ndarray.while(%has_16_more, %go, %x, %from) ... {
        ... ndarray.for 16 ... { ... ndarray.sin ... }
        ...
      }
      %r:3 = ndarray.while(%most#1, %most#2, %most#3) ... { ... ndarray.sin ... }
      return %r#1 : tensor<9000xf32>
    }
    ```

    A time-tiled loop does not poll for Ctrl-C. So a `for` of more than about a second's work becomes a
    `for` over shorter ones.
  }];
}

def PredicateMaskedOpsPass : Pass<"tnp-predicate-masked-ops", "::mlir::func::FuncOp"> {
  let summary = "Computes on all elements and selects, where a mask picks some to compute on";
  let description = [{
    `x[mask]` lists the positions of the mask, which takes a scalar pass over all elements, and then gathers.
    But often only elementwise ops follow, and then a reduction, or a write through the same mask. Those can
    run in vectors on all elements, and a `select` drops the rest. So `y[mask] = 2 * x[mask]` becomes
    `where(mask, 2 * x, y)`, which fuses like any elementwise code.

    The list stays if anything else needs it, or if the ops take so long that a sparse mask would lose. The
    pass comes after differentiation, so no NaN of an element that is not selected can reach a gradient.

    ```mlir
    #s0 = #ndarray.symbol<computed 0 from 0 to 99>
    !list = tensor<?xi64, #ndarray.extents<clamp(#s0, 0, 9)>>
    !room = tensor<?xi64, #ndarray.extents<clamp(#s0, 0, 9) + 1>>
    !picked = tensor<?x1xf32, #ndarray.extents<clamp(#s0, 0, 9), 1>>
    func.func @f(%x: tensor<9xf32>, %mask: tensor<9xi1>) -> tensor<f32> {
      %count = ndarray.reduce sum %mask axes [0] : tensor<9xi1> -> tensor<i64>
      %ones = ndarray.convert %mask : tensor<9xi1> -> tensor<9xi64>
      %upTo = ndarray.cumulative sum %ones axis 0 : tensor<9xi64>
      %places = ndarray.subtract %upTo, %ones : tensor<9xi64>
      %iota = ndarray.iota : tensor<9xi64>
      %all = ndarray.reshape %iota : tensor<9xi64> -> tensor<9x1xi64>
      %r = ndarray.with_extents [#s0] (%count) -> (tensor<f32>) {
        %zeros = ndarray.constant 0 : i64 -> !room
        %filled = ndarray.scatter set %zeros, %all[%places] axes [0]
            : (!room, tensor<9x1xi64>, tensor<9xi64>) -> !room
        %positions = ndarray.slice %filled starts [0] steps [1] : !room -> !list
        %picked = ndarray.gather unique %x[%positions] axes [0] : (tensor<9xf32>, !list) -> !picked
        %sum = ndarray.reduce sum %picked axes [0, 1] : !picked -> tensor<f32>
        ndarray.yield %sum : tensor<f32>
      }
      return %r : tensor<f32>
    }
    ```

    becomes

    ```mlir
    ... ndarray.select %mask, ...
    ... ndarray.reduce sum ...
    ```
  }];
}

def DeferChecksPass : Pass<"tnp-defer-checks", "::mlir::func::FuncOp"> {
  let summary = "Lets the check of a row of positions share a loop with what gathers by them";
  let description = [{
    A check must name the first position that is out of range, which takes longer than to find whether
    there is any. And as a kernel of its own it doubles the loops for each row of a sparse matrix. So in a
    loop, a check of a computed number of positions becomes a maximum, and runs only if that is too large.
    Both move down to the next op that writes, branches or can fail. Gathers clamp, so they can run first.

    ```mlir
    #s0 = #ndarray.symbol<computed 0 from 0 to 9>
    !positions = tensor<?xi64, #ndarray.extents<#s0>>
    !row = tensor<?x1xf32, #ndarray.extents<#s0, 1>>
    func.func @f(%x: tensor<5xf32>, %columns: tensor<9xi64>) {
      ndarray.for 9 () : () -> () {
      ^bb0(%i: tensor<i64>):
        %r = ndarray.with_extents [#s0] (%i) -> (tensor<f32>) {
          %at = ndarray.slice %columns starts [0] steps [1] : tensor<9xi64> -> !positions
          ndarray.check %at from -5 to 4 index_error "{} is out of range" : !positions
          %row = ndarray.gather %x[%at] axes [0] : (tensor<5xf32>, !positions) -> !row
          %sum = ndarray.reduce sum %row axes [0, 1] : !row -> tensor<f32>
          ndarray.yield %sum : tensor<f32>
        }
        ndarray.yield
      }
      return
    }
    ```

    becomes

    ```mlir
    ... ndarray.gather ...
    ... ndarray.reduce sum ...
    ... ndarray.reduce max ...
    ndarray.cond ...
      ... ndarray.slice ...
      ndarray.check ...
    ```
  }];
}

def ArrangeOpsPass : Pass<"tnp-arrange-ops", "::mlir::func::FuncOp"> {
  let summary = "Moves and respells ops, so that more of them fuse or work in place";
  let description = [{
    Fusion stays within a block, and an update works in place only if nothing reads the old array later.
    So the pass

    - copies views and cheap expansions into the regions that use them,
    - moves a large elementwise op into the one `cond` that uses it,
    - moves reads of an array above its update,
    - turns a gather of a large, fixed window into a slice, and an addition to one into an assignment, which can fuse,
    - gives each update of a large constant its own, which is filled and not copied, and
    - gives a carry that moves to another's place a copy, which a kernel can then write.

    ```mlir
    func.func @f(%a: tensor<9xf32>, %u: tensor<1xf32>, %i: tensor<i64>) -> (tensor<9xf32>, tensor<1xf32>) {
      %new = ndarray.scatter set %a, %u[%i] axes [0] : (tensor<9xf32>, tensor<1xf32>, tensor<i64>) -> tensor<9xf32>
      // This read would make the scatter copy %a.
      %old = ndarray.gather %a[%i] axes [0] : (tensor<9xf32>, tensor<i64>) -> tensor<1xf32>
      return %new, %old : tensor<9xf32>, tensor<1xf32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%a: tensor<9xf32>, %u: tensor<1xf32>, %i: tensor<i64>) ... {
      %old = ndarray.gather %a[%i] axes [0] ...
      %new = ndarray.scatter set %a, %u[%i] axes [0] ...
      return %new, %old : tensor<9xf32>, tensor<1xf32>
    }
    ```
  }];
}

def DecomposeOpsPass : Pass<"tnp-decompose-ops", "::mlir::func::FuncOp"> {
  let summary = "Rewrites the ops that have no lowering of their own";
  let description = [{
    Sums and products of 16-bit floats and of complex numbers become those of float32 and float64. A
    `pad` with steps becomes reshapes, slices, and pads of the edges alone.

    ```mlir
    func.func @f(%a: tensor<9xf16>) -> tensor<f16> {
      %r = ndarray.reduce sum %a axes [0] : tensor<9xf16> -> tensor<f16>
      return %r : tensor<f16>
    }
    ```

    becomes

    ```mlir
    func.func @f(%a: tensor<9xf16>) -> tensor<f16> {
      %wide = ndarray.reduce sum %a axes [0] : tensor<9xf16> -> tensor<f32>
      %r = ndarray.convert %wide : tensor<f32> -> tensor<f16>
      return %r : tensor<f16>
    }
    ```
  }];
}

def NDArrayToLinalgPass : Pass<"tnp-ndarray-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lowers each ndarray op to linalg on tensors";
  let description = [{
    Views become copies with linear indexing maps, which fusion folds away. A gather reads through them,
    from the array at their start. Control flow becomes `scf`, and what linalg cannot express `ordered`.

    Integers become signless, a bool an i8, and a complex number the integer of its bits. Floats keep their
    types. Each op on 16-bit floats computes in float32, and rounds its result.

    Tensors keep their symbolic extents. Each open symbol becomes an argument of the function. A
    `with_extents` dissolves into a `kernel.bind` for each of its symbols, and a slice whose bounds are
    not all numbers becomes a `tensor.extract_slice`.

    ```mlir
    func.func @f(%a: tensor<8xf16>) -> tensor<8xf16> {
      %r = ndarray.sqrt %a : tensor<8xf16>
      return %r : tensor<8xf16>
    }
    ```

    becomes

    ```mlir
    #map = affine_map<(d0) -> (d0)>
    func.func @f(%a: tensor<8xf16>) -> tensor<8xf16> {
      %empty = tensor.empty() : tensor<8xf16>
      %r = linalg.generic {...} ins(%a : tensor<8xf16>) outs(%empty : tensor<8xf16>) {
      ^bb0(%x: f16, %unused: f16):
        %wide = arith.extf %x : f16 to f32
        %root = math.sqrt %wide : f32
        %y = arith.truncf %root : f32 to f16
        linalg.yield %y : f16
      } -> tensor<8xf16>
      return %r : tensor<8xf16>
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect", "::tnp::ordered::OrderedDialect",
    "::tnp::kernel::KernelDialect", "::tnp::rt::RuntimeDialect"
  ];
}

def ExpandExtentsPass : Pass<"tnp-expand-extents", "::mlir::ModuleOp"> {
  let summary = "Turns extents into integer arithmetic, once no pass needs their expressions";
  let description = [{
    Each `kernel.extent` becomes `arith` ops, each `kernel.bind` its operand, and each
    `kernel.reshape` a `tensor.reshape`. Tensors lose their encodings. It runs when the kernels have
    become loops, or in the plain pipeline before upstream's passes.

    ```mlir
    #n0 = #ndarray.symbol<open 0 estimate 100>
    func.func @f(%n: i64 {tnp.symbol = #n0}) -> i64 {
      %r = kernel.extent <2 * #n0>(%n) : i64
      return %r : i64
    }
    ```

    becomes

    ```mlir
    ...
    func.func @f(%n: i64 {...}) -> i64 {
      %two = arith.constant 2 : i64
      %r = arith.muli %n, %two : i64
      return %r : i64
    }
    ```
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::tensor::TensorDialect"];
}

def ExpandOrderedOpsPass : Pass<"tnp-expand-ordered-ops", "::mlir::ModuleOp"> {
  let summary = "Turns the `ordered` ops into plain loops, or into calls of the runtime";
  let description = [{
    It is for the plain pipeline, whose upstream passes know nothing of these ops. The loops take one element
    at a time, in the order that defines the op.

    ```mlir
    func.func @f(%a: tensor<9xi32>) -> tensor<9xi32> {
      %r = ordered.cumulative %a axis 0 : tensor<9xi32> {
      ^bb0(%term: i32, %before: i32):
        %sum = arith.addi %term, %before : i32
        ordered.yield %sum : i32
      }
      return %r : tensor<9xi32>
    }
    ```

    becomes

    ```mlir
    func.func @f(%a: tensor<9xi32> {bufferization.writable = false}) -> tensor<9xi32> {
      ...
      %r = scf.for %i = %zero to %nine step %one iter_args(%running = %a) -> (tensor<9xi32>) {
        ...
        %term = tensor.extract %running[%i] : tensor<9xi32>
        %before = tensor.extract %running[%previous] : tensor<9xi32>
        %sum = arith.addi %term, %before : i32
        ...
        %element = arith.select %is_first, %term, %sum : i32
        %next = tensor.insert %element into %running[%i] : tensor<9xi32>
        scf.yield %next : tensor<9xi32>
      }
      return %r : tensor<9xi32>
    }
    ```
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect", "::mlir::scf::SCFDialect",
    "::mlir::tensor::TensorDialect", "::mlir::vector::VectorDialect"
  ];
}

def ExpandThinContractionsPass : Pass<"tnp-expand-thin-contractions", "::mlir::func::FuncOp"> {
  let summary = "Turns products that no register tile would help into a multiply and a sum";
  let description = [{
    A product with one row, a few columns or a few terms, or one of tiny matrices, reuses nothing
    that is worth packing. As a multiply and a sum it can fuse with its neighbours, and the tensor of
    products is never stored.

    ```mlir
    func.func @f(%a: tensor<32x64xf32>, %x: tensor<64xf32>, %zeros: tensor<32xf32>) -> tensor<32xf32> {
      %r = linalg.contract
          indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>]
          ins(%a, %x : tensor<32x64xf32>, tensor<64xf32>) outs(%zeros : tensor<32xf32>) -> tensor<32xf32>
      return %r : tensor<32xf32>
    }
    ```

    becomes

    ```mlir
    ...
    func.func @f(%a: tensor<32x64xf32>, %x: tensor<64xf32>, %zeros: tensor<32xf32>) -> tensor<32xf32> {
      %empty = tensor.empty() : tensor<32x64xf32>
      %terms = linalg.generic {...} ins(%a, %x : ...) outs(%empty : ...) { ... arith.mulf ... } -> tensor<32x64xf32>
      %r = linalg.reduce ins(%terms : ...) outs(%zeros : ...) dimensions = [1] (...) { ... arith.addf ... }
      return %r : tensor<32xf32>
    }
    ```
  }];
}

def FoldExtensionsPass : Pass<"tnp-fold-extensions", "::mlir::func::FuncOp"> {
  let summary = "Makes a mixed-precision contraction of one whose operands are extended 16-bit floats";
  let description = [{
    If both operands of a float32 contraction are extended from the same 16-bit float, the contraction
    takes them as they were. Its value is the same, since it extends each element itself. A GPU can then
    use its tensor cores, and a CPU extends the operands as it packs them. Views may lie between an
    extension and the contraction.

    ```mlir
    // tnp-opt -tnp-ndarray-to-linalg -tnp-fold-extensions
    func.func @f(%a: tensor<64x64xf16>) -> tensor<64x64xf32> {
      %x = ndarray.convert %a : tensor<64x64xf16> -> tensor<64x64xf32>
      %r = ndarray.dot_general %x, %x batch [] by [] contract [1] by [0]
          : (tensor<64x64xf32>, tensor<64x64xf32>) -> tensor<64x64xf32>
      return %r : tensor<64x64xf32>
    }
    ```

    becomes

    ```mlir
    ...
    func.func @f(%a: tensor<64x64xf16>) -> tensor<64x64xf32> {
      ...
      %r = linalg.contract indexing_maps = [...]
          ins(%a, %a : tensor<64x64xf16>, tensor<64x64xf16>) outs(%zeros : tensor<64x64xf32>) -> tensor<64x64xf32>
      return %r : tensor<64x64xf32>
    }
    ```
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}

def ExposeSlicesPass : Pass<"tnp-expose-slices", "::mlir::func::FuncOp"> {
  let summary = "Turns pads, concatenations and assignments to slices into tensor.insert_slice";
  let description = [{
    They arrive as scatters, each of which ends a kernel. An `insert_slice` fuses with what follows it, but
    writes all of its result. So a scatter that changes a small part of an array in memory stays, since it
    can work in place.

    ```mlir
    // tnp-opt -tnp-ndarray-to-linalg -tnp-expose-slices
    func.func @f(%x: tensor<4xf32>) -> tensor<8xf32> {
      // The lowering makes this a scatter into zeros.
      %r = ndarray.pad %x starts [2] steps [1] : tensor<4xf32> -> tensor<8xf32>
      return %r : tensor<8xf32>
    }
    ```

    becomes

    ```mlir
    ...
    func.func @f(%x: tensor<4xf32>) -> tensor<8xf32> {
      ...
      %r = tensor.insert_slice %x into %zeros[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
      return %r : tensor<8xf32>
    }
    ```
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}
