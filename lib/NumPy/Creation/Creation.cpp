// Making arrays: from C++ data, filled with one value, or counting.
#include "tnp/creation.h"

#include "NumPy/Library.h"

#include <cmath>
#include <utility>

namespace tnp {
using namespace numpy;

Array::Array(Scalar value) : Array(tracing::constant(value, {{}, value.dtype()}, /*weak=*/true)) {}

Array detail::copy_in(const void *elements, const Spec &spec, std::optional<DType> dtype) {
  return asarray(arrays::copyOf(elements, spec), dtype);
}

void detail::NestedList::note_extent(std::size_t axis, std::size_t extent) {
  if (axis == shape_.size())
    shape_.push_back(static_cast<std::int64_t>(extent));
  else if (std::cmp_not_equal(shape_[axis], extent))
    fail<ValueError>("asarray: the list is ragged: axis ", axis, " has both ", shape_[axis],
                     " and ", extent, " items");
}

Array detail::NestedList::finish(std::optional<DType> dtype) const {
  const Spec spec{shape_, dtype.value_or(core::literalDType(dtype_))};
  std::vector<std::byte> elements(numbers_.size() * itemsize(spec.dtype));
  for (std::size_t i = 0; i < numbers_.size(); ++i) {
    checkFits("asarray", numbers_[i], spec.dtype);
    core::storeScalar(&elements[i * itemsize(spec.dtype)], spec.dtype, numbers_[i]);
  }
  return tracing::placed(arrays::copyOf(elements.data(), spec));
}

Array asarray(const Array &a, std::optional<DType> dtype) {
  const DType wanted = dtype.value_or(a.is_weak() ? core::literalDType(a.dtype()) : a.dtype());
  const Array typed = conform("asarray", a, {a.shape(), wanted});
  return typed.is_weak() ? astype(typed, wanted) : tracing::placed(typed);
}

Array asarray(const void *data, const Spec &spec, const Shape &strides,
              std::function<void()> deleter) {
  std::shared_ptr<const void> lender(data, [release = std::move(deleter)](const void *) {
    if (release)
      release();
  });
  core::checkSpec("asarray", spec);
  if (strides.size() != spec.shape.size())
    fail<ValueError>("asarray: needs a stride for each axis of ", spec.shape, ", got ", strides);
  if (!data && core::elementCount(spec.shape) > 0)
    fail<ValueError>("asarray: the pointer is null");
  return tracing::borrow(std::move(lender), spec, strides);
}

Array array(const Array &a, std::optional<DType> dtype) {
  return tracing::denseCopy(dtype ? asarray(a, dtype) : a);
}

Array copy(const Array &a) {
  Array moved = tracing::unshared(tracing::transfer(a, /*weak=*/false));
  moved.block_until_ready();
  return moved;
}

Array full(const Shape &shape, const Array &fill_value, std::optional<DType> dtype) {
  const DType own =
      fill_value.is_weak() ? core::literalDType(fill_value.dtype()) : fill_value.dtype();
  const Spec spec{shape, dtype.value_or(own)};
  checkBroadcastsTo("full", fill_value.shape(), shape);
  return astype(conform("full", fill_value, spec), spec.dtype);
}

static Array constant(std::string_view function, int value, const Spec &spec) {
  core::checkSpec(function, spec);
  return tracing::constant(value, spec);
}

Array zeros(const Shape &shape, std::optional<DType> dtype) {
  return constant("zeros", 0, {shape, dtype.value_or(float64)});
}
Array ones(const Shape &shape, std::optional<DType> dtype) {
  return constant("ones", 1, {shape, dtype.value_or(float64)});
}
Array zeros_like(const Array &a, std::optional<DType> dtype) {
  const OperationScope scope(a);
  return zeros(a.shape(), dtype.value_or(a.dtype()));
}
Array ones_like(const Array &a, std::optional<DType> dtype) {
  const OperationScope scope(a);
  return ones(a.shape(), dtype.value_or(a.dtype()));
}

Array arange(Scalar stop, std::optional<DType> dtype) { return arange(0, stop, 1, dtype); }

/// `Real` holds each argument exactly: a long double does that for int64.
template <class Real> static std::int64_t countSteps(Scalar start, Scalar stop, Scalar step) {
  const Real count = std::ceil((stop.as<Real>() - start.as<Real>()) / step.as<Real>());
  if (step.as<Real>() == 0 || std::isnan(count) || count >= Real(0x1p60))
    fail<ValueError>("arange: cannot count from ", start.as<Real>(), " to ", stop.as<Real>(),
                     " in steps of ", step.as<Real>());
  return count > 0 ? static_cast<std::int64_t>(count) : 0;
}

/// As in NumPy, the spacing is that of the first two elements in the result's own dtype.
static Array spacedLike(const Array &counts, const Array &first, const Array &second) {
  const DType wide = core::computedAs(atLeastInteger(first.dtype()));
  const Array start = astype(first, wide);
  return astype(astype(counts, wide) * (astype(second, wide) - start) + start, first.dtype());
}

Array arange(Scalar start, Scalar stop, Scalar step, std::optional<DType> dtype) {
  const bool real = start.dtype() == float64 || stop.dtype() == float64 || step.dtype() == float64;
  const DType result = dtype.value_or(real ? core::literalDType(float64) : int64);
  if (core::isComplex(promote_types(promote_types(start.dtype(), stop.dtype()), step.dtype())))
    fail<TypeError>("arange: needs real bounds");
  const Array counts = bind(core::Iota{real ? countSteps<double>(start, stop, step)
                                            : countSteps<long double>(start, stop, step)});
  if (!real && start.as<std::int64_t>() == 0 && step.as<std::int64_t>() == 1)
    return astype(counts, result);
  if (result == bool_ && counts.size() > 2)
    fail<TypeError>("arange: there are only two bools");
  const auto element = [&](Scalar value) {
    return astype(core::convertScalar(value, result), result);
  };
  return spacedLike(counts, element(start),
                    element(real ? Scalar(start.as<double>() + step.as<double>())
                                 : Scalar(static_cast<std::int64_t>(start.as<std::uint64_t>() +
                                                                    step.as<std::uint64_t>()))));
}

Array detail::arange_of_extents(Extent start, Extent stop, Extent step,
                                std::optional<DType> dtype) {
  if (start.is_static() && stop.is_static() && step.is_static())
    return arange(start.value(), stop.value(), step.value(), dtype);
  require(isUnequal(step, 0), "arange: cannot count from ", start, " to ", stop, " in steps of 0");
  const Extent count = max(-((start - stop) / step), 0);
  const DType result = dtype.value_or(int64);
  if (result == bool_)
    return arange(start.value(), stop.value(), step.value(), dtype);
  const Array counts = bind(core::Iota{count});
  if (surelyEqual(start, 0) && surelyEqual(step, 1))
    return astype(counts, result);
  return spacedLike(counts, astype(Array(start), result), astype(Array(start + step), result));
}

Array full_like(const Array &a, const Array &fill_value, std::optional<DType> dtype) {
  return full(a.shape(), fill_value, dtype.value_or(a.dtype()));
}

Array frombuffer(std::span<const std::byte> buffer, DType dtype, std::int64_t count,
                 std::int64_t offset) {
  if (offset < 0 || offset > std::ssize(buffer))
    fail<ValueError>("frombuffer: the offset ", offset, " is outside of ", buffer.size(), " bytes");
  const std::int64_t bytes = std::ssize(buffer) - offset, each = itemsize(dtype);
  if (count < 0 ? bytes % each != 0 : count > bytes / each)
    fail<ValueError>("frombuffer: ", bytes, " bytes do not hold ",
                     count < 0 ? "a whole number of" : std::to_string(count), " elements of ",
                     dtype);
  // Any byte but 0 is true.
  return detail::copy_in(buffer.data() + offset,
                         {count < 0 ? bytes / each : count, dtype == bool_ ? uint8 : dtype}, dtype);
}

} // namespace tnp
