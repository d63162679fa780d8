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
  const auto [w1, b1, w2, b2] =
      tour::trainClassifier(tour::loadDataset(argc > 2 ? argv[2] : tour::kDefaultFolder, "train"));
  if (tnp::distributed::rank() == 0)
    tnp::savez(argv[1], {{"w1", w1}, {"b1", b1}, {"w2", w2}, {"b2", b2}});
} catch (const std::exception &error) {
  std::cerr << "tnp-train: " << error.what() << '\n';
  return EXIT_FAILURE;
}
