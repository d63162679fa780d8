tnp_tablegen(generated Ordered.td Ordered/Dialect.h.inc -gen-dialect-decls)
tnp_tablegen(generated Ordered.td Ordered/Dialect.cpp.inc -gen-dialect-defs)
tnp_tablegen(generated Ordered.td Ordered/Enums.h.inc -gen-enum-decls)
tnp_tablegen(generated Ordered.td Ordered/Enums.cpp.inc -gen-enum-defs)
tnp_tablegen(generated Ordered.td Ordered/Ops.h.inc -gen-op-decls)
tnp_tablegen(generated Ordered.td Ordered/Ops.cpp.inc -gen-op-defs)

tnp_add_layer(Ordered SOURCES ${generated} Ordered.cpp EXPOSES tnp_mlir USES TnpCore)
tnp_use_mlir_headers(TnpOrdered)
