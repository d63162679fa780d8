file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(NumPy SOURCES ${sources} USES TnpTrace)
