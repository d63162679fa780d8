// Traces the operations that hold programs. Errors go by `name`.
#pragma once

#include "Tracing/Bind/Bind.h"
#include "Tracing/Traces/Trace.h"

#include <functional>

namespace tnp::tracing {

/// The trace of a body that stays a part of the program around it.
class RegionTrace : public Trace {
public:
  explicit RegionTrace(std::string_view name) : Trace(std::string(name)) {}
};

/// Binds `control` on `own` operands and on what `bodies` capture. With `shareKeys`, the nth draw
/// from a stream is the same one in each body.
Arrays bindRegions(core::Control control, Arrays own, std::vector<Traced> bodies,
                   bool shareKeys = false);

std::vector<Spec> specsOf(const Arrays &arrays);

/// Throws unless the shapes of the outputs of `body` mean something outside it. They are the leaves
/// of `tree`, or from `rowsFrom` on those of a row.
void requireOuterExtents(std::string_view name, const core::Program &body, std::string_view tree,
                         std::size_t rowsFrom = SIZE_MAX);

/// `predicate` is one bool.
Arrays branch(std::string_view name, const Array &predicate, const std::function<Arrays()> &onTrue,
              const std::function<Arrays()> &onFalse);

/// From the index, which is weak, and the carries to as many next carries.
using LoopBody = std::function<Arrays(const Array &index, Arrays carries)>;

/// `after` in the type that this `leaf` of a carry takes, if a loop's body makes it of `before`.
Array nextCarry(std::string_view name, std::size_t leaf, const Array &before, const Array &after);

/// Runs `body` `count` times, or never if that is negative. Whatever it gives beyond the carries
/// comes back after them, stacked.
Arrays repeat(std::string_view name, Extent count, const LoopBody &body, Arrays initial);

/// `holds` gives one bool, for the index and the carries of the next iteration. It must fail
/// before the index reaches `limit`, if there is one.
Arrays repeatWhile(std::string_view name,
                   const std::function<Array(const Array &index, const Arrays &carries)> &holds,
                   const LoopBody &body, Arrays initial, std::optional<Extent> limit);

} // namespace tnp::tracing
