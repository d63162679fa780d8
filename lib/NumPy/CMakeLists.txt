find_library(ZIP_LIBRARY zip REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(NumPy SOURCES ${sources} USES TnpRuntime TnpTracing ${ZIP_LIBRARY})
tnp_precompile(TnpNumPy <Core/Program.h> <Core/Text.h> <tnp/tnp.h>)
