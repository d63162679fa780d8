// Runs the benchmarks that the files in benchmarks/ register.
#include <benchmark/benchmark.h>

BENCHMARK_MAIN();
