// The slow paths of `Shape`: those of one whose extents are not all numbers.
#include "Core/ExtentScope.h"
#include "Core/Interning.h"
#include "Core/Shapes.h"

#include <algorithm>

/// It ends with the last extent that has any terms.
struct tnp::detail::ShapeTerms {
  std::vector<const Terms *> byAxis;
};

namespace tnp {
using detail::ShapeTerms;
using detail::Terms;

static constinit core::InternTable<ShapeTerms> lists;

const Terms *Shape::terms_at(std::size_t axis) const {
  return axis < terms_->byAxis.size() ? terms_->byAxis[axis] : nullptr;
}

void Shape::set_terms(std::size_t axis, const Terms *terms) {
  ShapeTerms next = terms_ ? *terms_ : ShapeTerms();
  std::vector<const Terms *> &all = next.byAxis;
  all.resize(std::max(all.size(), axis + 1));
  all[axis] = terms;
  while (!all.empty() && !all.back())
    all.pop_back();
  const std::span bytes = std::as_bytes(std::span(all));
  const std::string_view key(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  terms_ = all.empty() ? nullptr : &lists.get(key, [&] { return next; }).value;
}

Shape::Extents Shape::extents() const {
  Extents all;
  for (std::size_t axis = 0; axis < size(); ++axis)
    all.push_back(extent(axis));
  return all;
}

void Shape::insert_open(std::size_t position, Extent extent) {
  Extents all = extents();
  all.insert(position, extent);
  *this = Shape(all.begin(), all.end());
}

Extent Shape::open_product() const {
  Extent count = 1;
  for (const Extent each : extents())
    count *= each;
  return count;
}

void Shape::make_static(std::size_t first, std::size_t last) {
  for (std::size_t axis = first; axis < last; ++axis)
    set(axis, extent(axis).value());
}

// Other threads may share the shape, so it stays as it is.
const std::int64_t *Shape::read(std::size_t first, std::size_t last) const {
  const bool areNumbers = std::ranges::all_of(
      core::range(static_cast<std::int64_t>(first), static_cast<std::int64_t>(last)),
      [&](std::int64_t axis) { return extent(axis).is_static(); });
  if (areNumbers)
    return numbers_.data();
  Shape numbers = *this;
  numbers.make_static(first, last);
  return core::ExtentScope::current()->keep({numbers.numbers_.begin(), numbers.numbers_.end()});
}

bool Shape::are_equal(const Shape &a, const Shape &b) {
  // An axis that surely differs spares the guards of the others.
  const auto differ = [](Extent x, Extent y) { return core::surely(core::isUnequal(x, y)); };
  return a.size() == b.size() &&
         std::ranges::equal(a.extents(), b.extents(), std::not_fn(differ)) &&
         std::ranges::equal(a.extents(), b.extents());
}

namespace core {

bool areIdentical(const Shape &a, const Shape &b) {
  return std::ranges::equal(a.extents(), b.extents(),
                            [](Extent x, Extent y) { return areIdentical(x, y); });
}

bool surelyEqualIfOpen(const Shape &a, const Shape &b) {
  return std::ranges::equal(a.extents(), b.extents(),
                            [](Extent x, Extent y) { return surelyEqual(x, y); });
}

bool isComputed(const Shape &shape) {
  return !shape.is_static() &&
         std::ranges::any_of(shape.extents(), [](Extent extent) { return isComputed(extent); });
}

} // namespace core
} // namespace tnp
