// What a value must be like for a trace to be still right.
#pragma once

#include "../NDArray.h"
#include "Elements.h"
#include "Reference.h"
#include "Values.h"

#include <span>
#include <variant>

namespace tnp::python {

/// What one check of a guard has found so far.
struct Findings {
  /// The values of the earlier steps.
  PyObject *const *values;
  /// The trace's hidden arguments.
  std::span<Variable> captured;
};

namespace expect {

struct Missing {};

/// The way to it settles which object it is, as for the globals of a function.
struct Present {};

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
  /// If it is not null, it must be the array there, which the trace keeps alive.
  const void *address;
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

/// Compares a value that is not missing.
struct Comparison {
  bool operator()(const Missing &) const { return false; }
  bool operator()(const Present &) const { return true; }
  bool operator()(const Equal &equal) const {
    return value.is(equal.value) || isExactly(value, equal.value);
  }
  bool operator()(const Same &same) const { return same.object.is(value); }
  bool operator()(const Instance &instance) const {
    return instance.type.is(value.type()) && (!instance.address || instance.address == value.ptr());
  }
  bool operator()(const SameAsStep &same) const { return value.is(findings.values[same.step]); }
  bool operator()(const ArrayLike &like) const {
    const NDArray *array = arrayIn(value);
    return array && array->spec() == like.spec && array->device() == like.device &&
           (!like.address || like.address == value.ptr());
  }
  bool operator()(const Captured &captured) const {
    if (!(*this)(captured.like))
      return false;
    const Variable &variable = arrayIn(value)->variable();
    Variable &argument = findings.captured[captured.position];
    if (captured.isRepeat)
      return detail::is_same_variable(argument, variable);
    argument = variable;
    return true;
  }
  bool operator()(const Buffer &buffer) const {
    return (*this)(buffer.instance) && buffer.elements->match(value);
  }

  nb::handle value;
  const Findings &findings;
};

} // namespace expect

using Expectation =
    std::variant<expect::Missing, expect::Present, expect::Equal, expect::Same, expect::Instance,
                 expect::SameAsStep, expect::ArrayLike, expect::Captured, expect::Buffer>;

/// `value` is null if it is missing.
inline bool meets(nb::handle value, const Expectation &expectation, const Findings &findings = {}) {
  return value ? std::visit(expect::Comparison{value, findings}, expectation)
               : std::holds_alternative<expect::Missing>(expectation);
}

} // namespace tnp::python
