// A 784 -> 128 -> 10 ReLU classifier of Fashion-MNIST's images of clothes.
#pragma once

#include <tnp/tnp.h>

#include <filesystem>
#include <string>

namespace tour {

/// Where Debian's dataset-fashion-mnist puts its files.
inline constexpr const char *kDefaultFolder = "/usr/share/datasets/fashion-mnist";

/// uint8 pixels of shape (n, 784), and uint8 classes of shape (n,).
struct Dataset {
  tnp::Array images, labels;
  auto leaves() { return std::tie(images, labels); }
};

/// The parameters of the two layers.
struct Classifier {
  tnp::Array w1, b1, w2, b2;
  auto leaves() { return std::tie(w1, b1, w2, b2); }
};

/// Reads the "train" or "t10k" part of the data. Throws an error that names any file at fault.
Dataset loadDataset(const std::filesystem::path &folder, const std::string &part);
/// Trains from a fixed seed, and prints a line for each epoch.
Classifier trainClassifier(const Dataset &data, tnp::DType dtype = tnp::float32);
/// The share of `data` that `model` labels correctly.
double accuracy(const Classifier &model, const Dataset &data);

} // namespace tour
