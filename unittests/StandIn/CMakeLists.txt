# A strict stand-in for the CUDA driver and cuBLAS, which interprets PTX. It is never shipped.
set(folder ${CMAKE_BINARY_DIR}/stand-in)

file(GLOB sources CONFIGURE_DEPENDS Driver/*.cpp Machine/*.cpp Ops/*.cpp Ptx/*.cpp)
add_library(TnpStandInDriver SHARED ${sources})
target_include_directories(TnpStandInDriver PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(TnpStandInDriver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
tnp_precompile(TnpStandInDriver)

add_library(TnpStandInBlas SHARED Blas.cpp)
target_link_libraries(TnpStandInBlas PUBLIC TnpStandInDriver)
set_target_properties(TnpStandInBlas PROPERTIES OUTPUT_NAME cublas SOVERSION 13)

foreach(library TnpStandInDriver TnpStandInBlas)
  # cuBLAS shares the driver's state, so the driver's C++ symbols are visible too.
  set_target_properties(${library} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${folder} CXX_VISIBILITY_PRESET default)
  target_compile_options(${library} PRIVATE -O2 -ffp-contract=off -fno-math-errno)
  # Pending work and counts point into both libraries, so dlclose must leave them loaded.
  target_link_options(${library} PRIVATE LINKER:-z,nodelete)
endforeach()

file(GLOB tests CONFIGURE_DEPENDS Tests/*.cpp)
add_executable(TnpStandInTests ${tests})
target_link_libraries(TnpStandInTests PRIVATE GTest::gmock_main TnpStandInBlas)
target_compile_options(TnpStandInTests PRIVATE -O0)
tnp_precompile(TnpStandInTests <gmock/gmock.h>)
add_test(NAME StandIn COMMAND TnpStandInTests --gtest_brief)
# Some of these tests' PTX is invalid on purpose, and must stay out of a folder meant for ptxas.
set_tests_properties(StandIn PROPERTIES ENVIRONMENT "LD_LIBRARY_PATH=${folder};STAND_IN_PTX_DIR=")
