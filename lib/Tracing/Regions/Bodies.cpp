// Turns a body's writes to outer variables into outputs, and those back into writes.
#include "Tracing/Regions/Bodies.h"

#include "Core/Text.h"
#include "Tracing/Variables/Aliasing.h"
#include "Tracing/Variables/Choices.h"
#include "Tracing/Variables/Imports.h"
#include "Tracing/Variables/Writing.h"

#include <map>

namespace tnp::tracing {

void BodyTrace::share(const std::vector<Variable> &roots) {
  if (!roots.empty())
    Imports::of(*this).share(roots);
}

void BodyTrace::carry(const std::vector<Variable> &variables) {
  if (!variables.empty())
    Imports::of(*this).carry(variables);
}

Body BodyTrace::finishBody(Arrays outputs, Written written) {
  Body body;
  if (imports)
    for (const Import &each : imports->all()) {
      body.imported.push_back(each.outer);
      body.uses.push_back(each.use());
      if (!each.use().isWritten)
        continue;
      requireNoOtherAccess(*this, each.outer);
      body.written.push_back(each.outer);
      if (hasRead(each.standIn))
        body.readAndWritten.push_back(each.outer);
      outputs.push_back(load(each.local));
      if (written == Written::AsArguments)
        makeArgument(each.standIn);
    }
  static_cast<Traced &>(body) = finish(outputs);
  return body;
}

bool SharedRoots::suffice(std::span<const Body> bodies) {
  std::vector<Variable> variables;
  std::vector<Use> uses;
  for (const Body &body : bodies)
    for (std::size_t own = 0; own < body.imported.size(); ++own) {
      // An earlier branch may have used the same variable.
      const std::size_t position =
          &body == bodies.data() ? variables.size() : positionOf(variables, body.imported[own]);
      if (position == variables.size()) {
        variables.push_back(body.imported[own]);
        uses.emplace_back();
      }
      uses[position] |= body.uses[own];
    }
  if (std::ranges::none_of(uses, [](const Use &use) { return use != Use(); }))
    return true;
  Aliasing aliasing(variables, uses);
  for (const Variable &root : aliasing.linked)
    if (!liesInAny(found, root) && !liesInAny(aliasing.roots, root))
      aliasing.roots.push_back(root);
  if (aliasing.roots.empty())
    return true;
  if (!found.empty())
    core::fail<TracerError>(name, ": writes to arrays that overlap, and to other ones each time "
                                  "that it is traced; make them outside");
  found = std::move(aliasing.roots);
  return false;
}

/// The input of `body` that captures `x`. It gets one if it has none.
static core::ValueId captureIn(Traced &body, const Array &x) {
  const auto found = std::ranges::find_if(body.hidden, [&](const HiddenInput &input) {
    const auto *array = std::get_if<Array>(&input);
    return array && &nodeOf(*array) == &nodeOf(x);
  });
  if (found != body.hidden.end())
    return *(body.program.inputs.end() - (body.hidden.end() - found));
  body.hidden.emplace_back(x);
  return body.program.addInput(x.spec());
}

std::vector<Variable> writeTheSameVariables(std::span<Body> branches) {
  std::vector<Variable> all;
  for (const Body &branch : branches)
    for (const Variable &variable : branch.written)
      if (positionOf(all, variable) == all.size())
        all.push_back(variable);
  for (Body &branch : branches) {
    std::vector<core::ValueId> &outputs = branch.program.outputs;
    const std::vector<core::ValueId> own(outputs.begin() + branch.resultCount(), outputs.end());
    outputs.resize(branch.resultCount());
    for (const Variable &variable : all) {
      const std::size_t position = positionOf(branch.written, variable);
      outputs.push_back(position < own.size() ? own[position] : captureIn(branch, variable));
    }
    branch.weakOutputs.resize(outputs.size());
    branch.written = all;
  }
  return all;
}

Arrays withValuesOf(const std::vector<Variable> &variables, Arrays arrays) {
  arrays.insert(arrays.end(), variables.begin(), variables.end());
  return arrays;
}

void writeBack(const std::vector<Variable> &variables, Arrays &results, std::size_t first) {
  const auto values = results.begin() + static_cast<std::ptrdiff_t>(first);
  for (const Variable &variable : variables)
    requireWriteable("a branch or a loop", localFor(variable));
  // A branch may have written only to the source of a link. Its value for the other end is then out
  // of date, so sources go last.
  std::multimap<std::size_t, std::size_t, std::greater<>> order;
  for (std::size_t position = 0; position < variables.size(); ++position)
    order.emplace(linkDepthOf(localFor(variables[position])), position);
  for (const auto &[depth, position] : order)
    store(variables[position], std::move(results[first + position]));
  results.erase(values, values + std::ssize(variables));
}

} // namespace tnp::tracing
