// `debug::callback` and `debug::print`: callbacks that get arrays, and have no result.
#include "tnp/debug.h"

#include "NumPy/Library.h"
#include "tnp/foreign.h"
#include "tnp/printing.h"

#include <cstdio>

namespace tnp {

using namespace numpy;

static void bindObserver(std::string name, std::function<void(Arrays)> observer,
                         const Arrays &operands) {
  const auto withCopies = [observer = std::move(observer)](const Buffers &buffers) {
    Arrays copies;
    for (const Spec &spec : buffers.input_specs())
      copies.push_back(arrays::copyOf(buffers.input_bytes(copies.size()).data(), spec));
    observer(std::move(copies));
  };
  detail::Callback(detail::Callback::Kind::observer, std::move(name), withCopies)(operands, {});
}

void detail::observe(std::function<void(Arrays)> observer, const Arrays &arrays) {
  bindObserver("debug.callback", std::move(observer), arrays);
}

/// The texts before, between and after the `{}`s of `format`.
static std::vector<std::string> textsAroundFields(std::string_view format) {
  std::vector<std::string> texts(1);
  for (std::string_view rest = format; !rest.empty();) {
    const bool isBrace = rest[0] == '{' || rest[0] == '}';
    if (rest.starts_with("{}"))
      texts.emplace_back();
    else if (!isBrace || rest.starts_with("{{") || rest.starts_with("}}"))
      texts.back() += rest[0];
    else
      fail<ValueError>("debug::print: a brace must be part of {}, {{ or }}, got \"", format,
                       "\"; set_printoptions chooses the digits");
    rest.remove_prefix(isBrace ? 2 : 1);
  }
  return texts;
}

void detail::print_formatted(std::string_view format, const Arrays &arrays) {
  const std::vector<std::string> texts = textsAroundFields(format);
  if (texts.size() != arrays.size() + 1)
    fail<ValueError>("debug::print: needs an array for each of the ", texts.size() - 1, " {} in \"",
                     format, "\", got ", arrays.size());
  const auto write = [texts](const Arrays &values) {
    std::string line = texts[0];
    for (std::size_t field = 0; field < values.size(); ++field)
      line += array_str(values[field]) + texts[field + 1];
    line += '\n';
    // One write keeps the lines of several threads apart, and the flush shows it before a crash.
    (void)std::fwrite(line.data(), 1, line.size(), stdout);
    (void)std::fflush(stdout);
  };
  bindObserver("debug.print", write, arrays);
}

} // namespace tnp
