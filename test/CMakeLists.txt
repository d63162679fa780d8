add_test(NAME lit COMMAND ${LLVM_BIN_DIR}/lit -sv
  --param tools=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}:${LLVM_BIN_DIR}
  --param libraries=${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
  --param output=${CMAKE_CURRENT_BINARY_DIR}
  ${CMAKE_CURRENT_SOURCE_DIR})

# A program like a user's, for the tests that need a process of their own.
add_executable(tnp-test-host Host/Inputs/host.cpp)
target_link_libraries(tnp-test-host PRIVATE tnp::tnp)

add_executable(tnp-test-real-time Host/Inputs/real_time.cpp)
target_link_libraries(tnp-test-real-time PRIVATE tnp::tnp)

add_executable(tnp-test-stress Host/Inputs/stress.cpp)
add_library(tnp-test-plugin MODULE Host/Inputs/stress.cpp)
target_link_libraries(tnp-test-stress PRIVATE tnp::tnp)
target_link_libraries(tnp-test-plugin PRIVATE tnp::tnp)
# Each trial ends in the right answer or a clear error, and tnp works afterwards.
foreach(trial cap exit fork late threads throw)
  add_test(NAME Stress.${trial} COMMAND tnp-test-stress ${trial})
  set_tests_properties(Stress.${trial} PROPERTIES ENVIRONMENT "TNP_CACHE_DIR=;TNP_NUM_THREADS=4")
endforeach()
