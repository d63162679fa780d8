file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(Trace SOURCES ${sources} EXPOSES TnpCore USES TnpJit TnpRuntime)
tnp_precompile(TnpTrace <Core/Program.h> <Core/Text.h> <tnp/array.h>)
