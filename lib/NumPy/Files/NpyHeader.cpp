// Parses and formats the header of a .npy file.
#include "NumPy/Files/NpyHeader.h"

#include "Core/DTypes.h"
#include "Core/Shapes.h"

#include <bit>
#include <charconv>
#include <set>

namespace tnp::numpy {

constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kSwappedOrder = kNativeOrder == '<' ? '>' : '<';

/// NumPy's code, such as "f4". To NumPy, the bfloat16 of ml_dtypes is two bytes of no type.
static std::string codeOf(DType dtype) {
  constexpr std::string_view kLetterOfKind = "buifc";
  return core::text(dtype == bfloat16 ? 'V' : kLetterOfKind[static_cast<int>(core::kindOf(dtype))],
                    itemsize(dtype));
}

namespace {

class HeaderParser {
public:
  HeaderParser(std::string_view text, const Source &source) : rest(text), source(source) {}

  NpyHeader parse() && {
    std::set<std::string_view> keys;
    list("{", "}", [&] {
      const std::string_view key = quoted();
      require(keys.insert(key).second && accept(":"), "each key once, with a colon");
      if (key == "descr")
        descr();
      else if (key == "shape")
        list("(", ")", [&] { header.spec.shape.push_back(extent()); });
      else if (require(key == "fortran_order", kKeys); accept("True"))
        header.fortranOrder = true;
      else
        require(accept("False"), "True or False");
    });
    require(keys.size() == 3, kKeys);
    skipSpace();
    require(rest.empty(), "nothing after the dictionary");
    core::checkSpec(source.label, header.spec);
    return header;
  }

private:
  static constexpr std::string_view kKeys = "the keys descr, fortran_order and shape";

  void descr() {
    if (accept("[") || accept("("))
      source.fail("the array is structured, and tnp reads only numbers; save each field by itself");
    const std::string_view whole = quoted();
    const std::string_view code = whole.substr(whole.find_first_of("<>|=") == 0 ? 1 : 0);
    header.swapped = whole.starts_with(kSwappedOrder);
    if (code.starts_with('O'))
      source.fail("the array holds pickled objects, which tnp never loads, even with allow_pickle");
    if (code == "f12" || code == "f16" || code == "c24" || code == "c32")
      source.fail("the array holds longdouble numbers, whose format depends on the machine; "
                  "save them as float64 or complex128");
    const auto *found =
        std::ranges::find(core::kDTypes, code, [](const auto &info) { return codeOf(info.dtype); });
    if (found == core::kDTypes.end())
      source.fail("tnp has no dtype '", whole, "'; it reads only bools and numbers");
    header.spec.dtype = found->dtype;
  }

  std::int64_t extent() {
    skipSpace();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
    require(error == std::errc(), "an extent that fits in 64 bits");
    rest.remove_prefix(end - rest.data());
    accept("L"); // As Python 2 wrote its long integers.
    return value;
  }

  std::string_view quoted() {
    const char quote = accept("\"") ? '"' : '\'';
    require((quote == '"' || accept("'")) && rest.find(quote) != std::string_view::npos,
            "a string");
    const std::string_view text = rest.substr(0, rest.find(quote));
    rest.remove_prefix(text.size() + 1);
    return text;
  }

  /// Items with commas between them, and perhaps one after the last.
  void list(std::string_view open, std::string_view close, const std::function<void()> &item) {
    require(accept(open), open);
    while (!accept(close)) {
      item();
      require(accept(",") || rest.starts_with(close), close);
    }
  }

  void skipSpace() { rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size())); }

  bool accept(std::string_view token) {
    skipSpace();
    const bool found = rest.starts_with(token);
    rest.remove_prefix(found ? token.size() : 0);
    return found;
  }

  void require(bool holds, std::string_view expected) const {
    if (!holds)
      source.fail("the header is malformed: expected ", expected);
  }

  std::string_view rest;
  const Source &source;
  NpyHeader header;
};

} // namespace

NpyHeader parseHeader(std::string_view text, const Source &source) {
  return HeaderParser(text, source).parse();
}

std::string formatHeader(const Spec &spec, bool fortranOrder) {
  return core::text("{'descr': '", itemsize(spec.dtype) == 1 ? '|' : kNativeOrder,
                    codeOf(spec.dtype), "', 'fortran_order': ", fortranOrder ? "True" : "False",
                    ", 'shape': ", spec.shape, ", }");
}

} // namespace tnp::numpy
