// Puts libtnp's DLPack tensors into Python's capsules, and takes other libraries' out.
#include "Capsules.h"

#include <dlpack/dlpack.h>
#include <tnp/detail/sharing.h>

namespace tnp::python {

namespace {

/// DLPack 1.0's `DLManagedTensorVersioned`. Debian's header is older.
struct VersionedTensor {
  std::uint32_t major, minor;
  void *manager_ctx;
  void (*deleter)(VersionedTensor *);
  std::uint64_t flags;
  DLTensor dl_tensor;
};

constexpr std::uint32_t kMajorVersion = 1;
constexpr std::uint64_t kReadOnly = 1, kIsCopied = 2;

/// A capsule has the first name until a consumer takes its tensor over.
struct Names {
  const char *offered, *taken;
};
template <class Tensor> constexpr Names kNames{"dltensor", "used_dltensor"};
template <>
constexpr Names kNames<VersionedTensor>{"dltensor_versioned", "used_dltensor_versioned"};

/// The deleter of a tensor of one kind that holds a tensor of the other.
template <class Outer, class Inner> void unwrap(Outer *outer) {
  auto *inner = static_cast<Inner *>(outer->manager_ctx);
  delete outer;
  if (inner->deleter)
    inner->deleter(inner);
}

template <class Tensor> Tensor *tensorIn(nb::handle capsule, const char *name) {
  return PyCapsule_IsValid(capsule.ptr(), name)
             ? static_cast<Tensor *>(PyCapsule_GetPointer(capsule.ptr(), name))
             : nullptr;
}

template <class Tensor> nb::object offer(Tensor *tensor) {
  const auto dropUnlessTaken = [](PyObject *capsule) {
    const nb::error_scope pending;
    if (auto *left = tensorIn<Tensor>(capsule, kNames<Tensor>.offered))
      left->deleter(left);
  };
  return nb::steal(PyCapsule_New(tensor, kNames<Tensor>.offered, dropUnlessTaken));
}

/// Null if `capsule` offers no such tensor.
template <class Tensor> Tensor *take(nb::handle capsule) {
  auto *tensor = tensorIn<Tensor>(capsule, kNames<Tensor>.offered);
  if (tensor)
    PyCapsule_SetName(capsule.ptr(), kNames<Tensor>.taken);
  return tensor;
}

/// Null if another library made `tensor`.
DLManagedTensor *ownTensorIn(const VersionedTensor &tensor) {
  return tensor.deleter == unwrap<VersionedTensor, DLManagedTensor>
             ? static_cast<DLManagedTensor *>(tensor.manager_ctx)
             : nullptr;
}

Array fromCapsule(nb::handle capsule, detail::Writes &writes) {
  writes = detail::Writes::refused;
  if (auto *tensor = take<DLManagedTensor>(capsule))
    return from_dlpack(tensor);
  const auto *offered = tensorIn<VersionedTensor>(capsule, kNames<VersionedTensor>.offered);
  if (!offered || offered->major != kMajorVersion)
    throw nb::buffer_error("from_dlpack: __dlpack__ must give an unused capsule of DLPack 0 or 1");
  auto *tensor = take<VersionedTensor>(capsule);
  if ((tensor->flags & kReadOnly) == 0)
    writes = detail::Writes::through;
  if (DLManagedTensor *own = ownTensorIn(*tensor)) {
    delete tensor;
    return from_dlpack(own);
  }
  return from_dlpack(
      new DLManagedTensor{tensor->dl_tensor, tensor, unwrap<DLManagedTensor, VersionedTensor>});
}

} // namespace

DLPackDevice forDLPack(Device device) {
  return {device.is_gpu() ? kDLCUDA : kDLCPU, device.index()};
}

nb::object toCapsule(const Array &a, std::intptr_t stream, std::optional<CapsuleFlags> flags) {
  DLManagedTensor *tensor = detail::to_strided_dlpack(a, stream);
  if (!flags)
    return offer(tensor);
  return offer(new VersionedTensor{
      kMajorVersion, 0, tensor, unwrap<VersionedTensor, DLManagedTensor>,
      (flags->isReadOnly ? kReadOnly : 0) | (flags->isCopied ? kIsCopied : 0), tensor->dl_tensor});
}

Array importDLPack(nb::handle x, bool mayCopy, detail::Writes &writes) {
  const nb::object produce = x.attr("__dlpack__");
  const auto [type, index] = nb::hasattr(x, "__dlpack_device__")
                                 ? nb::cast<DLPackDevice>(x.attr("__dlpack_device__")())
                                 : forDLPack({});
  // The keyword of the protocol's first version, and those that came later.
  nb::dict first, later;
  later["max_version"] = nb::make_tuple(kMajorVersion, 0);
  if (!mayCopy)
    later["copy"] = false;
  if (type == kDLCUDA)
    first["stream"] = dlpack_stream(Device("GPU:" + std::to_string(index)));
  else if (type != kDLCPU)
    later["dl_device"] = forDLPack({});
  nb::object capsule;
  try {
    capsule = produce(**first, **later);
  } catch (const nb::python_error &error) {
    // This is how the standard says to find an older producer.
    if (!error.matches(PyExc_TypeError))
      throw;
    capsule = produce(**first);
  }
  return fromCapsule(capsule, writes);
}

const Array *exporterBehind(nb::handle base) {
  const auto *tensor = tensorIn<VersionedTensor>(base, "numpy_dltensor_versioned");
  const DLManagedTensor *own = tensor ? ownTensorIn(*tensor) : nullptr;
  return own && (tensor->flags & kReadOnly) != 0 ? detail::exporter_of(*own) : nullptr;
}

} // namespace tnp::python
