// Runs a function's Python body on variables, and gives its results their identity back.
#include "PythonCall.h"

#include "SourceLines.h"

namespace tnp::python {

namespace {
/// What a trace keeps for its calls to finish with.
struct Structure {
  /// Makes the result of its leaves. It is None if the result is one.
  nb::object rebuild;
  /// The leaves of the arguments whose `shape` the function sets.
  std::vector<std::pair<std::size_t, Shape>> reshaped;
};
} // namespace

Arrays PythonCall::addLeaves(nb::list arrays) {
  Arrays values;
  values.reserve(arrays.size());
  for (const nb::handle array : arrays) {
    addLeaf(array);
    values.push_back(arrayIn(array)->value());
  }
  lists.push_back(std::move(arrays));
  return values;
}

std::vector<Variable> PythonCall::run(std::vector<Variable> given, std::any &structure) const {
  const HiddenCallers hidden;
  const nb::object arrays = nb::cast(given);
  auto [results, rebuild] = nb::cast<std::pair<std::vector<Variable>, nb::object>>(
      function.attr("_trace")(arguments.args(), arguments.kwargs(), arrays, retrace));
  Structure made{std::move(rebuild), {}};
  for (std::size_t leaf = 0; leaf < given.size(); ++leaf) {
    const NDArray &array = *arrayIn(arrays[leaf]);
    if (!detail::have_same_storage(array.variable(), given[leaf]))
      throw TracerError("resize: traced code cannot change the size of an argument; use "
                        "tnp.resize, and return the new array");
    if (array.shape() != given[leaf].shape())
      made.reshaped.emplace_back(leaf, array.shape());
  }
  structure = std::move(made);
  return std::move(results);
}

nb::object PythonCall::resultAt(detail::TraceCache::Result &result, std::size_t position) const {
  if (result.variables.empty() || !result.variables[position])
    return emplace(detail::detached(std::move(result.arrays[position])));
  const Variable &variable = result.variables[position].value();
  for (const nb::handle leaf : leaves)
    if (const Variable *own = arrayIn(leaf)->variableIfMade();
        own && detail::have_same_storage(*own, variable))
      return detail::is_same_variable(*own, variable) ? nb::borrow(leaf) : wrapView(leaf, variable);
  return nb::cast(variable);
}

nb::object PythonCall::finish(detail::TraceCache::Result &result) const {
  const auto &[rebuild, reshaped] = std::any_cast<const Structure &>(*result.structure);
  // An ndarray that only this call holds was made of another library's, which no tape follows.
  for (const nb::list &arrays : lists)
    for (const nb::handle array : arrays)
      if (Py_REFCNT(array.ptr()) == 1 && arrayIn(array)->variableIfMade() &&
          detail::current_trace() == 0)
        detail::require_no_gradient(arrayIn(array)->value(),
                                    "a write to an argument that is another library's array");
  nb::object returned;
  if (rebuild.is_none()) {
    returned = resultAt(result, 0);
  } else {
    nb::list arrays;
    for (std::size_t position = 0; position < result.arrays.size(); ++position)
      arrays.append(resultAt(result, position));
    returned = rebuild(arrays);
  }
  for (const auto &[leaf, shape] : reshaped)
    nb::handle(leaves[leaf]).attr("shape") = std::vector(shape.begin(), shape.end());
  return returned;
}

} // namespace tnp::python
