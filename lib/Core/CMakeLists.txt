tnp_add_layer(Core SOURCES Control.cpp DTypes.cpp Primitives.cpp Program.cpp Shapes.cpp Warnings.cpp)
