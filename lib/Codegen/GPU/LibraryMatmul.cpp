// Hands a large product to cuBLAS. What was fused into it gets launches of its own, whose cost is
// quadratic where that of the product is cubic.
#include "Codegen/GPU/Matmul.h"
#include "Codegen/Loops/Calls.h"
#include "Core/GpuAbi.h"
#include "NDArray/IR/Types.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// As in `abi::Product`.
struct Matrices {
  Value pointer;
  Type type;
  Int batchStride, rowStride, columnStride;
};

bool onlyTruncates(const Node &node) {
  if (node.kind != Node::Kind::Map || node.operands.size() != 1)
    return false;
  Block &body = node.op->getRegion(0).front();
  auto truncation = body.getTerminator()->getOperand(0).getDefiningOp<arith::TruncFOp>();
  return truncation && truncation.getIn() == body.getArgument(0);
}

class LibraryMatmul {
public:
  explicit LibraryMatmul(const GpuMatmul &matmul)
      : p(matmul), b(p.b), sizeK(p.outerK.singles * p.sizeK) {}

  Int emit() {
    const std::optional<Matrices> left = findOperand(p.lhs, p.m, p.k),
                                  right = findOperand(p.rhs, p.k, p.n), direct = findResult();
    const Matrices lhs = left ? *left : pack(p.lhs, p.m, /*isLeft=*/true),
                   rhs = right ? *right : pack(p.rhs, p.n, /*isLeft=*/false);
    const Matrices result = direct ? *direct : allocate(p.element, p.rows, p.columns);

    SmallVector<Int> words{p.batch.singles, p.rows, p.columns, sizeK};
    for (const Matrices &each : {lhs, rhs, result}) {
      const DType dtype = nd::dtypeOf(each.type);
      words.append({b.addressOf(each.pointer), llvm::to_underlying(dtype), each.batchStride,
                    each.rowStride, each.columnStride});
    }
    const Int isDone(b, callRuntime(b, abi::kProductName, b.getI64Type(), b.pack(words)).front());
    if (!direct)
      b.ifBelow(0, isDone, [&] { p.finish(result.pointer, 1); });
    return isDone;
  }

private:
  /// cuBLAS has one batch loop. Several do as well for an access that walks them like one, whatever
  /// the others do: attention's scores need no copy just because the heads of its keys are
  /// interleaved.
  std::optional<Int> batchStrideOf(const Progression &address) const {
    for (auto [outer, inner] :
         llvm::zip(p.batchLoops, llvm::drop_begin(p.batchLoops, p.batchLoops.empty() ? 0 : 1)))
      if (!surelyEqual(address.strideAlong(outer),
                       address.strideAlong(inner) * p.outside.graph.extent(inner)))
        return std::nullopt;
    return p.batchLoops.empty() ? 0 : address.strideAlong(p.batchLoops.back());
  }

  /// `access` as it lies in memory, if it is contiguous along its rows or its columns.
  std::optional<Matrices> describe(const Node &access, LoopId rows, LoopId columns) const {
    const Progression &address = access.address;
    // The runtime tests the true pitch, and leaves the product to tnp's own kernel if rows overlap.
    const auto hasPitch = [&](LoopId unit, LoopId other) {
      return address.strideAlong(unit).is(1) &&
             address.strideAlong(other).estimate() >= p.outside.graph.extent(unit).estimate();
    };
    const bool isMatrix = hasPitch(columns, rows) || (!access.isStore() && hasPitch(rows, columns));
    const std::optional<Int> batchStride = batchStrideOf(address);
    if (!access.buffer || !access.starts().empty() || !batchStride || !isMatrix)
      return std::nullopt;
    return Matrices{b.advance(access.buffer->pointer, access.element(), address.offset),
                    access.element(), *batchStride, address.strideAlong(rows),
                    address.strideAlong(columns)};
  }

  std::optional<Matrices> findOperand(Use operand, LoopId rows, LoopId columns) const {
    return p.outerKLoops.empty() ? describe(*operand.node, rows, columns) : std::nullopt;
  }

  /// The kernel's result, if cuBLAS can write it: there is no epilogue, or one that only rounds the
  /// sums to the type of the operands.
  std::optional<Matrices> findResult() const {
    const Nodes stores = p.outside.graph.stores();
    const Node *value = stores[0]->operands[0].node;
    if (value->element() == p.operandElement && onlyTruncates(*value))
      value = value->operands[0].node;
    if (stores.size() > 1 || value != &p.contraction)
      return std::nullopt;
    return describe(*stores[0], p.m, p.n);
  }

  Matrices allocate(Type type, Int rows, Int columns) {
    return {b.scratch(type, p.batch.singles * rows * columns), type, rows * columns, columns, 1};
  }

  /// cuBLAS takes either orientation, so the copy keeps the one in which both of its sides
  /// coalesce.
  Matrices pack(Use operand, LoopId side, bool isLeft) {
    const bool alongSide = p.isContiguousAlong(operand, side);
    const Int lines = p.outside.graph.extent(side), rows = alongSide ? sizeK : lines,
              columns = alongSide ? lines : sizeK;
    Matrices packed = allocate(p.operandElement, rows, columns);
    if (isLeft == alongSide)
      std::swap(packed.rowStride, packed.columnStride);
    SmallVector<LoopId> loops = p.batchLoops;
    loops.append(p.outerKLoops);
    loops.push_back(p.k);
    loops.insert(alongSide ? loops.end() : loops.begin() + p.batchLoops.size(), side);
    p.forEachVector(loops, operand.node, [&](Evaluator &point, Int place) {
      const Value value = b.widen(point.evaluate(operand), point.lanes());
      b.store(value, b.advance(packed.pointer, packed.type, place), /*stride=*/1,
              /*alignment=*/point.lanes());
    });
    return packed;
  }

  const GpuMatmul &p;
  GpuBuilder &b;
  Int sizeK;
};

} // namespace

Int tryLibrary(const GpuMatmul &p) {
  const Int products = p.batch.singles * p.rows * p.columns * p.outerK.singles * p.sizeK;
  if (products.known())
    return LibraryMatmul(p).emit();
  return {p.b, p.b.branchIfBelow(products, kMinLibraryProducts, p.b.getI64Type(),
                                 [&](bool isSmall) {
                                   return Values{
                                       (isSmall ? 0 : LibraryMatmul(p).emit()).materialize(p.b)};
                                 })
                   .front()};
}

} // namespace tnp::codegen
