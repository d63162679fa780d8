// Takes the array as a row-major matrix, whose rows are sorted.
#include "Eager/Sort.h"

#include "Array/Node.h"
#include "Eager/Copies.h"
#include "Eager/Launch.h"
#include "Runtime/Blocking.h"
#include "Runtime/Sort.h"

namespace tnp::eager {

Array sort(const core::Sort &primitive, const Array &x, const Spec &result) {
  const Array dense = rowMajor(x);
  Array sorted = allocateArray(result, x.device());
  if (x.size() == 0)
    return sorted;
  const std::int64_t length = x.shape().back(), rows = x.size() / length;
  if (!x.device().is_gpu()) {
    const runtime::BlockingSection running(x.size() >= runtime::kLongWorkElements);
    runtime::sortRows(nodeOf(dense).data, nodeOf(sorted).data, rows, length,
                      static_cast<std::int64_t>(x.dtype()), primitive.positions ? 1 : 0);
    return sorted;
  }
  Launch launch(primitive, x.device(), /*buffers=*/2, x.size());
  for (const Node *node : {&nodeOf(dense), &nodeOf(sorted)})
    launch.add(node->data, node->spec.dtype,
               {{rows, loop(0), length, Stride::Any}, {length, loop(1), 1, Stride::Unit}});
  launch.run();
  return sorted;
}

} // namespace tnp::eager
