find_package(GTest REQUIRED)

function(tnp_add_unittests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(Tnp${name}Tests ${sources})
  target_link_libraries(Tnp${name}Tests PRIVATE GTest::gmock_main ${ARGN})
  # The work is in the library. Optimizing the tests would only slow the build.
  target_compile_options(Tnp${name}Tests PRIVATE -O0)
endfunction()

tnp_add_unittests(API tnp::tnp)
tnp_add_unittests(Examples IdxFile)
