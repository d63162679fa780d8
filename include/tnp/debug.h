// Shows the values of a program as it runs, be it eager, compiled, differentiated or mapped.
#pragma once

#include "tnp/detail/callable.h"
#include "tnp/scopes.h"

#include <memory>
#include <string_view>

namespace tnp {

namespace detail {
/// Calls `observer` with copies of `arrays`, each time that the program gets here.
TNP_API void observe(std::function<void(std::vector<Array>)> observer,
                     const std::vector<Array> &arrays);
TNP_API void print_formatted(std::string_view format, const std::vector<Array> &arrays);
} // namespace detail

namespace debug {

/// Calls `f(arguments...)` each time that the program gets here: in program order, once on each
/// call, iteration and row. The arguments are trees, and `f` gets copies of their arrays on the
/// CPU. A trace keeps `f`, so what `f` refers to must live as long as the trace.
template <class F, class... Ts> void callback(F f, const Ts &...arguments) {
  auto [arrays, structure] =
      tree::flatten(std::tuple<detail::DeducedParameter<Ts>...>(arguments...));
  detail::observe(
      [observer = std::make_shared<F>(std::move(f)), like = std::move(structure)](auto values) {
        std::apply(*observer, tree::unflatten(like, std::move(values)));
      },
      arrays);
}

/// Writes a line to standard output, as often as `callback` would be called. Each `{}` of `format`
/// stands for the next of `arrays`, and `{{` and `}}` for a brace.
template <std::convertible_to<Array>... Ts>
void print(std::string_view format, const Ts &...arrays) {
  detail::print_formatted(format, {Array(arrays)...});
}

} // namespace debug
} // namespace tnp
