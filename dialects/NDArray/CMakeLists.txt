tnp_tablegen(generated IR/NDArrayOps.td NDArray/IR/Dialect.h.inc -gen-dialect-decls)
tnp_tablegen(generated IR/NDArrayOps.td NDArray/IR/Dialect.cpp.inc -gen-dialect-defs)
tnp_tablegen(generated IR/NDArrayAttributes.td NDArray/IR/Attributes.h.inc -gen-attrdef-decls)
tnp_tablegen(generated IR/NDArrayAttributes.td NDArray/IR/Attributes.cpp.inc -gen-attrdef-defs)
# Core declares the enums, so only their keywords are generated.
tnp_tablegen(generated IR/NDArrayOps.td NDArray/IR/Enums.cpp.inc -gen-enum-defs)
tnp_tablegen(generated IR/NDArrayOps.td NDArray/IR/Ops.h.inc -gen-op-decls)
tnp_tablegen(generated IR/NDArrayOps.td NDArray/IR/Ops.cpp.inc -gen-op-defs)
tnp_tablegen(generated IR/NDArrayInterfaces.td NDArray/IR/Interfaces.h.inc -gen-op-interface-decls)
tnp_tablegen(generated IR/NDArrayInterfaces.td NDArray/IR/Interfaces.cpp.inc -gen-op-interface-defs)
tnp_tablegen(generated Transforms/Passes.td NDArray/Transforms/Passes.h.inc -gen-pass-decls -name NDArray)

tnp_add_layer(NDArray
  SOURCES
    ${generated}
    IR/Attributes.cpp
    IR/Calls.cpp
    IR/Captures.cpp
    IR/Control.cpp
    IR/Folders.cpp
    IR/Locations.cpp
    IR/NDArray.cpp
    IR/Primitives.cpp
    IR/Programs.cpp
    IR/Scopes.cpp
    IR/Tensor.cpp
    IR/Types.cpp
    Rules/BatchingRules.cpp
    Rules/CallRules.cpp
    Rules/CombinerJvpRules.cpp
    Rules/JvpRules.cpp
    Rules/TransposeRules.cpp
    Transforms/BlockWhile.cpp
    Transforms/BypassViews.cpp
    Transforms/Demand.cpp
    Transforms/Dependence.cpp
    Transforms/DropChecks.cpp
    Transforms/FlattenLoops.cpp
    Transforms/Functions.cpp
    Transforms/GuardTangents.cpp
    Transforms/HoistInvariants.cpp
    Transforms/Intervals.cpp
    Transforms/Jvp.cpp
    Transforms/Layout.cpp
    Transforms/Masking.cpp
    Transforms/NarrowReads.cpp
    Transforms/NarrowUpdates.cpp
    Transforms/Probes.cpp
    Transforms/Reversal.cpp
    Transforms/RowSums.cpp
    Transforms/Simplify.cpp
    Transforms/SimplifyControl.cpp
    Transforms/SimplifyScopes.cpp
    Transforms/Split.cpp
    Transforms/Squares.cpp
    Transforms/StripDerivatives.cpp
    Transforms/Sum.cpp
    Transforms/Transpose.cpp
    Transforms/UndoLog.cpp
    Transforms/UndoPlan.cpp
    Transforms/UnrollRotations.cpp
    Transforms/Unzip.cpp
    Transforms/UpdateChains.cpp
    Transforms/UpdateNest.cpp
    Transforms/UpdatedValues.cpp
    Transforms/Vectorize.cpp
    Transforms/Window.cpp
  EXPOSES TnpCore tnp_mlir)
tnp_use_mlir_headers(TnpNDArray)
