// The passes that take the `ndarray` dialect to linalg.

def BlockCountedLoopsPass : Pass<"tnp-block-counted-loops", "::mlir::func::FuncOp"> {
  let summary = "Runs a counting `while` over large arrays, or a very long `for`, in short `for` loops";
}

def ArrangeOpsPass : Pass<"tnp-arrange-ops", "::mlir::func::FuncOp"> {
  let summary = "Moves and respells ops, so that more of them fuse or work in place";
  let description = [{
    It sinks views and cheap expansions into the regions that use them, and large elementwise results
    into the one `cond` that does. It hoists reads above updates, turns an addition to a large window
    into an assignment, and gives a carry that changes places a copy.
  }];
}

def DecomposeOpsPass : Pass<"tnp-decompose-ops", "::mlir::func::FuncOp"> {
  let summary = "Rewrites the ops that have no lowering of their own";
  let description = [{
    Sums and products of 16-bit floats and of complex numbers become those of float32 and float64. A
    `pad` with steps becomes reshapes, slices, and pads of the edges alone.
  }];
}

def NDArrayToLinalgPass : Pass<"tnp-ndarray-to-linalg", "::mlir::ModuleOp"> {
  let summary = "Lowers each ndarray op to linalg on tensors";
  let description = [{
    Views become copies with linear indexing maps, which fusion folds away. A gather reads
    through them, from the array at their start. Element types become
    those that memory holds: signless, and i8 for bool. Control flow becomes `scf`, and what linalg
    cannot express `ordered`.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect", "::tnp::ordered::OrderedDialect",
    "::tnp::rt::RuntimeDialect"
  ];
}

def ExpandOrderedOpsPass : Pass<"tnp-expand-ordered-ops", "::mlir::ModuleOp"> {
  let summary = "Turns the `ordered` ops into plain loops, or into calls of the runtime";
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
    that is worth packing. As a multiply and a sum it can fuse with its neighbours.
  }];
}

def ExposeSlicesPass : Pass<"tnp-expose-slices", "::mlir::func::FuncOp"> {
  let summary = "Turns pads, concatenations and assignments to slices into tensor.insert_slice";
  let description = [{
    They arrive as scatters. One that changes a small part of an array in memory stays so, since it
    can work in place.
  }];
  let dependentDialects = ["::mlir::tensor::TensorDialect"];
}
