// The operators of `tnp.ndarray`. They are slots, since looking a method up and dispatching its
// arguments takes as long as a small operation. stub_patterns.txt has their signatures.
#include "Bindings.h"

#include <tnp/detail/integers.h>

namespace tnp::python {

using detail::IntegerOperator;
using Unary = Array (*)(const Array &);
using Binary = Array (*)(const Array &, const Array &);

/// Whether `other` is left to answer for itself, as a stranger's class is.
static bool isForeign(nb::handle other) {
  if (arrayIn(other) || isPythonNumber(other))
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
    if (isForeign(left) || isForeign(right))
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

template <Unary Function> static PyType_Slot unary(int slot) {
  const unaryfunc apply = [](PyObject *x) {
    return inSlot([&] { return nb::cast(detail::as_operator<Function>(Operand(x).get())); });
  };
  return {slot, reinterpret_cast<void *>(apply)};
}

template <auto Function> static PyType_Slot binary(int slot) {
  const binaryfunc apply = [](PyObject *a, PyObject *b) { return applyBinary(Function, a, b); };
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

static PyObject *compare(PyObject *left, PyObject *right, int comparison) {
  static constexpr auto kFromLtToGe = std::to_array<Binary>(
      {asOperator<less>, asOperator<less_equal>, asOperator<equal>, asOperator<not_equal>,
       asOperator<greater>, asOperator<greater_equal>});
  if ((comparison == Py_EQ || comparison == Py_NE) && (right == Py_None || PyUnicode_Check(right)))
    return inSlot([&] { return nb::cast(full(toOperand(left).shape(), comparison == Py_NE)); });
  return applyBinary(kFromLtToGe[comparison], left, right);
}

static PyObject *powerSlot(PyObject *base, PyObject *exponent, PyObject *modulus) {
  return modulus == Py_None
             ? applyBinary(exactly<IntegerOperator::power, asOperator<power>>, base, exponent)
             : Py_NewRef(Py_NotImplemented);
}

/// A scalar leaves it to the plain operator, after which Python rebinds the name.
template <Binary Function> static PyObject *updateSlot(PyObject *left, PyObject *right) {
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
  return {binary<exactly<IntegerOperator::add, detail::as_additive_operator<add>>>(Py_nb_add),
          binary<exactly<IntegerOperator::subtract, detail::as_additive_operator<subtract>>>(
              Py_nb_subtract),
          {Py_nb_multiply, reinterpret_cast<void *>(multiplySlot)},
          binary<asOperator<divide>>(Py_nb_true_divide),
          binary<kFloorDivide>(Py_nb_floor_divide),
          binary<asOperator<remainder>>(Py_nb_remainder),
          binary<divmodOperator>(Py_nb_divmod),
          binary<matmul>(Py_nb_matrix_multiply),
          binary<asOperator<bitwise_and>>(Py_nb_and),
          binary<asOperator<bitwise_or>>(Py_nb_or),
          binary<asOperator<bitwise_xor>>(Py_nb_xor),
          binary<exactly<IntegerOperator::left_shift, asOperator<left_shift>>>(Py_nb_lshift),
          binary<asOperator<right_shift>>(Py_nb_rshift),
          {Py_nb_power, reinterpret_cast<void *>(powerSlot)},
          unary<invert>(Py_nb_invert),
          unary<exactlyUnary<IntegerOperator::negative, negative>>(Py_nb_negative),
          unary<positive>(Py_nb_positive),
          unary<exactlyUnary<IntegerOperator::abs, abs>>(Py_nb_absolute),
          {Py_tp_richcompare, reinterpret_cast<void *>(compare)}};
}

} // namespace tnp::python
