// Asks the runtime for its threads, unless the work is known to need only one.
#include "Codegen/CPU/ThreadCount.h"

#include "Codegen/Loops/Calls.h"
#include "Core/Abi.h"

namespace tnp::codegen {

Int threadsUpTo(mlir::ImplicitLocOpBuilder &b, Int useful) {
  if (useful.is(1))
    return 1;
  return min(useful, {b, callRuntime(b, abi::kThreadCountName, b.getI64Type(), {}).front()});
}

} // namespace tnp::codegen
