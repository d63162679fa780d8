// The attributes that hold extents, and the syntax of an extent.
#pragma once

#include "Core/Extents.h"

#include "mlir/IR/Attributes.h"
#include "mlir/IR/OpImplementation.h"

#define GET_ATTRDEF_CLASSES
#include "NDArray/IR/Attributes.h.inc"

namespace tnp::nd {

/// An expression alone: `10`, or `#n0 - 1`.
mlir::ParseResult parseExtent(mlir::AsmParser &parser, Extent &extent);
void printExtent(mlir::AsmPrinter &printer, mlir::MLIRContext *context, Extent extent);

/// `custom<Extent>` in the format of an op.
mlir::ParseResult parseExtent(mlir::AsmParser &parser, ExtentAttr &extent);
void printExtent(mlir::AsmPrinter &printer, mlir::Operation *op, ExtentAttr extent);

/// `custom<Extents>` in the format of an op: `[0, #s1]`.
mlir::ParseResult parseExtents(mlir::AsmParser &parser, ExtentsAttr &extents);
void printExtents(mlir::AsmPrinter &printer, mlir::Operation *op, ExtentsAttr extents);

} // namespace tnp::nd
