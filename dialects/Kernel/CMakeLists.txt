tnp_tablegen(generated KernelBase.td Kernel/Dialect.h.inc -gen-dialect-decls)
tnp_tablegen(generated KernelBase.td Kernel/Dialect.cpp.inc -gen-dialect-defs)
tnp_tablegen(generated KernelBase.td Kernel/Interfaces.h.inc -gen-op-interface-decls)
tnp_tablegen(generated KernelBase.td Kernel/Interfaces.cpp.inc -gen-op-interface-defs)
tnp_tablegen(generated KernelAttrs.td Kernel/Enums.h.inc -gen-enum-decls)
tnp_tablegen(generated KernelAttrs.td Kernel/Enums.cpp.inc -gen-enum-defs)
tnp_tablegen(generated KernelAttrs.td Kernel/Attrs.h.inc -gen-attrdef-decls)
tnp_tablegen(generated KernelAttrs.td Kernel/Attrs.cpp.inc -gen-attrdef-defs)
tnp_tablegen(generated KernelOps.td Kernel/Ops.h.inc -gen-op-decls)
tnp_tablegen(generated KernelOps.td Kernel/Ops.cpp.inc -gen-op-defs)

tnp_add_layer(Kernel
  SOURCES ${generated} Dispatch.cpp Fusible.cpp Kernel.cpp Schedules.cpp Sweeps.cpp Symbols.cpp
  EXPOSES TnpNDArray TnpOrdered)
tnp_use_mlir_headers(TnpKernel)
