// Turns the expressions of extents into `arith` ops, and takes them out of the types.
#include "Codegen/Kernels/ExpandExtents.h"

#include "Codegen/Kernels/Tensors.h"
#include "Codegen/Passes.h"
#include "Core/Conditions.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/AttrTypeSubElements.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::codegen {
#define GEN_PASS_DEF_EXPANDEXTENTSPASS
#include "Codegen/Passes.h.inc"

namespace {

class Expansion {
public:
  Expansion(ImplicitLocOpBuilder &builder, function_ref<Value(const core::Atom &)> valueOf)
      : b(builder), valueOf(valueOf) {}

  Value of(Extent extent) {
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
    return sum && constant == 0 ? sum : combine<arith::AddIOp>(sum, number(constant));
  }

private:
  Value number(int64_t value) { return arith::ConstantIntOp::create(b, value, 64); }

  /// `sofar` may be null.
  template <class Op> Value combine(Value sofar, Value next) {
    return sofar ? Op::create(b, sofar, next) : next;
  }

  /// Atoms nest, and one may occur many times over.
  Value of(const core::Atom &atom) {
    if (const Value found = known.lookup(&atom))
      return found;
    const Value value = compute(atom);
    return known[&atom] = value;
  }

  Value compute(const core::Atom &atom) {
    if (atom.isSymbol())
      return valueOf(atom);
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

  ImplicitLocOpBuilder &b;
  function_ref<Value(const core::Atom &)> valueOf;
  DenseMap<const core::Atom *, Value> known;
};

Value expand(ImplicitLocOpBuilder &b, kernel::ExtentOp op) {
  const kernel::Symbols symbols = kernel::symbolsIn(op.getExtent());
  const Value value = evaluate(b, op.getExtent(), [&](const core::Atom &symbol) {
    return op.getSymbols()[llvm::find(symbols, &symbol) - symbols.begin()];
  });
  return op.getType().isIndex() ? arith::IndexCastOp::create(b, op.getType(), value) : value;
}

Value expand(ImplicitLocOpBuilder &b, kernel::ReshapeOp op) {
  SmallVector<Value> extents;
  for (const Extent extent : extentsOf(op.getResult()).extents())
    extents.push_back(
        evaluate(b, extent, [&](const core::Atom &symbol) { return kernel::valueOf(b, symbol); }));
  const auto list = RankedTensorType::get(std::ssize(extents), b.getI64Type());
  return tensor::ReshapeOp::create(b, op.getType(), op.getSource(),
                                   tensor::FromElementsOp::create(b, list, extents));
}

template <class Op> void replace(Op op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  op.replaceAllUsesWith(expand(b, op));
  op.erase();
}

struct ExpandExtentsPass : impl::ExpandExtentsPassBase<ExpandExtentsPass> {
  void runOnOperation() override {
    SmallVector<kernel::BindOp> bindings;
    bool hasEncodings = false;
    getOperation().walk([&](Operation *op) {
      hasEncodings |= llvm::any_of(op->getOperandTypes(), [](Type type) {
        return isa<RankedTensorType>(type) && cast<RankedTensorType>(type).getEncoding();
      });
      llvm::TypeSwitch<Operation *>(op)
          .Case<kernel::ExtentOp, kernel::ReshapeOp>([](auto each) { replace(each); })
          .Case([&](kernel::BindOp bind) { bindings.push_back(bind); });
    });
    for (kernel::BindOp bind : bindings) {
      bind.replaceAllUsesWith(bind.getValue());
      bind.erase();
    }
    if (hasEncodings)
      dropEncodings(getOperation());
  }
};

} // namespace

Value evaluate(ImplicitLocOpBuilder &builder, Extent extent,
               function_ref<Value(const core::Atom &)> valueOf) {
  return Expansion(builder, valueOf).of(extent);
}

void dropEncodings(Operation *root) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([](RankedTensorType type) { return type.dropEncoding(); });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

} // namespace tnp::codegen
