// Where the elements of a view lie in a row-major array, its *root*, which need not have memory.
//
// A static layout is an offset and strides, from which a slice can be found again. That cannot be
// done with expressions such as `pos(n - 1) * m`. So where anything is known only at run time, a
// layout keeps the view primitives that lead to it, its *steps* (ViewSteps.h).
#pragma once

#include "Array/Node.h"

#include <memory>
#include <optional>

namespace tnp::arrays {

struct Layout {
  /// All of a root of that spec.
  static Layout whole(const Spec &spec) { return {spec, core::denseStrides(spec.shape), 0}; }
  /// That of `x`, which has memory, in a root that starts at `origin`.
  static Layout of(const Array &x, const std::byte *origin = nullptr);

  /// Whether its offset, strides and extents are numbers.
  bool isStatic() const { return !step && spec.shape.is_static(); }

  /// Nothing if the strides allow no view of that shape.
  std::optional<Layout> reshaped(const Shape &shape) const;
  /// Nothing unless the result of `primitive` is a view.
  std::optional<Layout> after(const core::Primitive &primitive) const;

  std::int64_t size() const { return core::elementCount(spec.shape); }
  bool isRowMajor() const;
  /// Whether some axis repeats its elements, as a broadcast's does.
  bool repeats() const;

  /// The bytes from its lowest element to just behind its highest. It must be static, and have
  /// elements.
  struct Range {
    std::int64_t begin, end;
  };
  Range bytes() const;

  /// For those that are not static, whether they came by the same steps.
  bool operator==(const Layout &other) const;

  Spec spec;
  /// In its own elements, which may be the parts of the root's complex numbers.
  core::Dims strides;
  /// In bytes. It means nothing if there is a step.
  std::int64_t offset;
  struct Step;
  /// The last one. Without any, a layout that is not static is all of its root.
  std::shared_ptr<const Step> step = {};
};

struct Layout::Step {
  Layout parent;
  core::Primitive primitive;
};

/// False only if the two have no byte in common. It tells rows, columns and blocks apart.
bool mayOverlap(const Layout &a, const Layout &b);

/// Those elements of `root`, which is row-major in memory. The layout must be static.
inline Array viewAt(const Array &root, const Layout &layout) {
  return viewAt(root, nodeOf(root).data + layout.offset, layout.spec, layout.strides);
}

/// The node whose memory `x` is on.
inline const Node &ownerOf(const Array &x) {
  const Node &base = nodeOf(nodeOf(x).base);
  return &base == &detail::empty_array_header() ? nodeOf(x) : base;
}

} // namespace tnp::arrays
