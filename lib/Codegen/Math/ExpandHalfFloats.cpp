// Turns 16-bit floats into the integers of their bits, once no emitter needs to know their type.
//
// LLVM cannot be left to handle them. Where a CPU has no registers for them, it moves a value by
// converting it to float32 and back, which is slow and quiets a signalling NaN. And it rounds to
// bfloat16 by a call of compiler-rt, or by an instruction that flushes subnormals to zero.
#include "Codegen/Loops/Expr.h"
#include "Codegen/Passes.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPANDHALFFLOATSPASS
#include "Codegen/Passes.h.inc"

static bool holdsHalves(Type type) {
  return isa<Float16Type, BFloat16Type>(getElementTypeOrSelf(type));
}

/// `type`, with i16 in the place of a 16-bit float.
static Type asBits(Type type) {
  if (!holdsHalves(type))
    return type;
  const Type bits = IntegerType::get(type.getContext(), 16);
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(bits) : bits;
}

static TypedAttr asBits(TypedAttr constant) {
  if (auto number = dyn_cast<FloatAttr>(constant))
    return IntegerAttr::get(asBits(number.getType()), number.getValue().bitcastToAPInt());
  auto elements = cast<DenseElementsAttr>(constant);
  return elements.bitcast(asBits(elements.getElementType()));
}

/// A bfloat16 is the upper half of a float32.
static Expr extendBFloat16(Expr x) {
  Builder &b = x.builder();
  const Expr bits = x.cast<arith::BitcastOp>(b.getI16Type()).cast<arith::ExtUIOp>(b.getI32Type());
  return (bits << 16).cast<arith::BitcastOp>(b.getF32Type());
}

static Expr roundToBFloat16(Expr x) {
  constexpr int64_t kJustUnderHalf = 0x7FFF, kQuietBit = 0x400000;
  Builder &b = x.builder();
  const Expr bits = x.cast<arith::BitcastOp>(b.getI32Type());
  // A tie carries into the upper half only if that is odd, so it rounds to even.
  const Expr nearest = bits + bits.integer(kJustUnderHalf) + ((bits >> 16) & bits.integer(1));
  // A NaN whose payload is all in the lower half must not become an infinity.
  return (select(x.isNan(), bits | bits.integer(kQuietBit), nearest) >> 16)
      .cast<arith::TruncIOp>(b.getI16Type())
      .cast<arith::BitcastOp>(b.getBF16Type());
}

static void expandBFloat16Conversion(Operation *op) {
  if (!isa<arith::ExtFOp, arith::TruncFOp>(op))
    return;
  ImplicitLocOpBuilder b(op->getLoc(), op);
  const Expr x(b, op->getOperand(0));
  const Type from = x.elementType(), to = getElementTypeOrSelf(op->getResult(0));
  if (from.isBF16() && to.isF32())
    IRRewriter(op).replaceOp(op, Value(extendBFloat16(x)));
  else if (from.isF32() && to.isBF16())
    IRRewriter(op).replaceOp(op, Value(roundToBFloat16(x)));
}

/// Whether `op` takes its floats as numbers. Any other op only moves them, and works as well on
/// their bits. In what the pipelines emit, these are float16's conversions and the tensor cores.
static bool computes(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect, NVVM::NVVMDialect>(
             op->getDialect()) &&
         !isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp>(op);
}

/// Puts a bitcast on each 16-bit float that enters or leaves `op`, so that the op keeps its types
/// when all around it change. Appends the values that stand for its results to `retyped`.
static void isolate(Operation *op, SmallVectorImpl<Value> &retyped) {
  ImplicitLocOpBuilder b(op->getLoc(), op);
  for (OpOperand &operand : op->getOpOperands())
    if (const Type type = operand.get().getType(); holdsHalves(type))
      operand.set(arith::BitcastOp::create(b, type, operand.get()));
  b.setInsertionPointAfter(op);
  for (Value result : op->getResults())
    if (holdsHalves(result.getType())) {
      auto bits = arith::BitcastOp::create(b, result.getType(), result);
      result.replaceAllUsesExcept(bits, bits);
      retyped.push_back(bits);
    }
}

/// Makes the attributes of `op` agree with the new types of its values.
static void updateAttributes(Operation *op) {
  if (auto constant = dyn_cast<arith::ConstantOp>(op); constant && holdsHalves(constant.getType()))
    constant.setValueAttr(asBits(constant.getValue()));
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    const auto convert = [](ArrayRef<Type> types) {
      return llvm::map_to_vector(types, [](Type type) { return asBits(type); });
    };
    function.setType(function.cloneTypeWith(convert(function.getArgumentTypes()),
                                            convert(function.getResultTypes())));
  }
}

namespace {

struct ExpandHalfFloatsPass : impl::ExpandHalfFloatsPassBase<ExpandHalfFloatsPass> {
  void runOnOperation() override {
    getOperation().walk(expandBFloat16Conversion);

    // No value changes its type until the walk is over, since `isolate` has to see the old ones.
    SmallVector<Value> retyped;
    const auto collect = [&](ValueRange values) {
      llvm::copy_if(values, std::back_inserter(retyped),
                    [](Value value) { return holdsHalves(value.getType()); });
    };
    getOperation().walk([&](Operation *op) {
      if (computes(op))
        return isolate(op, retyped);
      updateAttributes(op);
      collect(op->getResults());
      for (Region &region : op->getRegions())
        for (Block &block : region)
          collect(block.getArguments());
    });
    if (retyped.empty())
      return markAllAnalysesPreserved();
    for (Value value : retyped)
      value.setType(asBits(value.getType()));

    getOperation().walk([](arith::BitcastOp op) {
      if (op.getType() == op.getIn().getType())
        IRRewriter(op).replaceOp(op, op.getIn());
    });
  }
};

} // namespace
} // namespace tnp::codegen
