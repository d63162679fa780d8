// Where a function's intermediate values live: in its arena, or on its stack.
#pragma once

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <map>

namespace tnp::codegen {

/// On a function on buffers: some of its results are in those of its arguments.
inline constexpr llvm::StringLiteral kWritesArgumentsAttribute = "tnp.writes_arguments";

class Storage {
public:
  /// Appends the arena to the arguments of `entry`, a function's block.
  explicit Storage(mlir::Block &entry);

  /// Whether a value of `type` is worth keeping in registers from one iteration of a loop to the
  /// next.
  static bool isSmall(mlir::MemRefType type);

  /// A buffer at the lowest offset where it fits. A small one that is `inLoop` goes on the stack
  /// instead, where LLVM can dissolve it.
  mlir::Value allocate(mlir::ImplicitLocOpBuilder &b, mlir::MemRefType type, bool inLoop);
  void release(mlir::Value buffer);

private:
  mlir::Block &entry;
  mlir::Value arena;
  /// The ranges of the arena that are in use, and the start of each buffer's.
  std::map<int64_t, int64_t> taken;
  llvm::DenseMap<mlir::Value, int64_t> offsets;
  int64_t stackBytes = 0;
};

/// A buffer at the end of the arena of the function that `b` is in, which grows for it. Null, with
/// a diagnostic, if that has no arena.
mlir::Value appendToArena(mlir::ImplicitLocOpBuilder &b, mlir::MemRefType type);

} // namespace tnp::codegen
