// tnp-tour: shows the API on small arrays, then trains a classifier on Fashion-MNIST.
#include "fashion_mnist.h"
#include "tour.h"

#include <cstdlib>
#include <exception>
#include <iomanip>
#include <iostream>
#include <string_view>

namespace {

using tour::kDefaultFolder;

/// A sound run ends above this, so a lower figure means that something computes wrongly.
constexpr double kRequiredPercent = 85;

int run(const std::filesystem::path &folder) {
  // Reading comes first, so that a bad folder is reported at once.
  const tour::Dataset train = tour::loadDataset(folder, "train");
  const tour::Dataset test = tour::loadDataset(folder, "t10k");

  tour::showArrays();
  tour::showGradients();
  tour::showSigmoid();

  const double percent = 100 * tour::accuracy(tour::trainClassifier(train), test);
  std::cout << "test accuracy: " << std::fixed << std::setprecision(1) << percent << "%\n";
  if (percent >= kRequiredPercent)
    return EXIT_SUCCESS;
  std::cerr << "tnp-tour: the accuracy is under " << kRequiredPercent << "%\n";
  return EXIT_FAILURE;
}

} // namespace

int main(int argc, char **argv) {
  const std::string_view argument = argc > 1 ? argv[1] : kDefaultFolder;
  if (argc > 2 || argument.starts_with('-')) {
    const bool asked = argument == "--help" || argument == "-h";
    (asked ? std::cout : std::cerr)
        << "usage: tnp-tour [DATA_FOLDER]\nDATA_FOLDER holds Fashion-MNIST's four IDX files; by "
        << "default " << kDefaultFolder << '\n';
    return asked ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  try {
    return run(argument);
  } catch (const std::exception &error) {
    std::cerr << "tnp-tour: " << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
