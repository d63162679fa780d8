// Defines the dialect, and all that ODS generates for it.
#include "NDArray/IR/NDArray.h"

#include "mlir/IR/Builders.h"

#include "NDArray/IR/Dialect.cpp.inc"
#include "NDArray/IR/Enums.cpp.inc"
#include "NDArray/IR/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "NDArray/IR/Ops.cpp.inc"

using namespace mlir;

namespace tnp::nd {

void NDArrayDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "NDArray/IR/Ops.cpp.inc"
      >();
}

Operation *NDArrayDialect::materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                               Location location) {
  return ConstantOp::create(builder, location, type, cast<TypedAttr>(value));
}

} // namespace tnp::nd
