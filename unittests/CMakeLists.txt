find_package(GTest REQUIRED)

function(tnp_add_unittests name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_executable(Tnp${name}Tests ${sources} Main.cpp)
  target_link_libraries(Tnp${name}Tests PRIVATE GTest::gmock ${ARGN})
  # The work is in the library. Optimizing the tests would only slow the build.
  target_compile_options(Tnp${name}Tests PRIVATE -O0)
endfunction()

add_subdirectory(StandIn)

tnp_add_unittests(API tnp::tnp)
tnp_add_unittests(Compiler TnpTrace TnpJit TnpRuntime)
tnp_add_unittests(Rules TnpNumPy TnpTrace)
add_test(NAME Rules COMMAND TnpRulesTests --gtest_brief)
set_tests_properties(Rules PROPERTIES ENVIRONMENT "TNP_CACHE_DIR=;TNP_VERIFY_IR=1")
tnp_add_unittests(Examples IdxFile tnp::tnp)
add_test(NAME Examples COMMAND TnpExamplesTests)

tnp_add_unittests(Driver TnpRuntime)
find_path(CUDA_INCLUDE_DIR cublas_v2.h HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES include)
if(CUDA_INCLUDE_DIR)
  target_include_directories(TnpDriverTests SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
endif()
add_test(NAME Driver COMMAND TnpDriverTests --gtest_brief)
set_tests_properties(Driver PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")

# What depends on generated code runs at each level that this machine has, and compiles all of it.
set(levels x86-64)
file(READ /proc/cpuinfo cpuinfo)
if(cpuinfo MATCHES " avx2 ")
  list(APPEND levels x86-64-v3)
endif()
if(cpuinfo MATCHES " avx512vl ")
  list(APPEND levels x86-64-v4)
endif()
foreach(level IN LISTS levels)
  foreach(suite API Compiler)
    add_test(NAME ${suite}.${level} COMMAND Tnp${suite}Tests --gtest_brief)
    set_tests_properties(${suite}.${level} PROPERTIES
      ENVIRONMENT "TNP_CPU=${level};TNP_CACHE_DIR=;TNP_VERIFY_IR=1")
  endforeach()
endforeach()
