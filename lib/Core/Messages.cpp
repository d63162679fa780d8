// Writes extents into the text of errors: their values now, or slots for those of run time.
#include "Core/ExtentScope.h"

#include <algorithm>
#include <ostream>
#include <utility>

namespace tnp {
using namespace core;

static constinit thread_local Shape *collected = nullptr;

Message::Collecting::Collecting(Shape &shown) : outer(std::exchange(collected, &shown)) {}
Message::Collecting::~Collecting() { collected = outer; }

std::string Message::fill(std::string format, std::span<const std::int64_t> values) {
  for (std::size_t position = 0; position < values.size(); ++position) {
    const std::string slot = text('{', position, '}');
    for (std::size_t at = 0; (at = format.find(slot, at)) != std::string::npos;)
      format.replace(at, slot.size(), std::to_string(values[position]));
  }
  return format;
}

std::ostream &operator<<(std::ostream &out, Extent extent) {
  if (OpenAxis::of(extent))
    return out << spell(extent);
  extent = simplified(extent);
  if (extent.is_static())
    return out << constantOf(extent);
  if (collected) {
    std::size_t position = 0;
    while (position < collected->size() && !areIdentical(collected->extent(position), extent))
      ++position;
    if (position == abi::kMaxShownExtents)
      return out << '?';
    if (position == collected->size())
      collected->push_back(extent);
    return out << '{' << position << '}';
  }
  const ExtentScope *scope = ExtentScope::current();
  if (!scope)
    return out << spell(extent);
  if (scope->mode == ExtentScope::Mode::Abstract || isComputed(extent))
    return out << '?';
  return out << scope->exampleOf(extent);
}

} // namespace tnp
