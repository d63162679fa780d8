// tnp-train: trains the tour's classifier on all ranks at once, and saves its weights.
//
//   mpirun -n 4 tnp-train WEIGHTS.npz [DATA_FOLDER]
#include "../fashion_mnist.h"

#include <cstdlib>
#include <iostream>

int main(int argc, char **argv) try {
  if (argc < 2 || argc > 3 || argv[1][0] == '-') {
    std::cerr << "usage: tnp-train WEIGHTS.npz [DATA_FOLDER]\n";
    return EXIT_FAILURE;
  }
  // In float32, rounding would send a few ReLUs other ways, and the weights would come to depend on
  // the number of ranks.
  const auto [w1, b1, w2, b2] = tour::trainClassifier(
      tour::loadDataset(argc > 2 ? argv[2] : tour::kDefaultFolder, "train"), tnp::float64);
  if (tnp::distributed::rank() == 0)
    tnp::savez(argv[1], {{"w1", w1}, {"b1", b1}, {"w2", w2}, {"b2", b2}});
} catch (const std::exception &error) {
  std::cerr << "tnp-train: " << error.what() << '\n';
  return EXIT_FAILURE;
}
