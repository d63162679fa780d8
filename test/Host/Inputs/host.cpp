// Prints sums over arrays of the length in its second argument: computed eagerly if its first is
// "eager", and otherwise by a compiled gradient of a map. For "half" it prints float16 squares.
#include <tnp/tnp.h>

#include <iostream>
#include <string>

int main(int, char **argv) {
  using tnp::Array;
  // Then only the end of the program flushes it, which tnp must not prevent.
  std::ios::sync_with_stdio(false);
  const auto sumOfSquares = [](const Array &x) {
    return tnp::sum(tnp::vectorized_map([](const Array &row) { return row * row; }, x));
  };
  try {
    const Array x = tnp::arange(std::stoi(argv[2]), tnp::float64);
    if (std::string(argv[1]) == "eager")
      std::cout << tnp::sum(x * x) << '\n';
    else if (std::string(argv[1]) == "half")
      std::cout << tnp::square(x.astype(tnp::float16)) << '\n';
    else
      std::cout << tnp::function(tnp::grad(sumOfSquares), {.name = "../slope"})(x) << '\n';
  } catch (const tnp::Error &error) {
    std::cout << "error: " << error.what() << '\n';
  }
}
