// Takes in other libraries' arrays, through DLPack or by way of NumPy.
#include "Bindings.h"
#include "Capsules.h"
#include "Scalars.h"

#include <tnp/detail/sharing.h>

#include <memory>

namespace tnp::python {

static PyTypeObject *numpyArrayType() {
  static const nb::handle type = numpy().attr("ndarray");
  return reinterpret_cast<PyTypeObject *>(type.ptr());
}

static bool isNumPyArray(nb::handle object) {
  return PyObject_TypeCheck(object.ptr(), numpyArrayType());
}

static bool isPlainNumPyArray(nb::handle object) {
  return Py_IS_TYPE(object.ptr(), numpyArrayType());
}

/// The tnp array that has lent a NumPy array its memory, if one has. The NumPy array keeps it
/// alive.
static MaybeArray exporterOf(nb::handle source) {
  static const nb::handle kBase = PyUnicode_InternFromString("base");
  nb::object owner = source.attr(kBase);
  while (isPlainNumPyArray(owner) || PyMemoryView_Check(owner.ptr()))
    owner = isPlainNumPyArray(owner) ? owner.attr(kBase) : nb::getattr(owner, "obj");
  // A buffer names a frozen array. Only `numpy.ndarray(buffer=x)` has one that can change.
  if (const NDArray *own = arrayIn(owner))
    return own->frozenValue();
  const Array *behind = exporterBehind(owner);
  return behind ? MaybeArray(*behind) : std::nullopt;
}

/// Shares the memory of a NumPy array, if tnp has its dtype, byte order included, and it is
/// aligned.
static MaybeArray lend(nb::handle source, detail::Writes &writes) {
  static const nb::handle kDType = PyUnicode_InternFromString("dtype");
  const MaybeDType dtype = findDType(source.attr(kDType));
  if (!dtype)
    return std::nullopt;
  auto buffer = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(source.ptr(), buffer.get(), PyBUF_STRIDES) != 0)
    nb::raise_python_error();
  const Py_buffer &view = *buffer;
  const Spec spec{{view.shape, view.shape + view.ndim}, *dtype};
  Shape strides(view.strides, view.strides + view.ndim);
  bool isEven = true;
  for (std::int64_t &stride : strides) {
    isEven &= stride % view.itemsize == 0;
    stride /= view.itemsize;
  }
  Array lent = asarray(view.buf, spec, isEven ? strides : Shape(std::vector(view.ndim, 0)),
                       [held = buffer.release()] {
                         const std::unique_ptr<Py_buffer> owned(held);
                         if (nb::is_alive()) {
                           const nb::gil_scoped_acquire gil;
                           PyBuffer_Release(held);
                         }
                       });
  if (!isEven || !lent.is_lent())
    return std::nullopt;
  // Holding what holds a tnp array would add a link to a chain of owners on each round trip.
  const MaybeArray own = view.readonly ? exporterOf(source) : std::nullopt;
  writes = view.readonly ? detail::Writes::refused : detail::Writes::through;
  return own ? detail::view_at(*own, view.buf, spec, strides) : std::move(lent);
}

static bool isList(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr());
}

/// Whether `object` is another library's array that offers DLPack. NumPy's need no capsule.
static bool offersDLPack(nb::handle object) {
  static const nb::handle kProducer = PyUnicode_InternFromString("__dlpack__");
  return !isPythonNumber(object) && !isList(object) && !isNumPyArray(object) &&
         nb::hasattr(object, kProducer);
}

/// Its memory holds numbers where its mask says that there are none.
static void refuseMasked(nb::handle object) {
  if (isNumPyArray(object) && !isPlainNumPyArray(object) && nb::hasattr(object, "mask") &&
      nb::hasattr(object, "filled"))
    throw TypeError("asarray: tnp has no masked arrays, and would use the masked values; pass "
                    "a.filled(value) or a.compressed(), or a.data with where=~a.mask");
}

/// Whether an item is an array that NumPy must not read. This looks at every item, so a list that
/// holds itself or a masked array gets no further.
static bool holdsArray(nb::handle items, int depth = 0) {
  if (arrayIn(items))
    return true;
  if (!isList(items)) {
    refuseMasked(items);
    return offersDLPack(items);
  }
  if (depth == detail::max_rank)
    throw ValueError("asarray: a list is nested more than 32 deep, or holds itself");
  bool found = false;
  for (const nb::handle item : items)
    found |= !isPythonNumber(item) && holdsArray(item, depth + 1);
  return found;
}

static void requireNumbers(nb::handle dtype) {
  const auto kind = nb::cast<char>(dtype.attr("kind"));
  if (std::string_view("biufc").find(kind) == std::string_view::npos && !findDType(dtype))
    throw TypeError(std::string("asarray: needs numbers, got ") +
                    (kind == 'O'                  ? "Python objects"
                     : kind == 'S' || kind == 'U' ? "strings"
                                                  : "others") +
                    " of dtype " + nb::str(dtype).c_str());
}

static bool isPlaced(const auto &a) {
  return DeviceScope::current().value_or(a.device()) == a.device();
}

static Array castOrCopy(const Array &a, std::optional<DType> dtype, std::optional<bool> copy) {
  if (copy == false && !isPlaced(a))
    throw ValueError("asarray: moving to another device cannot avoid a copy");
  if (dtype.value_or(a.dtype()) == a.dtype())
    return copy == true ? array(a) : asarray(a);
  if (copy == false)
    throw ValueError("asarray: a cast from " + std::string(name(a.dtype())) +
                     " cannot avoid a copy");
  return asarray(a, dtype);
}

/// Nothing if DLPack cannot describe `object`, whose `__array__` may still give its values.
static MaybeArray tryDLPack(nb::handle object, bool mayCopy, detail::Writes &writes) {
  try {
    return importDLPack(object, mayCopy, writes);
  } catch (const nb::python_error &error) {
    if (!error.matches(PyExc_Exception) || !nb::hasattr(object, "__array__"))
      throw;
  } catch (const TypeError &) {
    if (!nb::hasattr(object, "__array__"))
      throw;
  }
  return std::nullopt;
}

Array toArray(nb::handle object, std::optional<DType> dtype, std::optional<bool> copy,
              detail::Writes *writes) {
  if (const NDArray *own = arrayIn(object))
    return castOrCopy(own->value(), dtype, copy);
  auto access = detail::Writes::own_copy;
  const auto finish = [&](const Array &lent, std::optional<bool> copies) {
    if (writes && copies != true && dtype.value_or(lent.dtype()) == lent.dtype() && isPlaced(lent))
      *writes = access;
    return castOrCopy(lent, dtype, copies);
  };
  if (const MaybeArray lent = isPlainNumPyArray(object) ? lend(object, access) : std::nullopt)
    return finish(*lent, copy);
  if (!dtype && copy != false && isPythonNumber(object))
    return asarray(Array(toScalar(object)));
  if (MaybeArray vector =
          isList(object) && copy != false ? vectorOfScalars(object, dtype) : std::nullopt)
    return std::move(*vector);
  if (const MaybeArray elements = elementsOfFlatIterator(object))
    return castOrCopy(*elements, dtype, copy);
  if (const MaybeArray lent =
          offersDLPack(object) ? tryDLPack(object, copy != false, access) : std::nullopt)
    return finish(*lent, copy);
  if (isList(object) && holdsArray(object) && copy != false) {
    // NumPy would read their values, which loses gradients and fails in a trace.
    std::vector<Array> rows;
    for (const nb::handle item : object)
      rows.push_back(toArray(item, dtype));
    return stack(rows);
  }

  // NumPy checks a literal against the dtype. For arrays tnp's cast is defined for all values.
  const bool isLiteral = isList(object) || isPythonNumber(object);
  const nb::handle none = Py_None, wanted = dtype ? fromDType(*dtype) : none;
  static const nb::handle convert = numpy().attr("asanyarray");
  const nb::handle sharing = copy == false ? Py_False : Py_None;
  nb::object source = convert(object, isLiteral ? wanted : none, "copy"_a = sharing);
  refuseMasked(source);
  if (!isPlainNumPyArray(source))
    source = numpy().attr("asarray")(source);
  requireNumbers(source.attr("dtype"));
  if (dtype && !findDType(source.attr("dtype")))
    source = convert(source, wanted, "copy"_a = sharing);
  MaybeArray shared = lend(source, access);
  if (!shared) {
    const nb::handle native = fromDType(toDType(source.attr("dtype").attr("newbyteorder")("=")));
    if (copy == false)
      throw ValueError("asarray: misaligned or byte-swapped memory cannot avoid a copy");
    shared = lend(source.attr("astype")(native), access);
    access = detail::Writes::own_copy;
  }
  const Array &lent = shared.value();
  // A list of floats gets the dtype that one of them would.
  if (isLiteral && !dtype && (lent.dtype() == float64 || lent.dtype() == complex128))
    dtype = (iscomplexobj(lent) ? asarray(std::complex<double>()) : asarray(0.0)).dtype();
  return finish(lent, isLiteral ? true : copy);
}

using Converted = nb::typed<nb::object, Array>;

/// NumPy's `asarray`: `object` itself if it will do, and else an array even if it has no axes.
static Converted asNDArray(nb::handle object, std::optional<DType> dtype,
                           std::optional<bool> copy) {
  if (const NDArray *own = arrayIn(object); own && copy != true && isPlaced(*own) &&
                                            dtype.value_or(own->dtype()) == own->dtype() &&
                                            !own->isScalar())
    return nb::borrow(object);
  auto writes = detail::Writes::own_copy;
  Array value = toArray(object, dtype, copy, &writes);
  return wrap({std::move(value), writes, /*mayBeScalar=*/false});
}

static Converted fromDLPack(nb::handle x, std::optional<bool> copy) {
  // These two share any strides, also those that they would not export.
  if (arrayIn(x) || isNumPyArray(x))
    return asNDArray(x, {}, copy);
  auto writes = detail::Writes::own_copy;
  const Array lent = importDLPack(x, copy != false, writes);
  return wrap({castOrCopy(lent, {}, copy),
               copy != true && isPlaced(lent) ? writes : detail::Writes::own_copy,
               /*mayBeScalar=*/false});
}

static Converted contiguous(const Operand &a, MaybeDType dtype) {
  if (const NDArray *own = arrayIn(a.source()); own && own->ndim() > 0 && isPlaced(*own) &&
                                                dtype.value_or(own->dtype()) == own->dtype() &&
                                                own->variable().is_contiguous()) {
    detail::materialize(own->variable());
    if (own->value().is_contiguous())
      return nb::borrow(a.source());
  }
  return nb::cast(unaliased(ascontiguousarray(asarray(a.get(), dtype))));
}

/// Libraries call some functions on every argument, and mostly get the same array back. This puts
/// a plain C function before `name`, which does that where `IsReady` holds, with no dispatch.
template <bool (*IsReady)(const NDArray &)>
static void passReadyArrays(nb::module_ &module, const char *name, const char *parameters) {
  // The module keeps it alive, and is the new function's `self`, so that this pickles by name.
  static const nb::handle general = module.attr(name);
  nb::borrow<nb::list>(module.attr("_shadowed")).append(general);
  const auto call = [](PyObject *, PyObject *const *args, Py_ssize_t count, PyObject *keywords) {
    const NDArray *array = count == 1 && !keywords ? arrayIn(args[0]) : nullptr;
    return array && IsReady(*array) ? Py_NewRef(args[0])
                                    : PyObject_Vectorcall(general.ptr(), args, count, keywords);
  };
  // `inspect` reads a built-in function's signature off the start of its docstring.
  static const auto doc =
      std::string(name) + parameters + "\n--\n\n" + nb::cast<std::string>(general.attr("__doc__"));
  static PyMethodDef method{name,
                            reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(+call)),
                            METH_FASTCALL | METH_KEYWORDS, doc.c_str()};
  module.attr(name) =
      nb::steal(PyCFunction_NewEx(&method, module.ptr(), module.attr("__name__").ptr()));
}

void bindBorrowing(nb::module_ &module) {
  module.def(
      "asarray",
      [](const Operand &a, OptionalDType dtype, Order order, Placement device,
         std::optional<bool> copy) {
        order.check();
        device.check();
        return Converted(order.arrange(asNDArray(a.source(), dtype, copy), copy));
      },
      "a"_a.none(), optional("dtype"), optional("order"), nb::kw_only(), optional("device"),
      optional("copy"),
      "`a` as a tnp array.\n\n"
      "Memory that is aligned and in native byte order is shared, so each side sees the other's\n"
      "writes. Any other is copied, unless `copy` is False, which makes that a ValueError.");
  module.def(
      "array",
      [](const Operand &object, OptionalDType dtype, std::optional<bool> copy, Order order,
         std::int64_t ndmin) {
        order.check();
        Converted made = order.arrange(asNDArray(object.source(), dtype, copy), copy);
        while (arrayIn(made)->ndim() < ndmin)
          made = nb::object(made[nb::none()]);
        return made;
      },
      "object"_a.none(), optional("dtype"), nb::kw_only(), "copy"_a.none() = true,
      optional("order"), "ndmin"_a = 0,
      "A copy of `object`, as a tnp array of at least `ndmin` axes.");
  module.def(
      "from_dlpack",
      [](nb::handle x, Placement device, std::optional<bool> copy) {
        device.check();
        return fromDLPack(x, copy);
      },
      "x"_a, nb::kw_only(), optional("device"), optional("copy"),
      "The array that `x.__dlpack__` exports, sharing its memory as `asarray` does.");
  module.def("ascontiguousarray", glue(contiguous), docOf("ascontiguousarray"), "a"_a,
             optional("dtype"));
  module.attr("_shadowed") = nb::list();
  passReadyArrays<[](const NDArray &a) { return a.ndim() > 0 && isPlaced(a); }>(
      module, "asarray", "(a, dtype=None, order=None, *, device=None, copy=None)");
}

} // namespace tnp::python
