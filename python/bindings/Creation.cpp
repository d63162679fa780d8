// Filled arrays, ranges, grids and special matrices.
#include "Bindings.h"

namespace tnp::python {

/// Puts what is made like `a` on its GPU, unless a scope says otherwise.
static std::optional<DeviceScope> scopeOf(const Array &a) {
  if (!a.device().is_gpu() || DeviceScope::current())
    return std::nullopt;
  return std::optional<DeviceScope>(std::in_place, a.device());
}

template <auto Fill>
static NDArray like(const Array &a, MaybeDType dtype, const MaybeShape &shape) {
  const auto scope = scopeOf(a);
  return NDArray::created(Fill(shape.value_or(a.shape()), dtype.value_or(a.dtype())));
}

static void bindFilled(const Binder &bind) {
  const auto dtype = optional("dtype"), shape = optional("shape");
  const nb::kw_only named;
  bind.function<Order, Placement>("full", kCreating<full>, "shape"_a, "fill_value"_a, dtype);
  bind.function<Order, Placement>("zeros", kCreating<zeros>, "shape"_a, dtype);
  bind.function<Order, Placement>("ones", kCreating<ones>, "shape"_a, dtype);
  bind.function<Order, Placement>("zeros_like", like<zeros>, "a"_a, dtype, named, shape);
  bind.function<Order, Placement>("ones_like", like<ones>, "a"_a, dtype, named, shape);
  const auto fullLike = [](const Array &a, const Array &value, MaybeDType type,
                           const MaybeShape &extents) {
    const auto scope = scopeOf(a);
    return NDArray::created(full(extents.value_or(a.shape()), value, type.value_or(a.dtype())));
  };
  bind.function<Order, Placement>("full_like", fullLike, "a"_a, "fill_value"_a, dtype, named,
                                  shape);
}

/// Whether all are integers, and one at least is traced.
static bool areTracedIntegers(std::initializer_list<nb::handle> numbers) {
  const auto isTraced = [](nb::handle number) {
    return arrayIn(number) && detail::is_recorded(arrayIn(number)->value());
  };
  const auto isInteger = [](nb::handle number) {
    return arrayIn(number) ? issubdtype(arrayIn(number)->dtype(), integer)
                           : PyIndex_Check(number.ptr());
  };
  return std::ranges::any_of(numbers, isTraced) && std::ranges::all_of(numbers, isInteger);
}

static void bindRanges(const Binder &bind) {
  const auto count = [](nb::handle start, nb::handle stop, nb::handle step, MaybeDType type) {
    const nb::object first = stop.is_none() || start.is_none() ? nb::int_(0) : nb::borrow(start),
                     end = nb::borrow(stop.is_none() ? start : stop),
                     stride = step.is_none() ? nb::int_(1) : nb::borrow(step);
    if (areTracedIntegers({first, end, stride}))
      return arange(Extent(toExtent(first)), Extent(toExtent(end)), toExtent(stride), type);
    return arange(toScalar(first), toScalar(end), toScalar(stride), type);
  };
  const auto dtype = optional("dtype");
  const auto num = "num"_a = 50, endpoint = "endpoint"_a = true, axis = "axis"_a = 0;
  bind.function<Placement>("arange", count, optional("start"), optional("stop"), optional("step"),
                           dtype);

  const auto linear = [](const Array &start, const Array &stop, ExtentLike n, bool last,
                         bool retstep, MaybeDType type, std::int64_t along) -> nb::object {
    const Array samples =
        linspace(start, stop, n, {.endpoint = last, .dtype = type, .axis = along});
    const auto inSampleType = [&](const Array &bound) {
      return astype(bound, linspace(start, stop, 0).dtype());
    };
    if (!retstep)
      return nb::cast(samples);
    const Extent steps = n - (last ? 1 : 0);
    if (steps.is_static() && steps <= 0)
      return nb::make_tuple(samples, asarray(nan));
    const Array step = subtract(inSampleType(stop), inSampleType(start)) / max(steps, 1);
    return nb::make_tuple(samples, steps.is_static() ? step : where(Array(steps) > 0, step, nan));
  };
  bind.function<Placement>("linspace", linear, "start"_a, "stop"_a, num, endpoint,
                           "retstep"_a = false, dtype, axis);
  const auto powers = [](const Array &start, const Array &stop, ExtentLike n, bool last,
                         const Array &base, MaybeDType type, std::int64_t along) {
    return logspace(start, stop, n, {.endpoint = last, .base = base, .dtype = type, .axis = along});
  };
  bind.function("logspace", powers, "start"_a, "stop"_a, num, endpoint, "base"_a = 10.0, dtype,
                axis);
  const auto geometric = [](const Array &start, const Array &stop, ExtentLike n, bool last,
                            MaybeDType type, std::int64_t along) {
    return geomspace(start, stop, n, {.endpoint = last, .dtype = type, .axis = along});
  };
  bind.function("geomspace", geometric, "start"_a, "stop"_a, num, endpoint, dtype, axis);

  // The results repeat their elements until they are written to, so `copy` would save nothing.
  const auto grid = [](const nb::args &xi, bool, bool sparse, const std::string &indexing) {
    return meshgrid(toArrays(xi), {.sparse = sparse, .indexing = indexing});
  };
  bind.function("meshgrid", grid, "xi"_a, "copy"_a = true, "sparse"_a = false, "indexing"_a = "xy");
  bind.function("ix_", [](const nb::args &vectors) { return ix_(toArrays(vectors)); });
}

static void bindMatrices(const Binder &bind) {
  const auto dtype = optional("dtype");
  const auto k = "k"_a = 0, offset = "offset"_a = 0, axis1 = "axis1"_a = 0, axis2 = "axis2"_a = 1;
  bind.function<Order, Placement>("eye", eye, "N"_a, optional("M"), k, dtype);
  bind.function("identity", identity, "n"_a, dtype);
  bind.function("tri", tri, "N"_a, optional("M"), k, dtype);
  bind.function("tril", tril, "m"_a, k);
  bind.function("triu", triu, "m"_a, k);
  bind.both<Out>("trace", trace, offset, axis1, axis2, dtype);
  bind.function("diagflat", diagflat, "v"_a, k);
  bind.function("diag_indices", diag_indices, "n"_a, "ndim"_a = 2);
  bind.function("vander", vander, "x"_a, optional("N"), "increasing"_a = false);
}

void bindCreation(const Binder &bind) {
  bindFilled(bind);
  bindRanges(bind);
  bindMatrices(bind);
}

} // namespace tnp::python
