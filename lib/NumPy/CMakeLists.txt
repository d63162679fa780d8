find_library(ZIP_LIBRARY zip REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(NumPy SOURCES ${sources} USES TnpRuntime TnpTrace ${ZIP_LIBRARY})
