add_executable(tnp-opt tnp-opt/tnp-opt.cpp)
target_link_libraries(tnp-opt PRIVATE tnp_foreign_targets TnpCodegen)

add_executable(tnp-run tnp-run/tnp-run.cpp)
target_link_libraries(tnp-run PRIVATE tnp_foreign_targets TnpNumPy TnpTracing TnpEager TnpJit tnp_mlir)
install(TARGETS tnp-opt tnp-run COMPONENT tools)

find_package(benchmark REQUIRED)
add_executable(tnp-bench tnp-bench/tnp-bench.cpp ${PROJECT_SOURCE_DIR}/benchmarks/Workloads.cpp)
target_link_libraries(tnp-bench PRIVATE tnp::tnp benchmark::benchmark)
