// Copies lent memory, once for each state in which a recorder finds it.
#include "Tracing/Recorders/Snapshots.h"

#include "Array/Views.h"
#include "Core/Fingerprint.h"
#include "Eager/Copies.h"

#include <bit>
#include <cstring>

namespace tnp::tracing {

bool haveSameBytes(const Array &a, const Array &b) {
  if (a.size() == 0 || &nodeOf(a) == &nodeOf(b))
    return true;
  const Array left = eager::rowMajor(withoutRepeats(a)),
              right = eager::rowMajor(makeView(b, left.shape(), nodeOf(b).strides));
  if (!a.device().is_gpu())
    return std::memcmp(nodeOf(left).data, nodeOf(right).data, bytesOf(left.spec())) == 0;
  const Spec bytes{bytesOf(left.spec()), uint8};
  const Array x = viewAt(left, nodeOf(left).data, bytes, 1),
              y = viewAt(right, nodeOf(right).data, bytes, 1);
  const Array differs =
      eager::run(core::Compare{core::Comparison::Ne}, std::array{&x, &y}, a.device());
  return !eager::readScalar(eager::run(core::Reduce{core::Combiner::Max, 0, bool_},
                                       std::array{&differs}, a.device()))
              .as<bool>();
}

Array Snapshots::take(const Array &lent) {
  // The outermost lasts the longest, so all that it encloses share their copies.
  Recorder *outermost = Recorder::innermost();
  while (outermost->outer() && outermost->outer()->kind() != Recorder::Kind::NanChecker)
    outermost = outermost->outer();
  if (!outermost->snapshots)
    outermost->snapshots = std::make_shared<Snapshots>();
  return outermost->snapshots->refresh(lent);
}

const Array &Snapshots::refresh(const Array &lent) {
  const Node &node = nodeOf(lent);
  std::string key = core::keyOf(std::bit_cast<std::uintptr_t>(node.data), node.device.index(),
                                node.device.is_gpu(), node.spec, node.strides);
  if (const auto found = copies.find(key);
      found != copies.end() && haveSameBytes(lent, found->second))
    return found->second;
  if (newBytes > keptBytes)
    dropUnused();
  const Array distinct = eager::copy(withoutRepeats(lent));
  newBytes += bytesOf(distinct.spec());
  return copies[std::move(key)] =
             broadcastView(distinct, {lent.shape(), core::range(0, lent.ndim())});
}

void Snapshots::dropUnused() {
  std::erase_if(copies, [](const auto &entry) {
    const Node &view = nodeOf(entry.second);
    return view.references == 1 && nodeOf(view.base).references == 1;
  });
  keptBytes = newBytes = 0;
  for (const auto &[key, copy] : copies)
    keptBytes += bytesOf(nodeOf(copy).base.spec());
}

} // namespace tnp::tracing
