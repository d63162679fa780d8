// Joining arrays along an axis, and cutting them apart.
#include "tnp/joining.h"

#include "NumPy/Library.h"

namespace tnp {

using namespace numpy;

/// Casts `arrays` to one dtype. Their shapes must agree on every axis but `free`.
static Arrays align(std::string_view function, Arrays arrays, std::int64_t free,
                    std::optional<DType> wanted) {
  const Shape first = arrays.front().shape();
  const auto withFree = [&](const Shape &shape, const Shape &from) {
    return free < core::rankOf(first) && shape.size() == from.size()
               ? withExtent(shape, free, from.extent(free))
               : shape;
  };
  Shape common = first;
  for (Array &array : arrays) {
    common = agreedShape(withFree(common, array.shape()), array.shape(), function,
                         ": shapes do not match: ", first, " and ", array.shape());
    array = array.is_weak() ? asarray(array) : array;
  }
  const DType dtype = wanted ? *wanted : resultType(function, arrays);
  for (Array &array : arrays) {
    if (wanted && !can_cast(array.dtype(), dtype, "same_kind"))
      fail<TypeError>(function, ": cannot cast ", array.dtype(), " to ", dtype, "; use astype");
    array = asarray(array, dtype);
    if (!array.shape().is_static())
      array = fitted(array, withFree(common, array.shape()));
  }
  return arrays;
}

static std::int64_t rankOfFirst(std::string_view function, const Arrays &arrays) {
  if (arrays.empty())
    fail<ValueError>(function, ": needs at least one array");
  return arrays.front().ndim();
}

Array concatenate(const std::vector<Array> &arrays, std::optional<std::int64_t> axis,
                  std::optional<DType> dtype) {
  constexpr std::string_view kName = "concatenate";
  if (!axis) {
    // Only here can a number be joined, and NumPy takes it as weak.
    const DType common = dtype ? *dtype : resultType(kName, arrays);
    const auto flat = [&](const Array &a) { return ravel(a.is_weak() ? asarray(a, common) : a); };
    return concatenate(tree::map(flat, arrays), 0, dtype);
  }
  const std::int64_t joined = normalizeAxis(kName, *axis, rankOfFirst(kName, arrays));
  return bindAll(core::Concat{joined}, align(kName, arrays, joined, dtype));
}

Array stack(const std::vector<Array> &arrays, std::int64_t axis, std::optional<DType> dtype) {
  constexpr std::string_view kName = "stack";
  const std::int64_t rank = rankOfFirst(kName, arrays);
  axis = normalizeAxis(kName, axis, rank + 1);
  Arrays rows = align(kName, arrays, rank, dtype);
  for (Array &row : rows)
    row = expand_dims(row, axis);
  return bindAll(core::Concat{axis}, rows);
}

Array hstack(const std::vector<Array> &tup, std::optional<DType> dtype) {
  return concatenate(tree::map(atleast_1d, tup), rankOfFirst("hstack", tup) > 1 ? 1 : 0, dtype);
}

Array vstack(const std::vector<Array> &tup, std::optional<DType> dtype) {
  return concatenate(tree::map(atleast_2d, tup), 0, dtype);
}

Array dstack(const std::vector<Array> &tup) { return concatenate(tree::map(atleast_3d, tup), 2); }

Array append(const Array &arr, const Array &values, std::optional<std::int64_t> axis) {
  return concatenate({asarray(arr), asarray(values)}, axis);
}

Array column_stack(const std::vector<Array> &tup) {
  const auto asColumns = [](const Array &a) { return a.ndim() < 2 ? atleast_2d(a).T() : a; };
  return concatenate(tree::map(asColumns, tup), 1);
}

/// How deep the lists go, and the most axes that an array has.
static std::pair<std::int64_t, std::int64_t> measure(const Blocks &blocks) {
  if (const auto &single = Access::array(blocks))
    return {0, single->ndim()};
  const std::vector<Blocks> &items = Access::list(blocks);
  if (items.empty())
    fail<ValueError>("block: a list cannot be empty");
  auto [depth, rank] = measure(items.front());
  for (const Blocks &item : items | std::views::drop(1)) {
    const auto [itsDepth, itsRank] = measure(item);
    if (itsDepth != depth)
      fail<ValueError>("block: the lists must be equally deep, got ", depth, " and ", itsDepth);
    rank = std::max(rank, itsRank);
  }
  return {depth + 1, rank};
}

static Array assemble(const Blocks &blocks, std::int64_t depth, std::int64_t rank) {
  if (const auto &single = Access::array(blocks))
    return withRank(*single, rank);
  Arrays parts;
  for (const Blocks &item : Access::list(blocks))
    parts.push_back(assemble(item, depth - 1, rank));
  return concatenate(parts, -depth);
}

Array block(const Blocks &arrays) {
  const auto [depth, rank] = measure(arrays);
  return assemble(arrays, depth, std::max(depth, rank));
}

static Arrays cut(std::string_view function, const Array &ary, const Sections &indices_or_sections,
                  std::int64_t axis, bool evenly) {
  axis = normalizeAxis(function, axis, ary.ndim());
  const Extent extent = ary.extent(axis);
  Arrays parts;
  if (const auto *count = std::get_if<std::int64_t>(&Access::cuts(indices_or_sections))) {
    require(*count > 0 && evenly ? isEqual(extent % *count, 0) : isBelow(0, *count), function,
            ": cannot cut ", extent, " into ", *count, evenly ? " equal" : "", " parts");
    const Extent each = extent / *count, spare = evenly ? 0 : extent % *count;
    const auto startOf = [&](std::int64_t part) { return (each * part) + min(spare, part); };
    for (std::int64_t part = 0; part < *count; ++part)
      parts.push_back(partAlong(ary, axis, startOf(part), startOf(part + 1) - startOf(part)));
    return parts;
  }
  const Shape ends = core::concat(std::get<Shape>(Access::cuts(indices_or_sections)), extent);
  for (Extent start = 0; const Extent end : ends.extents())
    parts.push_back(along(ary, axis, slice(std::exchange(start, end), end)));
  return parts;
}

std::vector<Array> split(const Array &ary, const Sections &indices_or_sections, std::int64_t axis) {
  return cut("split", ary, indices_or_sections, axis, /*evenly=*/true);
}

std::vector<Array> array_split(const Array &ary, const Sections &indices_or_sections,
                               std::int64_t axis) {
  return cut("array_split", ary, indices_or_sections, axis, /*evenly=*/false);
}

std::vector<Array> hsplit(const Array &ary, const Sections &indices_or_sections) {
  requireRank("hsplit", ary, 1);
  return split(ary, indices_or_sections, ary.ndim() > 1 ? 1 : 0);
}

std::vector<Array> vsplit(const Array &ary, const Sections &indices_or_sections) {
  requireRank("vsplit", ary, 2);
  return split(ary, indices_or_sections, 0);
}

std::vector<Array> dsplit(const Array &ary, const Sections &indices_or_sections) {
  requireRank("dsplit", ary, 3);
  return split(ary, indices_or_sections, 2);
}

std::vector<Array> unstack(const Array &x, std::int64_t axis) {
  axis = normalizeAxis("unstack", axis, x.ndim());
  const std::int64_t count = x.shape()[axis];
  const Array moved = moveaxis(x, axis, 0);
  // With the rows end to end, each is one slice. But that may take a copy, and these are views.
  const bool joins = x.ndim() > 1 && !x.is_lent();
  core::StridedSlice row{core::dropFront(moved.shape(), 1), core::repeated(0, x.ndim() - 1),
                         core::repeated(1, x.ndim() - 1)};
  const Array joined =
      joins ? moved.reshape(withExtent(row.shape, 0, count * row.shape.extent(0))) : x;
  Arrays rows(count);
  for (std::int64_t i = 0; i < count; ++i) {
    if (joins)
      row.starts.set(0, i * row.shape.extent(0));
    rows[i] = joins ? bind(row, joined) : moved(i);
  }
  return rows;
}

} // namespace tnp
