// Sorts short runs by counting, and then merges pairs of runs, between two buffers that take turns.
#include "Codegen/GPU/MergeSort.h"
#include "Codegen/Loops/SortOrder.h"

using namespace mlir;

namespace tnp::codegen {

/// A warp reads the keys of such a run together.
constexpr int64_t kFirstRun = kWarpThreads;

/// 1 if `a` comes before `b`, where a tie gives `ties`; else 0.
static Int precedes(GpuBuilder &builder, Value a, Value b, Int ties) {
  const auto holds = [&](arith::CmpIPredicate predicate) {
    return Int(builder, Expr(builder, a)
                            .compare(predicate, {builder, b})
                            .cast<arith::ExtUIOp>(builder.getI64Type()));
  };
  return ifLess(0, ties, holds(arith::CmpIPredicate::ule), holds(arith::CmpIPredicate::ult));
}

Int Keys::search(GpuBuilder &b, Range range, Value key, Int ties) const {
  const Values found = b.foldWhile(
      {range.begin.materialize(b), range.end.materialize(b)},
      [&](const Values &ends) { return b.isBelow({b, ends[0]}, {b, ends[1]}); },
      [&](const Values &ends) {
        const Int begin(b, ends[0]), end(b, ends[1]), middle = (begin + end) / 2;
        const Int isBefore = precedes(b, at(b, middle), key, ties);
        return Values{ifLess(0, isBefore, middle + 1, begin).materialize(b),
                      ifLess(0, isBefore, end, middle).materialize(b)};
      });
  return {b, found[0]};
}

Keys sortKeys(GpuBuilder &b, Int rows, Int length, Type type, bool withPositions,
              function_ref<Value(Int)> keyAt) {
  const Int count = rows * length;
  const Keys both{type, b.scratch(type, 2 * count),
                  withPositions ? b.scratch(b.getI64Type(), 2 * count) : Value()};
  const auto half = [&](Int which) {
    return Keys{type, b.advance(both.keys, type, which * count),
                withPositions ? b.advance(both.positions, b.getI64Type(), which * count) : Value()};
  };
  const auto rowOf = [&](Int index) { return Range{0, count}.run(length, index / length); };

  b.forEachThread(count, [&](Int index) { b.storeAt(keyAt(index), half(1).keys, index); });
  b.forEachThread(count, [&](Int index) {
    const Keys from = half(1), to = half(0);
    const Value key = from.at(b, index);
    const Int position = index % length;
    const Range run = rowOf(index).run(kFirstRun, position / kFirstRun);
    const Int place(b,
                    b.fold({run}, {run.begin.materialize(b)}, [&](Int other, const Values &sofar) {
                       return Values{(Int(b, sofar[0]) + precedes(b, from.at(b, other), key,
                                                                  ifLess(other, index, 1, 0)))
                                         .materialize(b)};
                     }).front());
    b.storeAt(key, to.keys, place);
    if (withPositions)
      b.storeAt(position.materialize(b), to.positions, place);
  });
  if (length.isAtMost(kFirstRun))
    return half(0);

  const auto merge = [&](const Values &state) {
    const Int width(b, state[0]), source(b, state[1]);
    b.forEachThread(count, [&](Int index) {
      const Keys from = half(source), to = half(1 - source);
      const Value key = from.at(b, index);
      const Int run = index % length / width, isSecond = run % 2;
      const Range own = rowOf(index).run(width, run),
                  other = rowOf(index).run(width, run + 1 - 2 * isSecond);
      const Int place = own.begin - isSecond * width + (index - own.begin) +
                        (from.search(b, other, key, isSecond) - other.begin);
      b.storeAt(key, to.keys, place);
      if (withPositions)
        b.storeAt(from.positionAt(b, index).materialize(b), to.positions, place);
    });
    return Values{(2 * width).materialize(b), (1 - source).materialize(b)};
  };
  const Values last = b.foldWhile(
      {Int(kFirstRun).materialize(b), Int(0).materialize(b)},
      [&](const Values &state) { return b.isBelow({b, state[0]}, length); }, merge);
  return half({b, last[1]});
}

void emitSort(GpuBuilder &b, ordered::SortOp op, const Buffer &input, const Buffer &output) {
  const SortOrder order(op);
  const Type bits = b.getIntegerType(input.element.getIntOrFloatBitWidth());
  const Int rows = llvm::product_of(ArrayRef(input.extents).drop_back(), Int(1)),
            length = input.extents.back();
  const Keys sorted = sortKeys(b, rows, length, bits, op.getPositions(), [&](Int index) {
    return order.keyOf({b, b.loadAt(input.pointer, bits, index)}, op.getPositions());
  });
  b.forEachThread(rows * length, [&](Int index) {
    b.storeAt(op.getPositions() ? sorted.positionAt(b, index).materialize(b)
                                : order.bitsOf({b, sorted.at(b, index)}),
              output.pointer, index);
  });
}

} // namespace tnp::codegen
