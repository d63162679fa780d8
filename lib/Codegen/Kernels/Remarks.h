// Says why an optimization was refused. `tnp-opt --remarks-filter-missed=fusion` shows these.
#pragma once

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"
#include "mlir/IR/Remarks.h"

#include <optional>

namespace tnp::codegen {

/// Why something cannot be done. It is empty if it can.
using Refusal = std::optional<llvm::StringRef>;

/// Reports that `op` misses an optimization of `category`. It costs nothing unless someone listens.
inline void remarkMissed(mlir::Operation *op, llvm::StringRef category, llvm::StringRef what,
                         llvm::StringRef reason) {
  if (op->getContext()->getRemarkEngine())
    mlir::remark::missed(op->getLoc(), mlir::remark::RemarkOpts::name(what).category(category))
        << mlir::remark::reason("{0}", reason);
}

/// Reports that fusion leaves the result of `op` in memory. `explain` shows `reason` to users, so
/// it speaks of arrays and NumPy's functions, and not of the IR.
inline void remarkStored(mlir::Operation *op, llvm::StringRef reason) {
  if (op->getContext()->getRemarkEngine())
    mlir::remark::missed(op->getLoc(), mlir::remark::RemarkOpts::name("Stored").category("fusion"))
        << mlir::remark::reason("{0}", reason)
        << mlir::remark::detail::Remark::Arg(
               "Type", mlir::Attribute(mlir::TypeAttr::get(op->getResult(0).getType())));
}

} // namespace tnp::codegen
