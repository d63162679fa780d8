// Turns the expressions of extents into `arith` ops, and takes them out of the types.
#include "Codegen/Kernels/ExpandExtents.h"

#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Passes.h"
#include "Core/Assert.h"
#include "Core/Conditions.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/PatternMatch.h"

#include <map>

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPANDEXTENTSPASS
#include "Codegen/Passes.h.inc"

namespace {

class Expansion {
public:
  explicit Expansion(const ImplicitLocOpBuilder &builder) : b(builder) {}

  void define(const core::Atom &symbol, Value value) { atoms[&symbol] = value; }

  /// Its symbols must be defined.
  Value of(Extent extent) {
    Value &value = extents[extent];
    return value ? value : value = compute(extent);
  }

private:
  Value compute(Extent extent) {
    if (extent.is_static())
      return arith::ConstantIntOp::create(b, extent.value(), 64);
    Value sum;
    for (const core::Term &term : core::termsOf(extent)) {
      Value product;
      for (const core::Atom *factor : term.factors)
        product = combine<arith::MulIOp>(product, of(*factor));
      if (term.coefficient != 1)
        product = combine<arith::MulIOp>(product, number(term.coefficient));
      sum = combine<arith::AddIOp>(sum, product);
    }
    const int64_t constant = core::constantOf(extent);
    return constant == 0 ? sum : combine<arith::AddIOp>(sum, number(constant));
  }

  Value number(int64_t value) { return of(Extent(value)); }

  /// `sofar` may be null.
  template <class Op> Value combine(Value sofar, Value next) {
    return sofar ? Op::create(b, sofar, next) : next;
  }

  /// Atoms nest, and one may occur many times over.
  Value of(const core::Atom &atom) {
    if (const Value found = atoms.lookup(&atom))
      return found;
    const Value value = compute(atom);
    return atoms[&atom] = value;
  }

  Value compute(const core::Atom &atom) {
    TNP_ASSERT(!atom.isSymbol(), "each symbol has been given its value");
    const Value operand = of(atom.operand);
    if (atom.kind == core::Atom::Kind::Quotient)
      return quotient(operand, atom);
    if (atom.kind == core::Atom::Kind::Positive)
      return combine<arith::MaxSIOp>(operand, number(0));
    const Value capped = combine<arith::MinSIOp>(operand, of(atom.highest));
    return combine<arith::MaxSIOp>(capped, of(atom.lowest));
  }

  Value quotient(Value dividend, const core::Atom &atom) {
    const Value divisor = of(atom.divisor);
    const bool isUnsigned =
        surely(core::isAtMost(0, atom.operand)) && surely(core::isAtMost(0, atom.divisor));
    const auto divideBy = [&](Value nonzero) {
      return isUnsigned ? combine<arith::DivUIOp>(dividend, nonzero) : floorDiv(dividend, nonzero);
    };
    if (surely(core::isUnequal(atom.divisor, 0)))
      return divideBy(divisor);
    const Value zero = number(0);
    const Value isZero = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, divisor, zero);
    const Value result = divideBy(arith::SelectOp::create(b, isZero, number(1), divisor));
    return arith::SelectOp::create(b, isZero, zero, result);
  }

  /// Truncation gives one too many where the remainder has another sign than the divisor.
  Value floorDiv(Value dividend, Value divisor) {
    const Value zero = number(0), remainder = combine<arith::RemSIOp>(dividend, divisor);
    const Value isInexact = arith::CmpIOp::create(b, arith::CmpIPredicate::ne, remainder, zero);
    const Value signsDiffer = arith::CmpIOp::create(
        b, arith::CmpIPredicate::slt, combine<arith::XOrIOp>(remainder, divisor), zero);
    const Value excess =
        arith::ExtUIOp::create(b, b.getI64Type(), combine<arith::AndIOp>(isInexact, signsDiffer));
    return combine<arith::SubIOp>(combine<arith::DivSIOp>(dividend, divisor), excess);
  }

  ImplicitLocOpBuilder b;
  DenseMap<const core::Atom *, Value> atoms;
  std::map<Extent, Value, core::ExpressionOrder> extents;
};

/// An emitter asks for an extent wherever it needs one, which may be thousands of times. So those
/// that a function's arguments decide are computed once, at the start of their function, task or
/// launch.
class ExtentExpander {
public:
  Value expand(kernel::ExtentOp op) {
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Expansion inPlace(b);
    Expansion &expansion =
        llvm::all_of(op.getSymbols(), isFunctionArgument) ? sharedFor(op) : inPlace;
    for (auto [symbol, value] : llvm::zip_equal(kernel::symbolsIn(op.getExtent()), op.getSymbols()))
      expansion.define(*symbol, value);
    const Value value = expansion.of(op.getExtent());
    return op.getType().isIndex() ? arith::IndexCastOp::create(b, op.getType(), value) : value;
  }

private:
  static bool isFunctionArgument(Value value) {
    return isa<BlockArgument>(value) && kernel::symbolOf(value);
  }

  Expansion &sharedFor(Operation *op) {
    Region *region = op->getParentRegion();
    while (!isa<FunctionOpInterface, scf::ForallOp, gpu::LaunchOp>(region->getParentOp()))
      region = region->getParentRegion();
    return shared
        .try_emplace(region, ImplicitLocOpBuilder::atBlockBegin(op->getLoc(), &region->front()))
        .first->second;
  }

  std::map<Region *, Expansion> shared;
};

Value expand(kernel::ReshapeOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  SmallVector<Value> extents;
  for (const Extent extent : extentsOf(op.getResult()).extents())
    extents.push_back(
        evaluate(b, extent, [&](const core::Atom &symbol) { return kernel::valueOf(b, symbol); }));
  const auto list = RankedTensorType::get(std::ssize(extents), b.getI64Type());
  return tensor::ReshapeOp::create(b, op.getType(), op.getSource(),
                                   tensor::FromElementsOp::create(b, list, extents));
}

struct ExpandExtentsPass : impl::ExpandExtentsPassBase<ExpandExtentsPass> {
  void runOnOperation() override {
    ExtentExpander extents;
    SmallVector<std::pair<Operation *, Value>> replacements;
    bool hasEncodings = false;
    getOperation().walk([&](Operation *op) {
      hasEncodings |= llvm::any_of(op->getOperandTypes(), [](Type type) {
        return isa<RankedTensorType>(type) && cast<RankedTensorType>(type).getEncoding();
      });
      if (auto extent = dyn_cast<kernel::ExtentOp>(op))
        replacements.emplace_back(op, extents.expand(extent));
      else if (auto reshape = dyn_cast<kernel::ReshapeOp>(op))
        replacements.emplace_back(op, expand(reshape));
      else if (auto bind = dyn_cast<kernel::BindOp>(op))
        replacements.emplace_back(op, bind.getValue());
    });
    // A binding's value may be the result of an earlier one of these ops.
    for (auto [op, value] : llvm::reverse(replacements))
      IRRewriter(op).replaceOp(op, value);
    if (hasEncodings)
      dropEncodings(getOperation());
  }
};

} // namespace

Value evaluate(ImplicitLocOpBuilder &builder, Extent extent,
               function_ref<Value(const core::Atom &)> valueOf) {
  Expansion expansion(builder);
  for (const core::Atom *symbol : kernel::symbolsIn(extent))
    expansion.define(*symbol, valueOf(*symbol));
  return expansion.of(extent);
}

void dropEncodings(Operation *root) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](RankedTensorType type) { return type.dropEncoding(); });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

} // namespace tnp::codegen
