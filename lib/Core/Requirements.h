// Puts a condition on extents into a program, as a check.
#pragma once

#include "Core/Conditions.h"
#include "Core/Program.h"

namespace tnp::core {

inline void appendCheck(Program &program, const Condition &condition, abi::ErrorKind error,
                        const Message &message) {
  using Relation = Condition::Relation;
  const auto [relation, extent] = condition;
  const Extent tested = relation == Relation::NonZero ? max(extent, -extent) - 1 : extent;
  const std::int64_t highest = relation == Relation::Zero ? 0 : INT64_MAX;
  program.append(Check{0, highest, error, message.format, message.shown},
                 {program.append(ExtentValue{tested}, {})});
}

} // namespace tnp::core
