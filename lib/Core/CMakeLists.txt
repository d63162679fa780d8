tnp_add_layer(Core
  SOURCES Control.cpp DTypes.cpp FloatEnvironment.cpp Fork.cpp Lapack.cpp Primitives.cpp Program.cpp
    Promotion.cpp Radices.cpp Shapes.cpp TypeRules.cpp Warnings.cpp)
tnp_precompile(TnpCore)
