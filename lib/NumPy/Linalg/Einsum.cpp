// Parses the subscripts, and contracts a pair at a time until one operand is left.
#include "NumPy/Library.h"

#include <cmath>
#include <map>
#include <numeric>

namespace tnp {

using namespace numpy;

namespace {

/// A letter's code, or a negative number that counts back through an ellipsis.
using Labels = Dims;

struct Term {
  Array array;
  Labels labels;

  std::int64_t axisOf(std::int64_t label) const {
    return std::ranges::find(labels, label) - labels.begin();
  }
  Dims axesOf(const Labels &some) const {
    Dims axes;
    for (const std::int64_t label : some)
      axes.push_back(axisOf(label));
    return axes;
  }
};

Labels filter(const Labels &labels, const auto &keeps) {
  Labels kept;
  std::ranges::copy_if(labels, std::back_inserter(kept), keeps);
  return kept;
}

/// `dots(count)` says how many axes an ellipsis stands for, beside that many letters.
Labels parse(std::string_view text, const auto &dots) {
  Labels labels;
  const std::size_t ellipsis = text.find("...");
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == ellipsis) {
      labels.append(core::range(-dots(std::ssize(text) - 3), 0));
      i += 2;
    } else if (std::isalpha(text[i], std::locale::classic())) {
      labels.push_back(text[i]);
    } else {
      fail<ValueError>("einsum: subscripts are letters and one ellipsis, got \"", text, '"');
    }
  }
  return labels;
}

class Einsum {
public:
  Einsum(std::string text, const Arrays &operands)
      : dtype(
            resultType("einsum", tree::map([](const Array &x) { return asarray(x); }, operands))) {
    std::erase(text, ' ');
    const std::size_t arrow = text.find("->");
    std::istringstream inputs(text.substr(0, arrow) + ',');
    Labels all;
    for (std::string part; std::getline(inputs, part, ',');) {
      if (terms.size() == operands.size())
        fail<ValueError>("einsum: \"", text, "\" is for more than ", operands.size(), " operands");
      addTerm(part, operands[terms.size()]);
      all.append(terms.back().labels);
    }
    if (terms.size() < operands.size())
      fail<ValueError>("einsum: \"", text, "\" is for fewer than ", operands.size(), " operands");
    std::ranges::sort(all);
    const std::int64_t dots = all.empty() ? 0 : std::max<std::int64_t>(-all[0], 0);
    const auto occursOnce = [&](std::int64_t label) {
      return label > 0 && std::ranges::count(all, label) == 1;
    };
    output = arrow == std::string::npos
                 ? core::concat(core::range(-dots, 0), filter(all, occursOnce))
                 : parse(text.substr(arrow + 2), [&](std::int64_t) { return dots; });
    for (const std::int64_t label : output)
      if (!extents.contains(label) || std::ranges::count(output, label) > 1)
        fail<ValueError>("einsum: each subscript of the result must be an operand's, once: \"",
                         text, '"');
    if (dots > 0 && !core::contains(output, -1))
      fail<ValueError>("einsum: the result needs an ellipsis too: \"", text, '"');
  }

  Array run() {
    for (Term &term : terms)
      simplify(term);
    // 16-bit floats round once, at the end: a partial result may be out of their range.
    if (hasPartialResults())
      for (Term &term : terms)
        term.array = asarray(term.array, core::computedAs(term.array.dtype()));
    for (Term &term : terms)
      sumOwnAxes(term);
    while (terms.size() > 1) {
      const auto [a, b] = take(cheapestPair());
      const Pairing p = pair(a, b);
      const core::DotGeneral dot{{a.axesOf(p.batch), a.axesOf(p.summed)},
                                 {b.axesOf(p.batch), b.axesOf(p.summed)}};
      terms.emplace_back(bind(dot, a.array, b.array), p.result);
    }
    return asarray(bind(core::Transpose{terms[0].axesOf(output)}, terms[0].array), dtype);
  }

  EinsumPath path() {
    for (Term &term : terms)
      simplify(term);
    for (Term &term : terms)
      term.labels = sharedLabels(term);
    EinsumPath path;
    if (terms.size() == 1)
      path.steps.emplace_back(0);
    while (terms.size() > 1) {
      const auto [a, b] = take(path.steps.emplace_back(cheapestPair()));
      const Pairing p = pair(a, b);
      path.report +=
          core::text(shapeOf(a.labels), " with ", shapeOf(b.labels), " gives ", shapeOf(p.result),
                     " in ", sizeOf(p.result) * sizeOf(p.summed), " products\n");
      terms.emplace_back(Array(), p.result);
    }
    return path;
  }

private:
  void addTerm(std::string_view text, const Array &operand) {
    // Bools count their true terms.
    const Term &term = terms.emplace_back(
        asarray(operand, dtype == bool_ ? int64 : dtype), parse(text, [&](std::int64_t letters) {
          return std::max<std::int64_t>(operand.ndim() - letters, 0);
        }));
    if (core::rankOf(term.labels) != operand.ndim())
      fail<ValueError>("einsum: \"", text, "\" does not fit shape ", operand.shape());
    for (std::int64_t axis = 0; axis < operand.ndim(); ++axis) {
      const Extent own = operand.extent(axis);
      Extent &extent = extents.try_emplace(term.labels[axis], 1).first->second;
      const BroadcastAxis both = broadcastAxis(extent, own);
      for (const core::Condition &need :
           {isEqual(operand.extent(term.axisOf(term.labels[axis])), own), both.need})
        require(need, "einsum: axis ", axis, " of \"", text, "\" has extent ", own, ", and ",
                extent, " elsewhere");
      extent = both.extent;
    }
  }

  /// Takes the diagonal of repeated subscripts, and drops the axes that broadcast.
  void simplify(Term &term) const {
    for (std::int64_t axis = 1; axis < term.array.ndim(); ++axis)
      if (const std::int64_t label = term.labels[axis], first = term.axisOf(label); first < axis) {
        term = {
            diagonal(term.array, 0, first, axis),
            core::concat(core::pick(term.labels, core::otherAxes({first, axis}, term.array.ndim())),
                         label)};
        axis = 0;
      }
    const Labels kept = filter(term.labels, [&](std::int64_t label) {
      const Extent own = term.array.extent(term.axisOf(label));
      return surelyEqual(own, extents.at(label)) || !isOne(own);
    });
    const Array rest = term.array.reshape(core::pick(term.array.shape(), term.axesOf(kept)));
    term = {conform("einsum", rest, {shapeOf(kept), rest.dtype()}), kept};
  }

  bool isNeededBeyond(std::int64_t label, const Term *first, const Term *second) const {
    return core::contains(output, label) || std::ranges::any_of(terms, [&](const Term &other) {
             return &other != first && &other != second && core::contains(other.labels, label);
           });
  }

  Labels sharedLabels(const Term &term) const {
    return filter(term.labels,
                  [&](std::int64_t label) { return isNeededBeyond(label, &term, &term); });
  }

  bool hasPartialResults() const {
    const auto hasOwnAxes = [&](const Term &term) { return sharedLabels(term) != term.labels; };
    return terms.size() > 2 || (terms.size() == 2 && std::ranges::any_of(terms, hasOwnAxes));
  }

  void sumOwnAxes(Term &term) const {
    const Labels kept = sharedLabels(term);
    if (kept != term.labels)
      term = {sum(term.array, core::otherAxes(term.axesOf(kept), term.array.ndim()),
                  {term.array.dtype()}),
              kept};
  }

  struct Pairing {
    Labels batch, summed, result;
  };

  Pairing pair(const Term &a, const Term &b) const {
    const auto in = [](const Term &term) {
      return [&](std::int64_t label) { return core::contains(term.labels, label); };
    };
    const auto stays = [&](std::int64_t label) { return isNeededBeyond(label, &a, &b); };
    const Labels shared = filter(a.labels, in(b)), batch = filter(shared, stays);
    return {batch, filter(shared, std::not_fn(stays)),
            core::concat(batch, filter(a.labels, std::not_fn(in(b))),
                         filter(b.labels, std::not_fn(in(a))))};
  }

  /// The pair that shrinks the data most, and of equal ones that with the least work. An outer
  /// product comes last.
  Dims greedyPair() const {
    std::tuple best{true, inf, inf, std::size_t{0}, std::size_t{1}};
    for (std::size_t i = 0; i < terms.size(); ++i)
      for (std::size_t j = i + 1; j < terms.size(); ++j) {
        const Pairing p = pair(terms[i], terms[j]);
        const double size = sizeOf(p.result);
        best = std::min(best, {p.batch.empty() && p.summed.empty(),
                               size - sizeOf(terms[i].labels) - sizeOf(terms[j].labels),
                               size * sizeOf(p.summed), i, j});
      }
    return {static_cast<std::int64_t>(std::get<3>(best)),
            static_cast<std::int64_t>(std::get<4>(best))};
  }

  /// How many products it takes to start with the pair at `positions`, and to go on greedily.
  double workFrom(Dims positions) const {
    Einsum rest = *this;
    for (double work = 0;; positions = rest.greedyPair()) {
      const auto [a, b] = rest.take(positions);
      const Pairing p = rest.pair(a, b);
      work += sizeOf(p.result) * sizeOf(p.summed);
      if (rest.terms.empty())
        return work;
      rest.terms.emplace_back(Array(), p.result);
    }
  }

  /// Greed alone may multiply two matrices before it gets to a vector. So each pair is tried as the
  /// first, if there is enough work to pay for that.
  Dims cheapestPair() const {
    // Weighing a pair takes as long as this many products. The search weighs about n^5 / 12.
    constexpr double kPairCost = 1e4;
    Dims best = greedyPair();
    const double worthwhile = kPairCost * std::pow(terms.size(), 5) / 12;
    const double naive =
        std::accumulate(extents.begin(), extents.end(), 1.0, [](double work, const auto &extent) {
          return work * estimatedCount(extent.second);
        });
    if (terms.size() == 2 || naive < worthwhile)
      return best;
    double least = workFrom(best);
    if (least < worthwhile)
      return best;
    for (std::int64_t i = 0; i < std::ssize(terms); ++i)
      for (std::int64_t j = i + 1; j < std::ssize(terms); ++j)
        if (const double work = workFrom({i, j}); work < least)
          std::tie(best, least) = std::pair(Dims{i, j}, work);
    return best;
  }

  std::pair<Term, Term> take(const Dims &positions) {
    std::pair taken(terms[positions[0]], terms[positions[1]]);
    terms.erase(terms.begin() + positions[1]);
    terms.erase(terms.begin() + positions[0]);
    return taken;
  }

  Shape shapeOf(const Labels &labels) const {
    Shape shape;
    for (const std::int64_t label : labels)
      shape.push_back(extents.at(label));
    return shape;
  }

  double sizeOf(const Labels &labels) const {
    return std::accumulate(labels.begin(), labels.end(), 1.0, [&](double size, std::int64_t label) {
      return size * estimatedCount(extents.at(label));
    });
  }

  DType dtype;
  std::vector<Term> terms;
  Labels output;
  std::map<std::int64_t, Extent> extents;
};

} // namespace

Array einsum(std::string_view subscripts, const Arrays &operands) {
  return Einsum(std::string(subscripts), operands).run();
}

EinsumPath einsum_path(std::string_view subscripts, const Arrays &operands) {
  return Einsum(std::string(subscripts), operands).path();
}

} // namespace tnp
