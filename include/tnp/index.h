// What goes between the brackets of NumPy's `a[...]`.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <variant>

namespace tnp {

/// Python's `start:stop:step`. Bounds that are out of range clamp.
struct Slice {
  std::optional<std::int64_t> start, stop;
  std::int64_t step = 1;
};

/// `:`
constexpr Slice slice() { return {}; }
/// `:stop`
constexpr Slice slice(std::int64_t stop) { return {.start = std::nullopt, .stop = stop}; }
/// `start:stop:step`, with `{}` for a bound that is left out: `slice({}, {}, -1)` reverses.
constexpr Slice slice(std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                      std::int64_t step = 1) {
  return {.start = start, .stop = stop, .step = step};
}

/// The type of `newaxis`.
struct NewAxis {};
/// Inserts an axis of extent 1.
inline constexpr NewAxis newaxis;

/// The type of `ellipsis`.
struct Ellipsis {};
/// `...`: as many `:` as the other indices leave axes.
inline constexpr Ellipsis ellipsis;

/// One item of an index.
class Index {
public:
  using Item = std::variant<std::int64_t, Slice, NewAxis, Ellipsis>;

  template <std::integral T>
    requires(!std::same_as<T, bool>)
  Index(T position) : item_(static_cast<std::int64_t>(position)) {}
  Index(Slice range) : item_(range) {}
  Index(NewAxis marker) : item_(marker) {}
  Index(Ellipsis marker) : item_(marker) {}

  /// What the item holds.
  const Item &item() const { return item_; }

private:
  Item item_;
};

} // namespace tnp
