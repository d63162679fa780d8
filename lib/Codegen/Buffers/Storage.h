// Where a function's intermediate values live.
//
//   What is known of a value's size      Its place
//   It is tiny, and in a loop            The stack
//   A number bounds it                   A static offset in the arena
//   The open symbols give or bound it    A part of the arena, whose offset depends on them
//   Nothing, until the function runs     A slot, for which the runtime allocates
#pragma once

#include "tnp/shape.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <map>

namespace tnp::codegen {

/// On a function on buffers: some of its results are in those of its arguments.
inline constexpr llvm::StringLiteral kWritesArgumentsAttribute = "tnp.writes_arguments";
/// On an argument that is a part of the arena: the sizes that it must hold, one at a time. Each is
/// a list of extents whose product is a number of bytes.
inline constexpr llvm::StringLiteral kArenaPartAttribute = "tnp.arena_part";

/// Blocks of memory without static sizes, each of which serves one value at a time.
class Slots {
public:
  /// A slot for a value of about so many bytes. If it is a new one, its number is the highest yet.
  size_t take(double bytes);
  void release(size_t slot) { idle.push_back(slot); }

private:
  /// The estimate for the first value of each slot.
  llvm::SmallVector<double> sizes;
  /// In the order in which they were released.
  llvm::SmallVector<size_t> idle;
};

class Storage {
public:
  /// The last argument of `function` is the arena, as yet empty. A `standalone` function cannot
  /// allocate, so it reserves each value's bound however large that is.
  Storage(mlir::func::FuncOp function, bool standalone);

  /// Whether a value of `type` is worth keeping in registers from one iteration of a loop to the
  /// next.
  static bool isSmall(mlir::MemRefType type);

  /// A buffer that overlaps none that is in use. A small one that is `inLoop` goes on the stack,
  /// where LLVM can dissolve it.
  mlir::Value allocate(mlir::ImplicitLocOpBuilder &b, const Shape &shape, mlir::Type element,
                       bool inLoop);
  void release(mlir::Value buffer);

  /// Gives the function its final type. Fails, with a diagnostic, if a standalone one has needed a
  /// slot.
  mlir::LogicalResult finish();

private:
  enum class Kind : uint8_t { Offset, Part, Slot };
  struct Place {
    Kind kind;
    /// The offset, or the number of the part or the slot.
    int64_t number;
  };
  struct Part {
    mlir::BlockArgument memory;
    llvm::SetVector<mlir::Attribute> sizes;
  };

  int64_t takeOffset(int64_t bytes);
  size_t takePart(const Shape &factors, double estimate);

  mlir::func::FuncOp function;
  const bool standalone;
  mlir::Value arena;
  /// The ranges of static offsets that are in use.
  std::map<int64_t, int64_t> taken;
  Slots partNumbers, slotNumbers;
  llvm::SmallVector<Part, 0> parts;
  llvm::DenseMap<mlir::Value, Place> places;
  int64_t stackBytes = 0;
  /// The first buffer that a slot holds.
  mlir::Value firstInSlot;
};

/// A buffer of static shape at the end of the static offsets in the arena of the function that `b`
/// is in, which grows for it. Null, with a diagnostic, if that has no arena.
mlir::Value appendToArena(mlir::ImplicitLocOpBuilder &b, mlir::MemRefType type);

} // namespace tnp::codegen
