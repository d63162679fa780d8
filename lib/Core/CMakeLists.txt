file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(Core SOURCES ${sources})
tnp_precompile(TnpCore)
