// Verifies what a schedule must satisfy by itself. Whether it fits a kernel's loops is checked by
// the emitter that finds those.
#include "Kernel/Kernel.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/DialectImplementation.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace tnp::kernel {
static FailureOr<bool> parseFlag(AsmParser &parser) {
  BoolAttr flag;
  return failed(parser.parseAttribute(flag)) ? FailureOr<bool>() : flag.getValue();
}
} // namespace tnp::kernel

#include "Kernel/Enums.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "Kernel/Attrs.cpp.inc"

namespace tnp::kernel {

using Complain = function_ref<InFlightDiagnostic()>;

/// Wider vectors and longer unrolled bodies than these only take LLVM long, and spill.
constexpr int64_t kMaxLanes = 64, kMaxUnroll = 16;
/// These keep the sums and products of sizes from overflowing. No array is as long as the second.
constexpr int64_t kMaxBlockSide = 1 << 16, kMaxTileSize = int64_t{1} << 61;

void KernelDialect::addSchedules() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "Kernel/Attrs.cpp.inc"
      >();
}

static bool isPowerOfTwoUpTo(int64_t number, int64_t limit) {
  return number > 0 && number <= limit && llvm::isPowerOf2_64(number);
}

static LogicalResult verifyMachine(Complain complain, int64_t vectorBytes, int64_t maxThreads) {
  if (!llvm::is_contained({16, 32, 64}, vectorBytes) || maxThreads < 1)
    return complain() << "vector_bytes must be 16, 32 or 64, and max_threads at least 1";
  return success();
}

static LogicalResult verifyReductions(Complain complain, ArrayAttr reductions) {
  const auto isPlainNest = [](Attribute each) {
    auto nest = dyn_cast<NestAttr>(each);
    return nest && !nest.getTile() && !nest.getTransposes() &&
           (!nest.getVector() || nest.getVector() == nest.getOrder().asArrayRef().back());
  };
  if (reductions && !llvm::all_of(reductions, isPlainNest))
    return complain() << "reductions must be nests that vectorize their last loop at most";
  return success();
}

LogicalResult NestAttr::verify(Complain complain, DenseI64ArrayAttr order,
                               std::optional<int64_t> vector, int64_t lanes, int64_t unroll,
                               DenseI64ArrayAttr tile, bool transposes) {
  const ArrayRef<int64_t> loops = order.asArrayRef();
  if (!isPermutationVector(loops))
    return complain() << "order must have each loop once";
  if (vector ? !llvm::is_contained(loops, *vector) : lanes != 1 || unroll != 1)
    return complain() << "lanes and unroll need a vector, which must be one of the loops";
  if (!isPowerOfTwoUpTo(lanes, kMaxLanes) || !isPowerOfTwoUpTo(unroll, kMaxUnroll))
    return complain() << "lanes and unroll must be powers of two, up to " << kMaxLanes << " and "
                      << kMaxUnroll;
  if (tile && (tile.size() != order.size() || llvm::any_of(tile.asArrayRef(), [](int64_t size) {
                 return size < 1 || size > kMaxTileSize;
               })))
    return complain() << "tile must have a positive size for each loop, up to " << kMaxTileSize;
  if (transposes && loops.size() < 2)
    return complain() << "transposes needs two loops";
  return success();
}

LogicalResult CpuAttr::verify(Complain complain, int64_t vectorBytes, int64_t taskWork,
                              int64_t maxThreads, NestAttr results, ArrayAttr reductions, bool,
                              int64_t shortLength, CpuAttr shortRows) {
  if (taskWork < 0)
    return complain() << "task_work must not be negative";
  if (shortRows ? shortLength < 1 : shortLength != 0)
    return complain() << "short_rows and a positive short_length need each other";
  if (results.getTransposes() && results.getVector() != results.getOrder().asArrayRef().back())
    return complain() << "transposes needs the last loop in the lanes";
  return success(succeeded(verifyMachine(complain, vectorBytes, maxThreads)) &&
                 succeeded(verifyReductions(complain, reductions)));
}

LogicalResult CpuMatmulAttr::verify(Complain complain, int64_t vectorBytes, DenseI64ArrayAttr tile,
                                    DenseI64ArrayAttr block, int64_t unroll, int64_t, bool,
                                    int64_t maxThreads) {
  const auto isPair = [](ArrayRef<int64_t> sizes) {
    return sizes.size() == 2 && llvm::min_element(sizes)[0] > 0 &&
           llvm::max_element(sizes)[0] <= kMaxBlockSide;
  };
  if (!isPair(tile) || !isPair(block) || block[1] % tile[1] != 0)
    return complain()
           << "tile and block must be two positive sizes, and the block whole tiles wide";
  if (!isPowerOfTwoUpTo(unroll, kMaxUnroll))
    return complain() << "unroll must be a power of two, up to " << kMaxUnroll;
  return verifyMachine(complain, vectorBytes, maxThreads);
}

LogicalResult GpuAttr::verify(Complain complain, GpuStrategy, NestAttr results,
                              ArrayAttr reductions, DenseI64ArrayAttr group,
                              std::optional<int64_t> chunks, bool) {
  if (results.getTile() || results.getUnroll() > 1 ||
      (results.getVector() &&
       (results.getTransposes() || results.getVector() != results.getOrder().asArrayRef().back())))
    return complain() << "results can only transpose, or vectorize their last loop";
  const auto isSize = [](int64_t size) { return isPowerOfTwoUpTo(size, kMaxBlockSide); };
  if (group && (group.size() != 2 || !llvm::all_of(group.asArrayRef(), isSize)))
    return complain() << "group must be two powers of two";
  if (chunks.value_or(1) < 1)
    return complain() << "chunks must be at least 1";
  return verifyReductions(complain, reductions);
}

} // namespace tnp::kernel
