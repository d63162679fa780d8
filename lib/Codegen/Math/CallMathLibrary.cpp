// Replaces elementary functions by calls of SLEEF, a register at a time.
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/LoopBuilder.h"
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

static void replaceByCalls(Operation *op, int64_t vectorBytes, bool isArm) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  const Type element = getElementTypeOrSelf(op->getResult(0));
  const int64_t width = widthOf(op->getResult(0)), bytes = element.getIntOrFloatBitWidth() / 8;
  const int64_t lanes = width == 1 ? 1
                                   : std::clamp<int64_t>(llvm::bit_ceil<uint64_t>(width),
                                                         16 / bytes, vectorBytes / bytes);
  const std::string name = nameOf(op, element, lanes, isArm || vectorBytes > 16, isArm);
  const auto shuffle = [&](Value first, Value second, int64_t count, auto laneOf) -> Value {
    return vector::ShuffleOp::create(b, first, second,
                                     llvm::map_to_vector(llvm::seq(count), laneOf));
  };
  Value result;
  for (int64_t done = 0; done < width; done += lanes) {
    // Spare lanes repeat the last one, since other values could take a slow path.
    const auto pieces = llvm::map_to_vector(op->getOperands(), [&](Value whole) {
      return width == lanes ? whole : shuffle(whole, whole, lanes, [&](int64_t lane) {
        return std::min(done + lane, width - 1);
      });
    });
    const Value piece = callRuntime(b, name, typeAtWidth(element, lanes), pieces).front();
    result = width == lanes ? piece
                            : shuffle(result ? result : piece, piece, std::min(done + lanes, width),
                                      [](int64_t lane) { return lane; });
  }
  IRRewriter(op).replaceOp(op, result);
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
      if (!givesLanes(op))
        return;
      if (auto apply = dyn_cast<ordered::ApplyOp>(op))
        callForEachLane(apply);
      else if (needsLibrary(op))
        replaceByCalls(op, vectorBytes, isArm);
    });
  }
};

} // namespace
} // namespace tnp::codegen
