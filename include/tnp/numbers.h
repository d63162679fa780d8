// A parameter for positions, counts and fractions, which are often written out in the call.
#pragma once

#include "tnp/creation.h"

#include <initializer_list>

namespace tnp {

/// An array, a number, or numbers in braces: `take(a, {0, 2})`, `pad(a, {{1, 1}, {0, 2}})`.
class Numbers : public Array {
public:
  Numbers(Array array) : Array(std::move(array)) {}
  Numbers(Scalar number) : Array(number) {}
  template <Number E> Numbers(E number) : Array(number) {}
  template <Number E> Numbers(std::initializer_list<E> numbers) : Array(asarray(numbers)) {}
  template <Number E>
  Numbers(std::initializer_list<std::initializer_list<E>> rows) : Array(asarray(rows)) {}
};

} // namespace tnp
