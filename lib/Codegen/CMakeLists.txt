tnp_tablegen(generated Passes.td Codegen/Passes.h.inc -gen-pass-decls -name Codegen)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(Codegen SOURCES ${generated} ${sources}
  EXPOSES TnpKernel TnpNDArray TnpOrdered TnpRuntimeCalls)
tnp_use_mlir_headers(TnpCodegen)
