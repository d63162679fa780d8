// Basic indexing: one slice, and a reshape that drops and adds axes.
#include "NumPy/Arguments.h"

#include <algorithm>
#include <limits>

namespace tnp {
using namespace numpy;

namespace {
/// One `operator()` for each kind of item.
struct Indexer {
  void operator()(std::int64_t position) {
    if (position < -extent() || position >= extent())
      fail<IndexError>("index: ", position, " is out of range for axis ", window.shape.size(),
                       " of shape ", source);
    take(1, position < 0 ? position + extent() : position, 1);
  }

  void operator()(const Slice &range) {
    if (range.step == 0)
      fail<ValueError>("index: a slice's step cannot be zero");
    // No step needs to be longer than an axis can be, and this one can be negated.
    const std::int64_t step = std::max(range.step, -std::numeric_limits<std::int64_t>::max());
    const std::int64_t lowest = step > 0 ? 0 : -1, highest = extent() + lowest;
    const auto bound = [&](std::optional<std::int64_t> given, std::int64_t otherwise) {
      return given ? std::clamp(*given < 0 ? *given + extent() : *given, lowest, highest)
                   : otherwise;
    };
    const std::int64_t start = bound(range.start, step > 0 ? lowest : highest);
    const std::int64_t stop = bound(range.stop, step > 0 ? highest : lowest);
    const std::int64_t distance = step > 0 ? stop - start : start - stop;
    const std::int64_t count = distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0;
    shape.push_back(count);
    take(count, count > 0 ? start : 0, count > 1 ? step : 1);
  }

  void operator()(NewAxis) { shape.push_back(1); }

  void operator()(Ellipsis) {
    for (; unnamedAxes > 0; --unnamedAxes)
      (*this)(slice());
  }

  std::int64_t extent() const { return source[window.shape.size()]; }

  void take(std::int64_t count, std::int64_t start, std::int64_t step) {
    window.shape.push_back(count);
    window.starts.push_back(start);
    window.steps.push_back(step);
  }

  const Shape &source;
  std::int64_t unnamedAxes;
  core::StridedSlice window = {};
  Shape shape = {};
};

template <class Kind> std::int64_t countOf(std::span<const Index> items) {
  return std::ranges::count_if(
      items, [](const Index &index) { return std::holds_alternative<Kind>(index.item()); });
}
} // namespace

Array Array::index(std::span<const Index> items) const {
  const std::int64_t named = countOf<std::int64_t>(items) + countOf<Slice>(items);
  if (named > ndim())
    fail<IndexError>("index: too many indices for shape ", shape(), ": ", named);
  if (countOf<Ellipsis>(items) > 1)
    fail<IndexError>("index: there can be only one ellipsis");

  Indexer indexer{shape(), ndim() - named};
  for (const Index &item : items)
    std::visit(indexer, item.item());
  indexer(ellipsis);
  core::checkSpec("index", {indexer.shape, dtype()});
  const Array sliced = bind(indexer.window, *this);
  return sliced.shape() == indexer.shape ? sliced : sliced.reshape(indexer.shape);
}

} // namespace tnp
