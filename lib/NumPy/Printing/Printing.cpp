// Lays arrays out as text, the way NumPy's `str` and `repr` do.
#include "tnp/printing.h"

#include "Core/DTypes.h"
#include "Core/FloatEnvironment.h"
#include "Core/Shapes.h"
#include "Core/Text.h"
#include "NumPy/Printing/ElementFormat.h"
#include "NumPy/Printing/PrintOptions.h"
#include "Tracing/Traces/Trace.h"

#include <algorithm>
#include <ostream>
#include <string_view>

namespace tnp {
using numpy::widthOf;

static bool isSummarized(const Array &a, const PrintOptions &options) {
  return a.size() > options.threshold.value();
}

static std::int64_t lastLineWidth(std::string_view text) {
  return widthOf(text.substr(text.rfind('\n') + 1));
}

namespace {

/// What tells `str` from `repr`. At the end of a line, the `separator` loses its trailing spaces.
struct Style {
  std::string_view prefix, separator, suffix;
};
constexpr Style kStr{.prefix = "", .separator = " ", .suffix = ""};
constexpr Style kRepr{.prefix = "array(", .separator = ", ", .suffix = ")"};

/// Writes the nested brackets of a non-empty array around the words of its elements. Of a
/// summarized array it reads only the edges, however large the array is.
class Layout {
public:
  Layout(const Array &a, const PrintOptions &options, const Style &style)
      : a(a.on_host()), memory(this->a.memory()), options(options), edge(options.edgeitems.value()),
        style(style), kept(a.shape()), text(style.prefix), column(widthOf(text)) {
    // With no edge items NumPy shows the last one, and chooses its format from all of them.
    for (std::size_t axis = 0; axis < kept.size(); ++axis)
      if (isElided(axis) && edge > 0)
        kept[axis] = 2 * edge;
  }

  std::string write() && {
    std::vector<Scalar> values;
    try {
      values.reserve(core::elementCount(kept));
    } catch (const std::exception &) {
      core::fail<MemoryError>("printing: the elements of shape ", kept,
                              " are too many; set a lower threshold, and a few edgeitems");
    }
    gather(0, 0, values);
    words = numpy::formatElements(values, a.dtype(), options);
    if (a.ndim() == 0) // A lone True has no False to line up with.
      return text + (a.dtype() == bool_ ? numpy::formatScalar(values[0], bool_) : words[0]);
    writeAxis(0, 0);
    return std::move(text);
  }

private:
  bool isElided(std::size_t axis) const {
    return isSummarized(a, options) && a.shape()[axis] - edge > edge;
  }

  void gather(std::size_t axis, std::int64_t offset, std::vector<Scalar> &values) const {
    if (axis == kept.size()) {
      const auto *data = static_cast<const std::byte *>(memory.data);
      values.push_back(
          core::loadScalar(data + (offset * core::infoOf(a.dtype()).bytes), a.dtype()));
      return;
    }
    for (std::int64_t item = 0; item < kept[axis]; ++item) {
      const std::int64_t skipped = item < edge ? 0 : a.shape()[axis] - kept[axis];
      gather(axis + 1, offset + ((item + skipped) * memory.strides[axis]), values);
    }
  }

  /// `row` counts the kept rows of this axis, in row-major order.
  void writeAxis(std::size_t axis, std::int64_t row) {
    append("[");
    for (std::int64_t item = 0; item < kept[axis]; ++item) {
      const bool gap = isElided(axis) && item == edge;
      if (gap) {
        writeItem(axis, item == 0, "...");
        item = kept[axis] - std::max<std::int64_t>(edge, 1);
      }
      const std::int64_t position = (row * kept[axis]) + item;
      const bool innermost = axis + 1 == kept.size();
      writeItem(axis, item == 0 && !gap, innermost ? std::string_view(words[position]) : "");
      if (!innermost)
        writeAxis(axis + 1, position);
    }
    append("]");
  }

  void writeItem(std::size_t axis, bool first, std::string_view word) {
    if (!first) {
      append(style.separator);
      if (axis + 1 < kept.size() || !fits(word))
        breakLine(axis);
    }
    append(word);
  }

  /// Every line keeps room for all the closing brackets, whether or not they end up on it.
  bool fits(std::string_view word) const {
    const std::string_view mark =
        style.separator.substr(0, style.separator.find_last_not_of(' ') + 1);
    const std::int64_t closing = a.ndim() - 1 + std::max<std::int64_t>(widthOf(mark), 1);
    return column + widthOf(word) + closing + widthOf(style.suffix) <= options.linewidth.value();
  }

  void breakLine(std::size_t axis) {
    text.erase(text.find_last_not_of(' ') + 1);
    text.append(std::max<std::size_t>(kept.size() - axis - 1, 1), '\n');
    column = 0;
    append(std::string(widthOf(style.prefix) + axis + 1, ' '));
  }

  void append(std::string_view part) {
    text += part;
    column += widthOf(part);
  }

  Array a;
  Array::Memory memory;
  const PrintOptions &options;
  std::int64_t edge;
  Style style;
  /// The shape of the elements that are read, and of their `words`.
  Shape kept;
  std::vector<std::string> words;
  std::string text;
  std::int64_t column;
};

} // namespace

/// The prefix and the elements.
static std::string body(const Array &a, const PrintOptions &options, const Style &style) {
  Layout layout(a, options, style);
  return a.size() == 0 ? std::string(style.prefix) + "[]" : std::move(layout).write();
}

/// What `repr` adds when the elements do not tell the shape or the dtype.
static std::string keywords(const Array &a, const PrintOptions &options) {
  const bool empty = a.size() == 0;
  const bool needsShape = isSummarized(a, options) || (empty && a.ndim() > 1);
  const bool needsDType = empty || (a.dtype() != bool_ && a.dtype() != int64 &&
                                    a.dtype() != float64 && a.dtype() != complex128);
  return (needsShape ? core::text("shape=", a.shape(), needsDType ? ", " : "") : "") +
         (needsDType ? core::text("dtype=", a.dtype()) : "");
}

static std::string describeTraced(const Array &a) {
  // An item of `x.shape` shows its value in this call, but not as a plain number, to which the
  // trace would then have to be held.
  if (a.is_weak() && a.dtype() == int64 && a.ndim() == 0 &&
      tracing::Trace::isOpen(arrays::nodeOf(a).trace))
    if (const Extent extent(a); !core::isComputed(extent))
      return core::text("traced ", extent);
  std::string text = "traced " + std::string(name(a.dtype())) + '[';
  for (std::size_t axis = 0; axis < a.shape().size(); ++axis)
    text += (axis > 0 ? ", " : "") + core::text(a.shape().extent(axis));
  return text + ']';
}

/// What `write` makes of the options in force; or a description, if the values are not known.
static std::string textOf(const Array &a, const PrintOptions &changes, const auto &write) {
  const core::DefaultFloatEnvironment environment;
  const PrintOptions options = numpy::printOptionsWith(changes);
  try {
    return tracing::Trace::tryValueOf(a) ? write(options) : describeTraced(a);
  } catch (const TracerError &) {
    return describeTraced(a);
  }
}

std::string detail::str_with(const Array &a, const PrintOptions &options) {
  return textOf(a, options, [&](const PrintOptions &all) {
    if (a.ndim() > 0)
      return body(a, all, kStr);
    return numpy::formatScalar(core::loadScalar(a.on_host().memory().data, a.dtype()), a.dtype());
  });
}

std::string detail::repr_with(const Array &a, const PrintOptions &options) {
  return textOf(a, options, [&](const PrintOptions &all) {
    std::string text = body(a, all, kRepr);
    if (const std::string extras = keywords(a, all); !extras.empty()) {
      const bool fits = lastLineWidth(text) + widthOf(", " + extras + ")") <= all.linewidth.value();
      text += (fits ? ", " : ",\n" + std::string(kRepr.prefix.size(), ' ')) + extras;
    }
    return text.append(kRepr.suffix);
  });
}

std::string array2string(const Array &a, const TextOptions &options) {
  return textOf(a, options.print, [&](const PrintOptions &all) {
    const Style style{options.prefix, options.separator, options.suffix};
    return body(a, all, style).substr(options.prefix.size());
  });
}

std::string array_str(const Array &a) { return detail::str_with(a, {}); }
std::string array_repr(const Array &a) { return detail::repr_with(a, {}); }

std::ostream &operator<<(std::ostream &out, const Array &a) { return out << array_str(a); }

} // namespace tnp
