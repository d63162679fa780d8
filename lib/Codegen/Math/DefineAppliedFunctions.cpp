// Defines each function that an `ordered.apply` names, once for the module, and calls it.
#include "Codegen/Math/ComplexMath.h"
#include "Codegen/Math/Gcd.h"
#include "Codegen/Math/Lanes.h"
#include "Codegen/Passes.h"
#include "Core/Abi.h"
#include "Ordered/Ordered.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_DEFINEAPPLIEDFUNCTIONSPASS
#include "Codegen/Passes.h.inc"

/// The results of the function `name`, or none if there is no such function of these arguments.
static Exprs emitBody(std::string_view name, ArrayRef<Expr> arguments) {
  if (name == core::infoOf(core::Opcode::Gcd).name)
    return arguments.size() == 2 && !arguments[0].isFloat()
               ? Exprs{emitGcd(arguments[0], arguments[1])}
               : Exprs();
  const auto *info = std::ranges::find(core::kOpcodes, name, &core::OpcodeInfo::name);
  if (info == core::kOpcodes.end() || std::ssize(arguments) != 2 * int64_t{info->arity} ||
      !arguments[0].elementType().isF64())
    return {};
  const std::optional<Complex> result = emitComplexFunction(
      static_cast<core::Opcode>(info - core::kOpcodes.begin()), {arguments[0], arguments[1]},
      {arguments.take_back(2)[0], arguments.back()});
  return result ? Exprs{result->x, result->y} : Exprs();
}

/// Defines the function that `use` needs, on vectors of `lanes`.
static LogicalResult define(ModuleOp module, StringRef symbol, ordered::ApplyOp use,
                            int64_t lanes) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(module.getLoc(), module.getBody());
  const Type type = typeAtWidth(getElementTypeOrSelf(use.getResult(0)), lanes);
  auto function =
      func::FuncOp::create(b, symbol,
                           b.getFunctionType(SmallVector<Type>(use.getNumOperands(), type),
                                             SmallVector<Type>(use.getNumResults(), type)));
  function.setPrivate();
  // A GPU's compiler would copy a complex function, which is long, into each call.
  function.setNoInline(isa<FloatType>(getElementTypeOrSelf(type)));
  b.setInsertionPointToEnd(function.addEntryBlock());
  const Exprs results =
      emitBody(use.getFunction(), llvm::map_to_vector(function.getArguments(),
                                                      [&](Value value) { return Expr(b, value); }));
  if (results.size() != use.getNumResults())
    return use.emitOpError("names no function of this type");
  func::ReturnOp::create(b, llvm::to_vector_of<Value>(results));
  return success();
}

namespace {

struct DefineAppliedFunctionsPass
    : impl::DefineAppliedFunctionsPassBase<DefineAppliedFunctionsPass> {
  using DefineAppliedFunctionsPassBase::DefineAppliedFunctionsPassBase;

  void runOnOperation() override {
    llvm::MapVector<StringAttr, SmallVector<ordered::ApplyOp>> usesOf;
    getOperation().walk([&](ordered::ApplyOp op) {
      const std::string symbol = llvm::formatv("{0}{1}_{2}", abi::kApplyPrefix, op.getFunction(),
                                               getElementTypeOrSelf(op.getResult(0)));
      usesOf[StringAttr::get(&getContext(), symbol)].push_back(op);
    });
    for (auto &[symbol, uses] : usesOf) {
      const int64_t lanes = lanesFor(uses);
      if (failed(define(getOperation(), symbol, uses.front(), lanes)))
        return signalPassFailure();
      for (ordered::ApplyOp op : uses)
        replaceByCalls(op, symbol, lanes);
    }
  }

  /// One definition serves all widths, since a second would take as long again to compile. It fills
  /// a register, unless no use is that wide.
  int64_t lanesFor(ArrayRef<ordered::ApplyOp> uses) const {
    uint64_t widest = 1;
    for (ordered::ApplyOp op : uses)
      widest = std::max<uint64_t>(widest, widthOf(op.getResult(0)));
    const int64_t bits = getElementTypeOrSelf(uses.front()->getResult(0)).getIntOrFloatBitWidth();
    return std::clamp<int64_t>(8 * vectorBytes / bits, 1,
                               static_cast<int64_t>(std::bit_ceil(widest)));
  }
};

} // namespace
} // namespace tnp::codegen
