// The butterflies of `ordered.fourier_pass`, for any device.
#pragma once

#include "Codegen/Loops/Expr.h"
#include "Codegen/Loops/LoopBuilder.h"
#include "Ordered/Ordered.h"

namespace tnp::codegen {

/// A vector holds complex numbers as memory does, and its width never changes a result.
class FourierPass {
public:
  /// `input` and `output` point to row-major buffers. Without vectors, a step is one butterfly.
  FourierPass(LoopBuilder &builder, ordered::FourierPassOp op, mlir::Value input,
              mlir::Value output, int64_t vectorBytes = 0);

  /// Steps may run in any order.
  Int steps() const;
  /// The loop that goes into the lanes must have at least as many iterations as there are lanes.
  /// Only a batch of run-time extent can have fewer.
  Int extentInLanes() const { return extents[laneLoop]; }
  int64_t countLanes() const { return lanes; }
  void emit(Int step) const;

private:
  /// A butterfly's place: its signal, the rest of its position, the two halves of its frequency so
  /// far, and its column.
  enum Loop : std::uint8_t { Signal, Rest, Coarse, Fine, Column, LoopCount };
  using PerLoop = std::array<Int, LoopCount>;
  using Terms = llvm::SmallVector<Expr>;

  Expr load(mlir::Value pointer, Int offset, Int stride) const;
  void store(Expr value, Int offset, Int stride) const;
  /// For each term but the first, and each `k` below `count`: the root to the power `term * k`.
  mlir::Value rootsOfUnity(int64_t order, int64_t count) const;

  Expr constant(double real, double imaginary) const;
  Expr quarterTurn(Expr z) const;
  /// `z` times a root of unity, or times its conjugate unless the transform is the inverse.
  Expr twiddle(Expr z, Expr root) const;
  Expr twiddle(Expr z, int64_t power, int64_t order) const;
  Terms transform(const Terms &terms) const;
  Terms transformPrime(const Terms &terms) const;

  LoopBuilder &b;
  mlir::Value input, output;
  mlir::FloatType element;
  bool isInverse;
  int64_t radix, lanes;
  /// The frequencies so far, and how many of those the table of fine roots has.
  int64_t done, fine;
  PerLoop extents{}, iterations{};
  Loop laneLoop = Column;
};

} // namespace tnp::codegen
