// Verifies, builds and edits the ops that have regions.
#include "NDArray/IR/Control.h"

#include "Core/Assert.h"
#include "NDArray/IR/Captures.h"
#include "NDArray/IR/Scopes.h"

#include "mlir/IR/PatternMatch.h"

using namespace mlir;

namespace tnp::nd {
using Kind = core::Control::Kind;
using Types = SmallVector<Type>;

static Types twice(TypeRange types) { return llvm::to_vector(llvm::concat<Type>(types, types)); }

/// What region `region` of a `kind` takes.
static Types argumentTypes(MLIRContext *context, Kind kind, unsigned region, TypeRange inputs,
                           TypeRange results) {
  if (kind == Kind::Cond || kind == Kind::WithExtents)
    return {};
  if (kind == Kind::Adjoint)
    return llvm::to_vector(results);
  Types types = region == 0 ? llvm::to_vector(inputs) : twice(inputs);
  if (kind == Kind::For)
    types.push_back(typeOf(context, Spec{{}, int64}));
  return types;
}

//===--- Verifiers ---===//

static LogicalResult verifyBodies(ControlOp op) {
  const TypeRange inputs = op->getOperandTypes(), results = op->getResultTypes();
  if (!llvm::all_of(llvm::concat<Type>(inputs, results), isArrayType))
    return op->emitOpError("takes no tensor with an encoding other than its extents");
  if (op.isLoop() && inputs != results)
    return op->emitOpError("must have a result of the type of each carry");
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    const unsigned number = region.getRegionNumber();
    const Types takes = argumentTypes(op->getContext(), op.getKind(), number, inputs, results);
    const Types yields = op.getKind() == Kind::Adjoint                ? llvm::to_vector(inputs)
                         : op.getKind() == Kind::Custom && number > 0 ? twice(results)
                                                                      : llvm::to_vector(results);
    if (region.getArgumentTypes() != takes)
      return op->emitOpError("region ") << number << " must take (" << takes << ")";
    if (region.front().empty() || !isa<YieldOp>(region.front().back()) ||
        region.front().back().getOperandTypes() != yields)
      return op->emitOpError("region ") << number << " must yield (" << yields << ")";
  }
  return success();
}

LogicalResult CondOp::verify() { return verifyBodies(*this); }
LogicalResult CheckpointOp::verify() { return verifyBodies(*this); }
LogicalResult CustomOp::verify() { return verifyBodies(*this); }
LogicalResult AdjointOp::verify() { return verifyBodies(*this); }

LogicalResult CheckOp::verify() {
  if (!isArrayType(getInput().getType()))
    return emitOpError("takes no tensor with an encoding other than its extents");
  if (getShown().size() > abi::kMaxShownExtents)
    return emitOpError("can show at most ") << abi::kMaxShownExtents << " extents";
  return success();
}

LogicalResult ForOp::verify() {
  if (getNumber().is_static() && getNumber() < 0)
    return emitOpError("needs a number of iterations that is not negative");
  return verifyBodies(*this);
}

LogicalResult WithExtentsOp::verify() {
  if (getSymbols().size() != getInputs().size())
    return emitOpError("needs one operand for each symbol");
  return success(succeeded(verifyBodies(*this)) && succeeded(verifyScope(*this)));
}

LogicalResult WhileOp::verify() {
  if (getInputs().empty() || getInputs()[0].getType() != typeOf(getContext(), Spec{{}, bool_}))
    return emitOpError("needs a first carry that is one bool");
  return verifyBodies(*this);
}

Operation *RecurOp::getCallee() {
  int64_t between = getNumber();
  for (Region *region = (*this)->getParentRegion(); region; region = region->getParentRegion())
    if (isa<CustomOp>(region->getParentOp()) && between-- == 0)
      return region->getRegionNumber() > 0 ? region->getParentOp() : nullptr;
  return nullptr;
}

LogicalResult RecurOp::verify() {
  Operation *callee = getCallee();
  if (!callee)
    return emitOpError("must be in the rule of the custom op that it calls");
  if (callee->getOperandTypes() != getOperandTypes() ||
      callee->getResultTypes() != getResultTypes())
    return emitOpError("must have the types of the custom op that it calls");
  return success();
}

//===--- Control flow ---===//

std::optional<SmallVector<Value>> ForOp::getLoopInductionVars() { return {{getInductionVar()}}; }
std::optional<APInt> ForOp::getStaticTripCount() {
  const std::optional<int64_t> number = core::staticValueOf(getNumber());
  return number ? std::optional(APInt(64, *number)) : std::nullopt;
}

/// The position of `value` in `range`, a run of its op's results or of its block's arguments.
static std::optional<unsigned> positionIn(ValueRange range, Value value) {
  const auto numberOf = [](Value each) {
    auto result = dyn_cast<OpResult>(each);
    return result ? result.getResultNumber() : cast<BlockArgument>(each).getArgNumber();
  };
  const unsigned position = range.empty() ? 0 : numberOf(value) - numberOf(range.front());
  return position < range.size() && range[position] == value ? std::optional(position)
                                                             : std::nullopt;
}

// Upstream can map all of an op's operands to their successors at once. These two follow one edge
// in constant time, as a worklist needs for a loop of many carries.

SmallVector<Value, 2> predecessorsOf(Value value) {
  auto op = dyn_cast_if_present<RegionBranchOpInterface>(ownerOf(value));
  if (!op)
    return {};
  SmallVector<Value, 2> found;
  for (const RegionBranchPoint point : op.getAllRegionBranchPoints()) {
    SmallVector<RegionSuccessor, 2> successors;
    op.getSuccessorRegions(point, successors);
    for (const RegionSuccessor &successor : successors)
      if (const auto position = positionIn(successor.getSuccessorInputs(), value))
        found.push_back(op.getSuccessorOperands(point, successor)[*position]);
  }
  return found;
}

SmallVector<Value, 2> successorsOf(OpOperand &use) {
  auto yield = dyn_cast<RegionBranchTerminatorOpInterface>(use.getOwner());
  auto op = dyn_cast<RegionBranchOpInterface>(yield ? yield->getParentOp() : use.getOwner());
  if (!op)
    return {};
  const RegionBranchPoint point = yield ? RegionBranchPoint(yield) : RegionBranchPoint::parent();
  SmallVector<RegionSuccessor, 2> successors;
  op.getSuccessorRegions(point, successors);
  SmallVector<Value, 2> found;
  for (const RegionSuccessor &successor : successors) {
    const OperandRange passed = op.getSuccessorOperands(point, successor);
    if (passed.empty())
      continue;
    if (const unsigned position = use.getOperandNumber() - passed.getBeginOperandIndex();
        position < passed.size())
      found.push_back(successor.getSuccessorInputs()[position]);
  }
  return found;
}

//===--- Building ---===//

/// Of `control`, it reads only the kind, the number and the symbols.
static Tensors create(ImplicitLocOpBuilder &builder, const core::Control &control, unsigned filled,
                      const Tensors &inputs, RegionBuilder build,
                      std::optional<TypeRange> results) {
  const Kind kind = control.kind;
  TNP_ASSERT(filled > 0 || results, "without a region, the types of the results must be given");
  const StringRef name = core::Control::kNames[llvm::to_underlying(kind)];
  OperationState state(builder.getLoc(), ("ndarray." + name).str(), valuesOf(inputs), {});
  if (kind == Kind::For)
    state.addAttribute("number", ExtentAttr::get(builder.getContext(), control.number));
  else if (kind == Kind::WithExtents)
    state.addAttribute("symbols", ExtentsAttr::get(builder.getContext(), control.symbols));
  else if (kind == Kind::Recur || control.number != 0)
    state.addAttribute("number", builder.getI64IntegerAttr(control.number.value()));
  const unsigned regions = kind == Kind::Recur                          ? 0
                           : kind == Kind::Cond || kind == Kind::Custom ? 2
                                                                        : 1;
  while (state.regions.size() < regions)
    state.addRegion();
  // The results' types may be known only afterwards, but what is built needs a parent all along.
  Operation *scaffold = builder.OpBuilder::create(state);
  if (results)
    state.addTypes(*results);
  for (Region &region : scaffold->getRegions().take_front(filled)) {
    const unsigned index = region.getRegionNumber();
    const OpBuilder::InsertionGuard guard(builder);
    const Types types =
        argumentTypes(builder.getContext(), kind, index, scaffold->getOperandTypes(), state.types);
    Block *block =
        builder.createBlock(&region, {}, types, SmallVector(types.size(), state.location));
    auto yield =
        YieldOp::create(builder, valuesOf(build(index, tensorsOf(builder, block->getArguments()))));
    if (!results && index == 0)
      state.addTypes(yield.getOperandTypes());
  }
  for (auto [from, to] : llvm::zip_equal(scaffold->getRegions(), state.regions))
    to->takeBody(from);
  scaffold->erase();
  return tensorsOf(builder, builder.OpBuilder::create(state)->getResults());
}

Tensors createControl(ImplicitLocOpBuilder &builder, const core::Control &control,
                      const Tensors &inputs, RegionBuilder build) {
  const Types results = llvm::map_to_vector(control.results, [&](const Spec &spec) -> Type {
    return typeOf(builder.getContext(), spec);
  });
  return create(builder, control, control.bodies.size(), inputs, build, results);
}

Tensors createControl(ImplicitLocOpBuilder &builder, Kind kind, Extent number,
                      const Tensors &inputs, RegionBuilder build) {
  return create(builder, {kind, number}, 2, inputs, build, std::nullopt);
}

Tensors createLike(ImplicitLocOpBuilder &builder, ControlOp like, const Tensors &inputs,
                   RegionBuilder build, std::optional<TypeRange> results) {
  const unsigned filled = llvm::count_if(like->getRegions(), [](Region &r) { return !r.empty(); });
  return create(builder, parametersOf(like), filled, inputs, build, results);
}

Tensors withExtents(ImplicitLocOpBuilder &builder, const Shape &symbols, const Tensors &inputs,
                    function_ref<Tensors()> body) {
  return create(
      builder, {.kind = Kind::WithExtents, .symbols = symbols}, 1, inputs,
      [&](unsigned, const Tensors &) { return body(); }, std::nullopt);
}

Tensors whileLoop(Tensor condition, const Tensors &carries, function_ref<Tensors(Tensors)> body) {
  const auto withoutFirst = [](const Tensors &all) { return Tensors(llvm::drop_begin(all)); };
  return withoutFirst(
      createControl(condition.builder(), Kind::While, 0, join(condition, carries),
                    [&](unsigned, const Tensors &all) { return body(withoutFirst(all)); }));
}

core::Control parametersOf(ControlOp op) {
  auto scope = dyn_cast<WithExtentsOp>(*op);
  return {.kind = op.getKind(),
          .number = numberOf(op),
          .arity = op->getNumOperands(),
          .symbols = scope ? scope.getSymbols() : Shape()};
}

Extent numberOf(ControlOp op) {
  if (auto loop = dyn_cast<ForOp>(*op))
    return loop.getNumber();
  auto number = op->getAttrOfType<IntegerAttr>("number");
  return number ? number.getInt() : 0;
}

SmallVector<Value> capturesOf(Operation *op) { return llvm::to_vector(Captures().of(op)); }

void inlineRegion(Operation *op, unsigned region) {
  TNP_ASSERT(!llvm::isa<LoopLikeOpInterface>(op), "the body of a loop runs more than once");
  Block &body = bodyOf(op, region);
  Operation *yield = body.getTerminator();
  IRRewriter rewriter(op);
  rewriter.inlineBlockBefore(&body, op, op->getOperands().take_front(body.getNumArguments()));
  rewriter.replaceOp(op, yield->getOperands());
  yield->erase();
}

} // namespace tnp::nd
