// Finds NaNs in the results of operations, and follows those of tnp's own formulas.
#include "Tracing/Recorders/NanChecker.h"

#include "Array/Views.h"
#include "Core/Text.h"
#include "Eager/Copies.h"
#include "Tracing/Recorders/OperationNames.h"
#include "tnp/error.h"

#include <algorithm>

namespace tnp::tracing {

static bool hasNan(const Array &x) {
  if (!core::isInexact(x.dtype()) || x.size() == 0)
    return false;
  const Array distinct = eager::rowMajor(withoutRepeats(x)),
              flat = eager::run(core::Reshape{distinct.size()}, std::array{&distinct}, x.device()),
              isNan = eager::run(core::Compare{core::Comparison::Ne}, std::array{&flat, &flat},
                                 x.device());
  return eager::readScalar(eager::run(core::Reduce{core::Combiner::Max, 0, bool_},
                                      std::array{&isNan}, x.device()))
      .as<bool>();
}

/// Whether `operation` can have a NaN in its result only by taking it from an operand, or as a
/// constant.
static bool computesNothing(const core::Operation &operation) {
  using namespace core;
  const auto *primitive = std::get_if<Primitive>(&operation);
  if (const auto *scatter = std::get_if<Scatter>(primitive))
    return scatter->update == Update::Set;
  return primitive &&
         std::visit(
             []<class P>(const P &) {
               return detail::OneOf<P, Broadcast, Concat, Constant, Convert, Copy, Gather, Pad,
                                    Part, Reshape, Select, StopGradient, StridedSlice, Transpose>;
             },
             *primitive);
}

NanChecker *NanChecker::current() {
  Recorder *recorder = innermost();
  while (recorder && recorder->kind() != Kind::NanChecker)
    recorder = recorder->outer();
  return static_cast<NanChecker *>(recorder);
}

std::optional<NanChecker::Origin> NanChecker::originOf(Operands arrays) const {
  std::optional<Origin> earliest;
  for (const Array *x : arrays)
    if (const auto found = suspects.find(&nodeOf(*x));
        found != suspects.end() && (!earliest || found->second.origin.serial < earliest->serial))
      earliest = found->second.origin;
  return earliest;
}

bool NanChecker::anyGivenNan(Operands operands) const {
  return std::ranges::any_of(
      operands, [&](const Array *x) { return !suspects.contains(&nodeOf(*x)) && hasNan(*x); });
}

void NanChecker::inspect(const core::Operation &operation, Operands operands,
                         std::span<const Array> results) {
  const core::Location here = core::currentLocation();
  std::optional<Origin> origin = originOf(operands);
  if (origin && !here.callee)
    blame(*origin);

  if (excused != here)
    excused = here.isInFormula && anyGivenNan(operands) ? std::optional(here) : std::nullopt;
  // A NaN that a formula spells out is of its own making, unlike one that the user spells out.
  const bool isFormulasConstant = here.isInFormula && operands.empty();
  if (excused || (!origin && computesNothing(operation) && !isFormulasConstant))
    return;

  for (const Array &result : results) {
    if (!hasNan(result))
      continue;
    if (!origin) {
      if (anyGivenNan(operands))
        return;
      const char *own = calleeOf(operation);
      origin = {.serial = ++origins,
                .name = here.callee ? here.callee : own,
                .location = here,
                .isPrimal = here.isInFormula || !here.callee || here.callee == own};
      if (!here.callee)
        blame(*origin);
    }
    // A loop computes its slopes as it goes forward, and only their use shows what they are for.
    origin->location.isBackward |= here.isBackward && !origin->isPrimal;
    suspect(result, *origin);
  }
}

void NanChecker::suspect(const Array &x, const Origin &origin) {
  if (suspects.size() > 2 * suspectsKept) {
    std::erase_if(suspects, [](const auto &entry) { return entry.first->references == 1; });
    suspectsKept = suspects.size();
  }
  suspects.insert_or_assign(&nodeOf(x), Suspect{x, origin});
}

void NanChecker::handOver(std::span<const Array> results) {
  NanChecker *checker = current();
  if (!checker || core::currentLocation().callee)
    return;
  checker->excused.reset();
  detail::SmallVector<const Array *, 4> arrays;
  for (const Array &result : results)
    arrays.push_back(&result);
  if (const std::optional<Origin> origin = checker->originOf(arrays))
    checker->blame(*origin);
}

void NanChecker::blame(const Origin &origin) {
  const SourceLocation location = origin.location.forUsers();
  const std::string where = location.text();
  FloatingPointError error(core::text(origin.name, ": made a NaN from operands that had none",
                                      where.empty() ? "" : ", ", where));
  detail::Access::location(error) = location;
  // The user may catch the error and go on, and has then heard of these.
  suspects.clear();
  throw std::move(error);
}

} // namespace tnp::tracing
