// Says why a traced value cannot be read: what it depends on, and what to do instead.
#include "tnp/detail/unreadable.h"

#include "Core/Text.h"
#include "Tracing/Traces/Trace.h"

#include <algorithm>
#include <ranges>

namespace tnp::detail {

static std::string messageFor(std::string_view function, const Sources &sources, const Use &use) {
  return core::text(function, ": cannot read a traced value", use.purpose.empty() ? "" : " ",
                    use.purpose, ", since it depends on ", sources.names, "; ", sources.remedy,
                    sources.remedy.empty() ? "" : "; or else ", use.remedy);
}

UnreadableValue::UnreadableValue(std::string function, Sources sources, const Use &use)
    : TracerError(messageFor(function, sources, use)),
      cause_(std::make_shared<std::pair<std::string, Sources>>(std::move(function),
                                                               std::move(sources))) {}

UnreadableValue UnreadableValue::for_use(const Use &use) const {
  return {cause_->first, cause_->second, use};
}

void name_sources(const std::vector<Array> &values, SourceNamer namer) {
  if (tracing::Trace *trace = tracing::Trace::current())
    trace->nameSources(values, std::move(namer));
}

} // namespace tnp::detail

namespace tnp::tracing {

using core::ValueId;

/// Stands in the list of named values for one that belongs to no trace, or to another.
constexpr ValueId kForeign = -1;

void Trace::nameSources(const Arrays &values, detail::SourceNamer namer) {
  named = {};
  for (const Array &value : values)
    named.push_back(nodeOf(value).trace == label ? nodeOf(value).value : kForeign);
  describeNamed = std::move(namer);
}

/// For each value of `program`, whether `value` depends on it. The search goes no further than to
/// the values of `ends`.
static std::vector<bool> ancestorsOf(const core::Program &program, ValueId value,
                                     const core::ValueIds &ends) {
  const std::unordered_set<ValueId> isEnd(ends.begin(), ends.end());
  std::vector<bool> reached(program.specs.size());
  reached[value] = true;
  const auto leadsOn = [&](ValueId result) { return reached[result] && !isEnd.contains(result); };
  for (const core::Instruction &step : program.body | std::views::reverse)
    if (std::ranges::any_of(step.results, leadsOn))
      for (const ValueId operand : step.operands)
        reached[operand] = true;
  return reached;
}

static std::vector<std::size_t> positionsReached(std::span<const ValueId> values,
                                                 const std::vector<bool> &reached) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < values.size(); ++position)
    if (values[position] != kForeign && reached[values[position]])
      positions.push_back(position);
  return positions;
}

std::optional<detail::Sources> Trace::ownSources(const std::vector<bool> &reached) const {
  const std::span<const ValueId> inputs = traced.program.inputs;
  for (const ValueId input : inputs.last(traced.hidden.size()))
    if (reached[input] && streamOf(*hiddenInputAt(input)))
      return detail::Sources{"a random draw"};
  for (const ValueId input : inputs)
    if (reached[input] && carriedInputs.contains(input))
      return detail::Sources{"an array that the loop writes to"};
  if (const auto positions = positionsReached(named, reached); !positions.empty())
    return describeNamed(positions);
  if (salt && reached[nodeOf(*salt).value])
    return detail::Sources{"the loop's index"};
  const auto positions =
      positionsReached(inputs.first(inputs.size() - traced.hidden.size()), reached);
  if (positions.empty())
    return std::nullopt;
  const bool isOneNumber =
      positions.size() == 1 && traced.program.specs[inputs[positions[0]]].shape.empty();
  return detail::Sources{
      core::text("leaf ", positions[0],
                 isRepeated ? " of the carry or the rows" : " of the arguments"),
      isKept && isOneNumber ? "take that parameter as an integer, a bool or a tnp::Static" : ""};
}

void Trace::failToRead(ValueId value) const {
  const std::vector<bool> reached = ancestorsOf(traced.program, value, named);
  if (std::optional<detail::Sources> sources = ownSources(reached)) {
    // The label of a loop or a map is not the user's, so the function around it is named too.
    const char *scope = isKept ? nullptr : traced.program.location.scope;
    throw detail::UnreadableValue(
        scope ? core::text(*label, " in ", scope) : *label, std::move(*sources),
        {"", "compute with tnp's functions, choose with where() or cond(), and loop with "
             "while_loop()"});
  }
  // The cause lies in a trace further out, which then throws.
  for (const ValueId input : traced.program.inputs)
    if (const Array *capture = std::get_if<Array>(hiddenInputAt(input)); capture && reached[input])
      valueOf(*capture);
  core::fail<TracerError>(
      *label,
      ": cannot read a traced value, since it depends on an extent that "
      "is known only at run time; compute with tnp's functions, and choose with where() or cond()");
}

} // namespace tnp::tracing
