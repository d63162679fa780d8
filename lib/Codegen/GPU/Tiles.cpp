// Plain threads each take a square of 4 by 4. For tensor cores each warp takes 16 rows by 32
// columns, in the fragments that PTX defines for `mma.m16n8k16`.
#include "Codegen/GPU/Tiles.h"

#include "Codegen/Loops/Expr.h"
#include "Core/Assert.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace tnp::codegen {

constexpr int64_t kMmaRows = 16, kMmaColumns = 8, kMmaDepth = 16;
constexpr int64_t kThreadsAcross = kTileSide / kSumLanes,
                  kWarpsAcross = kTileSide / (kSumVectors * kMmaColumns);

/// The padding spreads a warp's accesses over the banks, and keeps its vectors aligned.
int64_t Tiles::pitch() const { return usesTensorCores() ? sizeK() + 8 : kTileSide + 4; }

Value Tiles::allocate() const {
  return b.shared(stored, (usesTensorCores() ? kTileSide : sizeK()) * pitch());
}

// Tensor cores read neighbouring steps of one line, and plain threads one step of neighbouring
// lines.
void Tiles::put(Value value, Value tile, Int line, Int step) const {
  b.storeAt(extendTo({b, value}, stored), tile,
            usesTensorCores() ? line * pitch() + step : step * pitch() + line);
}

std::pair<Int, Int> Tiles::placeOf(int64_t vector, int64_t lane) const {
  const Int thread = b.thread();
  if (!usesTensorCores())
    return {thread / kThreadsAcross * kSumVectors + vector,
            thread % kThreadsAcross * kSumLanes + lane};
  const Int warp = thread / kWarpThreads, group = thread % kWarpThreads / 4;
  return {warp / kWarpsAcross * kMmaRows + group + lane / 2 * (kMmaRows / 2),
          (warp % kWarpsAcross * kSumVectors + vector) * kMmaColumns + thread % 4 * 2 + lane % 2};
}

Values Tiles::multiply(Value lhs, Value rhs, const Values &sums) const {
  if (usesTensorCores())
    return multiplyOnTensorCores(lhs, rhs, sums);
  constexpr int64_t kWidestLoadBits = 128;
  const auto [row, column] = placeOf(0, 0);
  return b.fold({{0, sizeK()}}, sums, [&](Int step, Values next) {
    const auto load = [&](Value tile, Int line) {
      return b.load(
          b.advance(tile, element, step * pitch() + line), element, kSumLanes, 1,
          std::min<int64_t>(kSumLanes, kWidestLoadBits / element.getIntOrFloatBitWidth()));
    };
    const Value lefts = load(lhs, row);
    const Expr right(b, load(rhs, column));
    for (auto [vector, sum] : llvm::enumerate(next)) {
      const Expr left(b, b.widen(b.lane(lefts, static_cast<int64_t>(vector)), kSumLanes));
      sum = left.isFloat() ? left.apply<vector::FMAOp>(right, sum) : left * right + Expr(b, sum);
    }
    return next;
  });
}

Values Tiles::multiplyOnTensorCores(Value lhs, Value rhs, Values sums) const {
  TNP_ASSERT((stored.isF16() || stored.isBF16()) && element.isF32(),
             "tensor cores take 16-bit floats, and sum in float32");
  const NVVM::MMATypes kind = stored.isF16() ? NVVM::MMATypes::f16 : NVVM::MMATypes::bf16;
  const Type results =
      LLVM::LLVMStructType::getLiteral(b.getContext(), SmallVector<Type>(kSumLanes, element));
  const Int member = b.thread() % 4, group = b.thread() % kWarpThreads / 4;
  for (int64_t step = 0; step < sizeK(); step += kMmaDepth) {
    // A register holds two neighbouring steps. NVVM takes a pair of bfloat16 as an i32.
    const auto pairAt = [&](Value tile, Int line, int64_t later) {
      const Value pointer = b.advance(tile, stored, line * pitch() + step + later + 2 * member);
      return stored.isF16() ? b.load(pointer, stored, 2, 1, 2) : b.load(pointer, b.getI32Type(), 1);
    };
    Values left;
    for (const int64_t later : {int64_t{0}, kMmaDepth / 2})
      for (const int64_t lane : {0, 2})
        left.push_back(pairAt(lhs, placeOf(0, lane).first, later));
    for (auto [vector, sum] : llvm::enumerate(sums)) {
      const Int column = placeOf(static_cast<int64_t>(vector), 0).second - 2 * member + group;
      const Values right{pairAt(rhs, column, 0), pairAt(rhs, column, kMmaDepth / 2)};
      const Value next = NVVM::MmaOp::create(
          b, results, left, right, vector::ToElementsOp::create(b, sum).getResults(),
          {kMmaRows, kMmaColumns, kMmaDepth}, std::nullopt, std::nullopt, std::array{kind, kind},
          std::array{NVVM::MMALayout::row, NVVM::MMALayout::col});
      const auto lanes = llvm::map_to_vector(llvm::seq(kSumLanes), [&](int64_t lane) -> Value {
        return LLVM::ExtractValueOp::create(b, next, lane);
      });
      sum = vector::FromElementsOp::create(b, sum.getType(), lanes);
    }
  }
  return sums;
}

} // namespace tnp::codegen
