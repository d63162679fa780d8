// Trains the classifier through one compiled step. Under `mpirun`, the ranks share each batch.
#include "fashion_mnist.h"

#include "idx_file.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <iostream>

using tnp::Array;

namespace tour {
namespace {

constexpr std::int64_t kSide = 28;
constexpr std::int64_t kPixels = kSide * kSide;
constexpr std::int64_t kHidden = 128;
constexpr std::int64_t kClasses = 10;

constexpr int kEpochs = 5;
constexpr std::int64_t kBatchSize = 100;
constexpr double kMomentum = 0.9;
constexpr double kRate = 0.03;

/// What one step hands to the next.
struct Training {
  Classifier model, velocity;
  Array totalLoss;
  auto leaves() { return std::tie(model, velocity, totalLoss); }
};

Array logits(const Classifier &model, const Array &images) {
  const Array x = images.astype(model.w1.dtype()) / 255;
  const Array hidden = tnp::maximum(tnp::matmul(x, model.w1) + model.b1, 0);
  return tnp::matmul(hidden, model.w2) + model.b2;
}

/// What this rank's images add to the mean over the whole batch.
Array crossEntropy(const Classifier &model, const Dataset &batch) {
  const Array scores = logits(model, batch.images);
  // The shift cancels in the softmax, and keeps exp from overflowing.
  const Array shifted = scores - tnp::max(scores, 1, {.keepdims = true});
  const Array oneHot = batch.labels(tnp::slice(), tnp::newaxis) == tnp::arange(kClasses);
  return tnp::sum(tnp::log(tnp::sum(tnp::exp(shifted), 1)) - tnp::sum(shifted * oneHot, 1)) /
         kBatchSize;
}

Training step(const Training &state, const Dataset &batch) {
  const auto [loss, gradient] =
      tnp::distributed::all_reduce(tnp::value_and_grad(crossEntropy)(state.model, batch));
  const auto accelerate = [](const Array &v, const Array &g) { return (kMomentum * v) + g; };
  const auto descend = [](const Array &w, const Array &v) { return w - (kRate * v); };
  const Classifier velocity = tnp::tree::map(accelerate, state.velocity, gradient);
  return {.model = tnp::tree::map(descend, state.model, velocity),
          .velocity = velocity,
          .totalLoss = state.totalLoss + loss};
}

/// He's scaling, which keeps the variance of the activations steady through a ReLU.
Array initialWeights(std::int64_t inputs, std::int64_t outputs, tnp::DType dtype) {
  const double scale = std::sqrt(2.0 / static_cast<double>(inputs));
  return tnp::random::randn(inputs, outputs).astype(dtype) * scale;
}

Training initialState(tnp::DType dtype) {
  tnp::random::seed(0);
  const Classifier model{.w1 = initialWeights(kPixels, kHidden, dtype),
                         .b1 = tnp::zeros(kHidden, dtype),
                         .w2 = initialWeights(kHidden, kClasses, dtype),
                         .b2 = tnp::zeros(kClasses, dtype)};
  return {.model = model,
          .velocity = tnp::tree::map([](const Array &w) { return tnp::zeros_like(w); }, model),
          .totalLoss = tnp::zeros({}, dtype)};
}

/// The data set is published gzipped, but an unpacked copy will do.
std::filesystem::path locate(const std::filesystem::path &unpacked) {
  std::error_code ignored;
  return is_regular_file(unpacked, ignored) ? unpacked.string() : unpacked.string() + ".gz";
}

} // namespace

Dataset loadDataset(const std::filesystem::path &folder, const std::string &part) {
  const std::filesystem::path imagePath = locate(folder / (part + "-images-idx3-ubyte"));
  const std::filesystem::path labelPath = locate(folder / (part + "-labels-idx1-ubyte"));
  const IdxFile images = readIdxFile(imagePath, 3);
  const IdxFile labels = readIdxFile(labelPath, 1);

  const std::int64_t count = images.shape[0];
  if (images.shape[1] != kSide || images.shape[2] != kSide)
    throw DataError(imagePath, "needs images of 28 by 28 pixels, got " +
                                   std::to_string(images.shape[1]) + " by " +
                                   std::to_string(images.shape[2]));
  if (count < kBatchSize)
    throw DataError(imagePath, "needs at least " + std::to_string(kBatchSize) + " images, got " +
                                   std::to_string(count));
  if (labels.shape[0] != count)
    throw DataError(labelPath, "needs a label for each of " + std::to_string(count) +
                                   " images, got " + std::to_string(labels.shape[0]));
  if (const int largest = std::ranges::max(labels.bytes); largest >= kClasses)
    throw DataError(labelPath, "needs labels from 0 to 9, got " + std::to_string(largest));
  return {.images = tnp::asarray(images.bytes).reshape({count, kPixels}),
          .labels = tnp::asarray(labels.bytes)};
}

Classifier trainClassifier(const Dataset &data, tnp::DType dtype) {
  const int rank = tnp::distributed::rank(), ranks = tnp::distributed::size();
  std::ostream log(rank == 0 ? std::cout.rdbuf() : nullptr);
  log << "\n== Training a 784 -> 128 -> 10 classifier on Fashion-MNIST ==\n" << std::fixed;
  const auto compiledStep = tnp::function(step, {.name = "step"});
  const std::int64_t batches = data.labels.size() / kBatchSize;
  Training state = initialState(dtype);
  for (int epoch = 1; epoch <= kEpochs; ++epoch) {
    const auto start = std::chrono::steady_clock::now();
    state.totalLoss = tnp::zeros_like(state.totalLoss);
    // The files are in random order already, so a batch can be a view.
    for (std::int64_t batch = 0; batch < batches; ++batch) {
      const tnp::Slice rows =
          tnp::slice((batch * kBatchSize) + rank, (batch + 1) * kBatchSize, ranks);
      state = compiledStep(state, {.images = data.images(rows), .labels = data.labels(rows)});
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    log << "epoch " << epoch << '/' << kEpochs << ": loss " << std::setprecision(4)
        << (state.totalLoss / batches).item<double>() << ", " << std::setprecision(2)
        << elapsed.count() << " s\n"
        << std::flush;
  }
  return state.model;
}

double accuracy(const Classifier &model, const Dataset &data) {
  return tnp::mean(tnp::argmax(logits(model, data.images), 1) == data.labels).item<double>();
}

} // namespace tour
