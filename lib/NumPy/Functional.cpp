// Applies the user's function by a map, or else to one row after another.
#include "tnp/functional.h"

#include "NumPy/Library.h"

#include <map>
#include <sstream>

namespace tnp {

using namespace numpy;

using detail::Calls;

// In these two, the first axes of each argument broadcast to `batch`. They are taken one by one, so
// that what rows share is neither repeated nor computed again.

static Arrays callInTurn(const detail::FlatFunction &f, const Arrays &arguments,
                         std::span<const std::int64_t> batch) {
  if (batch.empty())
    return f(arguments);
  std::vector<Arrays> columns;
  for (std::int64_t i = 0; i < batch[0]; ++i) {
    const auto rowOf = [&](const Array &x) { return x(x.shape()[0] == 1 ? 0 : i); };
    const Arrays row = callInTurn(f, tree::map(rowOf, arguments), batch.subspan(1));
    if (i > 0 && row.size() != columns.size())
      fail<ValueError>("vectorize: the function gave ", columns.size(), " results, and then ",
                       row.size());
    columns.resize(row.size());
    for (std::size_t result = 0; result < row.size(); ++result)
      columns[result].push_back(row[result]);
  }
  Arrays results;
  for (const Arrays &column : columns)
    results.push_back(stack(column));
  return results;
}

static Arrays callMapped(const detail::FlatFunction &f, const Arrays &arguments, std::size_t axes) {
  if (axes == 0)
    return f(arguments);
  return detail::map_rows([&](const Arrays &row) { return callMapped(f, row, axes - 1); },
                          arguments);
}

/// `f` on each element of `batch`. A map gives way if `f` reads values that are known.
static Arrays mapOver(const detail::FlatFunction &f, const Arrays &arguments, const Shape &batch,
                      Calls calls) {
  if (batch.empty())
    return tree::map([](const Array &y) { return asarray(y); }, f(arguments));
  const bool isEmpty = calls == Calls::mapped ? surelyEmpty(batch) : batch.product() == 0;
  if (calls == Calls::mapped || isEmpty) {
    try {
      return callMapped(f, arguments, batch.size());
    } catch (const TracerError &) {
      const auto isKnown = [](const Array &x) { return tracing::knownValueOf(x).has_value(); };
      if (isEmpty || !std::ranges::all_of(arguments, isKnown))
        throw;
    }
  }
  return callInTurn(f, arguments, batch);
}

Array detail::apply_to_vectors(const ArrayFunction &f, std::int64_t axis, const Array &arr,
                               Calls calls) {
  axis = normalizeAxis("apply_along_axis", axis, arr.ndim());
  const Shape batch = core::pick(arr.shape(), core::otherAxes(axis, arr.ndim()));
  const Array mapped = mapOver([&](const Arrays &row) { return Arrays{f(row[0])}; },
                               {moveaxis(arr, axis, -1)}, batch, calls)[0];
  const std::int64_t made = mapped.ndim() - core::rankOf(batch);
  return moveaxis(mapped, Axes(core::range(-made, 0)), Axes(core::range(axis, axis + made)));
}

Array apply_along_axis(const ArrayFunction &func1d, std::int64_t axis, const Array &arr) {
  return detail::apply_to_vectors(func1d, axis, arr, Calls::mapped);
}

Array apply_over_axes(const std::function<Array(const Array &, std::int64_t)> &func, const Array &a,
                      const Axes &axes) {
  Array value = asarray(a);
  for (const std::int64_t given : Access::list(axes).value_or(core::range(0, a.ndim()))) {
    const std::int64_t axis = normalizeAxis("apply_over_axes", given, a.ndim());
    value = func(value, axis);
    requireRank("apply_over_axes", value, a.ndim() - 1, a.ndim());
    if (value.ndim() < a.ndim())
      value = expand_dims(value, axis);
  }
  return value;
}

Array fromfunction(const std::function<Array(std::vector<Array>)> &function, const Shape &shape,
                   DType dtype) {
  return function(unstack(indices(shape, dtype)));
}

namespace {

/// The names of the axes that a function takes and gives whole, and their extents.
class CoreAxes {
public:
  using Names = std::vector<std::string>;

  CoreAxes(std::string text, std::size_t arguments) : inputs(arguments), signature(text) {
    if (text.empty())
      return;
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    inputs = parse(text.substr(0, arrow));
    outputs = parse(arrow == std::string::npos ? "" : text.substr(arrow + 2));
  }

  /// Checks the last axes of each array against its names, and gives the shapes before them.
  std::vector<Shape> match(const Arrays &arrays, const std::vector<Names> &all) {
    if (arrays.size() != all.size())
      fail<ValueError>("vectorize: \"", signature, "\" has ", all.size(),
                       " arrays in the place of ", arrays.size());
    std::vector<Shape> batches;
    for (const Array &x : arrays) {
      const Names &names = all[batches.size()];
      requireRank("vectorize", x, std::ssize(names));
      batches.push_back(core::dropBack(x.shape(), names.size()));
      for (std::size_t axis = batches.back().size(); const std::string &name : names) {
        const Extent own = x.shape().extent(axis++),
                     first = extents.try_emplace(name, own).first->second;
        require(isEqual(own, first), "vectorize: ", name, " is both ", first, " and ", own);
      }
    }
    return batches;
  }

  std::vector<Names> inputs, outputs;

private:
  /// From "(m,n),()".
  std::vector<Names> parse(const std::string &text) const {
    std::vector<Names> all;
    std::istringstream lists(text + ',');
    for (std::string list; std::getline(lists, list, ')');) {
      if (!list.starts_with('(') || list.rfind('(') > 0 || lists.get() != ',')
        fail<ValueError>("vectorize: needs a signature such as \"(m,n),(n)->(m)\", got \"",
                         signature, '"');
      std::istringstream names(list.substr(1));
      all.emplace_back();
      for (std::string name; std::getline(names, name, ',');)
        all.back().push_back(name);
    }
    return all;
  }

  std::string signature;
  std::map<std::string, Extent> extents;
};

} // namespace

Arrays detail::map_elements(const FlatFunction &f, const Arrays &arguments,
                            std::string_view signature, Calls calls) {
  CoreAxes axes(std::string(signature), arguments.size());
  const std::vector<Shape> own = axes.match(arguments, axes.inputs);
  const Shape batch = broadcast_shapes(own);
  Arrays aligned;
  for (const Array &x : arguments)
    aligned.push_back(
        withRank(x, x.ndim() + core::rankOf(batch) - core::rankOf(own[aligned.size()])));
  Arrays results = mapOver(f, aligned, batch, calls);
  if (signature.empty())
    axes.outputs.resize(results.size());
  for (const Shape &shape : axes.match(results, axes.outputs))
    agreedShape(shape, batch, "vectorize: a result has other axes than the signature \"", signature,
                "\" gives it");
  return results;
}

} // namespace tnp
