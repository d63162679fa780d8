// Calls of a ufunc with `out`, `where`, `dtype` and `casting`.
#include "NumPy/Ufuncs/Definition.h"
#include "Tracing/Variables/Writing.h"

namespace tnp {

using namespace numpy;

Array numpy::harmlessUnless(const Array &mask, const Array &x) {
  // Functions choose their formula by a literal, as `power(x, 2)` does.
  if (tracing::literalOf(x))
    return x;
  Array chosen = where(mask, x, ones({}, x.dtype()));
  return x.is_weak() ? detail::weakened(chosen) : chosen;
}

std::string numpy::requireMethod(const Definition &f, std::string_view method,
                                 std::int64_t minInputs) {
  std::string function = core::text(f.name, '.', method);
  if (!f.isElementwise)
    fail<TypeError>(function, ": needs a function that works element by element");
  if (f.nin < minInputs || f.nin > 2 || f.nout != 1)
    fail<ValueError>(function, ": needs a function of two operands and one result, but ", f.name,
                     " has ", f.nin, " and ", f.nout);
  return function;
}

/// A number takes any dtype of its own kind or a higher one.
static bool mayBecome(const Array &x, DType dtype, std::string_view casting) {
  return x.is_weak() ? core::levelOf(x.dtype()) <= core::levelOf(dtype) || casting == "unsafe"
                     : can_cast(x.dtype(), dtype, casting);
}

/// The results of `f`, under the keywords `dtype` and `casting`.
static Arrays compute(const Definition &f, Arrays operands, const UfuncOptions &options) {
  const auto typed = std::span(operands).first(f.typedOperands);
  // An operand that may not be converted can still give that dtype, as a complex one does for
  // `abs`.
  if (const std::optional<DType> dtype = options.dtype)
    for (Array &x : typed)
      if (mayBecome(x, *dtype, options.casting))
        x = asarray(x, dtype);
  Arrays results = f.function(operands);
  if (options.dtype && results[0].dtype() != options.dtype)
    fail<TypeError>(f.name, ": cannot compute in ", *options.dtype, " under the rule \"",
                    options.casting, "\", and would give ", results[0].dtype(), "; use astype");

  // Promotion is safe, so only these two rules can forbid it.
  if (!f.isLogical && !f.isOpaque && (options.casting == "no" || options.casting == "equiv")) {
    const Arrays promoted = typed.empty() ? operands : Arrays(typed.begin(), typed.end());
    const DType common = resultType(f.name, promoted),
                computed = typed.empty() ? common : promote_types(common, results[0].dtype());
    for (const Array &x : promoted)
      if (!mayBecome(x, computed, options.casting))
        fail<TypeError>(f.name, ": computes in ", computed, ", but the rule \"", options.casting,
                        "\" does not let an operand of ", x.dtype(), " become that");
  }
  return results;
}

static void checkArguments(const Definition &f, const Arrays &operands,
                           const UfuncOptions &options) {
  if (std::ssize(operands) != f.nin)
    fail<TypeError>(f.name, ": needs ", f.nin, " operands, got ", operands.size());
  if (!options.out.empty() && std::ssize(options.out) != f.nout)
    fail<ValueError>(f.name, ": out needs ", f.nout, " entries, got ", options.out.size());
  pickOption(f.name, "casting", options.casting, {"no", "equiv", "safe", "same_kind", "unsafe"});
  if (options.where && !f.isElementwise)
    fail<TypeError>(f.name, ": takes no where, since it does not work element by element");
  if (options.where && options.where->dtype() != bool_)
    fail<TypeError>(f.name, ": where needs bools, got ", options.where->dtype());
}

Arrays ufunc::operator()(const Arrays &operands, const UfuncOptions &options) const {
  const Definition &f = *definition_;
  checkArguments(f, operands, options);
  const std::optional<Array> &mask = options.where;
  Arrays inputs = operands;
  if (mask)
    for (Array &x : inputs) {
      broadcastShapes(f.name, x.shape(), mask->shape());
      x = harmlessUnless(*mask, x);
    }
  Arrays results = compute(f, std::move(inputs), options);

  const auto targetOf = [&](std::size_t position) {
    return options.out.empty() ? std::nullopt : options.out[position];
  };
  // The elements that a mask leaves alone are read, and written back.
  std::vector<Variable> merged;
  for (const std::optional<Variable> &target : options.out)
    if (mask && target)
      merged.push_back(*target);
  const tracing::WriteTurn turn(merged);
  // Nothing is written until every result is known to fit.
  for (std::size_t position = 0; position < results.size(); ++position) {
    Array &result = results[position];
    const std::optional<Variable> target = targetOf(position);
    if (target) {
      if (!can_cast(result.dtype(), target->dtype(), options.casting))
        fail<TypeError>(f.name, ": the rule \"", options.casting, "\" does not let a result of ",
                        result.dtype(), " be written to an out of ", target->dtype(),
                        "; pass casting=\"unsafe\" to allow it");
      checkBroadcastsTo(f.name, result.shape(), target->shape());
      result = conform(f.name, asarray(result), {target->shape(), target->dtype()});
    }
    if (mask)
      result = where(*mask, result, target ? target->value() : zeros({}, result.dtype()));
    if (target)
      checkBroadcastsTo(f.name, result.shape(), target->shape());
  }
  for (std::size_t position = 0; position < results.size(); ++position)
    if (const std::optional<Variable> target = targetOf(position))
      target->assign(results[position]);
  return results;
}

Arrays ufunc::outer(const Array &a, const Array &b, const UfuncOptions &options) const {
  if (!definition_->isElementwise)
    fail<TypeError>(name(), ".outer: needs a function that works element by element");
  if (nin() != 2)
    fail<ValueError>(name(), ".outer: needs a function of two operands, but it has ", nin());
  return (*this)(
      {asarray(a).reshape(core::concat(a.shape(), core::repeated(1, b.ndim()))), asarray(b)},
      options);
}

} // namespace tnp
