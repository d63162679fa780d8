// How Python objects become the arguments of tnp's C++ functions, and back.
#pragma once

#include "NDArray.h"

#include <tnp/detail/conversions.h>
#include <tnp/tnp.h>

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

namespace tnp::python {

using Arrays = std::vector<Array>;
using MaybeArray = std::optional<Array>;
using MaybeDType = std::optional<DType>;
using MaybeExtent = std::optional<ExtentLike>;
using MaybeInt = std::optional<std::int64_t>;
using MaybeShape = std::optional<Shape>;

/// Anything that `asarray` takes. Conversion waits until `get`, so that its errors keep their
/// cause.
class Operand {
public:
  explicit Operand(nb::handle object = {}) : object(object) {}

  /// A Python number is weak, and another library's array is shared.
  const Array &get() const;
  /// The same, but an integer beyond 64 bits can become a float to meet a float.
  const Array &beside(const Operand &other) const;
  /// The same as `get`, but it keeps no hold on the buffer, which a write may want to itself.
  Array take() const;
  nb::handle source() const { return object; }

private:
  nb::handle object;
  mutable std::optional<Array> converted;
};

nb::handle numpy();
/// The value of NumPy's `asarray`. If that is on memory of `object`'s, `writes` says whether it may
/// be written to.
Array toArray(nb::handle object, std::optional<DType> dtype = {}, std::optional<bool> copy = {},
              detail::Writes *writes = nullptr);
/// `object` if it is a `tnp.ndarray`. Else one that shares its memory, or a weak one for a number.
nb::object toNDArray(nb::handle object);
/// What a write to `object`, an array of tnp's or of NumPy's, goes to. Throws a TypeError if none.
Variable toVariable(nb::handle object);
Arrays toArrays(nb::handle items);
/// The items between the brackets of `x[key]`.
std::vector<Index> toIndices(nb::handle key);
/// The keyword `where`, which is nothing for True.
MaybeArray toMask(nb::handle where);
/// Whether it is one of Python's own numbers, which are weak. NumPy's float64 derives from one.
bool isPythonNumber(nb::handle object);
Scalar toScalar(nb::handle number);
/// Nothing if tnp has no such dtype.
std::optional<DType> findDType(nb::handle dtype);
DType toDType(nb::handle dtype);
nb::handle fromDType(DType dtype);
/// An integer of any size, as the nearest of 64 bits.
std::int64_t toClamped(nb::handle integer);
/// `float(number)`
double toReal(nb::handle number);
/// `toClamped`, but a traced integer is not read.
ExtentLike toExtent(nb::handle integer);
/// An integer, or an iterable of integers. Each may be traced.
Shape toShape(nb::handle extents);
/// An `int`; or a traced weak integer, if it is known only at run time.
nb::object fromExtent(Extent extent);
/// A tuple of those.
nb::tuple fromShape(const Shape &shape);

/// An argument that `Convert` makes from a Python object when it is used. A caster itself cannot
/// throw, so it could say only that no overload fits.
template <class T, T (*Convert)(nb::handle)> struct Lazy {
  operator T() const { return Convert(object); }
  nb::handle object;
};

Axes toAxes(nb::handle axes);

inline Array toOperand(nb::handle object) { return Operand(object).get(); }
inline bool toFlag(nb::handle object) { return static_cast<bool>(nb::bool_(object)); }

template <auto Convert> auto unlessNone(nb::handle object) {
  return object.is_none() ? std::nullopt : std::optional(Convert(object));
}

using ArrayList = Lazy<Arrays, toArrays>;
using AxesLike = Lazy<Axes, toAxes>;
using Count = Lazy<std::int64_t, toClamped>;
using DTypeLike = Lazy<DType, toDType>;
using Flag = Lazy<bool, toFlag>;
using OptionalDType = Lazy<MaybeDType, unlessNone<toDType>>;
using OptionalOperand = Lazy<MaybeArray, unlessNone<toOperand>>;
using OptionalReal = Lazy<std::optional<double>, unlessNone<toReal>>;
using OptionalShape = Lazy<MaybeShape, unlessNone<toShape>>;
using OptionalSize = Lazy<MaybeExtent, unlessNone<toExtent>>;
using Real = Lazy<double, toReal>;
using ShapeLike = Lazy<Shape, toShape>;
using Size = Lazy<ExtentLike, toExtent>;
using Target = Lazy<Variable, toVariable>;

// Keywords that change no value. Each refuses what tnp cannot honour.

struct Out {
  static constexpr const char *kName = "out";
  void check() const;
  /// `result`, which is an array or a tuple of them; or what it has been written to.
  nb::object deliver(nb::object result) const;
  nb::handle object;
};

struct Order {
  static constexpr const char *kName = "order";
  void check() const;
  /// The `tnp.ndarray` `array`, or a copy of it if it does not have the layout "C" or "F" asks for.
  nb::object arrange(nb::object array, std::optional<bool> copy = {}) const;
  nb::handle object;
};

struct Placement {
  static constexpr const char *kName = "device";
  /// Unless it is None, this opens a scope of the device, which ends with this object.
  void check();
  Device get() const;
  nb::handle object;
  std::shared_ptr<DeviceScope> scope = {};
};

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
TNP_ANY_OBJECT_CASTER(ShapeLike, "int | collections.abc.Sequence[int]");
TNP_ANY_OBJECT_CASTER(ArrayList, "collections.abc.Iterable[numpy.typing.ArrayLike]");
TNP_ANY_OBJECT_CASTER(Flag, "bool");
TNP_ANY_OBJECT_CASTER(OptionalOperand, "numpy.typing.ArrayLike");
TNP_ANY_OBJECT_CASTER(Order, "str");
TNP_ANY_OBJECT_CASTER(Out, "typing.Any");
TNP_ANY_OBJECT_CASTER(Target, "ndarray | numpy.typing.NDArray[typing.Any]");
TNP_ANY_OBJECT_CASTER(Placement, "Device | str");
TNP_ANY_OBJECT_CASTER(Count, "int");
TNP_ANY_OBJECT_CASTER(Size, "int");
TNP_ANY_OBJECT_CASTER(OptionalSize, "int");
TNP_ANY_OBJECT_CASTER(Real, "float");
TNP_ANY_OBJECT_CASTER(OptionalReal, "float");
