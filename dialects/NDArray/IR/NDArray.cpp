// Defines the dialect, and all that ODS generates for it.
#include "NDArray/IR/NDArray.h"

#include "NDArray/IR/Fields.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FoldInterfaces.h"

#include "NDArray/IR/Dialect.cpp.inc"
#include "NDArray/IR/Enums.cpp.inc"
#include "NDArray/IR/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "NDArray/IR/Ops.cpp.inc"

using namespace mlir;

namespace tnp::nd {
namespace {

/// Each op's definition checks it against Core. This checks that Core has nothing without an op,
/// under the name by which `createOp` and `createControl` look it up.
template <class... Ops> struct Coverage {
  static constexpr bool hasOp(std::string_view name) {
    constexpr size_t kPrefix = NDArrayDialect::getDialectNamespace().size() + 1;
    return ((std::string_view(Ops::getOperationName()).substr(kPrefix) == name) || ...);
  }
  template <class... Primitives>
  static constexpr bool hasOps(std::type_identity<std::variant<core::Arithmetic, Primitives...>>) {
    return (hasOp(Primitives::kName) && ...);
  }
};

using AllOps = Coverage<
#define GET_OP_LIST
#include "NDArray/IR/Ops.cpp.inc"
    >;

static_assert(AllOps::hasOps(std::type_identity<core::Primitive>()), "each primitive needs an op");
static_assert(std::ranges::all_of(core::kOpcodes, AllOps::hasOp, &core::OpcodeInfo::name),
              "each opcode needs an op");
static_assert(std::ranges::all_of(core::Control::kNames, AllOps::hasOp),
              "each kind of control needs an op");

/// The type of a constant may mention the symbols of a `with_extents`, so none is hoisted past one.
struct FoldInterface : DialectFoldInterface {
  using DialectFoldInterface::DialectFoldInterface;

  bool shouldMaterializeInto(Region *region) const final {
    return isa<WithExtentsOp>(region->getParentOp());
  }
};

} // namespace

void NDArrayDialect::initialize() {
  registerAttributes();
  addInterfaces<FoldInterface>();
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
