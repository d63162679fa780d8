file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tnp_add_layer(Array SOURCES ${sources} EXPOSES TnpCore USES TnpRuntime)
tnp_precompile(TnpArray <Core/Program.h> <Core/Text.h> <tnp/array.h>)
