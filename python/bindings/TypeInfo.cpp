// Questions about dtypes and arrays.
#include "Bindings.h"
#include "Extents.h"

namespace tnp::python {

static nb::any dtypeObject(DType dtype) { return nb::borrow<nb::any>(fromDType(dtype)); }

/// An array stands for its dtype.
static DType dtypeOf(nb::handle x) {
  if (const NDArray *array = arrayIn(x))
    return array->dtype();
  return toDType(PyObject_CheckBuffer(x.ptr()) ? nb::getattr(x, "dtype", x) : nb::borrow(x));
}

static void bindLimits(const Binder &bind) {
  const auto dtype = [](const auto &info) { return dtypeObject(info.dtype); };
  nb::class_<FloatInfo>(bind.module, "finfo", docOf("finfo"))
      .def(nb::new_([](nb::handle type) { return finfo(dtypeOf(type)); }), "dtype"_a)
      .def_prop_ro("dtype", [=](const FloatInfo &info) { return dtype(info); })
      .def_ro("bits", &FloatInfo::bits)
      .def_ro("nmant", &FloatInfo::nmant)
      .def_ro("nexp", &FloatInfo::nexp)
      .def_ro("precision", &FloatInfo::precision)
      .def_ro("eps", &FloatInfo::eps)
      .def_ro("max", &FloatInfo::max)
      .def_ro("min", &FloatInfo::min)
      .def_ro("tiny", &FloatInfo::smallest_normal)
      .def_ro("smallest_normal", &FloatInfo::smallest_normal)
      .def_ro("smallest_subnormal", &FloatInfo::smallest_subnormal)
      .def_ro("resolution", &FloatInfo::resolution)
      .def_prop_ro("epsneg", [](const FloatInfo &info) { return info.eps / 2; })
      .def_prop_ro("maxexp", [](const FloatInfo &info) { return 1 << (info.nexp - 1); })
      .def_prop_ro("minexp", [](const FloatInfo &info) { return 2 - (1 << (info.nexp - 1)); });
  nb::class_<IntegerInfo>(bind.module, "iinfo", docOf("iinfo"))
      .def(nb::new_([](nb::handle type) { return iinfo(dtypeOf(type)); }), "int_type"_a)
      .def_prop_ro("dtype", [=](const IntegerInfo &info) { return dtype(info); })
      .def_ro("bits", &IntegerInfo::bits)
      .def_ro("min", &IntegerInfo::min)
      .def_ro("max", &IntegerInfo::max);
}

static nb::any commonType(const nb::args &items) {
  Arrays arrays;
  for (const nb::handle item : items)
    arrays.push_back(arrayIn(item) || isPythonNumber(item) ? toOperand(item)
                                                           : zeros({}, dtypeOf(item)));
  return dtypeObject(result_type(arrays));
}

static bool isOfKind(DType dtype, nb::handle kind) {
  if (PyTuple_Check(kind.ptr()))
    return std::any_of(kind.begin(), kind.end(),
                       [=](nb::handle each) { return isOfKind(dtype, each); });
  return PyUnicode_Check(kind.ptr()) ? isdtype(dtype, nb::cast<std::string_view>(kind))
                                     : dtype == toDType(kind);
}

/// NumPy knows its own families, but does not count bfloat16 among the floats.
static bool isInFamily(nb::handle dtype, nb::handle family) {
  const bool isBrainFloat =
      !PyType_Check(dtype.ptr()) || nb::str(dtype.attr("__name__")).equal(nb::str("bfloat16"))
          ? findDType(dtype) == bfloat16
          : false;
  static const nb::handle ask = numpy().attr("issubdtype");
  return toFlag(ask(dtype, family)) ||
         (isBrainFloat && toFlag(ask(numpy().attr("floating"), family)));
}

void bindTypeInfo(const Binder &bind) {
  bindLimits(bind);
  bind.function(
      "promote_types", [](DType a, DType b) { return dtypeObject(promote_types(a, b)); }, "type1"_a,
      "type2"_a);
  bind.function("result_type", commonType);
  bind.function(
      "can_cast",
      [](nb::handle from, DType to, std::string_view casting) {
        return can_cast(dtypeOf(from), to, casting);
      },
      "from_"_a, "to"_a, "casting"_a = "safe");
  bind.function(
      "min_scalar_type", [](const Array &a) { return dtypeObject(min_scalar_type(a)); }, "a"_a);
  bind.function("isdtype", isOfKind, "dtype"_a, "kind"_a);
  bind.function("issubdtype", isInFamily, "arg1"_a, "arg2"_a);
  const auto isScalar = [](nb::handle x) {
    return arrayIn(x) ? isscalar(arrayIn(x)->value()) : toFlag(numpy().attr("isscalar")(x));
  };
  bind.function("isscalar", isScalar, "element"_a.none());
  bind.function("ndim", tnp::ndim, "a"_a);
  bind.function("shape", tnp::shape, "a"_a);
  const auto size = [](const Array &a, MaybeInt axis) {
    const Extent count = axis ? extentOf(a, *axis) : a.shape().product();
    return nb::typed<nb::object, std::int64_t>(fromExtent(count));
  };
  bind.function("size", size, "a"_a, optional("axis"));
}

} // namespace tnp::python
