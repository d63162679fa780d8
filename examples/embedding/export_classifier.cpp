// Writes a small classifier, with its weights, as an object file and a C header.
#include <tnp/tnp.h>

#include <iostream>

int main(int argc, char **argv) {
  if (argc != 2) {
    std::cerr << "usage: export-classifier PATH\n";
    return 1;
  }
  const tnp::Array weights = tnp::asarray({{1.0, -1.0, 0.0}, {0.0, 1.0, -1.0}}, tnp::float32);
  const auto probabilities = [&](const tnp::Array &features) {
    const tnp::Array odds = tnp::exp(tnp::matmul(features, weights));
    return odds / tnp::sum(odds);
  };
  tnp::function(probabilities).export_to(argv[1], {{2}, tnp::float32}, {.name = "classify"});
}
