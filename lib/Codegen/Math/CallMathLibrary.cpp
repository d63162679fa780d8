// Replaces elementary functions by calls of SLEEF, a register at a time.
#include "Codegen/Math/Lanes.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tnp::codegen {

#define GEN_PASS_DEF_CALLMATHLIBRARYPASS
#include "Codegen/Passes.h.inc"

/// Within each of the families `finz` (with FMA) and `cinz` (without), all widths give the same
/// bits. `u10` is accurate to 1 ULP, and `u15` to 1.5.
static std::string nameOf(Operation *op, Type element, int64_t lanes, bool hasFma, bool isArm) {
  const int64_t bits = lanes * element.getIntOrFloatBitWidth();
  const StringRef extension = lanes == 1    ? (hasFma ? "purecfma" : "purec")
                              : isArm       ? "advsimd"
                              : bits == 128 ? (hasFma ? "avx2128" : "sse2")
                              : bits == 256 ? "avx2"
                                            : "avx512f";
  return llvm::formatv("{0}{1}_{2}{3}{4}_u{5}{6}", abi::kMathPrefix, hasFma ? "finz" : "cinz",
                       isa<math::PowFOp>(op) ? "pow" : op->getName().stripDialect(),
                       element.isF32() ? 'f' : 'd', lanes, isa<math::ErfcOp>(op) ? 15 : 10,
                       extension);
}

/// Every function of the math dialect on floats does, but those that are an instruction or a few.
static bool needsLibrary(Operation *op) {
  using namespace math;
  return isa<MathDialect>(op->getDialect()) &&
         isa<Float32Type, Float64Type>(getElementTypeOrSelf(op->getResult(0))) &&
         !isa<AbsFOp, CeilOp, CopySignOp, FloorOp, FmaOp, RoundEvenOp, SqrtOp, TruncOp>(op);
}

static void callLibrary(Operation *op, int64_t vectorBytes, bool isArm) {
  const Type element = getElementTypeOrSelf(op->getResult(0));
  const int64_t width = widthOf(op->getResult(0)), bytes = element.getIntOrFloatBitWidth() / 8;
  // The library has each function for one lane, and for each size of register from 16 bytes on.
  const int64_t lanes = width == 1 ? 1
                                   : std::clamp<int64_t>(llvm::bit_ceil<uint64_t>(width),
                                                         16 / bytes, vectorBytes / bytes);
  replaceByCalls(op, nameOf(op, element, lanes, isArm || vectorBytes > 16, isArm), lanes);
}

/// Whether it gives one scalar, or one row of lanes.
static bool givesLanes(Operation *op) {
  if (op->getNumResults() != 1)
    return false;
  auto vector = dyn_cast<VectorType>(op->getResult(0).getType());
  return vector ? vector.getRank() == 1 && vector.getNumElements() > 1
                : op->getResult(0).getType().isIntOrFloat();
}

namespace {

struct CallMathLibraryPass : impl::CallMathLibraryPassBase<CallMathLibraryPass> {
  using CallMathLibraryPassBase::CallMathLibraryPassBase;

  void runOnOperation() override {
    if (!llvm::is_contained({16, 32, 64}, vectorBytes.getValue())) {
      getOperation().emitError("vector-bytes must be 16, 32 or 64");
      return signalPassFailure();
    }
    getOperation().walk([&](Operation *op) {
      if (givesLanes(op) && needsLibrary(op))
        callLibrary(op, vectorBytes, isArm);
    });
  }
};

} // namespace
} // namespace tnp::codegen
