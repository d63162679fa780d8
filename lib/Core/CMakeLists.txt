tnp_add_layer(Core SOURCES DTypes.cpp Primitives.cpp Program.cpp Shapes.cpp Warnings.cpp)
