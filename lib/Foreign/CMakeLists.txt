file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(Foreign SOURCES ${sources} USES TnpCodegen TnpRuntime)
tnp_use_mlir_headers(TnpForeign)

# Each file registers its targets when it is loaded, and no other file refers to it. So whoever
# wants the targets links this, which keeps the linker from leaving any out.
add_library(tnp_foreign_targets INTERFACE)
target_link_libraries(tnp_foreign_targets INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,TnpForeign>)
