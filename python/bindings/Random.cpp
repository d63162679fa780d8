// `tnp.random.Generator`.
#include "Bindings.h"

namespace tnp::python {

using namespace nb::literals;
using random::Generator;

static std::uint64_t toSeed(nb::handle seed) {
  const nb::object number = nb::steal(PyNumber_Index(seed.ptr()));
  if (!number)
    nb::raise_python_error();
  if (std::uint64_t value = 0; nb::try_cast(number, value))
    return value;
  throw ValueError(std::string("seed: needs an integer from 0 to 2**64 - 1, got ") +
                   nb::str(number).c_str());
}

template <auto Draw> static Array ofSize(const Generator &self, OptionalShape size) {
  return (self.*Draw)(unwrap(size).value_or(Shape()));
}

template <auto Draw>
static Array ofTwo(const Generator &self, const Operand &a, const Operand &b, OptionalShape size) {
  return (self.*Draw)(a.get(), b.get(), size);
}

void bindRandom(nb::module_ &m) {
  const auto size = "size"_a = nb::none();
  const auto integers = [](const Generator &self, const Operand &low, const Operand &high,
                           OptionalShape shape, OptionalDType dtype) {
    const Array drawn = high.source().is_none() ? self.integers(0, low.get(), shape)
                                                : self.integers(low.get(), high.get(), shape);
    return astype(drawn, unwrap(dtype).value_or(int64));
  };
  nb::class_<Generator>(m, "_Generator", "A stream of random numbers. Make one with `default_rng`.")
      .def("spawn", &Generator::spawn, "n_children"_a,
           "New generators, independent of this one and of each other.")
      .def("random", ofSize<&Generator::random>, size,
           "float64 samples from 0 up to but without 1.")
      .def("standard_normal", ofSize<&Generator::standard_normal>, size,
           "float64 samples of the standard normal distribution.")
      .def("uniform", ofTwo<&Generator::uniform>, "low"_a = 0.0, "high"_a = 1.0, size,
           "float64 samples from `low` up to `high`.")
      .def("normal", ofTwo<&Generator::normal>, "loc"_a = 0.0, "scale"_a = 1.0, size,
           "Normal samples with mean `loc` and standard deviation `scale`.")
      .def("integers", integers, "low"_a, "high"_a = nb::none(), size, "dtype"_a = nb::none(),
           "Integers from `low` up to but without `high`; from 0 if only one is given.")
      .def(
          "permutation",
          [](const Generator &self, const Operand &x) { return self.permutation(x.get()); }, "x"_a,
          "The rows of `x` in random order; those of `arange(x)` for an integer.");
  m.def("_global_generator", random::global);
  m.def(
      "_new_generator",
      [](nb::handle seed) { return seed.is_none() ? Generator() : Generator(toSeed(seed)); },
      "seed"_a.none());
  m.def("_seed", [](nb::handle seed) { random::seed(toSeed(seed)); });
}

} // namespace tnp::python
