// Runs a recurrence over rows, step by step or as a compiled loop.
#include "NumPy/Ufuncs/InOrder.h"

#include "Core/Assert.h"
#include "Tracing/Recorders/Recorder.h"

namespace tnp::numpy {

/// So many eager steps take about as long as compiling a loop does.
constexpr std::int64_t kMaxEagerSteps = 10'000;
/// A trace or a tape grows with each step. So few fuse, and take less time than a loop.
constexpr std::int64_t kMaxRecordedSteps = 4;

Array inOrder(const Definition &f, const RowStep &step, Array carry, const Arrays &xs, Keep keep) {
  const Extent count = xs[0].extent(0);
  const std::int64_t most = tracing::Recorder::innermost() ? kMaxRecordedSteps : kMaxEagerSteps;
  if (!f.isOpaque && (!count.is_static() || count > most)) {
    const auto body = [&](const Array &before, const Arrays &row) {
      const Array after = step(before, row);
      return std::pair(after, keep == Keep::Each ? Arrays{after} : Arrays());
    };
    const auto [last, each] = scan(body, carry, xs);
    return keep == Keep::Each ? each[0] : last;
  }
  const std::int64_t rows = count.value();
  TNP_ASSERT(rows > 0 || keep == Keep::Last, "there is a carry to stack");
  Arrays each, row(xs.size());
  for (std::int64_t position = 0; position < rows; ++position) {
    std::ranges::transform(xs, row.begin(), [&](const Array &x) { return x(position); });
    carry = step(carry, row);
    if (keep == Keep::Each)
      each.push_back(carry);
  }
  return keep == Keep::Each ? stack(each) : std::move(carry);
}

} // namespace tnp::numpy
