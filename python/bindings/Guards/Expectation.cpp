// Compares one value with what is expected of it.
#include "Expectation.h"

#include "../NDArray.h"
#include "Values.h"

namespace tnp::python {
namespace {

struct Comparison {
  bool operator()(const expect::Missing &) const { return false; }
  bool operator()(const expect::Equal &equal) const { return isExactly(value, equal.value); }
  bool operator()(const expect::Same &same) const { return same.object.is(value); }
  bool operator()(const expect::Instance &instance) const {
    return instance.type.is(value.type()) && (!instance.address || instance.address == value.ptr());
  }
  bool operator()(const expect::SameAsStep &same) const {
    return value.is(findings.values[same.step]);
  }
  bool operator()(const expect::ArrayLike &like) const {
    const NDArray *array = arrayIn(value);
    return array && array->spec() == like.spec && array->device() == like.device;
  }
  bool operator()(const expect::Captured &captured) const {
    if (!(*this)(captured.like))
      return false;
    const Variable &variable = arrayIn(value)->variable();
    Variable &argument = findings.captured[captured.position];
    if (captured.isRepeat)
      return detail::is_same_variable(argument, variable);
    argument = variable;
    return true;
  }
  bool operator()(const expect::Buffer &buffer) const {
    return (*this)(buffer.instance) && buffer.elements->match(value);
  }

  nb::handle value;
  const Findings &findings;
};

} // namespace

bool meets(nb::handle value, const Expectation &expectation, const Findings &findings) {
  return value ? std::visit(Comparison{value, findings}, expectation)
               : std::holds_alternative<expect::Missing>(expectation);
}

} // namespace tnp::python
