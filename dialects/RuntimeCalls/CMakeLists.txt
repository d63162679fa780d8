tnp_tablegen(generated RuntimeCalls.td RuntimeCalls/Dialect.h.inc -gen-dialect-decls)
tnp_tablegen(generated RuntimeCalls.td RuntimeCalls/Dialect.cpp.inc -gen-dialect-defs)
tnp_tablegen(generated RuntimeCalls.td RuntimeCalls/Enums.h.inc -gen-enum-decls)
tnp_tablegen(generated RuntimeCalls.td RuntimeCalls/Enums.cpp.inc -gen-enum-defs)
tnp_tablegen(generated RuntimeCalls.td RuntimeCalls/Ops.h.inc -gen-op-decls)
tnp_tablegen(generated RuntimeCalls.td RuntimeCalls/Ops.cpp.inc -gen-op-defs)

tnp_add_layer(RuntimeCalls SOURCES ${generated} RuntimeCalls.cpp EXPOSES TnpCore tnp_mlir)
tnp_use_mlir_headers(TnpRuntimeCalls)
