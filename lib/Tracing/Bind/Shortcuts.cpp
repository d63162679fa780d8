// Hands the shortcuts on to the eager layer, which the NumPy layer cannot see.
#include "Tracing/Bind/Shortcuts.h"

#include "Array/Placement.h"
#include "Eager/Elementwise.h"
#include "Eager/SmallProducts.h"
#include "Tracing/Tapes/Marks.h"

// A tape on another thread must learn of each operation that it misses.
bool tnp::detail::is_thread_unobserved() noexcept {
  using namespace tracing;
  return !Recorder::innermost() && recordingTapes.load(std::memory_order_relaxed) == 0 &&
         !placeOf({}).is_gpu();
}

namespace tnp::tracing {

void runOnElements(core::Opcode opcode, DType dtype, const void *a, const void *b, void *result) {
  eager::runOnElements(opcode, dtype, a, b, result);
}

std::optional<Array> runFlatWithNumber(core::Opcode opcode, const Array &x, const void *number,
                                       std::size_t place) {
  return eager::runFlatWithNumber(opcode, x, number, place);
}

std::optional<Array> multiplySmall(const Array &a, const Array &b) {
  return eager::multiplySmall(a, b);
}

bool runFlatInto(core::Opcode opcode, Operands operands, const Array &target) {
  return eager::runFlatInto(opcode, operands, target);
}

void runInto(core::Opcode opcode, Operands operands, const Array &target) {
  eager::runElementwise(core::Arithmetic{opcode}, operands, target);
}

} // namespace tnp::tracing
