// Follows the condition of each raise back through arithmetic.
#include "Codegen/GPU/ExtentChecks.h"

#include "Kernel/Symbols.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace tnp::codegen {

constexpr StringLiteral kMark = "tnp.checks_extents";

static bool dependsOnSymbolsAlone(Value condition) {
  SetVector<Value> slice;
  slice.insert(condition);
  bool hasSymbol = false;
  for (size_t next = 0; next < slice.size(); ++next) {
    Operation *op = slice[next].getDefiningOp();
    if (kernel::symbolOf(slice[next]) || isa_and_present<kernel::ExtentOp>(op))
      hasSymbol = true;
    else if (op && isa_and_present<arith::ArithDialect>(op->getDialect()))
      slice.insert_range(op->getOperands());
    else
      return false;
  }
  return hasSymbol;
}

void markExtentChecks(Operation *root) {
  root->walk([](rt::RaiseOp raise) {
    if (dependsOnSymbolsAlone(raise.getCondition()))
      raise->setDiscardableAttr(kMark, UnitAttr::get(raise.getContext()));
  });
}

bool isExtentCheck(rt::RaiseOp raise) { return raise->hasAttr(kMark); }

} // namespace tnp::codegen
