// One call of a `tnp.Function`: the ndarrays among its arguments, and what its results become.
#pragma once

#include "Casters.h"
#include "Guards/PresentCall.h"

namespace tnp::python {

class PythonCall final : public detail::Invocation {
public:
  /// `retrace` is None, or the `_Retrace` with which the last attempt at this call has ended.
  PythonCall(nb::handle function, const CallArguments &arguments, nb::handle retrace)
      : function(function), retrace(retrace), arguments(arguments), present(function, arguments) {}

  /// Appends an ndarray, which the caller keeps alive.
  void addLeaf(nb::handle array) { leaves.push_back(array.ptr()); }
  /// The same for a list of them, which it keeps. Gives their values.
  Arrays addLeaves(nb::list arrays);

  Variable variable(std::size_t leaf) const override { return arrayIn(leaves[leaf])->variable(); }
  std::vector<Variable> run(std::vector<Variable> given, std::any &structure) const override;
  std::unique_ptr<detail::Guard> guard(std::span<Variable> captured) const override {
    return present.takeGuard(captured);
  }

  bool is_interruption(const std::exception &thrown) const override {
    const auto *error = dynamic_cast<const nb::python_error *>(&thrown);
    return error && !error->matches(PyExc_Exception);
  }

  /// What the function returns.
  nb::object finish(detail::TraceCache::Result &result) const;

private:
  nb::object resultAt(detail::TraceCache::Result &result, std::size_t position) const;

  nb::handle function, retrace;
  const CallArguments &arguments;
  mutable PresentCall present;
  detail::SmallVector<PyObject *, 8> leaves;
  std::vector<nb::list> lists;
};

} // namespace tnp::python
