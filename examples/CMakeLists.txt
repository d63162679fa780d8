add_library(IdxFile STATIC idx_file.cpp)
target_include_directories(IdxFile PUBLIC .)
target_link_libraries(IdxFile PRIVATE ZLIB::ZLIB)

add_executable(tnp-tour fashion_mnist.cpp main.cpp tour.cpp)
target_link_libraries(tnp-tour PRIVATE tnp::tnp IdxFile)

add_subdirectory(embedding)
