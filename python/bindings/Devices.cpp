// Devices and their scopes.
#include "Bindings.h"
#include "Capsules.h"

#include <nanobind/stl/tuple.h>

namespace tnp::python {

void bindDevices(const Binder &bind) {
  nb::class_<Device>(bind.module, "Device", "The CPU, or one of this machine's NVIDIA GPUs.")
      .def(nb::init<std::string_view>(), "name"_a)
      .def_prop_ro("name", &Device::name, "Such as \"/device:CPU:0\".")
      .def_prop_ro("device_type", &Device::device_type, R"("CPU" or "GPU".)")
      .def("__repr__", &Device::name)
      .def(
          "__reduce__",
          [](const Device &self) { return std::pair(nb::type<Device>(), std::tuple(self.name())); })
      .def("__hash__", detail::Access::number<Device>)
      .def("__eq__", [](const Device &self, nb::handle other) {
        return nb::isinstance<Device>(other) && self == nb::cast<Device>(other);
      });
  bind.module.def("list_logical_devices", list_logical_devices, docOf("list_logical_devices"),
                  optional("device_type"));
  bind.module.def("list_physical_devices", list_physical_devices, docOf("list_physical_devices"),
                  optional("device_type"));

  struct Scope : std::optional<DeviceScope> {
    using std::optional<DeviceScope>::optional;
  };
  nb::class_<Scope>(bind.module, "_DeviceScope")
      .def("__init__", [](Scope *self, Device device) { new (self) Scope(device); })
      .def("close", [](Scope &self) { self.reset(); });

  const auto move = [](const Array &a, const Placement &device, nb::handle stream) {
    if (!stream.is_none())
      throw ValueError("to_device: takes no stream, since it waits for the copy");
    return a.to_device(device.get());
  };
  const auto wait = [](nb::pointer_and_handle<NDArray> self) {
    self.p->value().block_until_ready();
    return nb::handle_t<NDArray>(self.h);
  };
  bind.ndarray.def_prop_ro("device", &NDArray::device, "Where the array lives.")
      .def("to_device", move, "device"_a, nb::kw_only(), optional("stream"),
           "The array on `device`, once it has arrived.")
      .def("block_until_ready", wait, "The array itself, once a GPU has computed it.")
      .def("__dlpack_device__", [](const NDArray &a) { return forDLPack(a.device()); });
}

} // namespace tnp::python
