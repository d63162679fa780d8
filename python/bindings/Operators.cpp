// The operators of `tnp.ndarray`. They are slots, since looking a method up and dispatching its
// arguments takes as long as a small operation. stub_patterns.txt has their signatures.
#include "Bindings.h"
#include "Scalars.h"
#include "Temporaries.h"
#include "Wrappers.h"

#include <tnp/detail/integers.h>
#include <tnp/detail/one_pass.h>

namespace tnp::python {

using detail::IntegerOperator;
using detail::Operator;
using Unary = Array (*)(const Array &);
using Binary = Array (*)(const Array &, const Array &);

/// Whether `other` is left to answer for itself, as a stranger's class is.
static bool isForeign(nb::handle other) {
  if (arrayIn(other) || isPythonNumber(other))
    return false;
  if (Unboxed scalar; unboxOther(other, scalar))
    return false;
  if (PyList_Check(other.ptr()) || PyTuple_Check(other.ptr()) || PyRange_Check(other.ptr()))
    return false;
  // NumPy's convention for a class that wants its own operators to run.
  if (nb::getattr(other.type(), "__array_ufunc__", Py_True).is_none())
    return true;
  return !PyObject_CheckBuffer(other.ptr()) && !nb::hasattr(other, "__array__") &&
         !nb::hasattr(other, "__dlpack__");
}

static PyObject *applyBinary(auto function, nb::handle left, nb::handle right) {
  return inSlot([&]() -> nb::object {
    if (isForeign(left) || isForeign(right) ||
        (arrayIn(left) && belongsToWrapper(std::array{left.ptr(), right.ptr()})))
      return nb::not_implemented();
    const Operand a(left), b(right);
    return nb::cast(function(a.beside(b), b.beside(a)));
  });
}

template <Binary Function> static Array asOperator(const Array &a, const Array &b) {
  return detail::as_operator<Function>(a, b);
}

/// Weak integers stand for Python's own, which give the exact result where tnp's would wrap.
template <IntegerOperator Op, Binary Function>
static Array exactly(const Array &a, const Array &b) {
  return a.is_weak() && b.is_weak() ? detail::without_overflow(Op, a, b, Function(a, b))
                                    : Function(a, b);
}

template <IntegerOperator Op, Unary Function> static Array exactlyUnary(const Array &x) {
  return x.is_weak() ? detail::without_overflow(Op, x, x, Function(x)) : Function(x);
}

constexpr Binary kFloorDivide = exactly<IntegerOperator::floor_divide, asOperator<floor_divide>>;

static std::pair<Array, Array> divmodOperator(const Array &a, const Array &b) {
  return {kFloorDivide(a, b), a % b};
}

template <Unary Function> [[gnu::noinline]] static PyObject *applyUnary(PyObject *x) {
  return inSlot([&] { return nb::cast(detail::as_operator<Function>(Operand(x).get())); });
}

template <Operator Op, Unary Function> static PyType_Slot unary(int slot) {
  const unaryfunc apply = [](PyObject *x) {
    return inSlot([&] {
      nb::object scalar = applyToScalar(Op, x);
      return scalar ? std::move(scalar) : nb::steal(applyUnary<Function>(x));
    });
  };
  return {slot, reinterpret_cast<void *>(apply)};
}

template <auto Function>
[[gnu::noinline]] static PyObject *generalSlot(PyObject *left, PyObject *right) {
  return applyBinary(Function, left, right);
}

/// The value of `operand`, if it is worth writing over and nothing else will read it.
static const Array *reusable(PyObject *operand, const SlotCall &call) {
  // A smaller result stays in a core's cache anyway, and gains less than the search costs.
  constexpr std::size_t kMinReusedBytes = 256 << 10;
  const NDArray *array = Py_REFCNT(operand) == 1 ? arrayIn(operand) : nullptr;
  const Array *value = array ? array->plainValue() : nullptr;
  const bool isWorthIt = value && value->shape().is_static() &&
                         value->size() * itemsize(value->dtype()) >= kMinReusedBytes &&
                         detail::is_sole_holder(*value);
  return isWorthIt && isTemporary(operand, call) ? value : nullptr;
}

/// `function(left, right)`, in the buffer of one of the two if that is a temporary.
[[gnu::noinline]] static nb::object overTemporary(Binary function, PyObject *left, PyObject *right,
                                                  const SlotCall &call) {
  for (PyObject *candidate : {left, right}) {
    const Array *temporary = reusable(candidate, call);
    if (!temporary || isForeign(left) || isForeign(right))
      continue;
    const Operand a(left), b(right);
    if (detail::compute_over(*temporary, function, a.beside(b), b.beside(a)))
      return nb::cast(*temporary);
  }
  return {};
}

/// `function(left, right)`, if one is a short array and the other a number.
[[gnu::noinline]] static nb::object withNumber(Binary function, PyObject *left, PyObject *right) {
  const NDArray *first = arrayIn(left);
  const std::size_t place = first && first->ndim() > 0 ? 1 : 0;
  const NDArray *array = place == 1 ? first : arrayIn(right);
  Unboxed room;
  const Unboxed *number =
      array && detail::is_unobserved() ? unboxed(place == 1 ? right : left, room) : nullptr;
  if (!number)
    return {};
  // Short work keeps the GIL, so a plain value needs no reference of its own.
  const Array *plain = array->plainValue();
  std::optional<Array> result =
      plain ? detail::compute_with_number(function, *plain, *number, place)
            : detail::compute_with_number(function, array->value(), *number, place);
  return result ? emplace(std::move(*result)) : nb::object();
}

/// An operator that Python applies with `EntryPoint`, and that is `Function` on arrays with axes.
/// `General` is the slot for all operands.
template <Operator Op, binaryfunc EntryPoint, Binary Function, binaryfunc General>
static PyObject *arithmeticSlot(PyObject *left, PyObject *right) {
  const SlotCall call{EntryPoint, __builtin_return_address(0)};
  return inSlot([&] {
    if (nb::object scalar = applyToScalars(Op, left, right))
      return scalar;
    if (nb::object result = withNumber(Function, left, right))
      return result;
    if (Py_REFCNT(left) == 1 || Py_REFCNT(right) == 1)
      if (nb::object reused = overTemporary(Function, left, right, call))
        return reused;
    return nb::steal(General(left, right));
  });
}

template <Operator Op, binaryfunc EntryPoint, Binary Function,
          binaryfunc General = generalSlot<asOperator<Function>>>
static PyType_Slot arithmetic(int slot) {
  const binaryfunc apply = arithmeticSlot<Op, EntryPoint, Function, General>;
  return {slot, reinterpret_cast<void *>(apply)};
}

/// An integer of no axes repeats a list or a tuple, as NumPy's scalars do.
static PyObject *multiplySlot(PyObject *left, PyObject *right) {
  const auto repeats = [](PyObject *items, PyObject *times) {
    const NDArray *count = PyList_Check(items) || PyTuple_Check(items) ? arrayIn(times) : nullptr;
    return count && count->ndim() == 0 && issubdtype(count->dtype(), integer);
  };
  return repeats(left, right) || repeats(right, left)
             ? Py_NewRef(Py_NotImplemented)
             : applyBinary(exactly<IntegerOperator::multiply, asOperator<multiply>>, left, right);
}

[[gnu::noinline]] static PyObject *compare(PyObject *left, PyObject *right, int comparison) {
  static constexpr auto kFromLtToGe = std::to_array<Binary>(
      {asOperator<less>, asOperator<less_equal>, asOperator<equal>, asOperator<not_equal>,
       asOperator<greater>, asOperator<greater_equal>});
  if ((comparison == Py_EQ || comparison == Py_NE) && (right == Py_None || PyUnicode_Check(right)))
    return inSlot([&] { return nb::cast(full(toOperand(left).shape(), comparison == Py_NE)); });
  return applyBinary(kFromLtToGe[comparison], left, right);
}

static PyObject *compareSlot(PyObject *left, PyObject *right, int comparison) {
  using detail::Relation;
  static constexpr std::array kFromLtToGe{Relation::less,    Relation::less_equal,
                                          Relation::equal,   Relation::not_equal,
                                          Relation::greater, Relation::greater_equal};
  return inSlot([&] {
    nb::object scalar = compareScalars(kFromLtToGe[comparison], left, right);
    return scalar ? std::move(scalar) : nb::steal(compare(left, right, comparison));
  });
}

static PyObject *powerSlot(PyObject *base, PyObject *exponent, PyObject *modulus) {
  return inSlot([&]() -> nb::object {
    if (modulus != Py_None)
      return nb::not_implemented();
    if (nb::object scalar = applyToScalars(Operator::power, base, exponent))
      return scalar;
    return nb::steal(
        generalSlot<exactly<IntegerOperator::power, asOperator<power>>>(base, exponent));
  });
}

/// A scalar leaves it to the plain operator, after which Python rebinds the name.
template <Binary Function> static PyObject *updateSlot(PyObject *left, PyObject *right) {
  if (arrayIn(left)->holdsOnlyNumber() && detail::is_unobserved())
    return Py_NewRef(Py_NotImplemented);
  return inSlot([&]() -> nb::object {
    const NDArray &target = *arrayIn(left);
    if (target.isScalar() || isForeign(right))
      return nb::not_implemented();
    const Operand operand(right);
    operand.beside(Operand(left));
    Variable(target.variable()).update(Function, operand.take());
    return nb::borrow(left);
  });
}

template <Binary Function> static PyType_Slot inPlace(int slot) {
  return {slot, reinterpret_cast<void *>(updateSlot<Function>)};
}

std::vector<PyType_Slot> inPlaceOperatorSlots() {
  const ternaryfunc raise = [](PyObject *base, PyObject *exponent, PyObject *) {
    return updateSlot<power>(base, exponent);
  };
  return {inPlace<add>(Py_nb_inplace_add),
          inPlace<subtract>(Py_nb_inplace_subtract),
          inPlace<multiply>(Py_nb_inplace_multiply),
          inPlace<divide>(Py_nb_inplace_true_divide),
          inPlace<floor_divide>(Py_nb_inplace_floor_divide),
          inPlace<remainder>(Py_nb_inplace_remainder),
          inPlace<matmul>(Py_nb_inplace_matrix_multiply),
          inPlace<bitwise_and>(Py_nb_inplace_and),
          inPlace<bitwise_or>(Py_nb_inplace_or),
          inPlace<bitwise_xor>(Py_nb_inplace_xor),
          inPlace<left_shift>(Py_nb_inplace_lshift),
          inPlace<right_shift>(Py_nb_inplace_rshift),
          {Py_nb_inplace_power, reinterpret_cast<void *>(raise)}};
}

std::vector<PyType_Slot> operatorSlots() {
  constexpr binaryfunc
      kAdd = generalSlot<exactly<IntegerOperator::add, detail::as_additive_operator<add>>>,
      kSubtract =
          generalSlot<exactly<IntegerOperator::subtract, detail::as_additive_operator<subtract>>>,
      kShift = generalSlot<exactly<IntegerOperator::left_shift, asOperator<left_shift>>>;
  const auto plain = [](int slot, auto *function) {
    return PyType_Slot{slot, reinterpret_cast<void *>(function)};
  };
  return {
      arithmetic<Operator::add, PyNumber_Add, add, kAdd>(Py_nb_add),
      arithmetic<Operator::subtract, PyNumber_Subtract, subtract, kSubtract>(Py_nb_subtract),
      arithmetic<Operator::multiply, PyNumber_Multiply, multiply, multiplySlot>(Py_nb_multiply),
      arithmetic<Operator::divide, PyNumber_TrueDivide, divide>(Py_nb_true_divide),
      arithmetic<Operator::floor_divide, PyNumber_FloorDivide, floor_divide,
                 generalSlot<kFloorDivide>>(Py_nb_floor_divide),
      arithmetic<Operator::remainder, PyNumber_Remainder, remainder>(Py_nb_remainder),
      arithmetic<Operator::bitwise_and, PyNumber_And, bitwise_and>(Py_nb_and),
      arithmetic<Operator::bitwise_or, PyNumber_Or, bitwise_or>(Py_nb_or),
      arithmetic<Operator::bitwise_xor, PyNumber_Xor, bitwise_xor>(Py_nb_xor),
      arithmetic<Operator::left_shift, PyNumber_Lshift, left_shift, kShift>(Py_nb_lshift),
      arithmetic<Operator::right_shift, PyNumber_Rshift, right_shift>(Py_nb_rshift),
      plain(Py_nb_divmod, generalSlot<divmodOperator>),
      plain(Py_nb_matrix_multiply, generalSlot<matmul>),
      plain(Py_nb_power, powerSlot),
      unary<Operator::invert, invert>(Py_nb_invert),
      unary<Operator::negative, exactlyUnary<IntegerOperator::negative, negative>>(Py_nb_negative),
      unary<Operator::abs, exactlyUnary<IntegerOperator::abs, abs>>(Py_nb_absolute),
      plain(Py_nb_positive, applyUnary<positive>),
      plain(Py_tp_richcompare, compareSlot)};
}

} // namespace tnp::python
