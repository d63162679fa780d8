// Converts between instruction lists and functions in the dialect.
#include "NDArray/IR/Programs.h"

#include "Core/Assert.h"
#include "NDArray/IR/Calls.h"
#include "NDArray/IR/Captures.h"
#include "NDArray/IR/Control.h"
#include "NDArray/IR/Locations.h"

using namespace mlir;

namespace tnp::nd {

LogicalResult verifyTies(func::FuncOp function) {
  DenseSet<uint64_t> taken;
  for (auto [input, type] : llvm::enumerate(function.getArgumentTypes())) {
    const Attribute attribute = function.getArgAttr(input, kTieAttribute);
    const auto position = dyn_cast_if_present<IntegerAttr>(attribute);
    const uint64_t output = position ? position.getValue().getLimitedValue() : UINT64_MAX;
    if (attribute && (output >= function.getNumResults() ||
                      function.getResultTypes()[output] != type || !taken.insert(output).second))
      return function.emitOpError("must tie argument ")
             << input << " to a result of its type that no other argument is tied to";
  }
  return success();
}

std::vector<core::Program::Tie> tiesOf(func::FuncOp function) {
  std::vector<core::Program::Tie> ties;
  for (const unsigned input : llvm::seq(function.getNumArguments()))
    if (auto output = function.getArgAttrOfType<IntegerAttr>(input, kTieAttribute))
      ties.push_back({input, output.getValue().getZExtValue()});
  return ties;
}

/// Creates the ops of `program`, and returns its outputs. `position` counts the instructions in the
/// order of `Program::locations`.
static Tensors importBody(ImplicitLocOpBuilder &b, const core::Program &program,
                          const Tensors &inputs, std::size_t &position) {
  std::vector<Tensor> values(program.specs.size());
  const auto lookUp = [&](ArrayRef<core::ValueId> ids) -> Tensors {
    return llvm::map_to_vector(ids, [&](core::ValueId id) { return values[id]; });
  };
  for (auto [id, input] : llvm::zip_equal(program.inputs, inputs))
    values[id] = input;

  const Location parent = b.getLoc();
  for (const core::Instruction &step : program.body) {
    b.setLoc(importLocation(b.getContext(), step.location, ++position));
    const Tensors operands = lookUp(step.operands);
    Tensors results;
    if (const auto *primitive = std::get_if<core::Primitive>(&step.operation)) {
      results = {{b, createOp(b, *primitive, valuesOf(operands))}};
    } else if (const auto *check = std::get_if<core::Check>(&step.operation)) {
      CheckOp::create(b, operands[0].value(), check->lowest, check->highest, check->error,
                      check->message, check->shown);
    } else if (const auto *call = std::get_if<core::Call>(&step.operation)) {
      results = createCall(b, *call, operands);
    } else {
      const auto &control = std::get<core::Control>(step.operation);
      const Tensors own(ArrayRef(operands).take_front(control.arity));
      const Tensors captures(ArrayRef(operands).drop_front(control.arity));
      results = createControl(b, control, own, [&](unsigned region, const Tensors &arguments) {
        return importBody(b, *control.bodies[region], join(arguments, captures), position);
      });
    }
    for (auto [id, result] : llvm::zip_equal(step.results, results))
      values[id] = result;
  }
  // The terminator belongs to the op that holds the body.
  b.setLoc(parent);
  return lookUp(program.outputs);
}

OwningOpRef<ModuleOp> importProgram(MLIRContext &context, const core::Program &program) {
  context.loadDialect<NDArrayDialect, func::FuncDialect>();
  ImplicitLocOpBuilder builder(importLocation(&context, program.location, 0), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(builder);
  builder.setInsertionPointToEnd(module->getBody());

  const auto typesOf = [&](ArrayRef<core::ValueId> ids) {
    return llvm::map_to_vector(
        ids, [&](core::ValueId id) -> Type { return typeOf(&context, program.specs[id]); });
  };
  auto function = func::FuncOp::create(
      builder, "main", builder.getFunctionType(typesOf(program.inputs), typesOf(program.outputs)));
  for (const auto [input, output] : program.ties)
    function.setArgAttr(input, kTieAttribute,
                        builder.getI64IntegerAttr(static_cast<int64_t>(output)));
  builder.setInsertionPointToEnd(function.addEntryBlock());

  const Tensors inputs = tensorsOf(builder, function.getArguments());
  std::size_t position = 0;
  func::ReturnOp::create(builder, valuesOf(importBody(builder, program, inputs, position)));
  TNP_ASSERT(position + 1 == program.locations().size(), "each instruction has one position");
  return module;
}

/// The program's inputs are the arguments of `block`, and then `captures`.
static core::Program exportBody(Block &block, ArrayRef<Value> captures, Captures &nested) {
  core::Program program;
  program.location = exportLocation(block.getParentOp()->getLoc());
  DenseMap<Value, core::ValueId> ids;
  for (Value input : llvm::concat<const Value>(ValueRange(block.getArguments()), captures))
    ids[input] = program.addInput(specOf(input));
  // Folding hoists constants out of regions. They go back in, to stay constants, with the location
  // of their first user.
  const auto lookUp = [&](ValueRange values) {
    core::ValueIds found;
    for (Value value : values) {
      if (!ids.contains(value))
        ids[value] = program.append(value.getDefiningOp<ConstantOp>().getPrimitive(), {});
      found.push_back(ids[value]);
    }
    return found;
  };

  for (Operation &op : block.without_terminator()) {
    if (isa<ConstantOp>(op))
      continue;
    const core::Location location = exportLocation(op.getLoc());
    const core::ReplayedLocation replaying(location);
    SmallVector<Value> operands = op.getOperands();
    if (auto primitive = dyn_cast<PrimitiveOp>(op)) {
      program.append(primitive.getPrimitive(), lookUp(operands));
    } else if (auto check = dyn_cast<CheckOp>(op)) {
      program.append(check.getParameters(), lookUp(operands));
    } else if (auto call = dyn_cast<CallOp>(op)) {
      program.append(callOf(call), lookUp(operands));
    } else {
      core::Control control = parametersOf(cast<ControlOp>(op));
      SmallVector<Value> used = llvm::to_vector(nested.of(&op));
      llvm::erase_if(used, [](Value value) { return value.getDefiningOp<ConstantOp>(); });
      for (Region &region : op.getRegions())
        for (Block &body : region)
          control.bodies.push_back(std::make_shared<core::Program>(exportBody(body, used, nested)));
      llvm::append_range(control.results, llvm::map_range(op.getResults(), specOf));
      operands.append(used);
      program.append(control, lookUp(operands));
    }
    for (auto [result, id] : llvm::zip_equal(op.getResults(), program.body.back().results))
      ids[result] = id;
  }
  const core::ReplayedLocation replaying(program.location);
  llvm::append_range(program.outputs, lookUp(yieldedBy(block)));
  return program;
}

core::Program exportProgram(func::FuncOp function) {
  Captures nested;
  return exportBody(function.front(), {}, nested);
}

} // namespace tnp::nd
