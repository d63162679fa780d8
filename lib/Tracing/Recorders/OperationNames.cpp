// Translates the names of the dialect's ops, where NumPy has others.
#include "Tracing/Recorders/OperationNames.h"

#include "Core/CallTarget.h"

#include <algorithm>

namespace tnp::tracing {
namespace {

using namespace core;

std::string_view pick(auto kind, std::initializer_list<std::string_view> names) {
  return std::data(names)[static_cast<std::size_t>(kind)];
}

struct NumPyName {
  std::string_view operator()(const auto &primitive) const { return nameOf(primitive); }
  std::string_view operator()(const Primitive &any) const { return std::visit(*this, any); }
  std::string_view operator()(const Arithmetic &p) const {
    using enum Opcode;
    constexpr std::array kInverses{Asin, Acos, Atan, Atan2, Asinh, Acosh, Atanh};
    return std::ranges::find(kInverses, p.opcode) == kInverses.end()
               ? nameOf(p)
               : detail::intern("arc" + std::string(nameOf(p).substr(1)));
  }
  std::string_view operator()(const Select &) const { return "where"; }
  std::string_view operator()(const Convert &) const { return "astype"; }
  std::string_view operator()(const Bitcast &) const { return "view"; }
  std::string_view operator()(const DotGeneral &) const { return "matmul"; }
  std::string_view operator()(const Gather &) const { return "indexing"; }
  std::string_view operator()(const Fourier &) const { return "fft"; }
  std::string_view operator()(const Reduce &p) const {
    return pick(p.combiner, {"sum", "prod", "max", "min"});
  }
  std::string_view operator()(const Cumulative &p) const {
    return pick(p.combiner, {"cumsum", "cumprod", "maximum.accumulate", "minimum.accumulate"});
  }
  std::string_view operator()(const Scatter &p) const {
    return pick(p.update, {"at.add", "at.multiply", "at.max", "at.min", "at.set"});
  }
  std::string_view operator()(const Check &) const { return "check"; }
  std::string_view operator()(const Call &call) const { return call.target->nameOf(call); }
  std::string_view operator()(const Control &control) const {
    return pick(control.kind,
                {"cond", "loop", "loop", "checkpoint", "custom_jvp", "custom_jvp", "custom_vjp"});
  }
};

void addLocations(const Program &program, bool isBackward, std::vector<Location> &all) {
  for (const Instruction &step : program.body) {
    Location &location = all.emplace_back(step.location);
    location.isBackward |= isBackward;
    if (!location.callee)
      location.callee = calleeOf(step.operation);
    // The body of an adjoint is the backward function of a `custom_vjp`.
    if (const auto *control = std::get_if<Control>(&step.operation))
      for (const auto &body : control->bodies)
        addLocations(*body, isBackward || control->kind == Control::Kind::Adjoint, all);
  }
}

} // namespace

const char *calleeOf(const Operation &operation) {
  return detail::intern(std::visit(NumPyName(), operation));
}

std::vector<Location> locationsWithCallees(const Program &program) {
  std::vector<Location> all{program.location};
  if (!all[0].callee)
    all[0].callee = detail::intern("grad");
  addLocations(program, /*isBackward=*/false, all);
  return all;
}

} // namespace tnp::tracing
