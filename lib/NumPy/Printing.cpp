// Lays arrays out as text, the way NumPy's `str` and `repr` do.
#include "tnp/printing.h"

#include "NumPy/ElementFormat.h"
#include "tnp/error.h"
#include "tnp/index.h"

#include <algorithm>
#include <locale>
#include <ostream>
#include <sstream>
#include <string_view>

namespace tnp {
namespace {

/// NumPy's `linewidth`, `threshold` and `edgeitems` options.
constexpr std::size_t kLineWidth = 75;
constexpr std::int64_t kThreshold = 1000;
constexpr std::int64_t kEdgeItems = 3;

/// What tells `str` from `repr`. A `comma` is followed by a space or by a line break.
struct Style {
  std::string_view prefix, comma, suffix;
};
constexpr Style kStr{.prefix = "", .comma = "", .suffix = ""};
constexpr Style kRepr{.prefix = "array(", .comma = ",", .suffix = ")"};

bool isSummarized(const Array &a) { return a.size() > kThreshold; }
bool isLong(std::int64_t extent) { return extent > 2 * kEdgeItems; }

std::size_t lastLineLength(std::string_view text) { return text.size() - (text.rfind('\n') + 1); }

/// Writes the nested brackets of a non-empty array around the words of its shown elements.
class Layout {
public:
  Layout(const Array &a, const std::vector<std::string> &words, const Style &style)
      : shape(a.shape()), summarized(isSummarized(a)), nextWord(words.begin()), style(style),
        text(style.prefix) {}

  std::string write() && {
    writeAxis(0);
    return std::move(text);
  }

private:
  void writeAxis(std::size_t axis) {
    const bool innermost = axis + 1 == shape.size();
    const bool elided = summarized && isLong(shape[axis]);
    const std::int64_t items = elided ? (2 * kEdgeItems) + 1 : shape[axis];
    text += '[';
    for (std::int64_t item = 0; item < items; ++item) {
      const bool gap = elided && item == kEdgeItems;
      const std::string_view word = gap ? "..." : innermost ? std::string_view(*nextWord++) : "";
      if (item > 0)
        separate(axis, innermost && fits(word));
      if (word.empty())
        writeAxis(axis + 1);
      text += word;
    }
    text += ']';
  }

  /// Every line keeps room for all the closing brackets, whether or not they end up on it.
  bool fits(std::string_view word) const {
    const std::size_t closing = shape.size() + style.suffix.size();
    return lastLineLength(text) + style.comma.size() + 1 + word.size() + closing <= kLineWidth;
  }

  void separate(std::size_t axis, bool sameLine) {
    text += style.comma;
    if (sameLine) {
      text += ' ';
      return;
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text.append(std::max<std::size_t>(shape.size() - axis - 1, 1), '\n');
    text.append(style.prefix.size() + axis + 1, ' ');
  }

  const Shape &shape;
  bool summarized;
  std::vector<std::string>::const_iterator nextWord;
  Style style;
  std::string text;
};

} // namespace

/// Calls `use` with a zero of the C++ type that elements of `dtype` are formatted as.
static auto withPrintedType(DType dtype, const auto &use) {
  switch (dtype) {
  case bool_:
    return use(bool{});
  case float32:
    return use(float{});
  case float64:
    return use(double{});
  default:
    return use(std::int64_t{});
  }
}

/// Appends the elements that a summary shows. Only they are read, however large `a` is.
template <class T> static void appendEdges(const Array &a, std::vector<T> &values) {
  if (std::ranges::none_of(a.shape(), isLong)) {
    const std::vector<T> block = a.to_vector<T>();
    values.insert(values.end(), block.begin(), block.end());
    return;
  }
  const std::int64_t extent = a.shape()[0];
  for (std::int64_t row = 0; row < extent; ++row) {
    if (row == kEdgeItems && isLong(extent))
      row = extent - kEdgeItems;
    appendEdges(a(row), values);
  }
}

static std::vector<std::string> shownWords(const Array &a) {
  return withPrintedType(a.dtype(), [&]<class T>(T) {
    std::vector<T> values;
    if (isSummarized(a))
      appendEdges(a, values);
    else
      values = a.to_vector<T>();
    return numpy::formatElements(values);
  });
}

/// The prefix and the elements.
static std::string body(const Array &a, const Style &style) {
  const std::vector<std::string> words = shownWords(a);
  if (words.empty())
    return std::string(style.prefix) + "[]";
  // A lone True has no False to line up with.
  if (a.ndim() == 0)
    return std::string(style.prefix) + words[0].substr(words[0].find_first_not_of(' '));
  return Layout(a, words, style).write();
}

/// What `repr` adds when the elements do not tell the shape or the dtype.
static std::string keywords(const Array &a) {
  const bool empty = a.size() == 0;
  const bool needsShape = isSummarized(a) || (empty && a.ndim() > 1);
  const bool needsDType =
      empty || (a.dtype() != bool_ && a.dtype() != int64 && a.dtype() != float64);
  std::ostringstream out;
  out.imbue(std::locale::classic());
  if (needsShape)
    out << "shape=" << a.shape() << (needsDType ? ", " : "");
  if (needsDType)
    out << "dtype=" << a.dtype();
  return out.str();
}

static std::string describeTraced(const Array &a) {
  std::string text = "traced " + std::string(name(a.dtype())) + '[';
  for (std::size_t axis = 0; axis < a.shape().size(); ++axis)
    text += (axis > 0 ? ", " : "") + std::to_string(a.shape()[axis]);
  return text + ']';
}

std::string array_str(const Array &a) {
  try {
    if (a.ndim() > 0)
      return body(a, kStr);
    return withPrintedType(a.dtype(), [&]<class T>(T) { return numpy::formatScalar(a.item<T>()); });
  } catch (const TracerError &) {
    return describeTraced(a);
  }
}

std::string array_repr(const Array &a) {
  try {
    std::string text = body(a, kRepr);
    if (const std::string extras = keywords(a); !extras.empty()) {
      const bool fits = lastLineLength(text) + (", " + extras + ")").size() <= kLineWidth;
      text += (fits ? ", " : ",\n" + std::string(kRepr.prefix.size(), ' ')) + extras;
    }
    return text.append(kRepr.suffix);
  } catch (const TracerError &) {
    return describeTraced(a);
  }
}

std::ostream &operator<<(std::ostream &out, const Array &a) { return out << array_str(a); }

} // namespace tnp
