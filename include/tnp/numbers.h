// A parameter for positions, counts and fractions, which are often written out in the call.
#pragma once

#include "tnp/creation.h"

#include <initializer_list>

namespace tnp {

/// An array, a number, or numbers in braces: `take(a, {0, 2})`, `pad(a, {{1, 1}, {0, 2}})`.
/// An `Extent` may stand for a number.
class Numbers : public Array {
public:
  Numbers(Array array) : Array(std::move(array)) {}
  Numbers(Scalar number) : Array(number) {}
  template <Number E> Numbers(E number) : Array(number) {}
  template <Number E> Numbers(std::initializer_list<E> numbers) : Array(asarray(numbers)) {}
  template <Number E>
  Numbers(std::initializer_list<std::initializer_list<E>> rows) : Array(asarray(rows)) {}
  template <std::same_as<Extent> E> Numbers(E extent) : Array(extent) {}
  Numbers(std::initializer_list<Extent> extents)
      : Array(asarray(std::vector<Array>(extents.begin(), extents.end()))) {}
  Numbers(std::initializer_list<std::initializer_list<Extent>> rows)
      : Array(asarray(from_rows(rows))) {}

private:
  static std::vector<Array> from_rows(std::initializer_list<std::initializer_list<Extent>> rows) {
    std::vector<Array> arrays;
    for (const std::initializer_list<Extent> row : rows)
      arrays.push_back(Numbers(row));
    return arrays;
  }
};

} // namespace tnp
