// The table of tnp's ufuncs.
#include "NumPy/Ufuncs/Definition.h"

#include <map>

namespace tnp {

using namespace numpy;
using core::Combiner;
using Table = std::map<std::string_view, Definition>;

template <class Result, class... Operands>
static Definition define(const char *name, Result (*function)(Operands...)) {
  const auto onLists = [function](Arrays operands) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return tree::leaves(function(operands[I]...));
    }(std::index_sequence_for<Operands...>());
  };
  constexpr bool kHasOneResult = std::same_as<Result, Array>;
  Definition definition{name, sizeof...(Operands), kHasOneResult ? 1 : 2, onLists};
  if constexpr (kHasOneResult && sizeof...(Operands) == 1)
    definition.plain.unary = function;
  else if constexpr (kHasOneResult)
    definition.plain.binary = function;
  return definition;
}

static Table listFunctions() {
  Table table;
#define TNP_UFUNC(function) table.emplace(#function, define(#function, function))
  // clang-format off
  TNP_UFUNC(abs); TNP_UFUNC(add); TNP_UFUNC(arccos); TNP_UFUNC(arccosh); TNP_UFUNC(arcsin);
  TNP_UFUNC(arcsinh); TNP_UFUNC(arctan); TNP_UFUNC(arctan2); TNP_UFUNC(arctanh);
  TNP_UFUNC(bitwise_and); TNP_UFUNC(bitwise_count); TNP_UFUNC(bitwise_or); TNP_UFUNC(bitwise_xor);
  TNP_UFUNC(cbrt); TNP_UFUNC(ceil); TNP_UFUNC(conjugate); TNP_UFUNC(copysign); TNP_UFUNC(cos);
  TNP_UFUNC(cosh); TNP_UFUNC(deg2rad); TNP_UFUNC(divide); TNP_UFUNC(divmod); TNP_UFUNC(equal);
  TNP_UFUNC(exp); TNP_UFUNC(exp2); TNP_UFUNC(expm1); TNP_UFUNC(fabs); TNP_UFUNC(float_power);
  TNP_UFUNC(floor); TNP_UFUNC(floor_divide); TNP_UFUNC(fmax); TNP_UFUNC(fmin); TNP_UFUNC(fmod);
  TNP_UFUNC(frexp); TNP_UFUNC(gcd); TNP_UFUNC(greater); TNP_UFUNC(greater_equal);
  TNP_UFUNC(heaviside); TNP_UFUNC(hypot); TNP_UFUNC(invert); TNP_UFUNC(isfinite); TNP_UFUNC(isinf);
  TNP_UFUNC(isnan); TNP_UFUNC(isneginf); TNP_UFUNC(isposinf); TNP_UFUNC(lcm); TNP_UFUNC(ldexp);
  TNP_UFUNC(left_shift); TNP_UFUNC(less); TNP_UFUNC(less_equal); TNP_UFUNC(log); TNP_UFUNC(log10);
  TNP_UFUNC(log1p); TNP_UFUNC(log2); TNP_UFUNC(logaddexp); TNP_UFUNC(logaddexp2);
  TNP_UFUNC(logical_and); TNP_UFUNC(logical_not); TNP_UFUNC(logical_or); TNP_UFUNC(logical_xor);
  TNP_UFUNC(matmul); TNP_UFUNC(maximum); TNP_UFUNC(minimum); TNP_UFUNC(modf); TNP_UFUNC(multiply);
  TNP_UFUNC(negative); TNP_UFUNC(nextafter); TNP_UFUNC(not_equal); TNP_UFUNC(positive);
  TNP_UFUNC(power); TNP_UFUNC(rad2deg); TNP_UFUNC(reciprocal); TNP_UFUNC(remainder);
  TNP_UFUNC(right_shift); TNP_UFUNC(rint); TNP_UFUNC(sign); TNP_UFUNC(signbit); TNP_UFUNC(sin);
  TNP_UFUNC(sinh); TNP_UFUNC(spacing); TNP_UFUNC(sqrt); TNP_UFUNC(square); TNP_UFUNC(subtract);
  TNP_UFUNC(tan); TNP_UFUNC(tanh); TNP_UFUNC(trunc);
  // clang-format on
#undef TNP_UFUNC
  return table;
}

static void addTypeRules(Table &table) {
  for (const char *name :
       {"bitwise_count", "equal", "greater", "greater_equal", "isfinite", "isinf", "isnan",
        "isneginf", "isposinf", "less", "less_equal", "not_equal", "signbit"})
    table.at(name).typedOperands = 0;
  for (const char *name : {"logical_and", "logical_not", "logical_or", "logical_xor"}) {
    table.at(name).typedOperands = 0;
    table.at(name).isLogical = true;
  }
  table.at("ldexp").typedOperands = 1;
  table.at("matmul").isElementwise = false;
}

static void addAlgebra(Table &table) {
  const auto reorderable = [&](const char *name, std::optional<Scalar> identity = {},
                               std::optional<Combiner> combiner = {}) {
    Definition &f = table.at(name);
    f.isReorderable = true;
    f.identity = identity;
    f.combiner = combiner;
  };
  reorderable("add", 0, Combiner::Sum);
  reorderable("multiply", 1, Combiner::Prod);
  reorderable("maximum", {}, Combiner::Max);
  reorderable("minimum", {}, Combiner::Min);
  reorderable("logical_or", false, Combiner::Max);
  reorderable("logical_and", true, Combiner::Min);
  reorderable("logical_xor", false);
  reorderable("bitwise_and", -1);
  reorderable("bitwise_or", 0);
  reorderable("bitwise_xor", 0);
  reorderable("fmax");
  reorderable("fmin");
  reorderable("gcd", 0);
  reorderable("hypot", 0);
  reorderable("logaddexp", -inf);
  reorderable("logaddexp2", -inf);
}

static const Table &definitions() {
  static const Table table = [] {
    Table made = listFunctions();
    addTypeRules(made);
    addAlgebra(made);
    return made;
  }();
  return table;
}

std::vector<std::pair<std::string, detail::PlainFunction>> detail::plain_functions() {
  std::vector<std::pair<std::string, PlainFunction>> functions;
  for (const auto &[name, definition] : definitions())
    functions.emplace_back(name, definition.plain);
  return functions;
}

ufunc::ufunc(std::string_view name) {
  const auto found = definitions().find(name);
  if (found == definitions().end())
    fail<ValueError>(R"(ufunc: needs the name of an elementwise function, such as "add", got ")",
                     name, "\"; for an alias, use the name of the function that it calls");
  // The table lives as long as the process, so nothing owns its entries.
  definition_ = {std::shared_ptr<void>(), &found->second};
}

ufunc::ufunc(std::string name, detail::FlatFunction function, std::int64_t nin, std::int64_t nout,
             std::optional<Scalar> identity) {
  if (nin < 1 || nout < 1)
    fail<ValueError>(name, ": needs at least one operand and one result, got ", nin, " and ", nout);
  const auto counted = [name, function = std::move(function), nout](Arrays operands) {
    Arrays results = function(std::move(operands));
    if (std::ssize(results) != nout)
      fail<ValueError>(name, ": needs ", nout, " results from its function, got ", results.size());
    return results;
  };
  definition_ = std::make_shared<Definition>(Definition{.name = std::move(name),
                                                        .nin = nin,
                                                        .nout = nout,
                                                        .function = counted,
                                                        .isOpaque = true,
                                                        .identity = identity});
}

const std::string &ufunc::name() const { return definition_->name; }
std::int64_t ufunc::nin() const { return definition_->nin; }
std::int64_t ufunc::nout() const { return definition_->nout; }
std::optional<Scalar> ufunc::identity() const { return definition_->identity; }

} // namespace tnp
