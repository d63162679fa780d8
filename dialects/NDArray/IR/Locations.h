// Converts between the locations of instructions and those of ops.
#pragma once

#include "Core/Location.h"

#include "mlir/IR/Location.h"

#include <optional>

namespace tnp::nd {

/// The location of the op for entry `position` of a program's `locations()`, which is `location`.
/// It is an `OpaqueLoc`, with two faces:
/// - People see `"backward"("train/loss"("model.py":42:0))`, less the parts that do not apply.
/// - Passes see the position, which is all that may enter a result that is cached.
mlir::Location importLocation(mlir::MLIRContext *context, const core::Location &location,
                              std::size_t position);

/// The position of the instruction that an op comes from; of the first one, if several were fused.
/// IR that was parsed has none.
std::optional<std::size_t> positionOf(mlir::Location location);

/// That position for an `abi::Failure`. Without one, the failure is the whole function's.
inline std::int64_t failurePositionOf(mlir::Location location) {
  return static_cast<std::int64_t>(positionOf(location).value_or(0));
}

/// A placeholder for that position; or else the file and the line, as far as they are known.
core::Location exportLocation(mlir::Location location);

} // namespace tnp::nd
