// The programs that tnp-bench times.
#include <tnp/tnp.h>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <functional>
#include <numeric>
#include <optional>
#include <random>
#include <string>

using tnp::Array;

namespace {

struct Weights {
  Array w1, bias, w2;
  auto leaves() { return std::tie(w1, bias, w2); }
};

Array sigmoid(const Array &y) { return 1.0 / (1.0 + tnp::exp(-y)); }

Array denseLoss(const Weights &w, const Array &inputs, const Array &labels) {
  const Array hidden = tnp::maximum(tnp::matmul(inputs, w.w1) + w.bias, 0.0);
  return tnp::sum(tnp::square(tnp::matmul(hidden, w.w2) - labels));
}

Weights denseGradients(const Array &w1, const Array &bias, const Array &w2, const Array &inputs,
                       const Array &labels) {
  return tnp::grad(denseLoss)({.w1 = w1, .bias = bias, .w2 = w2}, inputs, labels);
}

Weights perExampleGradients(const Array &w1, const Array &bias, const Array &w2,
                            const Array &inputs, const Array &labels) {
  const auto ofOneExample = [&](const Array &x, const Array &y) {
    return denseGradients(w1, bias, w2, x(tnp::newaxis), y(tnp::newaxis));
  };
  return tnp::vectorized_map(ofOneExample, inputs, labels);
}

/// Normal samples. They are drawn without tnp, so that a first call finds the compiler cold.
Array sample(const tnp::Shape &shape, tnp::DType dtype, std::mt19937 &engine) {
  const auto draw = [&]<class T>(std::normal_distribution<T> normal) {
    std::vector<T> values(std::reduce(shape.begin(), shape.end(), 1L, std::multiplies()));
    std::ranges::generate(values, [&] { return normal(engine); });
    return tnp::asarray(values).reshape(shape);
  };
  return dtype == tnp::float32 ? draw(std::normal_distribution<float>())
                               : draw(std::normal_distribution<double>());
}

/// Times `f` on arrays of the given shapes. Google Benchmark runs one object several times.
template <class F, std::size_t N> struct Workload {
  F f;
  std::array<tnp::Shape, N> shapes;
  tnp::DType dtype;
  std::array<Array, N> inputs{};
  std::optional<double> firstCallMs = std::nullopt;

  void operator()(benchmark::State &state) {
    if (!firstCallMs)
      prepare();
    for ([[maybe_unused]] auto iteration : state)
      benchmark::DoNotOptimize(std::apply(f, inputs));
    state.counters["first_call_ms"] = firstCallMs.value();
  }

  void prepare() {
    std::mt19937 engine(0);
    for (std::size_t i = 0; i < N; ++i)
      inputs[i] = sample(shapes[i], dtype, engine);
    const auto start = std::chrono::steady_clock::now();
    benchmark::DoNotOptimize(std::apply(f, inputs));
    const auto elapsed = std::chrono::steady_clock::now() - start;
    firstCallMs = std::chrono::duration<double, std::milli>(elapsed).count();
  }
};

template <class F, std::size_t N>
void add(const std::string &name, F f, const std::array<tnp::Shape, N> &shapes,
         tnp::DType dtype = tnp::float32) {
  benchmark::RegisterBenchmark(name.c_str(),
                               Workload<F, N>{.f = std::move(f), .shapes = shapes, .dtype = dtype})
      ->UseRealTime()
      ->Unit(benchmark::kMicrosecond);
}

std::array<tnp::Shape, 5> denseShapes(std::int64_t batch) {
  return {{{32, 64}, {64}, {64, 2}, {batch, 32}, {batch, 2}}};
}

std::array<tnp::Shape, 2> squareShapes(std::int64_t side) { return {{{side, side}, {side, side}}}; }

/// What a control loop pays for a call: `Compiled::run` on one element.
void runOnOneElement(benchmark::State &state) {
  const tnp::Compiled compiled = tnp::function(sigmoid).compile(tnp::Spec{{1}, tnp::float32});
  std::vector<std::byte> scratch(compiled.scratch_bytes());
  const float x = 0.5F;
  float y = 0;
  for ([[maybe_unused]] auto iteration : state)
    benchmark::DoNotOptimize(compiled.run({&x}, {&y}, scratch.data()));
}

bool addWorkloads() noexcept {
  constexpr std::array kSigmoidSizes{1 << 0, 1 << 5, 1 << 10, 1 << 15, 1 << 20};
  for (const int size : kSigmoidSizes)
    add("sigmoid_eager_" + std::to_string(size), sigmoid, std::array{tnp::Shape(size)});
  for (const int size : kSigmoidSizes)
    add("sigmoid_" + std::to_string(size), tnp::function(sigmoid), std::array{tnp::Shape(size)});
  benchmark::RegisterBenchmark("sigmoid_run_1", runOnOneElement);
  add("dense_gradients_eager", denseGradients, denseShapes(512));
  add("dense_gradients", tnp::function(denseGradients), denseShapes(512));
  add("per_example_gradients", tnp::function(perExampleGradients), denseShapes(128));
  add("matmul_64", tnp::function(tnp::matmul), squareShapes(64));
  add("matmul_1024", tnp::function(tnp::matmul), squareShapes(1024));
  add("matmul_500_f64", tnp::function(tnp::matmul), squareShapes(500), tnp::float64);
  return true;
}

[[maybe_unused]] const bool kRegistered = addWorkloads();

} // namespace
