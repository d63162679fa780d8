// The parts of the module.
#pragma once

#include "Glue.h"

namespace tnp::python {

ArrayClass bindArray(nb::module_ &module);
void bindCalculus(const Binder &bind);
void bindSpecs(nb::module_ &module);
void bindCallbacks(nb::module_ &module);
void bindCreation(const Binder &bind);
void bindDevices(const Binder &bind);
void bindDistributed(const Binder &bind);
void bindElementwise(const Binder &bind);
void bindLending(ArrayClass &ndarray);
void bindFiles(const Binder &bind);
void bindFlatIterator(nb::module_ &module, ArrayClass &ndarray);
void bindFourier(const Binder &bind);
void bindFunctional(const Binder &bind);
void bindGuards(nb::module_ &module);
void bindHistograms(const Binder &bind);
void bindBorrowing(nb::module_ &module);
void bindIndexing(nb::module_ &module, ArrayClass &ndarray);
void bindIndices(const Binder &bind);
void bindInPlace(const Binder &bind);
void bindLayout(const Binder &bind);
void bindLinalg(const Binder &bind);
void bindManipulation(const Binder &bind);
void bindOverrides(ArrayClass &ndarray);
void bindPolynomials(const Binder &bind);
void bindPrinting(const Binder &bind);
void bindProducts(const Binder &bind);
void bindRandom(nb::module_ &module);
void bindReductions(const Binder &bind);
void bindSearching(const Binder &bind);
void bindSettings(const Binder &bind);
void bindSpecial(const Binder &bind);
void bindTransformations(nb::module_ &module);
void bindTypeInfo(const Binder &bind);
void bindUfuncs(const Binder &bind);
void bindViews(const Binder &bind);

/// `function` of `source`, as a view of that if it can be one.
nb::typed<nb::object, Array> viewOf(nb::handle source,
                                    const std::function<Array(const Array &)> &function);

/// `np.asarray` of a `tnp.ndarray`, which its gradient must not need. `conversion` names the
/// caller.
nb::object toNumPy(nb::handle array, std::string_view conversion);
/// Whether `a` is a broadcast of tnp's own memory. A contiguous buffer of it is on a copy.
bool repeatsOwnElements(const Array &a);

/// The flattened array, if `object` is the `flat` of one.
MaybeArray elementsOfFlatIterator(nb::handle object);
/// Whether `a` is neither a view nor on the memory of another library.
bool ownsElements(const NDArray &a);
/// Throws a TracerError if `target` is NumPy's, and only tnp knows what `written`, which is on its
/// memory, now holds.
void requireVisible(std::string_view function, nb::handle target, const Variable &written);

// A type must have its slots when it is made.
std::vector<PyType_Slot> bufferSlots();
std::vector<PyType_Slot> indexingSlots();
std::vector<PyType_Slot> operatorSlots();
std::vector<PyType_Slot> inPlaceOperatorSlots();

/// Whether the calling thread has the GIL.
bool holdsGil();

/// Raises the exception in flight as a bound function would, and returns null.
PyObject *raiseCurrentException() noexcept;

/// What a slot returns for the object that `body` gives, or for what it throws.
PyObject *inSlot(const auto &body) {
  try {
    return body().release().ptr();
  } catch (...) {
    return raiseCurrentException();
  }
}

/// The same for a slot that returns a number, and -1 for an error.
template <class Body> std::invoke_result_t<Body> inNumberSlot(const Body &body) {
  try {
    return body();
  } catch (...) {
    raiseCurrentException();
    return -1;
  }
}

} // namespace tnp::python
