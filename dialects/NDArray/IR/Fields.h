// Converts between a field of one of Core's structs and an attribute, for the code that
// NDArrayParameters.td generates. A new type of field needs one more pair of functions here.
#pragma once

#include "Core/Primitives.h"
#include "NDArray/IR/Attributes.h"
#include "NDArray/IR/Types.h"

#include "mlir/IR/Builders.h"

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace tnp::nd {

/// A struct whose fields are about to be read in. A `Scalar` has no default value.
template <class Struct> Struct blank() { return {}; }
template <> inline core::Constant blank() { return {0, {}}; }

inline void readField(mlir::UnitAttr attribute, bool &field) { field = attribute != nullptr; }
inline void writeField(mlir::Operation *op, mlir::UnitAttr &attribute, bool field) {
  attribute = field ? mlir::UnitAttr::get(op->getContext()) : nullptr;
}

inline void readField(mlir::IntegerAttr attribute, int64_t &field) { field = attribute.getInt(); }
inline void writeField(mlir::Operation *op, mlir::IntegerAttr &attribute, int64_t field) {
  attribute = mlir::Builder(op).getI64IntegerAttr(field);
}

template <class Enum>
  requires std::is_enum_v<Enum>
void readField(mlir::IntegerAttr attribute, Enum &field) {
  field = static_cast<Enum>(attribute.getInt());
}
template <class Enum>
  requires std::is_enum_v<Enum>
void writeField(mlir::Operation *op, mlir::IntegerAttr &attribute, Enum field) {
  attribute = mlir::Builder(op).getI32IntegerAttr(static_cast<int32_t>(field));
}

inline void readField(mlir::DenseI64ArrayAttr attribute, core::Dims &field) {
  field = dimsOf(attribute);
}
inline void writeField(mlir::Operation *op, mlir::DenseI64ArrayAttr &attribute,
                       const core::Dims &field) {
  attribute = mlir::DenseI64ArrayAttr::get(op->getContext(), field);
}

inline void readField(ExtentAttr attribute, Extent &field) { field = attribute.getValue(); }
inline void writeField(mlir::Operation *op, ExtentAttr &attribute, Extent field) {
  attribute = ExtentAttr::get(op->getContext(), field);
}

inline void readField(ExtentsAttr attribute, Shape &field) { field = attribute.getValue(); }
inline void writeField(mlir::Operation *op, ExtentsAttr &attribute, const Shape &field) {
  attribute = ExtentsAttr::get(op->getContext(), field);
}

inline void readField(mlir::StringAttr attribute, std::string &field) { field = attribute.str(); }
inline void writeField(mlir::Operation *op, mlir::StringAttr &attribute, const std::string &field) {
  attribute = mlir::StringAttr::get(op->getContext(), field);
}

/// A number takes the element type of the op's result.
inline void readField(mlir::TypedAttr attribute, Scalar &field) { field = scalarOf(attribute); }
inline void writeField(mlir::Operation *op, mlir::TypedAttr &attribute, Scalar field) {
  attribute = attributeOf(op->getContext(), field, specOf(op->getResult(0)).dtype);
}

/// Whether `Value` has a name in its enum. The compiler spells any other as a cast of a number.
/// -Wswitch would not do, since generated code counts as a system header.
template <auto Value> consteval bool isEnumerator() {
  return std::string_view(__PRETTY_FUNCTION__).find("Value = (") == std::string_view::npos;
}

/// Converts to anything, and so initializes whatever member comes next in an aggregate.
struct AnyField {
  template <class T> operator T() const;
};

/// Whether `Struct` consists of `count` members, and its `fields()`, from which cache keys are
/// made, lists them all: they suffice to initialize it, and one more value would be too many.
template <class Struct> consteval bool hasFields(size_t count) {
  return [count]<class... Fields>(std::type_identity<std::tuple<Fields...>>) {
    return sizeof...(Fields) == count && requires { Struct{std::declval<Fields>()...}; } &&
           !requires { Struct{std::declval<Fields>()..., AnyField{}}; };
  }(std::type_identity<decltype(std::declval<Struct>().fields())>());
}

} // namespace tnp::nd
