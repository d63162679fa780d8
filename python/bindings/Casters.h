// How Python objects become the arguments of tnp's C++ functions, and back.
#pragma once

#include <tnp/tnp.h>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace tnp::python {
namespace nb = nanobind;

/// Anything that `asarray` takes. Conversion waits until `get`, so that its errors keep their
/// cause.
class Operand {
public:
  explicit Operand(nb::handle object = {}) : object(object) {}

  /// A Python number is weak, and another library's array is shared.
  const Array &get() const;
  nb::handle source() const { return object; }
  /// `result`, or a copy if it might show the later writes of another library's array.
  Array unaliased(Array result) const;

private:
  nb::handle object;
  mutable std::optional<Array> converted;
};

nb::handle numpy();
/// The array that `object` holds, or null if it is no `tnp.ndarray`.
const Array *arrayIn(nb::handle object);
/// NumPy's `asarray`.
Array toArray(nb::handle object, std::optional<DType> dtype = {}, std::optional<bool> copy = {});
using Arrays = std::vector<Array>;
using Operands = nb::typed<nb::iterable, Operand>;
Arrays toArrays(const Operands &items);
Scalar toScalar(nb::handle number);
/// Nothing if tnp has no such dtype.
std::optional<DType> findDType(nb::handle dtype);
DType toDType(nb::handle dtype);
nb::handle fromDType(DType dtype);
/// An integer, or an iterable of integers.
Shape toShape(nb::handle extents);

/// An argument that `Convert` makes from a Python object when it is used. A caster itself cannot
/// throw, so it could say only that no overload fits.
template <class T, T (*Convert)(nb::handle)> struct Lazy {
  operator T() const { return Convert(object); }
  nb::handle object;
};

inline Axes toAxes(nb::handle axes) {
  if (axes.is_none())
    return std::nullopt;
  const Shape list = toShape(axes);
  return std::vector(list.begin(), list.end());
}

inline std::optional<DType> toOptionalDType(nb::handle dtype) {
  return dtype.is_none() ? std::nullopt : std::optional(toDType(dtype));
}

inline std::optional<Shape> toOptionalShape(nb::handle extents) {
  return extents.is_none() ? std::nullopt : std::optional(toShape(extents));
}

using AxesLike = Lazy<Axes, toAxes>;
using DTypeLike = Lazy<DType, toDType>;
using OptionalDType = Lazy<std::optional<DType>, toOptionalDType>;
using OptionalShape = Lazy<std::optional<Shape>, toOptionalShape>;
using ScalarLike = Lazy<Scalar, toScalar>;
using ShapeLike = Lazy<Shape, toShape>;

} // namespace tnp::python

/// Accepts any object as a `Type`, and calls it `Annotation` in signatures.
#define TNP_ANY_OBJECT_CASTER(Type, Annotation)                                                    \
  template <> struct nanobind::detail::type_caster<tnp::python::Type> {                            \
    NB_TYPE_CASTER(tnp::python::Type, const_name(Annotation))                                      \
    bool from_python(handle source, std::uint32_t, cleanup_list *) noexcept {                      \
      value = Value{source};                                                                       \
      return true;                                                                                 \
    }                                                                                              \
  }

TNP_ANY_OBJECT_CASTER(AxesLike, "int | collections.abc.Sequence[int]");
TNP_ANY_OBJECT_CASTER(DTypeLike, "numpy.typing.DTypeLike");
TNP_ANY_OBJECT_CASTER(Operand, "numpy.typing.ArrayLike");
TNP_ANY_OBJECT_CASTER(OptionalDType, "numpy.typing.DTypeLike");
TNP_ANY_OBJECT_CASTER(OptionalShape, "int | collections.abc.Sequence[int]");
TNP_ANY_OBJECT_CASTER(ScalarLike, "float");
TNP_ANY_OBJECT_CASTER(ShapeLike, "int | collections.abc.Sequence[int]");
