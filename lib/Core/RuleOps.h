// Ops for tnp's own derivative rules. Each is an ordinary control op, told apart by its `number`.
#pragma once

#include <cstdint>

namespace tnp::core {

/// A `custom` without a rule, of one result of another `custom`. The `jvp` pass replaces it by an
/// array of that type, which is zero at the elements whose tangents no target needs.
inline constexpr std::int64_t kDemandQuery = 1;
/// The same, but a sum over the result's last axis demands nothing.
inline constexpr std::int64_t kSeparateDemandQuery = 2;

/// A `custom` that gives its first operand, which is the square root of its second.
inline constexpr std::int64_t kLength = 3;

/// A `custom` without a rule, in the rule of another. Its operand is a bool that says whether that
/// other op had a choice of results. Its body gives the bool again, and then two lists of results
/// that differ in that choice alone. The `jvp` pass replaces its first result by whether the
/// targets tell the two apart. Nothing may use the others.
inline constexpr std::int64_t kChoiceProbe = 4;

/// An `adjoint` that only inspects its cotangents, and so is the identity in forward mode.
inline constexpr std::int64_t kCotangentGuard = 1;

} // namespace tnp::core
