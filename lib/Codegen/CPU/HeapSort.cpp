// A sort that needs no memory but its result, and has no slow case.
#include "Codegen/CPU/Emitters.h"
#include "Codegen/Loops/SortOrder.h"

using namespace mlir;

namespace tnp::codegen {
namespace {

/// A row of the result, whose entries are keys, or else positions in a row of the input.
struct Heap {
  Expr at(Int index) const { return {b, b.loadAt(entries, entry, index)}; }
  Expr keyAt(Int position) const {
    return order.keyOf({b, b.loadAt(source, bits, position)}, holdsPositions);
  }

  /// Equal keys go by their positions, which makes the sort stable.
  Value isLess(Expr x, Expr y) const {
    if (!holdsPositions)
      return x.compare(arith::CmpIPredicate::ult, y);
    const Expr first = keyAt({b, x}), second = keyAt({b, y});
    return select(first == second, x < y, first.compare(arith::CmpIPredicate::ult, second));
  }

  /// Puts `value` into the heap of `size` entries, at the empty `root` or below.
  void sink(Expr value, Int root, Int size) const {
    const auto largerChild = [&](Int parent) {
      const Int left = min(2 * parent + 1, size - 1), right = min(left + 1, size - 1);
      return Int(b, arith::SelectOp::create(b, isLess(at(left), at(right)), right.materialize(b),
                                            left.materialize(b)));
    };
    const auto sinks = [&](const Values &place) {
      return Expr(b, b.isBelow(2 * Int(b, place[0]) + 1, size)) &
             Expr(b, isLess(value, at({b, place[1]})));
    };
    const Values last = b.foldWhile(
        {root.materialize(b), largerChild(root).materialize(b)}, sinks, [&](const Values &place) {
          b.storeAt(at({b, place[1]}), entries, {b, place[0]});
          return Values{place[1], largerChild({b, place[1]}).materialize(b)};
        });
    b.storeAt(value, entries, {b, last[0]});
  }

  void sort(Int length) const {
    b.forEach(length, [&](Int index) {
      b.storeAt(holdsPositions ? index.materialize(b) : keyAt(index), entries, index);
    });
    b.forEach(length / 2,
              [&](Int done) { sink(at(length / 2 - 1 - done), length / 2 - 1 - done, length); });
    b.forEach(length - 1, [&](Int done) {
      const Int size = length - 1 - done;
      const Expr moved = at(size);
      b.storeAt(at(0), entries, size);
      sink(moved, 0, size);
    });
    if (!holdsPositions)
      b.forEach(length, [&](Int index) { b.storeAt(order.bitsOf(at(index)), entries, index); });
  }

  LoopBuilder &b;
  SortOrder order;
  bool holdsPositions;
  Type bits, entry;
  Value source, entries;
};

} // namespace

void emitHeapSort(LoopBuilder &b, ordered::SortOp op, const Buffer &input, const Buffer &output) {
  const Type bits = b.getIntegerType(input.element.getIntOrFloatBitWidth()),
             entry = op.getPositions() ? b.getI64Type() : bits;
  const Int length = input.extents.back();
  b.forEach(llvm::product_of(ArrayRef(input.extents).drop_back(), Int(1)), [&](Int row) {
    Heap{b,
         SortOrder(op),
         op.getPositions(),
         bits,
         entry,
         b.advance(input.pointer, bits, row * length),
         b.advance(output.pointer, entry, row * length)}
        .sort(length);
  });
}

} // namespace tnp::codegen
