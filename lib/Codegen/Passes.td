// The passes from the `ndarray` dialect down to LLVM, PTX and StableHLO. Pipelines.cpp orders them.
include "mlir/Pass/PassBase.td"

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
    "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect", "::tnp::ordered::OrderedDialect"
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

def FuseKernelsPass : Pass<"tnp-fuse-kernels", "::mlir::ModuleOp"> {
  let summary = "Groups linalg ops into kernels";
  let description = [{
    A kernel is a function marked `tnp.kernel`. Only its results are ever stored: its other ops are
    evaluated element by element, where they are needed. What is left of the original function calls
    the kernels. A call that would give the same large result on each iteration of a loop moves out of it.
  }];
  let options = [Option<"forGpu", "gpu", "bool", "false", "Whether the kernels are for a GPU">];
}

def FormSweepsPass : Pass<"tnp-form-sweeps", "::mlir::ModuleOp"> {
  let summary = "Gathers kernels that can run together, a few rows at a time";
  let description = [{
    A sweep is a kernel marked `tnp.sweep` that calls others, marked `tnp.stage`. What passes between
    them stays in a core's cache, and the threads meet once. A reduction over the rows leaves a partial
    result for each tile, which a new kernel combines. A loop over stages that read only nearby rows
    becomes a sweep too, whose empty results are memory to work in.

    On a GPU a tile is one block's, and what passes between stages stays in shared memory.
  }];
  let options = [Option<"forGpu", "gpu", "bool", "false", "Whether the kernels are for a GPU">];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect",
    "::tnp::ordered::OrderedDialect"
  ];
}

def OutlineOrderedOpsPass : Pass<"tnp-outline-ordered-ops", "::mlir::ModuleOp"> {
  let summary = "Makes a kernel of each pass of a Fourier transform";
  let options = [
    Option<"sorts", "sorts", "bool", "false", "And of each sort, if the runtime cannot do it">
  ];
}

def PlanMemoryPass : Pass<"tnp-plan-memory", "::mlir::ModuleOp"> {
  let summary = "Gives every value that passes between kernels a place in memory";
  let description = [{
    Results go straight to the caller's buffers, which follow the arguments. Everything else gets an
    offset in one arena, the last argument, that it shares with values of other lifetimes.
    A scatter, a loop or a branch updates a value in place if nothing needs the old one.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::LLVM::LLVMDialect",     "::mlir::memref::MemRefDialect"
  ];
}

def MakeStridedKernelPass : Pass<"tnp-make-strided-kernel", "::mlir::func::FuncOp"> {
  let summary = "Makes a whole function one kernel for any extents and strides";
  let description = [{
    This is how eager kernels enter. Each extent other than 1 is a placeholder, and equal ones stand
    for the same run-time extent. An argument or result has the strides of its `tnp.strides`
    attribute.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::bufferization::BufferizationDialect",
    "::mlir::memref::MemRefDialect"
  ];
}

def ExpandMathPass : Pass<"tnp-expand-math", "::mlir::func::FuncOp"> {
  let summary = "Replaces exp, log and tanh by arithmetic";
  let description = [{
    Each function has this one implementation, so it gives the same bits at every vector width and
    on every CPU. It must run before anything folds, since a fold would use the host's libm.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def ExtendMathRangePass : Pass<"tnp-extend-math-range", "::mlir::func::FuncOp"> {
  let summary = "Rescales the arguments that are too large for the math library";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def EmitCpuKernelsPass : Pass<"tnp-emit-cpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Turns each kernel into vectorized, parallel loops";
  let description = [{
    A `linalg.reduce` must start from the identity of an associative and commutative combiner. A
    `linalg.contract` must start from zero, and have only elementwise ops beside it.
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32", "The size of a vector register">,
    Option<"cacheBytes", "cache-bytes", "int64_t", "524288", "The size of a core's L2 cache">,
    Option<"threads", "threads", "int64_t", "1", "The most threads to divide a matrix product among">
  ];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def CallMathLibraryPass : Pass<"tnp-call-math-library", "::mlir::ModuleOp"> {
  let summary = "Replaces the remaining elementary functions by calls of SLEEF";
  let description = [{
    Its functions give the same bits at every width. Like `tnp-expand-math`, this must run before
    anything folds.
  }];
  let options = [
    Option<"vectorBytes", "vector-bytes", "int64_t", "32", "The size of a vector register">,
    Option<"isArm", "aarch64", "bool", "false", "Whether the CPU is an AArch64">
  ];
  let dependentDialects = ["::mlir::vector::VectorDialect"];
}

def InlineSmallKernelsPass : Pass<"tnp-inline-small-kernels", "::mlir::ModuleOp"> {
  let summary = "Copies the kernels that have no loop into the loops that call them";
  let description = [{
    LLVM then keeps the values between them in registers.
  }];
}

def MakeStandalonePass : Pass<"tnp-make-standalone", "::mlir::ModuleOp"> {
  let summary = "Runs each scf.forall in turn, and makes the workspace a part of the arena";
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::memref::MemRefDialect"
  ];
}

def PollInLoopsPass : Pass<"tnp-poll-in-loops", "::mlir::ModuleOp"> {
  let summary = "Lets the host interrupt the long loops of @main";
  let description = [{
    Each iteration of a loop that may be long adds its work to a count. When that is large enough it calls
    `tnp_poll`, and raises if that says so. Short inner loops stay as they are.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::tnp::ordered::OrderedDialect"
  ];
}

def OutlineTasksPass : Pass<"tnp-outline-tasks", "::mlir::ModuleOp"> {
  let summary = "Hands each scf.forall to the runtime's threads";
  let description = [{
    The body becomes a function of a closure and an index, which `tnp_parallel_for` calls.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

def ExpandInverseFunctionsPass : Pass<"tnp-expand-inverse-functions", "::mlir::func::FuncOp"> {
  let summary = "Replaces float64 asin, asinh, acosh and atanh by formulas that are within 1 ULP";
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def EmitGpuKernelsPass : Pass<"tnp-emit-gpu-kernels", "::mlir::ModuleOp"> {
  let summary = "Turns each kernel, and each copy between them, into `gpu.launch` ops";
  let description = [{
    It takes the kernels that `tnp-emit-cpu-kernels` does, and sorts. A kernel's function stays on
    the host: it sizes the grids, and asks the runtime for memory and for cuBLAS.
  }];
  let options = [Option<"capability", "capability", "int", "80", "As in sm_80">];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::NVVM::NVVMDialect", "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect"
  ];
}

def MergeLaunchesPass : Pass<"tnp-merge-launches", "::mlir::ModuleOp"> {
  let summary = "Makes one launch of each run of small ones, with the control flow around them";
  let description = [{
    The launch has one block, whose threads all take the same way and meet between its parts. Each
    `memref.store` and each `ordered.raise` of the host goes into such a launch.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::NVVM::NVVMDialect", "::mlir::scf::SCFDialect"
  ];
}

def LowerHostAccessesPass : Pass<"tnp-lower-host-accesses", "::mlir::ModuleOp"> {
  let summary = "Makes the host's loads calls of the runtime, and its stack a part of the arena";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect"];
}

def DefineDeviceMathPass : Pass<"tnp-define-device-math", "::mlir::ModuleOp"> {
  let summary = "Defines what `ordered.apply` calls, and picks the GPU's exact instructions";
  let description = [{
    The conversion to NVVM would leave these to libdevice, whose square root is not exact. An
    exported function has no runtime either, and takes the same definitions.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::LLVM::LLVMDialect", "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"
  ];
}

def OutlineLaunchesPass : Pass<"tnp-outline-launches", "::mlir::ModuleOp"> {
  let summary = "Moves the launches' bodies into one `gpu.module`, and has the runtime launch them";
  let description = [{
    What a launch uses from outside becomes its kernel's parameters. Those beyond CUDA's limit pass
    through a table in memory. Each loop that holds a barrier or a shuffle gets a barrier of the warp at
    its top, which keeps LLVM from giving some threads a copy of it.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::gpu::GPUDialect", "::mlir::LLVM::LLVMDialect",
    "::mlir::memref::MemRefDialect", "::mlir::NVVM::NVVMDialect"
  ];
}

def EmbedPtxPass : Pass<"tnp-embed-ptx", "::mlir::ModuleOp"> {
  let summary = "Replaces the `gpu.module` by a string of its PTX";
  let description = [{
    It fails if the module calls libdevice, and there is no toolkit.
  }];
  let options = [Option<"toolkit", "toolkit", "std::string", "", "The folder of the CUDA toolkit">];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def LowerRaisesPass : Pass<"tnp-lower-raises", "::mlir::ModuleOp"> {
  let summary = "Makes each ordered.raise an early return";
  let description = [{
    If there is any, `@main` gets a last argument, the address of an `abi::Failure`. This follows
    the lowering of `scf` to branches.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect", "::mlir::LLVM::LLVMDialect"
  ];
}

def AddEntryPointPass : Pass<"tnp-add-entry-point", "::mlir::ModuleOp"> {
  let summary = "Gives @main the one signature that all compiled code has";
  let description = [{
    It becomes `tnp_entry`, which takes an array of buffers, an array of their run-time extents and
    strides, and the place for a failure. `tnp_arena_bytes` is the size of the argument marked `tnp.arena`.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def NDArrayToStableHLOPass : Pass<"tnp-ndarray-to-stablehlo", "::mlir::func::FuncOp"> {
  let summary = "Translates a function to StableHLO, for XLA and IREE";
  let description = [{
    StableHLO cannot raise, so a `check` that fails makes each floating-point result NaN. The pass
    fails for `send_receive`, and for any factorization but Cholesky's and LU.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect", "::tnp::hlo::CHLODialect",
    "::tnp::hlo::StableHLODialect"
  ];
}
