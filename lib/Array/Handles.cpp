// A handle is a view of lent memory that does not count as lent itself. Traces and tapes copy what
// is lent, since it may change, and a copy would keep nothing alive.
#include "Array/Handles.h"

#include "Array/Views.h"

namespace tnp::arrays {

Array makeHandle(std::shared_ptr<const std::int64_t> number) {
  Array handle = wholeView(makeLent(std::move(number), {{}, int64}, {}, {}));
  const_cast<Node &>(nodeOf(handle)).lender.reset();
  return handle;
}

std::optional<std::int64_t> numberOfHandle(const Array &x) {
  if (isTraced(x) || isLent(x) || !isLent(nodeOf(x).base))
    return std::nullopt;
  return elementsOf<const std::int64_t>(x)[0];
}

} // namespace tnp::arrays
