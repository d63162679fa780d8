// Takes the observers out of a program.
#include "Core/Observers.h"

#include "Core/CallTarget.h"

namespace tnp::core {

static bool isObserver(const Instruction &step) {
  const auto *call = std::get_if<Call>(&step.operation);
  return call && call->target->traits.isObserver;
}

void dropObservers(Instruction &step) {
  auto *control = std::get_if<Control>(&step.operation);
  if (!control || !step.hasEffect())
    return;
  const std::span bodies(control->bodies);
  for (auto &body : control->kind == Control::Kind::Custom ? bodies.first(1) : bodies) {
    // Other programs share the body.
    auto copy = std::make_shared<Program>(*body);
    std::erase_if(copy->body, isObserver);
    std::ranges::for_each(copy->body, dropObservers);
    // What was computed only to be shown needs no derivative.
    copy->prune(Program::Checks::Keep);
    body = std::move(copy);
  }
}

} // namespace tnp::core
