// A stage's function takes a pointer for each input and result, the bounds of its rows, and the
// values of its symbols.
#include "Codegen/CPU/StageCaller.h"

#include "Codegen/CPU/Emitters.h"
#include "Codegen/Sweeps/Tiles.h"
#include "Core/Assert.h"
#include "Kernel/Symbols.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;

namespace tnp::codegen {

LogicalResult StageCaller::define(Operation *sweep) {
  auto caller = sweep->getParentOfType<func::FuncOp>();
  for (auto [number, stage] : llvm::enumerate(sweep->getRegion(0).getOps<kernel::DispatchOp>())) {
    LoopBuilder inner(stage.getLoc(), b.getContext());
    Rows rows = anyRowsOf(stage);
    SmallVector<Type> types(stage.getInputs().size() + stage.getNumResults(),
                            b.getType<LLVM::LLVMPointerType>());
    types.append(2 * rows.size(), b.getI64Type());
    func::FuncOp function = functions[stage] = func::FuncOp::create(
        inner, (caller.getName() + "_stage" + Twine(number)).str(), b.getFunctionType(types, {}));
    function.setPrivate();
    symbols.insert(function, caller->getIterator());

    inner.setInsertionPointToEnd(function.addEntryBlock());
    inner.setInsertionPoint(func::ReturnOp::create(inner));
    for (const core::Atom *symbol : kernel::symbolsIn(stage))
      kernel::addSymbolArgument(function, *symbol);
    const ValueRange arguments = function.getArguments().take_front(types.size()),
                     bounds = arguments.take_back(2 * rows.size());
    for (auto [depth, span] : llvm::enumerate(rows))
      span.range = {Int(inner, bounds[2 * depth]), Int(inner, bounds[2 * depth + 1])};
    KernelGraph graph(stage, describeBuffers(inner, stage, arguments),
                      {.rows = rows, .builder = &inner});
    if (failed(emitKernel(inner, graph)))
      return failure();
  }
  return success();
}

void StageCaller::call(kernel::DispatchOp stage, ArrayRef<Span> rows) {
  SmallVector<Value> arguments;
  for (const Value tensor : llvm::concat<Value>(stage.getInputs(), stage.getResults())) {
    TNP_ASSERT(pointers.contains(tensor), "each tensor of a stage has been given a place");
    arguments.push_back(pointers.lookup(tensor));
  }
  for (const Span &span : rows)
    arguments.append({span.range.begin.materialize(b), span.range.end.materialize(b)});
  func::FuncOp function = functions.lookup(stage);
  for (const Value symbol : function.getArguments().drop_front(arguments.size()))
    arguments.push_back(kernel::valueOf(b, *kernel::symbolOf(symbol)));
  func::CallOp::create(b, stage.getLoc(), function, arguments);
}

} // namespace tnp::codegen
