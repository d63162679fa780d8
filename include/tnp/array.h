// The array: an immutable, strided view of shared memory.
#pragma once

#include "tnp/detail/export.h"
#include "tnp/device.h"
#include "tnp/dtype.h"
#include "tnp/scalar.h"
#include "tnp/shape.h"

#include <array>
#include <atomic>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace tnp {

class Index;
class Selection;

namespace detail {
/// The part of an array's state that inline code reads.
struct ArrayHeader {
  Spec spec;
  bool weak = false;
  Device device = {};
  mutable std::atomic<std::uint32_t> references = 1;
};

TNP_API const ArrayHeader &empty_array_header();
TNP_API void destroy(const ArrayHeader *header) noexcept;
} // namespace detail

/// An immutable n-dimensional array. Copies share their elements, and any thread may use one.
/// Inside a traced function an array stands for values that do not exist yet.
class TNP_API Array {
public:
  /// An empty float64 array of shape (0,).
  Array() = default;
  /// A weak array: like a Python number, it takes the dtype of the array that it meets.
  Array(Scalar value);
  /// The same, from a C++ number.
  template <Number T> Array(T value) : Array(Scalar(value)) {}
  /// A weak integer with the value of `extent`. It is traced if that is known only at run time.
  template <std::same_as<Extent> T> Array(T extent) : Array(of_extent(extent)) {}

  Array(const Array &other) noexcept : header_(other.header_) {
    if (header_)
      header_->references.fetch_add(1, std::memory_order_relaxed);
  }
  Array(Array &&other) noexcept : header_(std::exchange(other.header_, nullptr)) {}
  /// Rebinds a variable. A temporary cannot be assigned to, so `a(0) = 1` does not compile.
  Array &operator=(Array other) & noexcept {
    std::swap(header_, other.header_);
    return *this;
  }
  ~Array() {
    // A sole owner can skip the locked instruction.
    if (header_ && (header_->references.load(std::memory_order_acquire) == 1 ||
                    header_->references.fetch_sub(1, std::memory_order_acq_rel) == 1))
      detail::destroy(header_);
  }

  /// The shape and dtype together.
  const Spec &spec() const { return header().spec; }
  /// The extent of each axis.
  const Shape &shape() const { return spec().shape; }
  /// The extent of one axis, which counts from the end if it is negative. Unlike `shape()[axis]`,
  /// it keeps a trace good for other extents.
  Extent extent(std::int64_t axis) const;
  /// The type of the elements.
  DType dtype() const { return spec().dtype; }
  /// The number of axes.
  std::int64_t ndim() const { return static_cast<std::int64_t>(shape().size()); }
  /// The number of elements.
  std::int64_t size() const;
  /// Whether the array promotes like a C++ number.
  bool is_weak() const { return header().weak; }
  /// Where the elements are, or will be.
  Device device() const { return header().device; }

  /// The array on `device`, once it has arrived. Gradients flow through it.
  [[nodiscard]] Array to_device(Device device) const;
  /// The same values in the host's memory, for reading. No gradient flows through it.
  [[nodiscard]] Array on_host() const;
  /// Waits until a GPU has computed the elements, and throws what went wrong there.
  void block_until_ready() const;

  /// `a(1, newaxis, slice(1, 3), ellipsis, rows)` is NumPy's `a[1, None, 1:3, ..., rows]`.
  template <std::convertible_to<Index>... Items>
  [[nodiscard]] Array operator()(const Items &...items) const {
    return index(std::array<Index, sizeof...(Items)>{items...});
  }
  /// Indexing with an array for each axis, as `nonzero` and `ix_` give them.
  template <std::same_as<Array> Item>
  [[nodiscard]] Array operator()(const std::vector<Item> &arrays) const {
    return at(arrays).get();
  }
  /// Indexing with a list of items that is made at run time.
  [[nodiscard]] Array index(std::span<const Index> items) const;
  /// The elements that those items index, for an update: `a = a.at(0, slice(2)).add(1)`.
  template <std::convertible_to<Index>... Items>
  [[nodiscard]] Selection at(const Items &...items) const;
  /// The same for a vector of `Index`, or of an `Array` for each axis.
  template <detail::OneOf<Index, Array> Item>
  [[nodiscard]] Selection at(const std::vector<Item> &items) const;

  /// See `tnp::astype`.
  [[nodiscard]] Array astype(DType dtype) const;
  /// The same bits as another real dtype of the same size.
  [[nodiscard]] Array view(DType dtype) const;
  /// See `tnp::reshape`.
  [[nodiscard]] Array reshape(const Shape &shape) const;
  /// The array with its axes reversed.
  [[nodiscard]] Array T() const;
  /// The array with its last two axes swapped.
  [[nodiscard]] Array mT() const;

  /// The only element, cast to `E`.
  template <Element E> E item() const { return single_element(dtype_of<E>).template as<E>(); }
  /// The elements in row-major order, cast to `E`.
  template <Element E> std::vector<E> to_vector() const {
    const Array dense = dense_values(dtype_of<E>);
    const std::span<const E> values = dense.span<E>();
    return {values.begin(), values.end()};
  }
  /// The elements without a copy, valid while the array lives: so name it first. It must hold `E`s
  /// in row-major order on the CPU; `ascontiguousarray` and `on_host` give one that does.
  template <Element E> std::span<const E> span() const {
    return {static_cast<const E *>(dense_data(dtype_of<E>)), static_cast<std::size_t>(size())};
  }
  /// Writes the elements, cast to `E`, to the caller's view of this shape. `strides` count
  /// elements.
  template <Element E> void copy_to(E *data, const Shape &strides) const {
    copy_out(data, dtype_of<E>, strides);
  }
  /// Where the elements are on its device, for reading while the array lives.
  struct Memory {
    const void *data;
    /// In elements. A stride may be negative, or zero.
    Shape strides;
  };
  /// Its address and strides.
  Memory memory() const;
  /// Whether the elements lie in row-major order in memory. Those of a traced array will.
  bool is_contiguous() const;
  /// Whether the elements belong to the application, and show what it writes to them.
  bool is_lent() const;
  /// Whether the only element is not zero.
  explicit operator bool() const { return item<bool>(); }

private:
  friend struct detail::Access;

  /// Takes over one reference to `header`.
  explicit Array(const detail::ArrayHeader *header) : header_(header) {}
  const detail::ArrayHeader &header() const {
    return header_ ? *header_ : detail::empty_array_header();
  }

  static Array of_extent(Extent extent);
  Scalar single_element(DType dtype) const;
  Array dense_values(DType dtype) const;
  const void *dense_data(DType dtype) const;
  void copy_out(void *data, DType dtype, const Shape &strides) const;

  const detail::ArrayHeader *header_ = nullptr;
};

/// NumPy's name for `Array`.
using ndarray = Array;

} // namespace tnp
