// Hands a large product to cuBLAS. What was fused into it gets launches of its own, whose cost is
// quadratic where that of the product is cubic.
#include "Codegen/GPU/Product.h"
#include "Codegen/Loops/Calls.h"
#include "Core/GpuAbi.h"
#include "tnp/dtype.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// Below 256 by 256 by 256, another launch or two would cost more than cuBLAS saves.
constexpr int64_t kMinProducts = int64_t{1} << 24;

/// As in `abi::Product`.
struct Matrices {
  Value pointer;
  Type type;
  Int batchStride, rowStride, columnStride;
};

class LibraryProduct {
public:
  explicit LibraryProduct(const Product &product)
      : p(product), b(p.b), depth(p.outerDepth.singles * p.depth) {}

  Int emit() {
    const std::optional<Matrices> left = findOperand(p.lhs, p.m, p.k),
                                  right = findOperand(p.rhs, p.k, p.n), direct = findResult();
    const Matrices lhs = left ? *left : pack(p.lhs, p.m, /*isLeft=*/true),
                   rhs = right ? *right : pack(p.rhs, p.n, /*isLeft=*/false);
    const Matrices result = direct ? *direct : allocate(p.element, p.rows, p.columns);

    SmallVector<Int> words{p.batch.singles, p.rows, p.columns, depth};
    for (const Matrices &each : {lhs, rhs, result}) {
      const DType dtype = each.type.isF64()   ? float64
                          : each.type.isF32() ? float32
                          : each.type.isF16() ? float16
                                              : bfloat16;
      words.append({b.addressOf(each.pointer), llvm::to_underlying(dtype), each.batchStride,
                    each.rowStride, each.columnStride});
    }
    const Int isDone(b, callRuntime(b, abi::kProductName, b.getI64Type(), b.pack(words)).front());
    if (!direct)
      b.ifBelow(0, isDone, [&] { p.finish(result.pointer, 1); });
    return isDone;
  }

private:
  Type operandType() const { return p.half ? p.half : p.element; }

  /// `access` as it lies in memory, if it is contiguous along its rows or its columns.
  std::optional<Matrices> describe(const Node &access, Type type, LoopId rows,
                                   LoopId columns) const {
    const Progression &address = access.address;
    const auto hasPitch = [&](LoopId unit, LoopId other) {
      return address.strideAlong(unit).is(1) &&
             !address.strideAlong(other).isAtMost(p.outside.graph.counters(unit).end - 1);
    };
    const bool isMatrix = hasPitch(columns, rows) || (!access.isStore() && hasPitch(rows, columns));
    if (!access.buffer || !access.starts().empty() || p.batchLoops.size() > 1 || !isMatrix)
      return std::nullopt;
    return Matrices{b.advance(access.buffer->pointer, type, address.offset), type,
                    p.batchLoops.empty() ? 0 : address.strideAlong(p.batchLoops[0]),
                    address.strideAlong(rows), address.strideAlong(columns)};
  }

  std::optional<Matrices> findOperand(Use operand, LoopId rows, LoopId columns) const {
    return p.outerDepthLoops.empty()
               ? describe(*unconverted(operand).node, operandType(), rows, columns)
               : std::nullopt;
  }

  std::optional<Matrices> findResult() const {
    const Nodes stores = p.outside.graph.stores();
    const Node &value = *stores[0]->operands[0].node;
    const bool narrows = p.half && halfOf(value) == p.half;
    if (stores.size() > 1 || (narrows ? value.operands[0].node : &value) != &p.contraction)
      return std::nullopt;
    return describe(*stores[0], narrows ? p.half : p.element, p.m, p.n);
  }

  Use unconverted(Use operand) const { return p.half ? operand.node->operands[0] : operand; }

  Matrices allocate(Type type, Int rows, Int columns) {
    return {b.scratch(type, p.batch.singles * rows * columns), type, rows * columns, columns, 1};
  }

  Matrices pack(Use operand, LoopId side, bool isLeft) {
    const Int lines = p.outside.graph.extent(side), rows = isLeft ? lines : depth,
              columns = isLeft ? depth : lines;
    const Matrices packed = allocate(operandType(), rows, columns);
    b.forEachThread(p.batch.singles * rows * columns, [&](Int index) {
      const SmallVector<Int> position = delinearize(index, {p.batch.singles, rows, columns});
      const Int line = position[isLeft ? 1 : 2], step = position[isLeft ? 2 : 1];
      Evaluator point =
          p.outerDepth.singleAt(p.batch.singleAt(p.outside, position[0]), step / p.depth)
              .at(side, line)
              .at(p.k, step % p.depth);
      b.storeAt(point.evaluate(unconverted(operand)), packed.pointer, index);
    });
    return packed;
  }

  const Product &p;
  GpuBuilder &b;
  Int depth;
};

} // namespace

Int tryLibrary(const Product &p) {
  const Int products = p.batch.singles * p.rows * p.columns * p.outerDepth.singles * p.depth;
  if (!isa<FloatType>(p.element) || products.isAtMost(kMinProducts - 1))
    return 0;
  return {p.b, p.b.branchIfBelow(products, kMinProducts, p.b.getI64Type(),
                                 [&](bool isSmall) {
                                   return Values{
                                       (isSmall ? 0 : LibraryProduct(p).emit()).materialize(p.b)};
                                 })
                   .front()};
}

} // namespace tnp::codegen
