// Follows the cotangents through a program, to tell the derivative from what is computed again.
#include "Tracing/Transforms/BackwardPass.h"

#include "Tracing/Recorders/OperationNames.h"

#include <algorithm>

namespace tnp::tracing {
namespace {

using core::Program;
using core::ValueId;
using Kind = core::Control::Kind;

/// Which values are computed from which, in a program and in all its bodies. A value's vertex is
/// its id, plus the first vertex of the program that it belongs to.
class DataFlow {
public:
  /// Gives the first vertex of `program`.
  std::size_t add(const Program &program) {
    const std::size_t first = firstVertex[&program] = users.size();
    users.resize(first + program.specs.size());
    for (const core::Instruction &step : program.body) {
      if (const auto *control = std::get_if<core::Control>(&step.operation))
        addBodies(*control, step, first);
      else
        for (const ValueId operand : step.operands)
          for (const ValueId result : step.results)
            users[first + operand].push_back(first + result);
    }
    return first;
  }

  /// Marks all that is computed from `sources`, which are values of the first program.
  void follow(std::span<const ValueId> sources) {
    reached.assign(users.size(), false);
    for (std::vector<std::size_t> pending(sources.begin(), sources.end()); !pending.empty();) {
      const std::size_t vertex = pending.back();
      pending.pop_back();
      if (!reached[vertex])
        pending.insert(pending.end(), users[vertex].begin(), users[vertex].end());
      reached[vertex] = true;
    }
  }

  bool reaches(const Program &program, ValueId id) const {
    return reached[firstVertex.at(&program) + id];
  }

private:
  void addBodies(const core::Control &control, const core::Instruction &step, std::size_t outer) {
    const bool isLoop = control.kind == Kind::For || control.kind == Kind::While;
    // A rule's signature is not that of its operation, so each result counts as made from all.
    const bool isOpaque = !isLoop && control.kind != Kind::Cond &&
                          control.kind != Kind::Checkpoint && control.kind != Kind::WithExtents;
    if (isOpaque)
      for (const ValueId operand : step.operands)
        for (const ValueId result : step.results)
          users[outer + operand].push_back(outer + result);
    for (const auto &body : control.bodies) {
      const std::size_t inner = add(*body);
      if (isOpaque)
        continue;
      // The captures are the last operands, and the last inputs.
      for (std::size_t back = 1; back <= step.operands.size() - control.arity; ++back)
        users[outer + *(step.operands.end() - back)].push_back(
            inner + body->inputs[body->inputs.size() - back]);
      for (std::size_t result = 0; result < step.results.size(); ++result) {
        const std::size_t output = inner + body->outputs[result];
        users[output].push_back(outer + step.results[result]);
        if (isLoop) {
          const std::size_t carry = inner + body->inputs[result];
          users[outer + step.operands[result]].push_back(carry);
          users[output].push_back(carry);
          users[carry].push_back(outer + step.results[result]);
        }
      }
    }
  }

  std::unordered_map<const Program *, std::size_t> firstVertex;
  std::vector<std::vector<std::size_t>> users;
  std::vector<bool> reached;
};

/// Whether `step` is the very operation that the user called at its location.
bool looksLikeUsers(const core::Instruction &step) {
  return !step.location.isInFormula && step.location.callee == calleeOf(step.operation);
}

/// `program`, with all but the repeats of the user's operations in the backward pass.
Program marked(const Program &program, const DataFlow &cotangents) {
  Program result = program;
  result.location.isBackward = true;
  for (core::Instruction &step : result.body) {
    auto *control = std::get_if<core::Control>(&step.operation);
    step.location.isBackward |=
        control || !looksLikeUsers(step) || std::ranges::any_of(step.operands, [&](ValueId id) {
          return cotangents.reaches(program, id);
        });
    if (control)
      for (std::shared_ptr<const Program> &body : control->bodies)
        body = std::make_shared<Program>(marked(*body, cotangents));
  }
  return result;
}

} // namespace

void markBackwardPass(Program &forward, Program &backward, std::size_t cotangents) {
  // A loop there stacks its residuals, and so takes the place of the user's. Some of the user's
  // operations may have been hoisted out of it.
  for (core::Instruction &step : forward.body)
    step.location.isBackward |=
        !std::holds_alternative<core::Control>(step.operation) && !looksLikeUsers(step);
  DataFlow flow;
  flow.add(backward);
  flow.follow(std::span(backward.inputs).last(cotangents));
  backward = marked(backward, flow);
}

} // namespace tnp::tracing
