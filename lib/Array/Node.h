// What an `Array` points to: memory and strides, or a value of a trace.
//
// A node is of one of four kinds:
//
//   owner    Its elements are in its own block, or in a GPU's pool.
//   lent     Its elements are the user's, which `lender` keeps alive.
//   view     Its elements are those of `base`, which is an owner or lent, and never another view.
//   traced   It has no elements, and is `value` in the program of `trace`.
//
// Only this layer sets a node's layout, and only the maker of an array writes its elements, before
// anybody else sees it. Whatever reads tnp's memory later, be it a view, a tape, a trace or another
// library, does so through an `Array`. So an owner's `references` counts all that can see it, and a
// variable that is the only one may write its elements again (Tracing/Variables/Writing.h).
#pragma once

#include "Core/Assert.h"
#include "Core/Program.h"
#include "tnp/array.h"

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

namespace tnp::arrays {

/// The name of a trace's function. Its address identifies the trace, even after its end.
using TraceLabel = std::shared_ptr<const std::string>;

/// Names a tape. Its fields fill one word, so that any thread can read it without a lock.
struct TapeMark {
  /// Zero for no tape. Tapes that nest share it.
  std::uint64_t serial : 40;
  std::uint64_t thread : 23;
  /// Whether the tape made its own sources.
  std::uint64_t isPrivate : 1;

  friend bool operator==(const TapeMark &, const TapeMark &) = default;
};

/// An array that owns its elements on the CPU has them right behind its node, in the same block.
struct Node : detail::ArrayHeader {
  std::byte *data;
  /// In elements.
  core::Dims strides;
  std::size_t blockBytes;
  /// For a view, the array that owns its elements. For a traced value, itself once it was read.
  mutable Array base = {};

  /// Set if the elements are the user's. Its last owner gives them back.
  std::shared_ptr<const void> lender = {};

  /// Set for a traced value, which has no memory.
  TraceLabel trace = {};
  core::ValueId value = 0;
  /// Whether `data` goes back to the pool of its GPU with this node.
  bool ownsGpuMemory = false;
  /// Set if it was made row-major, which spares most operations a look at the strides.
  bool isKnownRowMajor = false;
  /// Whether it is a default-constructed `Array`, or stands for one in a trace.
  bool isDefault = false;

  /// A tape that follows it, and one that did not see how another thread computed it.
  mutable std::atomic<TapeMark> follower = {}, missedBy = {};
};

inline const Node &nodeOf(const Array &array) {
  return static_cast<const Node &>(detail::Access::header(array));
}
inline bool isTraced(const Array &array) { return nodeOf(array).trace != nullptr; }

inline bool isLent(const Array &array) { return nodeOf(array).lender.use_count() > 0; }

/// Throws the TracerError for a value that is used outside its trace.
[[noreturn]] void failLeaked(const Node &node);

/// The node of an array that must have memory.
inline const Node &concreteNodeOf(const Array &array) {
  const Node &node = nodeOf(array);
  if (node.trace)
    failLeaked(node);
  return node;
}

/// The size of all elements together, if they were row-major.
inline std::size_t bytesOf(const Spec &spec) {
  return core::elementCount(spec.shape) * core::infoOf(spec.dtype).bytes;
}

/// A row-major array whose elements are yet to be written.
Array allocateArray(const Spec &spec, Device device = {});
/// A new array with a copy of row-major `elements`.
Array copyOf(const void *elements, const Spec &spec);
/// One element on the CPU, repeated.
Array makeConstant(Scalar value, const Spec &spec);
/// A view of `source` that starts `offset` elements from it.
Array makeView(const Array &source, const Shape &shape, core::Dims strides,
               std::int64_t offset = 0);
/// A view of elements that lie anywhere in the memory of `owner`.
Array viewAt(const Array &owner, const void *data, const Spec &spec, const core::Dims &strides);
Array makeLent(std::shared_ptr<const void> elements, const Spec &spec, const core::Dims &strides,
               Device device);
Array makeTraced(const Spec &spec, TraceLabel trace, core::ValueId value, Device device);

/// For a new array that nobody else has seen yet.
inline void setWeak(const Array &array, bool weak) {
  const_cast<Node &>(nodeOf(array)).weak = weak;
}

inline Array markedAsDefault(Array fresh) {
  const_cast<Node &>(nodeOf(fresh)).isDefault = true;
  return fresh;
}

bool areRowMajor(const Shape &shape, const core::Dims &strides);
inline bool isRowMajor(const Node &node) {
  return node.isKnownRowMajor || areRowMajor(node.spec.shape, node.strides);
}

/// The elements of a row-major array on the CPU.
template <class Element> std::span<Element> elementsOf(const Array &dense) {
  TNP_ASSERT(isRowMajor(concreteNodeOf(dense)) && !dense.device().is_gpu() &&
                 sizeof(Element) == itemsize(dense.dtype()),
             "the elements lie side by side in the CPU's memory");
  return {reinterpret_cast<Element *>(nodeOf(dense).data), static_cast<std::size_t>(dense.size())};
}

} // namespace tnp::arrays
