add_library(IdxFile STATIC idx_file.cpp)
target_include_directories(IdxFile PUBLIC .)
target_link_libraries(IdxFile PRIVATE ZLIB::ZLIB)

add_library(FashionMnist STATIC fashion_mnist.cpp)
target_link_libraries(FashionMnist PUBLIC tnp::tnp PRIVATE IdxFile)

add_executable(tnp-tour main.cpp tour.cpp)
target_link_libraries(tnp-tour PRIVATE FashionMnist)

add_executable(tnp-train distributed/train.cpp)
target_link_libraries(tnp-train PRIVATE FashionMnist)

add_subdirectory(embedding)
