// Splits interiors from edges, and whole vectors from tails.
#include "Codegen/CPU/Segments.h"

#include "Codegen/CPU/RunTimeParts.h"

#include <numeric>

using namespace mlir;

namespace tnp::codegen {

/// From this many vectors on, a tail's code costs more to compile than it saves in time.
constexpr int64_t kMinOverlappedIterations = 8;

namespace {
/// A part whose ends are numbers.
struct Part {
  int64_t length() const { return end - begin; }

  int64_t begin, end;
};
} // namespace

/// For a loop whose extent and edges are all numbers. There are none if it has no edge.
static SmallVector<Part> partsOf(const KernelGraph &graph, LoopId loop) {
  std::set<int64_t> cuts;
  for (const Bound *bound : boundsAlong(graph, loop)) {
    const int64_t extent = graph.counters(loop).end.value();
    for (const int64_t cut :
         {int64_t{0}, bound->counters().begin.value(), bound->counters().end.value(), extent})
      cuts.insert(std::clamp<int64_t>(cut, 0, extent));
  }
  SmallVector<Part> parts;
  for (auto [begin, end] : llvm::zip(cuts, llvm::drop_begin(cuts, cuts.empty() ? 0 : 1)))
    parts.push_back({begin, end});
  return parts;
}

size_t countEdges(const KernelGraph &graph, LoopId loop) {
  if (!hasRunTimeEdges(graph, loop))
    return std::max<size_t>(partsOf(graph, loop).size(), 1) - 1;
  return edgesOf(graph, loop).size();
}

std::optional<Segment> longestPartOf(const KernelGraph &graph, LoopId loop) {
  if (hasRunTimeEdges(graph, loop)) {
    const SmallVector<RunTimePart> parts = runTimePartsOf(graph, loop);
    if (parts.empty())
      return std::nullopt;
    const RunTimePart &longest = *std::ranges::max_element(parts, {}, &RunTimePart::likelyLength);
    return Segment{.range = longest.within(graph, {0, graph.extent(loop)}), .sides = longest.sides};
  }
  const SmallVector<Part> parts = partsOf(graph, loop);
  if (parts.size() <= 1)
    return std::nullopt;
  const auto [begin, end] = std::ranges::max(parts, {}, &Part::length);
  return Segment{.range = {begin, end}, .counters = Interval{begin, end}};
}

static SmallVector<Segment> coverKnown(Part part, int64_t width, bool mayRepeat) {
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

/// The length of `range` is a multiple of `grain`.
static SmallVector<Segment> coverUnknown(Range range, std::optional<int64_t> longest,
                                         ArrayRef<int64_t> widths, int64_t grain = 1) {
  SmallVector<Segment> segments;
  for (const int64_t width : widths) {
    if (width == 1 || width > longest.value_or(width) ||
        (!segments.empty() && width == segments.back().width))
      continue;
    if (grain % width == 0) {
      segments.push_back({range, width});
      return segments;
    }
    const Int end = range.end - range.length() % width;
    segments.push_back({{std::exchange(range.begin, end), end}, width});
  }
  segments.push_back({range, 1});
  return segments;
}

static SmallVector<Segment> coverPart(Part part, const Span &span, ArrayRef<int64_t> widths,
                                      bool mayRepeat) {
  const Int begin = max(span.range.begin, part.begin);
  const Int end = max(min(span.range.end, part.end), begin);
  const std::optional<int64_t> first = begin.known(), last = end.known();
  SmallVector<Segment> segments =
      first && last
          ? coverKnown({*first, *last}, widths.front(), mayRepeat)
          : coverUnknown({begin, end},
                         std::min(span.longest.value_or(part.length()), part.length()), widths);
  for (Segment &segment : segments)
    segment.counters = Interval{part.begin, part.end};
  return segments;
}

/// What lies between the parts goes one element at a time, and tests its bounds.
static SmallVector<Segment> coverRunTimeParts(const KernelGraph &graph, LoopId loop,
                                              const Span &span, ArrayRef<int64_t> widths) {
  SmallVector<Segment> segments;
  Range rest = span.range;
  // A reduction takes a segment that has `counters` to be possibly long.
  const auto add = [&](Range range, ArrayRef<int64_t> lanes, const Sides &sides) {
    for (Segment &segment : coverUnknown(range, span.longest, lanes)) {
      segment.counters = graph.counters(loop);
      segment.sides = sides;
      segments.push_back(std::move(segment));
    }
  };
  bool reachesEnd = false;
  for (const RunTimePart &part : runTimePartsOf(graph, loop)) {
    const Range range = part.within(graph, rest);
    if (!part.followsClosely)
      add({rest.begin, range.begin}, 1, {});
    add(range, widths, part.sides);
    rest.begin = range.end;
    reachesEnd = part.ends.empty();
  }
  if (!reachesEnd)
    add(rest, 1, {});
  return segments;
}

SmallVector<Segment> cover(const KernelGraph &graph, LoopId loop, const Span &span,
                           ArrayRef<int64_t> widths, bool mayRepeat) {
  const std::optional<int64_t> extent = graph.extent(loop).known();
  if (widths.front() == 1)
    return {{span.range}};
  if (hasRunTimeEdges(graph, loop))
    return coverRunTimeParts(graph, loop, span, widths);
  if (!extent)
    return coverUnknown(span.range, span.longest, widths,
                        std::gcd(span.grain, graph.extent(loop).divisor()));
  const SmallVector<Part> parts = partsOf(graph, loop);
  if (parts.size() <= 1) {
    if (!span.range.end.known() && span.grain % widths.front() == 0)
      return coverAligned(span.range, *extent, widths.front());
    return coverPart({0, *extent}, span, widths, mayRepeat);
  }

  const auto isShort = [](Part part) { return part.length() < kMinVectorPart; };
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
