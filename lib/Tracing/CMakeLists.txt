file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(Tracing SOURCES ${sources} EXPOSES TnpArray USES TnpEager TnpJit TnpRuntime)
tnp_precompile(TnpTracing <Core/Program.h> <Core/Text.h> <tnp/array.h>)
