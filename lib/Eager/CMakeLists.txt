file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(Eager SOURCES ${sources} EXPOSES TnpArray TnpJit USES TnpRuntime)
tnp_precompile(TnpEager <Core/Program.h> <Core/Text.h> <tnp/array.h>)
