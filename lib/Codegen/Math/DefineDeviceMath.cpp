// Defines the functions of the runtime for code that cannot call it: on a GPU, or in an export.
#include "Codegen/Loops/Calls.h"
#include "Codegen/Loops/Expr.h"
#include "Codegen/Math/ComplexMath.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_DEFINEDEVICEMATHPASS
#include "Codegen/Passes.h.inc"

/// Euclid's algorithm.
static Value emitGcd(LoopBuilder &b, ValueRange operands) {
  const auto goesOn = [&](const Values &pair) {
    return Expr(b, pair[1]) != Expr(b, pair[1]).zero();
  };
  return b
      .foldWhile(operands, goesOn,
                 [&](const Values &pair) {
                   return Values{pair[1], arith::RemUIOp::create(b, pair[0], pair[1])};
                 })
      .front();
}

static LogicalResult define(func::FuncOp function, StringRef name) {
  LoopBuilder b(function.getLoc(), function.getContext());
  b.setInsertionPointToEnd(function.addEntryBlock());
  const bool isComplex = function.getArgument(0).getType().isInteger(128);
  const Value result =
      name == "gcd" ? emitGcd(b, function.getArguments())
      : isComplex   ? emitComplexFunction(b, name, function.getArgument(0), function.getArgument(1))
                    : Value();
  if (!result)
    return function.emitOpError("is no function that can be generated");
  func::ReturnOp::create(b, result);
  function.setNoInline(isComplex);
  return success();
}

static StringRef intrinsicFor(Operation *op) {
  return TypeSwitch<Operation *, StringRef>(op)
      .Case([](math::AbsFOp) { return "llvm.fabs"; })
      .Case([](math::CeilOp) { return "llvm.ceil"; })
      .Case([](math::CopySignOp) { return "llvm.copysign"; })
      .Case([](math::FloorOp) { return "llvm.floor"; })
      .Case([](math::FmaOp) { return "llvm.fma"; })
      .Case([](math::RoundEvenOp) { return "llvm.roundeven"; })
      .Case([](math::SqrtOp) { return "llvm.sqrt"; })
      .Case([](math::TruncOp) { return "llvm.trunc"; })
      .Default(StringRef());
}

namespace {

struct DefineDeviceMathPass : impl::DefineDeviceMathPassBase<DefineDeviceMathPass> {
  void runOnOperation() override {
    getOperation().walk(callForEachLane);
    for (func::FuncOp function : getOperation().getOps<func::FuncOp>())
      if (StringRef name = function.getName(); function.isDeclaration() &&
                                               name.consume_front(abi::kApplyPrefix) &&
                                               failed(define(function, name)))
        return signalPassFailure();
    getOperation().walk([](Operation *op) {
      if (const StringRef name = intrinsicFor(op); !name.empty())
        IRRewriter(op).replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
            op, op->getResult(0).getType(), StringAttr::get(op->getContext(), name),
            op->getOperands());
    });
  }
};

} // namespace

} // namespace tnp::codegen
