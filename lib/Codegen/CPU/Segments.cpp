// Splits interiors from edges, and whole vectors from tails.
#include "Codegen/CPU/Segments.h"

using namespace mlir;

namespace tnp::codegen {

/// Shorter parts, such as the edges of a wide stencil, share one scalar loop that branches.
constexpr int64_t kMinVectorPart = 4;
/// From this many vectors on, a tail's code costs more to compile than it saves in time.
constexpr int64_t kMinOverlappedIterations = 8;

SmallVector<Interval> partsOf(const KernelGraph &graph, LoopId loop) {
  const Interval all = graph.counters(loop);
  std::set<int64_t> cuts;
  for (const Node &node : graph.nodes())
    for (const Bound &bound : node.bounds)
      if (bound.dependsOnlyOn(loop))
        for (const int64_t cut : {all.begin, bound.counters().begin, bound.counters().end, all.end})
          cuts.insert(std::clamp(cut, all.begin, all.end));
  SmallVector<Interval> parts;
  for (auto [begin, end] : llvm::zip(cuts, llvm::drop_begin(cuts, cuts.empty() ? 0 : 1)))
    parts.push_back({begin, end});
  return parts;
}

static SmallVector<Segment> coverKnown(Interval part, int64_t width, bool mayRepeat) {
  const int64_t tail = part.length() % width, middle = part.end - tail;
  if (mayRepeat && tail > 0 && part.length() >= kMinOverlappedIterations * width)
    return {{{part.begin, part.end}, width, true}};
  SmallVector<Segment> segments;
  if (middle > part.begin)
    segments.push_back({{part.begin, middle}, width});
  if (tail > 0)
    segments.push_back({{middle, part.end}, tail});
  return segments;
}

/// Only the range that ends with the loop has a tail.
static SmallVector<Segment> coverAligned(Range range, int64_t extent, int64_t width) {
  const int64_t tail = extent % width, middle = extent - tail;
  SmallVector<Segment> segments;
  if (middle > 0)
    segments.push_back({{range.begin, tail > 0 ? min(range.end, middle) : range.end}, width});
  if (tail > 0)
    segments.push_back({{middle, range.end}, tail});
  return segments;
}

static SmallVector<Segment> coverUnknown(Range range, std::optional<int64_t> longest,
                                         ArrayRef<int64_t> widths) {
  SmallVector<Segment> segments;
  for (const int64_t width : widths) {
    if (width == 1 || width > longest.value_or(width) ||
        (!segments.empty() && width == segments.back().width))
      continue;
    const Int end = range.end - range.length() % width;
    segments.push_back({{std::exchange(range.begin, end), end}, width});
  }
  segments.push_back({range, 1});
  return segments;
}

static SmallVector<Segment> coverPart(Interval part, const Span &span, ArrayRef<int64_t> widths,
                                      bool mayRepeat) {
  const Int begin = max(span.range.begin, part.begin);
  const Int end = max(min(span.range.end, part.end), begin);
  const std::optional<int64_t> first = begin.known(), last = end.known();
  SmallVector<Segment> segments =
      first && last
          ? coverKnown({*first, *last}, widths.front(), mayRepeat)
          : coverUnknown({begin, end}, std::min(span.longest.value_or(0), part.length()), widths);
  for (Segment &segment : segments)
    segment.counters = part;
  return segments;
}

SmallVector<Segment> cover(const KernelGraph &graph, LoopId loop, const Span &span,
                           ArrayRef<int64_t> widths, bool mayRepeat) {
  const std::optional<int64_t> extent = graph.extent(loop).known();
  if (!extent || widths.front() == 1)
    return coverUnknown(span.range, span.longest, widths);
  const SmallVector<Interval> parts = partsOf(graph, loop);
  if (parts.size() <= 1) {
    if (!span.range.end.known() && span.grain % widths.front() == 0)
      return coverAligned(span.range, *extent, widths.front());
    return coverPart({0, *extent}, span, widths, mayRepeat);
  }

  const auto isShort = [](Interval part) { return part.length() < kMinVectorPart; };
  SmallVector<Segment> segments;
  for (const auto *part = parts.begin(); part != parts.end();) {
    const auto *next = isShort(*part) ? std::find_if_not(part, parts.end(), isShort) : part + 1;
    segments.append(next == part + 1
                        ? coverPart(*part, span, widths, mayRepeat)
                        : coverPart({part->begin, std::prev(next)->end}, span, 1, false));
    part = next;
  }
  return segments;
}

} // namespace tnp::codegen
