// A vector of plain values that allocates only when it outgrows its inline storage.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>

namespace tnp::detail {

template <class T, std::size_t InlineCapacity> class SmallVector {
  static_assert(std::is_trivially_copyable_v<T>);

public:
  using value_type = T;
  using iterator = T *;
  using const_iterator = const T *;

  SmallVector() = default;
  SmallVector(std::initializer_list<T> values) { append(values); }
  template <std::input_iterator It> SmallVector(It first, It last) {
    for (; first != last; ++first)
      push_back(static_cast<T>(*first));
  }
  SmallVector(const SmallVector &other)
      : size_(other.heap_ ? 0 : other.size_), inline_(other.inline_) {
    if (other.heap_) [[unlikely]]
      spill(other);
  }
  SmallVector(SmallVector &&other) noexcept { take(other); }
  ~SmallVector() { delete[] heap_; }

  SmallVector &operator=(const SmallVector &other) {
    if (this != &other)
      *this = SmallVector(other);
    return *this;
  }
  SmallVector &operator=(SmallVector &&other) noexcept {
    if (this != &other) {
      delete[] heap_;
      take(other);
    }
    return *this;
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T *data() { return heap_ ? heap_ : inline_.data(); }
  const T *data() const { return heap_ ? heap_ : inline_.data(); }
  T *begin() { return data(); }
  T *end() { return data() + size_; }
  const T *begin() const { return data(); }
  const T *end() const { return data() + size_; }
  T &operator[](std::size_t i) { return data()[i]; }
  const T &operator[](std::size_t i) const { return data()[i]; }
  T &front() { return *data(); }
  const T &front() const { return *data(); }
  T &back() { return data()[size_ - 1]; }
  const T &back() const { return data()[size_ - 1]; }

  void push_back(T value) {
    if (size_ == capacity_)
      grow();
    data()[size_++] = value;
  }
  void pop_back() { --size_; }
  template <class Range> void append(const Range &values) {
    for (const T &value : values)
      push_back(value);
  }
  void insert(std::size_t position, T value) {
    push_back(value);
    std::rotate(begin() + position, end() - 1, end());
  }
  void resize(std::size_t size, T value = T()) {
    while (size_ < size)
      push_back(value);
    size_ = static_cast<std::uint32_t>(size);
  }

  friend bool operator==(const SmallVector &a, const SmallVector &b) {
    // The predicate keeps this a loop: a call to memcmp costs more than a few elements do.
    return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](T x, T y) { return x == y; });
  }

private:
  [[gnu::noinline]] void spill(const SmallVector &other) { append(other); }
  void take(SmallVector &other) {
    inline_ = other.inline_;
    heap_ = std::exchange(other.heap_, nullptr);
    size_ = std::exchange(other.size_, 0);
    capacity_ = std::exchange(other.capacity_, InlineCapacity);
  }
  [[gnu::noinline]] void grow() {
    T *larger = new T[std::size_t{2} * capacity_];
    std::copy(begin(), end(), larger);
    delete[] std::exchange(heap_, larger);
    capacity_ *= 2;
  }

  T *heap_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t capacity_ = InlineCapacity;
  std::array<T, InlineCapacity> inline_{};
};

} // namespace tnp::detail
