tnp_tablegen(generated Passes.td Codegen/Passes.h.inc -gen-pass-decls -name Codegen)

tnp_add_layer(Codegen
  SOURCES
    ${generated}
    AddEntryPoint.cpp
    CPU/CostModel.cpp
    CPU/EmitKernels.cpp
    CPU/Evaluator.cpp
    CPU/LoopBuilder.cpp
    CPU/LoopNest.cpp
    CPU/Matmul.cpp
    CPU/MatmulPlan.cpp
    CPU/OutlineTasks.cpp
    CPU/Reduction.cpp
    CPU/Tasks.cpp
    Dialects.cpp
    Kernels/FuseKernels.cpp
    Kernels/Fusion.cpp
    Kernels/Indexing.cpp
    Kernels/Int.cpp
    Kernels/Kernel.cpp
    Kernels/KernelGraph.cpp
    Kernels/MakeStridedKernel.cpp
    Kernels/PlanMemory.cpp
    Lowering/Elements.cpp
    Lowering/ExpandMath.cpp
    Lowering/ExpandThinContractions.cpp
    Lowering/NDArrayToLinalg.cpp
    Pipelines.cpp
  EXPOSES TnpNDArray)
tnp_use_mlir_headers(TnpCodegen)
