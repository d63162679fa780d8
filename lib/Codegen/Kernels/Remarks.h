// Says why an optimization was refused. `tnp-opt --remarks-filter-missed=fusion` shows these.
#pragma once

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

} // namespace tnp::codegen
