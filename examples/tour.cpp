// A walk through arrays, gradients, maps and compilation.
#include "tour.h"

#include <tnp/tnp.h>

#include <algorithm>
#include <chrono>
#include <iomanip>
#include <iostream>
#include <limits>
#include <string_view>

using tnp::Array;

namespace tour {
namespace {

/// A 32 -> 64 -> 2 network. `leaves` makes it a tree, which transformations take and return.
struct Weights {
  Array w1, bias, w2;
  auto leaves() { return std::tie(w1, bias, w2); }
};

Array predict(const Weights &w, const Array &x) {
  return tnp::matmul(tnp::maximum(tnp::matmul(x, w.w1) + w.bias, 0), w.w2);
}

Array loss(const Weights &w, const Array &x, const Array &y) {
  return tnp::sum(tnp::square(predict(w, x) - y));
}

Weights tapeGradients(const Weights &w, const Array &x, const Array &y) {
  tnp::GradientTape tape;
  tape.watch(w);
  return tape.gradient(loss(w, x, y), w);
}

Weights gradientsAtOnce(const Weights &w, const Array &xs, const Array &ys) {
  return tnp::vectorized_map([&](const Array &x, const Array &y) { return tapeGradients(w, x, y); },
                             xs, ys);
}

Weights gradientsInTurn(const Weights &w, const Array &xs, const Array &ys) {
  return tnp::map_fn([&](const Array &x, const Array &y) { return tapeGradients(w, x, y); }, xs,
                     ys);
}

Array inputJacobian(const Weights &w, const Array &x) {
  tnp::GradientTape tape;
  tape.watch(x);
  return tape.batch_jacobian(predict(w, x), x);
}

Array sigmoid(const Array &x) { return 1.0 / (1.0 + tnp::exp(-x)); }

Array randn(auto... extents) { return tnp::random::randn(extents...).astype(tnp::float32); }

/// The best of a few batches: other load, and the compile in the first call, only ever add time.
double microsecondsPerCall(const auto &f, const auto &...arguments) {
  using Clock = std::chrono::steady_clock;
  constexpr int kBatches = 5;
  constexpr std::chrono::milliseconds kBatchTime(5);
  double best = std::numeric_limits<double>::infinity();
  // Reading the clock costs about as much as the quickest calls, so batches grow until it is lost.
  for (int batch = 0, calls = 1; batch < kBatches;) {
    const Clock::time_point start = Clock::now();
    for (int call = 1; call < calls; ++call)
      f(arguments...);
    tnp::tree::leaves(f(arguments...)).front().block_until_ready();
    const std::chrono::duration<double, std::micro> elapsed = Clock::now() - start;
    best = std::min(best, elapsed.count() / calls);
    if (elapsed < kBatchTime)
      calls *= 2;
    else
      ++batch;
  }
  return best;
}

/// Prints `code` and its result as an interpreter would.
void show(std::string_view code, const auto &result) {
  std::cout << ">>> " << code << '\n' << result << '\n';
}

void showShapes(const Weights &w) {
  std::cout << "shapes: " << w.w1.shape() << ", " << w.bias.shape() << ", " << w.w2.shape() << '\n';
}

} // namespace

void showArrays() {
  std::cout << "== Promotion follows NumPy 2, and C++ numbers are weak ==\n";
  const Array integers = tnp::asarray({1, 2, 3}, tnp::int32);
  const Array floats = tnp::asarray({0.5F, 1.5F, 2.5F});
  show("(integers + floats).dtype()  // int32 + float32", (integers + floats).dtype());
  show("floats * 2.0", tnp::array_repr(floats * 2.0));

  std::cout << "\n== Broadcasting ==\n";
  show("integers(slice(), newaxis) * floats", integers(tnp::slice(), tnp::newaxis) * floats);

  std::cout << "\n== Indexing ==\n";
  const Array a = tnp::arange(24).reshape({2, 3, 4});
  show("a = arange(24).reshape({2, 3, 4})", a);
  show("a(1, newaxis, slice(1, 3), ellipsis)", a(1, tnp::newaxis, tnp::slice(1, 3), tnp::ellipsis));
  show("a(-1, 0, slice({}, {}, -1))", a(-1, 0, tnp::slice({}, {}, -1)));
}

void showGradients() {
  tnp::random::seed(0);
  const Weights w{.w1 = randn(32, 64), .bias = randn(64), .w2 = randn(64, 2)};
  const Array x = randn(512, 32);
  const Array y = randn(512, 2);
  std::cout << std::fixed << std::setprecision(1);

  std::cout << "\n== Gradients of a 32 -> 64 -> 2 ReLU model from a tape, at batch 512 ==\n";
  const auto compiled = tnp::function(tapeGradients);
  showShapes(compiled(w, x, y));
  std::cout << "eager:    bias starts " << tapeGradients(w, x, y).bias(tnp::slice(3)) << ", "
            << microsecondsPerCall(tapeGradients, w, x, y) << " us\n";
  std::cout << "compiled: bias starts " << compiled(w, x, y).bias(tnp::slice(3)) << ", "
            << microsecondsPerCall(compiled, w, x, y) << " us\n";

  std::cout << "\n== Per-example gradients from a tape, compiled, at batch 128 ==\n";
  const Array xs = x(tnp::slice(128));
  const Array ys = y(tnp::slice(128));
  const auto atOnce = tnp::function(gradientsAtOnce), inTurn = tnp::function(gradientsInTurn);
  showShapes(atOnce(w, xs, ys));
  for (const auto &[name, f] : {std::pair("vectorized_map:", atOnce), {"map_fn:        ", inTurn}})
    std::cout << name << " the last bias starts " << f(w, xs, ys).bias(-1, tnp::slice(3)) << ", "
              << microsecondsPerCall(f, w, xs, ys) << " us\n";

  std::cout << "\n== batch_jacobian of the prediction by the inputs, compiled, at batch 16 ==\n";
  const Array few = x(tnp::slice(16));
  const auto jacobian = tnp::function(inputJacobian);
  const Array isActive = tnp::matmul(few, w.w1) + w.bias > 0;
  const Array byHand = tnp::matmul(isActive(tnp::slice(), tnp::newaxis) * w.w2.T(), w.w1.T());
  std::cout << "shape " << jacobian(w, few).shape() << ", at most "
            << tnp::max(tnp::abs(jacobian(w, few) - byHand)) << " from the derivation by hand, "
            << microsecondsPerCall(jacobian, w, few) << " us\n";
}

void showSigmoid() {
  std::cout << "\n== 1 / (1 + exp(-x)) in float32: four kernels eager, one compiled ==\n"
            << "size      eager us   compiled us";
  std::vector<tnp::Device> devices = tnp::list_logical_devices();
  if (devices.size() > 1) {
    devices.resize(2);
    std::cout << "     GPU eager  GPU compiled";
  }
  std::cout << '\n' << std::fixed << std::setprecision(2);
  for (const int power : {0, 5, 10, 15, 20}) {
    std::cout << "2^" << std::left << std::setw(2) << power << std::right;
    for (const tnp::Device device : devices) {
      const Array x = randn(1 << power).to_device(device);
      std::cout << std::setw(14) << microsecondsPerCall(sigmoid, x) << std::setw(14)
                << microsecondsPerCall(tnp::function(sigmoid), x);
    }
    std::cout << '\n';
  }
}

} // namespace tour
