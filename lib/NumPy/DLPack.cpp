// Translates between arrays and DLPack's tensors.
#include "tnp/dlpack.h"

#include "Array/Sharing.h"
#include "NumPy/Library.h"
#include "Tracing/Traces/Trace.h"
#include "tnp/detail/conversions.h"
#include "tnp/detail/sharing.h"

#include <dlpack/dlpack.h>

#include <algorithm>

namespace tnp {

using namespace numpy;

/// Debian's header is older than this code.
constexpr std::uint8_t kBoolCode = 6;

static DLDataType forDLPack(const core::DTypeInfo &info) {
  constexpr auto kByKind =
      std::to_array<std::uint8_t>({kBoolCode, kDLUInt, kDLInt, kDLFloat, kDLComplex});
  return {info.dtype == bfloat16 ? std::uint8_t{kDLBfloat}
                                 : kByKind[static_cast<std::size_t>(info.kind)],
          static_cast<std::uint8_t>(8 * info.bytes), 1};
}

static Device deviceOf(DLDevice device) {
  if (device.device_type == kDLCUDA)
    return Device(core::text("GPU:", device.device_id));
  constexpr std::array kReadableByHost{kDLCPU, kDLCUDAHost, kDLROCMHost, kDLCUDAManaged};
  if (std::ranges::count(kReadableByHost, device.device_type) == 0)
    fail<DeviceError>(
        "from_dlpack: needs a tensor on the CPU or on an NVIDIA GPU, got DLPack's device type ",
        static_cast<int>(device.device_type));
  return {};
}

namespace {
struct Export {
  static void destroy(DLManagedTensor *self) { delete static_cast<Export *>(self->manager_ctx); }

  std::shared_ptr<const Array> array;
  Shape shape, strides;
  std::optional<DLManagedTensor> tensor = {};
};
} // namespace

const Array *detail::exporter_of(const DLManagedTensor &tensor) {
  return tensor.deleter == Export::destroy ? static_cast<Export *>(tensor.manager_ctx)->array.get()
                                           : nullptr;
}

Array from_dlpack(DLManagedTensor *tensor) {
  if (!tensor)
    fail<ValueError>("from_dlpack: the tensor is null");
  const std::shared_ptr<DLManagedTensor> owner(tensor, [](DLManagedTensor *done) {
    if (done->deleter)
      done->deleter(done);
  });
  const DLTensor &view = tensor->dl_tensor;
  const Device device = deviceOf(view.device);
  const auto *found = std::ranges::find_if(core::kDTypes, [&](const core::DTypeInfo &info) {
    return forDLPack(info).code == view.dtype.code && forDLPack(info).bits == view.dtype.bits;
  });
  if (found == core::kDTypes.end() || view.dtype.lanes != 1)
    fail<TypeError>("from_dlpack: there is no dtype of code ", +view.dtype.code, " with ",
                    +view.dtype.bits, " bits and ", view.dtype.lanes, " lanes");
  if (view.ndim < 0 || view.ndim > core::kMaxRank)
    fail<ValueError>("from_dlpack: needs at most ", core::kMaxRank, " axes, got ", view.ndim);
  const Spec spec{{view.shape, view.shape + view.ndim}, found->dtype};
  core::checkSpec("from_dlpack", spec);
  const void *first = static_cast<const std::byte *>(view.data) + view.byte_offset;
  const Shape strides =
      view.strides ? Shape(view.strides, view.strides + view.ndim) : core::denseStrides(spec.shape);
  if (const Array *own = detail::exporter_of(*tensor))
    return arrays::viewAt(*own, first, spec, strides);
  if (!device.is_gpu())
    return asarray(first, spec, strides, [owner] {});
  if (reinterpret_cast<std::uintptr_t>(first) % itemsize(spec.dtype) != 0)
    fail<ValueError>("from_dlpack: a GPU's memory must be aligned to its elements");
  return arrays::borrowFromGpu({owner, first}, spec, strides, device);
}

std::intptr_t dlpack_stream(Device device) {
  if (!device.is_gpu())
    fail<DeviceError>("dlpack_stream: the CPU has no stream");
  return arrays::streamOf(device);
}

DLManagedTensor *detail::to_strided_dlpack(const Array &a, std::intptr_t stream) {
  auto held =
      std::make_unique<Export>(arrays::lendOut(tracing::Trace::valueOf(a), stream), a.shape());
  const Array &values = *held->array;
  // The stride of an axis of one element is arbitrary, but some receivers look at it.
  held->strides = values.is_contiguous() ? core::denseStrides(a.shape()) : values.memory().strides;
  const DLTensor view{const_cast<void *>(values.memory().data),
                      {values.device().is_gpu() ? kDLCUDA : kDLCPU, values.device().index()},
                      static_cast<int>(a.ndim()),
                      forDLPack(core::infoOf(a.dtype())),
                      held->shape.data(),
                      held->strides.data(),
                      0};
  Export *owner = held.release();
  return &owner->tensor.emplace(DLManagedTensor{view, owner, Export::destroy});
}

DLManagedTensor *to_dlpack(const Array &a, std::intptr_t stream) {
  detail::require_no_gradient(a, "to_dlpack");
  return detail::to_strided_dlpack(a.is_contiguous() ? a : detail::copy_for_export(a), stream);
}

} // namespace tnp
