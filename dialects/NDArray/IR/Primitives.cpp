// Ties each op to its primitive, in both directions, and so to its type rule.
#include "NDArray/IR/NDArray.h"
#include "tnp/error.h"

using namespace mlir;

namespace tnp::nd {

//===--- From ops to primitives ---===//

core::Primitive CompareOp::getPrimitive() {
  return core::Compare{static_cast<core::Comparison>(getComparison())};
}
core::Primitive SelectOp::getPrimitive() { return core::Select{}; }
core::Primitive ConvertOp::getPrimitive() { return core::Convert{specOf(*this).dtype}; }
core::Primitive BitcastOp::getPrimitive() { return core::Bitcast{specOf(*this).dtype}; }
core::Primitive PartOp::getPrimitive() { return core::Part{getImaginary()}; }
core::Primitive ComplexOp::getPrimitive() { return core::MakeComplex{}; }
core::Primitive StopGradientOp::getPrimitive() { return core::StopGradient{}; }
core::Primitive ConstantOp::getPrimitive() {
  return core::Constant{scalarOf(getValue()), specOf(*this)};
}
core::Primitive IotaOp::getPrimitive() { return core::Iota{getType().getNumElements()}; }
core::Primitive BroadcastOp::getPrimitive() {
  return core::Broadcast{specOf(*this).shape, dimsOf(getAxes())};
}
core::Primitive CopyOp::getPrimitive() { return core::Copy{getDense()}; }
core::Primitive ReshapeOp::getPrimitive() { return core::Reshape{specOf(*this).shape}; }
core::Primitive TransposeOp::getPrimitive() { return core::Transpose{dimsOf(getPermutation())}; }
core::Primitive SliceOp::getPrimitive() {
  return core::StridedSlice{specOf(*this).shape, dimsOf(getStarts()), dimsOf(getSteps())};
}
core::Primitive PadOp::getPrimitive() {
  return core::Pad{specOf(*this).shape, dimsOf(getStarts()), dimsOf(getSteps())};
}
core::Primitive ConcatOp::getPrimitive() { return core::Concat{getAxisAttr().getInt()}; }
core::Primitive GatherOp::getPrimitive() {
  const size_t rank = specOf(getInput()).shape.size();
  return core::Gather{dimsOf(getAxes()), dimsOf(getType().getShape().take_back(rank)), getUnique()};
}
core::Primitive ScatterOp::getPrimitive() {
  return core::Scatter{static_cast<core::Update>(getUpdate()), dimsOf(getAxes()), getUnique()};
}
core::Primitive CumulativeOp::getPrimitive() {
  return core::Cumulative{static_cast<core::Combiner>(getCombiner()), getAxisAttr().getInt()};
}
core::Primitive FourierOp::getPrimitive() {
  return core::Fourier{getAxisAttr().getInt(), getInverse()};
}
core::Primitive SortOp::getPrimitive() { return core::Sort{getPositions()}; }
core::Primitive ReduceOp::getPrimitive() {
  return core::Reduce{static_cast<core::Combiner>(getCombiner()), dimsOf(getAxes()),
                      specOf(*this).dtype};
}
core::Primitive ArgReduceOp::getPrimitive() {
  return core::ArgReduce{static_cast<core::Combiner>(getCombiner()), getAxisAttr().getInt()};
}
core::Primitive DotGeneralOp::getPrimitive() {
  return core::DotGeneral{{dimsOf(getLhsBatch()), dimsOf(getLhsContracting())},
                          {dimsOf(getRhsBatch()), dimsOf(getRhsContracting())}};
}

core::Primitive ExternCallOp::getPrimitive() {
  return core::ExternCall{static_cast<core::Factorization>(getFactorization())};
}

core::Primitive SolveOp::getPrimitive() {
  return core::Solve{static_cast<core::Structure>(getStructure()), getTransposed()};
}

core::Primitive CollectiveOp::getPrimitive() {
  return core::Collective{static_cast<core::Exchange>(getKind()), getRanksAttr().getInt(),
                          getPurpose().str(), getSourceAttr().getInt(),
                          getDestinationAttr().getInt()};
}

core::Gather gatherOf(ScatterOp op) {
  const ArrayRef<int64_t> window =
      op.getUpdates().getType().getShape().take_back(op.getType().getRank());
  return {dimsOf(op.getAxes()), dimsOf(window), op.getUnique()};
}

bool isZero(Value value) {
  auto constant = value.getDefiningOp<ConstantOp>();
  return constant && !scalarOf(constant.getValue()).as<bool>();
}

//===--- From primitives to ops ---===//

namespace {
/// Creates the op for a primitive: one `operator()` for each.
struct OpFactory {
  Value operator()(const core::Arithmetic &p) const {
    OperationState state(b.getLoc(), ("ndarray." + StringRef(core::nameOf(p))).str(), in, type);
    return b.OpBuilder::create(state)->getResult(0);
  }
  Value operator()(const core::Compare &p) const {
    return CompareOp::create(b, type, static_cast<ComparisonKind>(p.comparison), in[0], in[1]);
  }
  Value operator()(const core::Select &) const { return SelectOp::create(b, type, in); }
  Value operator()(const core::Convert &) const { return ConvertOp::create(b, type, in); }
  Value operator()(const core::Bitcast &) const { return BitcastOp::create(b, type, in); }
  Value operator()(const core::Part &p) const {
    return PartOp::create(b, type, in[0], p.imaginary);
  }
  Value operator()(const core::MakeComplex &) const { return ComplexOp::create(b, type, in); }
  Value operator()(const core::StopGradient &) const { return StopGradientOp::create(b, type, in); }
  Value operator()(const core::Constant &p) const {
    return ConstantOp::create(b, type, attributeOf(b.getContext(), p.value, p.spec.dtype));
  }
  Value operator()(const core::Iota &) const { return IotaOp::create(b, type); }
  Value operator()(const core::Broadcast &p) const {
    return BroadcastOp::create(b, type, in[0], ArrayRef<int64_t>(p.axes));
  }
  Value operator()(const core::Copy &p) const { return CopyOp::create(b, type, in[0], p.dense); }
  Value operator()(const core::Reshape &) const { return ReshapeOp::create(b, type, in); }
  Value operator()(const core::Transpose &p) const {
    return TransposeOp::create(b, type, in[0], ArrayRef<int64_t>(p.permutation));
  }
  Value operator()(const core::StridedSlice &p) const {
    return SliceOp::create(b, type, in[0], ArrayRef<int64_t>(p.starts), p.steps);
  }
  Value operator()(const core::Pad &p) const {
    return PadOp::create(b, type, in[0], ArrayRef<int64_t>(p.starts), p.steps);
  }
  Value operator()(const core::Concat &p) const { return ConcatOp::create(b, type, in, p.axis); }
  Value operator()(const core::Gather &p) const {
    return GatherOp::create(b, type, in[0], in.drop_front(), ArrayRef<int64_t>(p.axes), p.unique);
  }
  Value operator()(const core::Scatter &p) const {
    return ScatterOp::create(b, type, static_cast<UpdateKind>(p.update), in[0], in[1],
                             in.drop_front(2), p.axes, p.unique);
  }
  Value operator()(const core::Cumulative &p) const {
    return CumulativeOp::create(b, type, static_cast<CombinerKind>(p.combiner), in[0], p.axis);
  }
  Value operator()(const core::Fourier &p) const {
    return FourierOp::create(b, type, in[0], p.axis, p.inverse);
  }
  Value operator()(const core::Sort &p) const {
    return SortOp::create(b, type, in[0], p.positions);
  }
  Value operator()(const core::Reduce &p) const {
    return ReduceOp::create(b, type, static_cast<CombinerKind>(p.combiner), in[0], p.axes);
  }
  Value operator()(const core::ArgReduce &p) const {
    return ArgReduceOp::create(b, type, static_cast<CombinerKind>(p.combiner), in[0], p.axis);
  }
  Value operator()(const core::DotGeneral &p) const {
    return DotGeneralOp::create(b, type, in[0], in[1], ArrayRef<int64_t>(p.lhs.batch), p.rhs.batch,
                                p.lhs.contracting, p.rhs.contracting);
  }

  Value operator()(const core::ExternCall &p) const {
    return ExternCallOp::create(b, type, static_cast<FactorizationKind>(p.factorization), in[0]);
  }
  Value operator()(const core::Solve &p) const {
    return SolveOp::create(b, type, static_cast<StructureKind>(p.structure), in[0], in[1],
                           in.size() > 2 ? in[2] : Value(), p.transposed);
  }
  Value operator()(const core::Collective &p) const {
    return CollectiveOp::create(b, type, static_cast<ExchangeKind>(p.kind), in[0], p.ranks,
                                p.purpose, p.source, p.destination);
  }

  ImplicitLocOpBuilder &b;
  Type type;
  ValueRange in;
};
} // namespace

static Type inferType(MLIRContext *context, const core::Primitive &primitive, ValueRange operands) {
  const auto specs = llvm::map_to_vector<3>(operands, specOf);
  return typeOf(context,
                core::inferSpec(primitive, llvm::to_vector(llvm::make_pointer_range(specs))));
}

Value createOp(ImplicitLocOpBuilder &builder, const core::Primitive &primitive,
               ValueRange operands) {
  const Type type = inferType(builder.getContext(), primitive, operands);
  return std::visit(OpFactory{builder, type, operands}, primitive);
}

LogicalResult verifyTypeRule(Operation *op) {
  if (!llvm::all_of(op->getOperandTypes(), isArrayType))
    return op->emitOpError("takes no tensor with an encoding");
  const core::Primitive primitive = cast<PrimitiveOp>(op).getPrimitive();
  try {
    for (Value operand : op->getOperands())
      core::checkSpec(core::nameOf(primitive), specOf(operand));
    const Type expected = inferType(op->getContext(), primitive, op->getOperands());
    if (expected != op->getResult(0).getType())
      return op->emitOpError("must have the result type ") << expected;
    return success();
  } catch (const Error &error) {
    return op->emitOpError(StringRef(error.what()).split(": ").second);
  }
}

} // namespace tnp::nd
