tnp_add_layer(Core SOURCES Control.cpp DTypes.cpp Primitives.cpp Program.cpp Promotion.cpp Shapes.cpp Warnings.cpp)
