// What a value must be like for a trace to be still right.
#pragma once

#include "Access.h"
#include "Elements.h"

#include <span>
#include <variant>

namespace tnp::python {

/// What one check of a guard has found so far.
struct Findings {
  /// The values of the earlier steps.
  std::span<const nb::object> values;
  /// The trace's hidden arguments.
  std::span<Variable> captured;
};

namespace expect {

struct Missing {};

/// Exactly this number, string or the like.
struct Equal {
  nb::object value;
};

/// This very object.
struct Same {
  Reference object;
};

/// Any instance of a class. Later steps check what was read of it.
struct Instance {
  Reference type;
  /// If it is not null, the instance must be there too. That object may have died, and a new one
  /// have its address, which does no harm, since the later steps check that as well.
  const void *address = nullptr;
};

/// The object that an earlier step found.
struct SameAsStep {
  std::uint32_t step;
};

/// A tnp array whose elements the trace did not use.
struct ArrayLike {
  Spec spec;
  Device device;
};

/// A tnp array, which becomes the hidden argument `position`. The cache checks any values read.
struct Captured {
  ArrayLike like;
  std::uint32_t position;
  /// An earlier step has supplied that argument, and this must be the same variable.
  bool isRepeat;
};

/// A NumPy array or the like.
struct Buffer {
  Instance instance;
  std::shared_ptr<Elements> elements;
};

} // namespace expect

using Expectation =
    std::variant<expect::Missing, expect::Equal, expect::Same, expect::Instance, expect::SameAsStep,
                 expect::ArrayLike, expect::Captured, expect::Buffer>;

/// `value` is null if it is missing.
bool meets(nb::handle value, const Expectation &expectation, const Findings &findings = {});

} // namespace tnp::python
