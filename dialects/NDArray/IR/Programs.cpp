// Converts between instruction lists and functions in the dialect.
#include "NDArray/IR/Programs.h"

#include "NDArray/IR/NDArray.h"

using namespace mlir;

namespace tnp::nd {

OwningOpRef<ModuleOp> importProgram(MLIRContext &context, const core::Program &program) {
  context.loadDialect<NDArrayDialect, func::FuncDialect>();
  ImplicitLocOpBuilder builder(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder);
  builder.setInsertionPointToEnd(module->getBody());

  const auto typesOf = [&](ArrayRef<core::ValueId> ids) {
    return llvm::map_to_vector(
        ids, [&](core::ValueId id) -> Type { return typeOf(&context, program.specs[id]); });
  };
  auto function = func::FuncOp::create(
      builder, "main", builder.getFunctionType(typesOf(program.inputs), typesOf(program.outputs)));
  builder.setInsertionPointToEnd(function.addEntryBlock());

  std::vector<Value> values(program.specs.size());
  const auto valuesOf = [&](ArrayRef<core::ValueId> ids) {
    return llvm::map_to_vector(ids, [&](core::ValueId id) { return values[id]; });
  };
  for (auto [id, argument] : llvm::zip_equal(program.inputs, function.getArguments()))
    values[id] = argument;
  for (const core::Instruction &step : program.body)
    values[step.result] = createOp(builder, step.primitive, valuesOf(step.operands));
  func::ReturnOp::create(builder, valuesOf(program.outputs));
  return module;
}

core::Program exportProgram(func::FuncOp function) {
  core::Program program;
  DenseMap<Value, core::ValueId> ids;
  for (Value argument : function.getArguments())
    ids[argument] = program.addInput(specOf(argument));
  for (PrimitiveOp op : function.getOps<PrimitiveOp>()) {
    core::ValueIds operands;
    for (Value operand : op->getOperands())
      operands.push_back(ids.at(operand));
    ids[op->getResult(0)] = program.append(op.getPrimitive(), operands);
  }
  for (Value result : function.front().getTerminator()->getOperands())
    program.outputs.push_back(ids.at(result));
  return program;
}

} // namespace tnp::nd
