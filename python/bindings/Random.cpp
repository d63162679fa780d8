// `tnp.random.Generator`.
#include "Bindings.h"
#include "Extents.h"
#include "NumberClasses.h"

namespace tnp::python {

using random::Generator;

/// NumPy's `SeedSequence` mixes a list of integers, and what it has spawned, into one.
static nb::object asOneInteger(nb::handle seed) {
  const bool isList = PySequence_Check(seed.ptr()) && !PyUnicode_Check(seed.ptr()) &&
                      nb::cast<int>(nb::getattr(seed, "ndim", nb::int_(1))) > 0;
  const nb::object sequence =
      isList ? numpy().attr("random").attr("SeedSequence")(numpy().attr("asarray")(seed, "O"))
             : nb::borrow(seed);
  return nb::hasattr(sequence, "generate_state")
             ? sequence.attr("generate_state")(1, fromDType(uint64)).attr("item")()
             : sequence;
}

static std::uint64_t toSeed(nb::handle seed) {
  const nb::object number = nb::steal(PyNumber_Index(asOneInteger(seed).ptr()));
  if (!number)
    nb::raise_python_error();
  if (std::uint64_t value = 0; nb::try_cast(number, value))
    return value;
  throw ValueError(std::string("seed: needs an integer from 0 to 2**64 - 1, got ") +
                   nb::str(number).c_str());
}

template <auto Draw>
static Array ofSize(const Generator &self, const MaybeShape &size, MaybeDType dtype) {
  return (self.*Draw)(size.value_or(Shape()), dtype.value_or(float64));
}

template <auto Draw, class... Parameters>
static Array member(const Generator &self, const Parameters &...parameters) {
  return (self.*Draw)(parameters...);
}

static Array integers(const Generator &self, const Operand &low, const Operand &high,
                      const MaybeShape &size, MaybeDType dtype, bool endpoint) {
  const bool hasHigh = !high.source().is_none();
  return self.integers(hasHigh ? toWholeNumbers(low) : 0, toWholeNumbers(hasHigh ? high : low),
                       size, dtype.value_or(int64), endpoint);
}

static Array choice(const Generator &self, const Array &a, const MaybeShape &size, bool replace,
                    const MaybeArray &p, std::int64_t axis) {
  if (axis == 0)
    return self.choice(a, size.value_or(Shape()), replace, p);
  return take(a, self.choice(extentOf(a, axis), size.value_or(Shape()), replace, p), axis);
}

static Array permutation(const Generator &self, const Array &x, std::int64_t axis) {
  return axis == 0 ? self.permutation(x) : take(x, self.permutation(extentOf(x, axis)), axis);
}

static Array multivariateNormal(const Generator &self, const Array &mean, const Array &cov,
                                const MaybeShape &size) {
  return self.multivariate_normal(mean, cov, size.value_or(Shape()));
}

void bindRandom(nb::module_ &m) {
  const auto size = optional("size"), dtype = optional("dtype"), seed = optional("seed");
  const auto axis = "axis"_a = 0;
  nb::class_<Generator> generator(m, "_Generator", "The base of `tnp.random.Generator`.");
  const auto def = [&](const char *name, auto function, const auto &...arguments) {
    generator.def(name, glue(function), docOf(name), arguments...);
  };
  def("random", ofSize<&Generator::random>, size, dtype);
  def("standard_normal", ofSize<&Generator::standard_normal>, size, dtype);
  def("uniform", member<&Generator::uniform, Array, Array, MaybeShape>, "low"_a = 0.0,
      "high"_a = 1.0, size);
  def("normal", member<&Generator::normal, Array, Array, MaybeShape>, "loc"_a = 0.0,
      "scale"_a = 1.0, size);
  def("poisson", member<&Generator::poisson, Array, MaybeShape>, "lam"_a = 1.0, size);
  def("binomial", member<&Generator::binomial, Array, Array, MaybeShape>, "n"_a, "p"_a, size);
  def("exponential", member<&Generator::exponential, Array, MaybeShape>, "scale"_a = 1.0, size);
  def("gamma", member<&Generator::gamma, Array, Array, MaybeShape>, "shape"_a, "scale"_a = 1.0,
      size);
  def("beta", member<&Generator::beta, Array, Array, MaybeShape>, "a"_a, "b"_a, size);
  def("multivariate_normal", multivariateNormal, "mean"_a, "cov"_a, size);
  def("integers", integers, "low"_a, optional("high"), size, dtype, "endpoint"_a = false);
  def("choice", choice, "a"_a, size, "replace"_a = true, optional("p"), axis);
  def("permutation", permutation, "x"_a, axis);
  generator.def("permuted", glue<Out>(member<&Generator::permuted, Array, MaybeInt>),
                docOf("permuted"), "x"_a, nb::kw_only(), optional("axis"), optional("out"));
  generator
      .def(
          "__init__",
          [](Generator *self, nb::handle value) {
            new (self)
                Generator(nb::isinstance<Generator>(value) ? nb::cast<Generator>(value)
                                                           : Generator(unlessNone<toSeed>(value)));
          },
          seed)
      .def(
          "seed",
          [](const Generator &self, nb::handle value) { self.seed(unlessNone<toSeed>(value)); },
          docOf("seed"), seed)
      .def("spawn", &Generator::spawn, docOf("spawn"), "n_children"_a)
      .def("_get_state", &Generator::get_state)
      .def("_set_state", &Generator::set_state)
      .def("_shuffle", &Generator::shuffle)
      .def("_clone", &Generator::clone);
  m.def("_global_generator", random::global);
}

} // namespace tnp::python
