// Spells StableHLO's ops by name. Its own library is no part of MLIR, and the generic form that
// this prints is all that its readers need.
#pragma once

#include "NDArray/IR/Control.h"

namespace tnp::hlo {
using nd::Tensor;
using nd::Tensors;

/// Takes any op and any attribute, and checks none.
class OpaqueDialect : public mlir::Dialect {
public:
  mlir::Attribute parseAttribute(mlir::DialectAsmParser &parser, mlir::Type type) const override;

protected:
  OpaqueDialect(llvm::StringRef name, mlir::MLIRContext *context, mlir::TypeID id)
      : Dialect(name, context, id) {
    allowUnknownOperations();
  }
};

struct StableHLODialect : OpaqueDialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(StableHLODialect)
  static llvm::StringRef getDialectNamespace() { return "stablehlo"; }
  explicit StableHLODialect(mlir::MLIRContext *context)
      : OpaqueDialect(getDialectNamespace(), context, mlir::TypeID::get<StableHLODialect>()) {}
};

/// StableHLO's companion, for the elementary functions that it lacks.
struct CHLODialect : OpaqueDialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CHLODialect)
  static llvm::StringRef getDialectNamespace() { return "chlo"; }
  explicit CHLODialect(mlir::MLIRContext *context)
      : OpaqueDialect(getDialectNamespace(), context, mlir::TypeID::get<CHLODialect>()) {}
};

using Attributes = llvm::ArrayRef<mlir::NamedAttribute>;

/// `name` is one of StableHLO's, unless it has a prefix of its own.
mlir::Operation *create(mlir::ImplicitLocOpBuilder &builder, llvm::StringRef name,
                        mlir::TypeRange results, mlir::ValueRange operands,
                        Attributes attributes = {}, unsigned regions = 0);

/// Gives what a region returns, from its arguments.
using Body = llvm::function_ref<Tensor(const Tensors &)>;

/// An op of one result and at least one operand. Its `body`, if any, takes two of their elements.
Tensor make(llvm::StringRef name, const Spec &result, const Tensors &operands,
            Attributes attributes = {}, Body body = nullptr);
/// The same, for a result like the last operand.
Tensor make(llvm::StringRef name, const Tensors &operands);

/// Gives the empty `region` a block.
void define(mlir::ImplicitLocOpBuilder &builder, mlir::Region &region, mlir::TypeRange arguments,
            Body body);

/// `#stablehlo<text>`
mlir::Attribute attribute(mlir::MLIRContext *context, const llvm::Twine &text);

/// A constant of these row-major elements, in tnp's storage.
mlir::Value constant(mlir::ImplicitLocOpBuilder &builder, const Spec &spec, llvm::StringRef bytes);

} // namespace tnp::hlo
