// Runs branches and loops as C++'s own, with the types and the random keys of the compiled ones.
#include "Tracing/Regions/Plain.h"

#include "Core/Text.h"
#include "Runtime/Blocking.h"
#include "Tracing/Keys/Keys.h"

#include <algorithm>

namespace tnp::tracing::plain {

static Array indexOf(std::int64_t iteration) {
  return constant(iteration, {{}, int64}, /*weak=*/true);
}

/// No result of a compiled branch or loop shows the user's later writes.
static Arrays asResults(Arrays arrays) {
  std::ranges::transform(arrays, arrays.begin(), unshared);
  return arrays;
}

/// Runs one iteration on `carries`, and gives what `body` has given beyond those.
static Arrays iterate(std::string_view name, const LoopBody &body, std::int64_t iteration,
                      LoopKeys &keys, Arrays &carries) {
  runtime::pollApplication();
  keys.startIteration(indexOf(iteration));
  const Arrays next = asResults(body(indexOf(iteration), carries));
  for (std::size_t carry = 0; carry < carries.size(); ++carry)
    carries[carry] = nextCarry(name, carry, carries[carry], next[carry]);
  return {next.begin() + std::ssize(carries), next.end()};
}

/// The first rows may be weak, while a carry is still to take its type. So the last one decides.
static Array stackOf(std::string_view name, Arrays rows) {
  const Spec last = rows.back().spec();
  for (Array &row : rows) {
    if (row.shape() != last.shape)
      core::fail<TypeError>(name, ": the rows must agree in shape, got ", row.shape(), " and ",
                            last.shape);
    row = bind(core::Reshape{core::concat(1, last.shape)},
               row.dtype() == last.dtype ? row : bind(core::Convert{last.dtype}, row));
  }
  return rows.size() == 1 ? rows[0] : bindAll(core::Concat{0}, rows);
}

Arrays branch(std::string_view, const Array &predicate, const std::function<Arrays()> &onTrue,
              const std::function<Arrays()> &onFalse) {
  return asResults(predicate.item<bool>() ? onTrue() : onFalse());
}

Arrays repeat(std::string_view name, Extent count, const LoopBody &body, Arrays initial) {
  const std::int64_t iterations = count.value();
  Arrays carries = asResults(std::move(initial));
  std::vector<Arrays> stacks;
  LoopKeys keys;
  for (std::int64_t iteration = 0; iteration < iterations; ++iteration) {
    const Arrays rows = iterate(name, body, iteration, keys, carries);
    if (iteration > 0 && rows.size() != stacks.size())
      core::fail<TypeError>(name, ": the rows must agree in structure, got ", stacks.size(),
                            " and ", rows.size(), " arrays");
    stacks.resize(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row)
      stacks[row].push_back(rows[row]);
  }
  for (Arrays &rows : stacks)
    carries.push_back(stackOf(name, std::move(rows)));
  return carries;
}

Arrays repeatWhile(std::string_view name,
                   const std::function<Array(const Array &, const Arrays &)> &holds,
                   const LoopBody &body, Arrays initial, std::optional<Extent>) {
  Arrays carries = asResults(std::move(initial));
  // The first test comes before the loop, and each later one ends an iteration.
  bool goesOn = holds(indexOf(0), carries).item<bool>();
  LoopKeys keys;
  for (std::int64_t iteration = 0; goesOn; ++iteration) {
    iterate(name, body, iteration, keys, carries);
    goesOn = holds(indexOf(iteration + 1), carries).item<bool>();
  }
  return carries;
}

} // namespace tnp::tracing::plain
